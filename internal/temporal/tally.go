package temporal

import (
	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Aggregates are what a box computes over the rows of a window or a frame. The slices have an item for each.
type Aggregates struct {
	// Arguments returns their arguments for a row, valid until its next call. Those that are unbound are skipped.
	Arguments func(row.Row) []xsd.Value
	Growing   []func() aggregate.Growing
	Sliding   []func() aggregate.Sliding
	// Results is where the box leaves their values before it has a row finished.
	Results []xsd.Value
}

// A tally is the aggregates of one group's rows. Either rows only come to it, by
// grow, or they come and go through a [trail]. The zero tally has none.
type tally struct {
	aggregates []aggregate.Growing
	// partials counts the rows that are partial, and held what grow has told the box of.
	rows, partials, held int
	latest               row.Stamp
}

func (t *tally) grow(b *box.Box, all *Aggregates, r *row.Row) error {
	if t.aggregates == nil {
		t.aggregates = make([]aggregate.Growing, len(all.Growing))
		for i, create := range all.Growing {
			t.aggregates[i] = create()
		}
	}
	kept := t.add(all.Arguments(*r), r.Stamp)
	t.held += kept
	return b.Hold(kept)
}

func (t *tally) add(arguments []xsd.Value, stamp row.Stamp) (kept int) {
	if t.rows, t.latest = t.rows+1, stamp; stamp.Partial {
		t.partials++
	}
	for i, v := range arguments {
		if !v.IsZero() {
			kept += t.aggregates[i].Append(v)
		}
	}
	return kept
}

// clear forgets the rows of a tally that grows.
func (t *tally) clear(b *box.Box) {
	b.Release(t.held)
	*t = tally{latest: t.latest}
}

func (t *tally) read(all *Aggregates) {
	for i, create := range all.Growing {
		if t.aggregates == nil {
			all.Results[i] = create().Result()
		} else {
			all.Results[i] = t.aggregates[i].Result()
		}
	}
}

// A trail remembers the rows that are in tallies, oldest first, in order to take them out again.
// Windows that count have one for each group. Time takes out the rows of all groups in order, so others share one.
type trail[T any] struct {
	marks     box.Queue[mark[T]]
	arguments box.Queue[xsd.Value]
}

type mark[T any] struct {
	time    timestamp.Instant
	group   *box.Group[T]
	partial bool
}

// add puts a row in its group's tally.
func (tr *trail[T]) add(b *box.Box, all *Aggregates, g *box.Group[T], t *tally, r *row.Row) error {
	if t.aggregates == nil {
		t.aggregates = make([]aggregate.Growing, len(all.Sliding))
		for i, create := range all.Sliding {
			t.aggregates[i] = create()
		}
	}
	arguments := all.Arguments(*r)
	t.add(arguments, r.Stamp)
	tr.marks.Push(mark[T]{r.Time, g, r.Partial})
	for _, v := range arguments {
		tr.arguments.Push(v)
	}
	return b.Hold(1)
}

// before reports whether the oldest row is before a time.
func (tr *trail[T]) before(t timestamp.Instant) bool {
	return tr.marks.Len() > 0 && tr.oldest().time < t
}

func (tr *trail[T]) oldest() *mark[T] { return &tr.marks.Items()[0] }

// drop takes the oldest row out of its group's tally.
func (tr *trail[T]) drop(b *box.Box, t *tally) {
	b.Release(1)
	if t.rows--; tr.marks.Pop().partial {
		t.partials--
	}
	for _, a := range t.aggregates {
		if v := tr.arguments.Pop(); !v.IsZero() {
			a.(aggregate.Sliding).Drop(v)
		}
	}
}
