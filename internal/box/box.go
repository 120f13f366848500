// Package box holds Aurora's seven operators over rows, and what all boxes of a
// pipeline share: arrows, counts, groups and queues. It knows no query language.
//
// Rows and frontiers are pushed from box to box, on one goroutine. The frontier
// that precedes a row is always the same, but other moves of it may be left out
// or added, so no box's rows or their order may depend on those, unless [Box.FixedSteps] is set.
package box

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A Sink is the head of an arrow. After an error it must not be used again.
type Sink interface {
	// Push passes a row that is not before the frontier.
	Push(r row.Row) error
	// Advance raises the frontier. [timestamp.Max] ends the stream.
	Advance(frontier timestamp.Instant) error
}

// Queued returns the rows that wait at a box's input, to be sorted or for their turn among other inputs.
func Queued(input Sink) int {
	switch input := input.(type) {
	case *timekeeper:
		return Queued(input.sorted)
	case *sorter:
		return input.waiting.Len() + Queued(input.next)
	case *inlet:
		return input.queue.Len()
	default:
		return 0
	}
}

// An Arrow is a [Sink] that passes everything on to its readers. The zero Arrow has none.
type Arrow struct {
	// Rows counts the rows that have passed.
	Rows int64

	readers  []Sink
	frontier timestamp.Instant
	moved    bool
	gauge    gauge
}

// Connect adds a reader.
func (a *Arrow) Connect(reader Sink) { a.readers = append(a.readers, reader) }

// Disconnect removes one, between inputs.
func (a *Arrow) Disconnect(reader Sink) {
	a.readers = slices.DeleteFunc(a.readers, func(other Sink) bool { return other == reader })
}

// Push implements [Sink].
func (a *Arrow) Push(r row.Row) error {
	if a.Rows&(gaugeStride-1) == 0 {
		a.gauge.measure(r.Cells, a.Rows)
	}
	a.Rows++
	for _, reader := range a.readers {
		if err := reader.Push(r); err != nil {
			return err
		}
	}
	return nil
}

// Advance implements [Sink], and ignores a frontier that is no higher than before.
func (a *Arrow) Advance(frontier timestamp.Instant) error {
	if frontier <= a.Frontier() {
		return nil
	}
	a.frontier, a.moved = frontier, true
	for _, reader := range a.readers {
		if err := reader.Advance(frontier); err != nil {
			return err
		}
	}
	return nil
}

// Frontier returns the time below which no more rows will pass.
func (a *Arrow) Frontier() timestamp.Instant {
	if !a.moved {
		return timestamp.Min
	}
	return a.frontier
}

// Emit raises the frontier, and then passes a row.
func (a *Arrow) Emit(frontier timestamp.Instant, r row.Row) error {
	if err := a.Advance(frontier); err != nil {
		return err
	}
	return a.Push(r)
}

// End ends the stream, after raising the frontier to the time that the input reached.
func (a *Arrow) End(reached timestamp.Instant) error {
	if err := a.Advance(reached); err != nil {
		return err
	}
	return a.Advance(timestamp.Max)
}

// DefaultLimit is how many rows, windows and groups a box may hold, unless its [Box.Limit] says otherwise.
const DefaultLimit = 5_000_000

// A Box is what every operator has. Each is given one, and reports to it.
type Box struct {
	// Out is the output, or the first of several.
	Out Arrow
	// Name, File and Pos identify the box in errors.
	Name, File string
	Pos        diag.Pos
	Limit      int64
	// StopAtEnd leaves out the rows that would be partial.
	StopAtEnd bool
	// FixedSteps says that each move of the frontier is one input's, and so does not depend on how inputs interleave.
	FixedSteps bool
	// Malformed, if set, is told of a row that the box cannot use, and returns nil to skip it.
	Malformed func(r row.Row, reason *diag.Error) error

	// Turn is set before the first row if the box sees one partition of a stream. What time makes due is noted in it before it is emitted.
	Turn *Turn

	// Held counts the rows, windows and groups that the box holds, and MostHeld is its peak.
	Held, MostHeld int64
	// Discarded counts the rows that broke the order or came after the timeout of one of their windows.
	Discarded int64

	untimed bool // it has an order that is not on the timestamp
	parts   []Part
}

// Hold notes that the box holds n more things, and fails if that passes the limit.
func (b *Box) Hold(n int) error {
	if b.Held += int64(n); b.Held <= b.MostHeld {
		return nil
	}
	b.MostHeld = b.Held
	if limit := cmp.Or(b.Limit, DefaultLimit); b.Held > limit {
		remedy := "use fewer groups or a shorter window"
		if b.untimed {
			remedy += ", or order on the timestamp so that time frees state"
		}
		if b.Pos.Line > 0 { // the box is part of a program
			remedy += ", or raise --state-limit"
		}
		return b.Error(fmt.Sprintf("%s passes the limit of %d rows, windows and groups in memory", b.Name, limit), remedy)
	}
	return nil
}

// Release notes that the box holds n things fewer.
func (b *Box) Release(n int) { b.Held -= int64(n) }

// Error returns an error at the box's place in the program.
func (b *Box) Error(cause, remedy string) *diag.Error {
	return &diag.Error{File: b.File, Pos: b.Pos, Cause: cause, Remedy: remedy}
}

// Refuse reports a row that the box cannot use. If it returns nil, the row is to be skipped.
func (b *Box) Refuse(r row.Row, cause, remedy string) error {
	if b.Malformed == nil {
		return b.Error(cause, remedy)
	}
	return b.Malformed(r, b.Error(cause, remedy))
}

// Emit passes on a row that the box has made, unless it is partial and those are left out.
func (b *Box) Emit(frontier timestamp.Instant, r row.Row) error {
	if r.Partial && b.StopAtEnd {
		return nil
	}
	return b.Out.Emit(frontier, r)
}

// A Fold is a window function at work on one window.
type Fold interface {
	Add(r row.Row) error
	// Finish returns base with the function's results added.
	Finish(base row.Row) row.Row
}
