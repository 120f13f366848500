package box

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

type bsort struct {
	*Box
	order    Order
	axis     axis
	groups   *Groups[Heap[*buffered]]
	ages     ages
	frontier timestamp.Instant
	arrivals int64
}

type buffered struct {
	row.Row
	at     place
	number int64
	age    age
}

func (b *buffered) before(other *buffered) bool {
	return cmp.Or(compare(b.at, other.at), cmp.Compare(b.number, other.number)) < 0
}

// NewBSort returns a box that keeps as many rows of each group as the order has
// slack, and for each further row emits the least. The end drains it group by group.
func NewBSort(b *Box, order Order) Sink {
	s := &bsort{
		Box: b, order: order, axis: axis{box: b}, groups: NewGroups[Heap[*buffered]](b, order.GroupBy), ages: newAges(), frontier: timestamp.Min,
	}
	b.Include(s)
	return order.prepare(b, s)
}

func (s *bsort) Push(r row.Row) error {
	at, err := s.axis.place(&s.order, &r)
	if at.IsZero() {
		return err
	}
	if s.order.Slack == 0 {
		return s.Out.Push(r)
	}
	g, err := s.groups.Of(&r)
	if err != nil {
		return err
	}
	s.arrivals++
	item := &buffered{Row: r, at: at, number: s.arrivals}
	g.State.Less = (*buffered).before
	g.State.Push(item)
	s.ages.set(&item.age, r.Time)
	if err := s.Hold(1); err != nil || g.State.Len() <= s.order.Slack {
		return err
	}
	if err := s.emit(g.State.Pop()); err != nil {
		return err
	}
	return s.Advance(s.frontier)
}

func (s *bsort) emit(item *buffered) error {
	frontier := s.ages.frontier(s.frontier)
	s.ages.Remove(&item.age)
	s.Release(1)
	return s.Out.Emit(frontier, item.Row)
}

func (s *bsort) Advance(frontier timestamp.Instant) error {
	if frontier != timestamp.Max {
		s.frontier = frontier
		return s.Out.Advance(s.ages.frontier(frontier))
	}
	for _, g := range s.groups.Active() {
		for g.State.Len() > 0 {
			if err := s.emit(g.State.Pop()); err != nil {
				return err
			}
		}
		s.groups.Rest(g)
	}
	return s.Out.End(s.frontier)
}
