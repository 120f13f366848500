package box

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A Clock is a box that works through its rows by time, and how far its input has come.
type Clock struct {
	*Box
	// Reached is the input's last frontier before its end, or the time of its latest row that is not partial.
	Reached timestamp.Instant
}

// An Operator is what a [Clock] drives.
type Operator interface {
	Sink
	Part
}

// Start sets the clock, and returns the sink that gives rows to the operator in order
// of time. Once the operator has seen the end of input, that sink ends the output.
func (c *Clock) Start(b *Box, operator Operator) Sink {
	c.Box, c.Reached = b, timestamp.Min
	k := &timekeeper{Clock: c}
	b.Include(k)
	b.Include(operator)
	k.sorted = Sorted(b, operator)
	return k
}

// Promise raises the output's frontier, but not past what the input has reached.
func (c *Clock) Promise(frontier timestamp.Instant) error {
	return c.Out.Advance(min(frontier, c.Reached))
}

// A timekeeper stands before the sorting, which at the end of input raises
// the frontier to partial rows, past what the input has reached.
type timekeeper struct {
	*Clock
	sorted Sink
}

func (k *timekeeper) Push(r row.Row) error {
	if !r.Partial {
		k.Reached = max(k.Reached, r.Time)
	}
	return k.sorted.Push(r)
}

func (k *timekeeper) Advance(frontier timestamp.Instant) error {
	if frontier < timestamp.Max {
		k.Reached = max(k.Reached, frontier)
		return k.sorted.Advance(frontier)
	}
	if err := k.sorted.Advance(k.Reached); err != nil {
		return err
	}
	if err := k.sorted.Advance(frontier); err != nil {
		return err
	}
	return k.Out.End(k.Reached)
}
