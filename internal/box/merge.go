package box

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// merged is a box with several inputs, as a merge drives it.
type merged interface {
	take(input int, r row.Row) error
	// close follows an input's last row, and tells the time that it reached.
	close(input int, reached timestamp.Instant) error
	Advance(frontier timestamp.Instant) error
}

// A merge takes the row with the lowest timestamp among the next of each input,
// and the first input's on a tie. So how the inputs interleave never shows.
type merge struct {
	box      *Box
	next     merged
	inputs   []*inlet
	frontier timestamp.Instant
	reached  timestamp.Instant // the highest frontier of any input before its end
}

type inlet struct {
	merge    *merge
	frontier timestamp.Instant
	queue    Queue[queued]
}

// A queued is a row, or the end of an input, which counts as a row at its last frontier.
type queued struct {
	row.Row
	frontier timestamp.Instant // that preceded it
	end      bool
}

func newMerge(b *Box, next merged, inputs int) []Sink {
	m := &merge{box: b, next: next, frontier: timestamp.Min, reached: timestamp.Min}
	var sinks []Sink
	for range inputs {
		in := &inlet{merge: m, frontier: timestamp.Min}
		m.inputs, sinks = append(m.inputs, in), append(sinks, in)
	}
	b.Include(m)
	return sinks
}

func (in *inlet) Push(r row.Row) error { return in.add(queued{Row: r, frontier: in.frontier}) }

func (in *inlet) add(q queued) error {
	in.queue.Push(q)
	if err := in.merge.box.Hold(1); err != nil {
		return err
	}
	return in.merge.run()
}

func (in *inlet) Advance(frontier timestamp.Instant) error {
	last := in.frontier
	if in.frontier = frontier; frontier == timestamp.Max {
		return in.add(queued{Row: row.Row{Stamp: row.Stamp{Time: last}}, frontier: last, end: true})
	}
	return in.merge.run()
}

// head returns the earliest that the input's next row can be, and the frontier before it.
func (in *inlet) head() (earliest, frontier timestamp.Instant) {
	if in.queue.Len() == 0 {
		return in.frontier, in.frontier
	}
	q := &in.queue.Items()[0]
	return q.Time, q.frontier
}

func (m *merge) run() error {
	for {
		first, least, frontier := 0, timestamp.Max, timestamp.Max
		for i, in := range m.inputs {
			earliest, before := in.head()
			if frontier = min(frontier, before); earliest < least {
				first, least = i, earliest
			}
		}
		if err := m.tell(frontier); err != nil || m.inputs[first].queue.Len() == 0 {
			return err
		}
		if err := m.pass(first); err != nil {
			return err
		}
	}
}

func (m *merge) pass(input int) error {
	q := m.inputs[input].queue.Pop()
	if m.box.Release(1); q.end {
		m.reached = max(m.reached, q.Time)
		return m.next.close(input, q.Time)
	}
	return m.next.take(input, q.Row)
}

func (m *merge) tell(frontier timestamp.Instant) error {
	if frontier == timestamp.Max {
		if err := m.tell(m.reached); err != nil {
			return err
		}
	}
	if frontier <= m.frontier {
		return nil
	}
	m.frontier = frontier
	return m.next.Advance(frontier)
}

type union struct{ *Arrow }

func (u union) take(_ int, r row.Row) error      { return u.Push(r) }
func (union) close(int, timestamp.Instant) error { return nil }

// NewUnion returns the inputs of a box that merges them in order of time, with ties in the order of the inputs.
func NewUnion(b *Box, inputs int) []Sink {
	sinks := newMerge(b, union{&b.Out}, inputs)
	for i, sink := range sinks {
		sinks[i] = Sorted(b, sink)
	}
	return sinks
}
