package squal

import (
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
)

// Filter sends each row to the output of the first predicate that holds.
// There is one more output than predicates, and the last has the other rows.
func (s *Stream) Filter(predicates ...Predicate) []*Stream {
	outputs, filter := make([]*Stream, len(predicates)+1), make(box.Filter, len(predicates)+1)
	for i := range outputs {
		outputs[i] = s.next("Filter")
		if filter[i].To = &outputs[i].box.Out; i < len(predicates) {
			filter[i].Holds = predicates[i].compile()
		}
	}
	s.box.Out.Connect(filter)
	return outputs
}

// Map replaces the values of each row by those that f returns. The row keeps its time.
func (s *Stream) Map(f func(Row) Values) *Stream {
	if f == nil {
		return s.refuse("Map", "function")
	}
	out := s.next("Map")
	var encoder row.Encoder
	s.box.Out.Connect(box.Map{Arrow: &out.box.Out, Apply: func(r row.Row) row.Row {
		mapped := encoder.Encode(f(decode(r)))
		mapped.Stamp = r.Stamp
		return mapped
	}})
	return out
}

// Union merges s and others in order of time, with ties in the order of the streams. It waits for the slowest.
func (s *Stream) Union(others ...*Stream) *Stream {
	if slices.Contains(others, nil) {
		return s.refuse("Union", "stream")
	}
	out := s.next("Union", others...)
	sinks := box.NewUnion(&out.box, 1+len(others))
	s.box.Out.Connect(sinks[0])
	for i, other := range others {
		other.box.Out.Connect(sinks[1+i])
	}
	return out
}

// BSort sorts approximately, in a buffer of Slack + 1 rows for each group. When that is
// full, it emits the least, the earlier of equals. It discards nothing.
func (s *Stream) BSort(order Order) (*Stream, error) {
	if err := order.check(); err != nil {
		return nil, err
	}
	out := s.next("BSort")
	s.box.Out.Connect(box.NewBSort(&out.box, order.compile()))
	return out, nil
}

// Aggregate emits a row for each group and each window that holds a row, once no
// further one can enter it. That has the group's variables, the window's start in
// the ordered variable, and the results of f. A row may lie in 100,000 windows at most.
func (s *Stream) Aggregate(f WindowFunc, order Order, windows Windows) (*Stream, error) {
	if f == nil {
		return nil, missing("Aggregate", "window function")
	}
	if err := windows.check(order); err != nil {
		return nil, err
	}
	out := s.next("Aggregate")
	s.box.Out.Connect(box.NewAggregate(&out.box, order.compile(), windows.compile(), f.compile()))
	return out, nil
}

// Join emits each pair of the band for which p holds, as one row with the values of both.
// Its inputs are taken in order of time, the left on a tie, so it waits for the slower.
func (s *Stream) Join(right *Stream, p Predicate, band Band) (*Stream, error) {
	if right == nil {
		return nil, missing("Join", "stream")
	}
	if err := band.check(); err != nil {
		return nil, err
	}
	out := s.next("Join", right)
	leftSink, rightSink := box.NewJoin(&out.box, band.compile(), p.compile())
	s.box.Out.Connect(leftSink)
	right.box.Out.Connect(rightSink)
	return out, nil
}

// Resample emits a row for each row of s and each group of right with which it makes pairs of the band.
// That has the row's values, the group's variables, and the results of f over the right rows of those pairs.
func (s *Stream) Resample(right *Stream, f WindowFunc, band Band) (*Stream, error) {
	switch {
	case right == nil:
		return nil, missing("Resample", "stream")
	case f == nil:
		return nil, missing("Resample", "window function")
	}
	if err := band.check(); err != nil {
		return nil, err
	}
	out := s.next("Resample", right)
	leftSink, rightSink := box.NewResample(&out.box, band.compile(), f.compile())
	s.box.Out.Connect(leftSink)
	right.box.Out.Connect(rightSink)
	return out, nil
}
