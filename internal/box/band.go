package box

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// The inputs of Join and Resample.
const (
	left = iota
	right
)

// A Band says which rows of two inputs belong together: those that agree on
// their shared variables, and whose ordered values differ by less than Size.
type Band struct {
	Size        Length
	Left, Right Order
}

// A band finds such pairs, and keeps each row for as long as the other input may bring it a partner.
type band struct {
	*Box
	axis     axis
	sides    [2]*side
	shared   []string
	ages     ages
	frontier timestamp.Instant
	arrivals int64
	merger   row.Merger
	found    []*stored
}

type side struct {
	order  Order
	groups *Groups[strand]
	index  index
	// floor is the least value that a row can still have, where the rows so far show that.
	floor  place
	closed bool

	vars  map[string]bool
	shape *row.Shape // the latest, whose variables are in vars
}

// A strand is the state of one group of an input.
type strand struct {
	lead lead
	// rows counts the stored rows that refer to the group, and samples are Resample's open ones.
	rows    int
	samples Heap[*sample]
}

func newBand(b *Box, spec Band) band {
	n := band{Box: b, axis: axis{box: b, written: []Length{spec.Size}}, ages: newAges(), frontier: timestamp.Min}
	for i, order := range []Order{spec.Left, spec.Right} {
		n.sides[i] = &side{order: order, groups: NewGroups[strand](b, order.GroupBy), index: newIndex(), vars: map[string]bool{}}
	}
	return n
}

func (n *band) inputs(box merged) (Sink, Sink) {
	sinks := newMerge(n.Box, box, 2)
	return n.sides[left].order.prepare(n.Box, sinks[left]), n.sides[right].order.prepare(n.Box, sinks[right])
}

// admit stores a row and returns it with its partners so far, or returns nil if it is refused or discarded.
func (n *band) admit(input int, r row.Row) (*stored, []*stored, error) {
	s, other := n.sides[input], n.sides[1-input]
	at, err := n.axis.place(&s.order, &r)
	if at.IsZero() {
		return nil, nil, err
	}
	g, err := s.groups.Of(&r)
	if err != nil {
		return nil, nil, err
	}
	if !g.State.lead.admit(at, s.order.Slack) {
		n.Discarded++
		return nil, nil, nil
	}
	if len(s.order.GroupBy) == 0 {
		s.floor = g.State.lead.floor(s.order.Slack)
	}
	n.learn(s, other, r.Shape)
	n.arrivals++
	item := &stored{buffered: buffered{Row: r, at: at, number: n.arrivals}, group: g}
	g.State.rows++
	s.index.add(item)
	n.ages.set(&item.age, r.Time)

	size := n.axis.lengths[0]
	near := other.index.near(n.found[:0], &r, minus(at, size), plus(at, size))
	n.found = near[:0]
	for _, partner := range near {
		if pair := ordered(input, item, partner); n.merger.Compatible(&pair[left].Row, &pair[right].Row) {
			n.found = append(n.found, partner)
		}
	}
	return item, n.found, n.Hold(1)
}

// ordered returns a row of an input and its partner as left and right.
func ordered(input int, item, partner *stored) (pair [2]*stored) {
	pair[input], pair[1-input] = item, partner
	return pair
}

// learn indexes both inputs by each variable that turns out to be shared.
func (n *band) learn(s, other *side, shape *row.Shape) {
	if shape == s.shape {
		return
	}
	s.shape = shape
	known := len(n.shared)
	for _, name := range shape.Names() {
		if !s.vars[name] && other.vars[name] && !row.Hidden(name) {
			n.shared = append(n.shared, name)
		}
		s.vars[name] = true
	}
	if len(n.shared) > known {
		s.index.rekey(n.shared)
		other.index.rekey(n.shared)
	}
}

// passed reports whether no row of an input can still have a value below a place.
func (n *band) passed(s *side, at place) bool {
	return s.closed || reaches(s.floor, at) || s.order.Timed() && n.axis.instant(at) <= n.frontier
}

// expire frees the rows that can get no more partners, and tells the readers what follows from that.
func (n *band) expire() error {
	for input, s := range n.sides {
		for s.index.all.Len() > 0 && n.passed(n.sides[1-input], plus(s.index.all.First().at, n.axis.lengths[0])) {
			item := s.index.pop()
			n.ages.Remove(&item.age)
			n.Release(1)
			item.group.State.rows--
			n.rest(s, item.group)
		}
		s.groups.retry(n.frontier, func(g *Group[strand]) { n.rest(s, g) })
	}
	return n.Out.Advance(n.ages.frontier(n.frontier))
}

func (n *band) rest(s *side, g *Group[strand]) {
	if state := &g.State; state.rows == 0 && state.samples.Len() == 0 && s.order.Timed() {
		s.groups.restAt(g, state.lead.last(&n.axis), n.frontier)
	}
}

type join struct {
	band
	holds func(r row.Row) bool
}

// NewJoin returns the inputs of a box that emits each pair of a band for which holds, which may be nil, is true.
func NewJoin(b *Box, spec Band, holds func(r row.Row) bool) (left, right Sink) {
	j := &join{newBand(b, spec), holds}
	b.Include(j)
	return j.inputs(j)
}

func (j *join) take(input int, r row.Row) error {
	item, partners, err := j.admit(input, r)
	if item == nil || err != nil {
		return err
	}
	for _, partner := range partners {
		pair := ordered(input, item, partner)
		if joined := j.merger.Join(&pair[left].Row, &pair[right].Row); j.holds == nil || j.holds(joined) {
			if err := j.Out.Push(joined); err != nil {
				return err
			}
		}
	}
	return j.expire()
}

func (j *join) close(input int, _ timestamp.Instant) error {
	j.sides[input].closed = true
	return j.expire()
}

func (j *join) Advance(frontier timestamp.Instant) error {
	j.frontier = frontier
	return j.expire()
}
