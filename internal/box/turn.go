package box

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A Turn says when a row leaves a box that keeps its groups apart. Where each partition of a stream has
// such a box, merging their rows by turn gives the order in which one box would have emitted them.
type Turn struct {
	// For a row that time has made due, these are that time, its window's start, and the first row of its group.
	// For one that a row has brought, they are that row's time, [timestamp.Max], and that row.
	time, start timestamp.Instant
	row         origin
}

// An origin is the place of a row in a stream's order. In a partition, a row's line and column number it in the whole stream.
type origin struct {
	time         timestamp.Instant
	line, column int32
}

func originOf(r *row.Row) origin { return origin{r.Time, r.Line, r.Column} }

func (a *origin) state(c *wire.Codec) {
	wire.Int(c, &a.time)
	wire.Ints(c, &a.line, &a.column)
}

// Push implements [Sink]. A turn reads a pipeline's source ahead of the boxes.
func (t *Turn) Push(r row.Row) error {
	*t = Turn{r.Time, timestamp.Max, originOf(&r)}
	return nil
}

// Advance implements [Sink].
func (*Turn) Advance(timestamp.Instant) error { return nil }

// Before reports whether t comes before u.
func (t *Turn) Before(u *Turn) bool {
	return cmp.Or(cmp.Compare(t.time, u.time), cmp.Compare(t.start, u.start),
		cmp.Compare(t.row.time, u.row.time), cmp.Compare(t.row.line, u.row.line), cmp.Compare(t.row.column, u.row.column)) < 0
}

// State writes or reads the turn.
func (t *Turn) State(c *wire.Codec) {
	wire.Ints(c, &t.time, &t.start)
	t.row.state(c)
}

// Due notes that the next rows are those which time has made due in a group.
func (gs *Groups[T]) Due(g *Group[T], time, start timestamp.Instant) {
	if turn := gs.box.Turn; turn != nil {
		*turn = Turn{time, start, g.first}
	}
}
