package box

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A sorter holds rows until the frontier reaches them.
type sorter struct {
	box      *Box
	next     Sink
	frontier timestamp.Instant
	told     timestamp.Instant
	waiting  Heap[*arrival]
	arrivals int64
}

type arrival struct {
	row.Row
	number int64
}

// Sorted returns a sink that passes rows to next in order of time, equal ones in
// order of arrival. Before each row, the frontier is raised to its time.
func Sorted(b *Box, next Sink) Sink {
	s := &sorter{box: b, next: next, frontier: timestamp.Min, told: timestamp.Min}
	s.waiting.Less = func(a, b *arrival) bool { return a.Time < b.Time || a.Time == b.Time && a.number < b.number }
	b.Include(s)
	return s
}

func (s *sorter) Push(r row.Row) error {
	if r.Time <= s.frontier {
		return s.next.Push(r)
	}
	s.arrivals++
	s.waiting.Push(&arrival{r, s.arrivals})
	return s.box.Hold(1)
}

func (s *sorter) Advance(frontier timestamp.Instant) error {
	for s.frontier = frontier; s.waiting.Len() > 0 && s.waiting.First().Time <= frontier; {
		r := s.waiting.Pop()
		s.box.Release(1)
		if err := s.tell(r.Time); err != nil {
			return err
		}
		if err := s.next.Push(r.Row); err != nil {
			return err
		}
	}
	return s.tell(frontier)
}

func (s *sorter) tell(frontier timestamp.Instant) error {
	if frontier <= s.told {
		return nil
	}
	s.told = frontier
	return s.next.Advance(frontier)
}
