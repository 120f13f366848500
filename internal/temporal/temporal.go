// Package temporal holds the event-time boxes other than pattern recognition:
// windows, sessions, rolling frames and models. Each takes rows in any order that
// the frontier allows and works through them by time. Expressions are left to the caller.
package temporal

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A clock is a box, and how far its input has come.
type clock struct {
	*box.Box
	// reached is the input's last frontier before its end, or the time of its latest row that is not partial.
	reached timestamp.Instant
}

// An intake keeps a box's clock. It stands before the sorting, which at the end
// of input raises the frontier to partial rows, past what the input has reached.
type intake struct {
	*clock
	sorted box.Sink
}

// start sets the clock, and returns the sink that gives rows to the operator in order of time.
func (c *clock) start(b *box.Box, operator box.Sink) box.Sink {
	c.Box, c.reached = b, timestamp.Min
	return &intake{c, box.Sorted(b, operator)}
}

func (in *intake) Push(r row.Row) error {
	if !r.Partial {
		in.reached = max(in.reached, r.Time)
	}
	return in.sorted.Push(r)
}

func (in *intake) Advance(frontier timestamp.Instant) error {
	if frontier < timestamp.Max {
		in.reached = max(in.reached, frontier)
		return in.sorted.Advance(frontier)
	}
	if err := in.sorted.Advance(in.reached); err != nil {
		return err
	}
	if err := in.sorted.Advance(frontier); err != nil {
		return err
	}
	return in.Out.End(in.reached)
}

// promise raises the output's frontier, but not past what the input has reached.
func (c *clock) promise(frontier timestamp.Instant) error {
	return c.Out.Advance(min(frontier, c.reached))
}

// An alarm is a time at which a box looks at a group again.
type alarm[T any] struct {
	time, start timestamp.Instant
	group       *box.Group[T]
}

// compare is the order of emission: by time, by the window's start, and by the group's first appearance.
func (a alarm[T]) compare(b alarm[T]) int {
	if order := cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.start, b.start)); order != 0 {
		return order
	}
	return cmp.Compare(a.group.Rank, b.group.Rank)
}

func newAlarms[T any]() box.Heap[alarm[T]] {
	return box.Heap[alarm[T]]{Less: func(a, b alarm[T]) bool { return a.time < b.time || a.time == b.time && a.compare(b) < 0 }}
}
