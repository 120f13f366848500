package box

import (
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/wire"
)

func (j *join) State(c *wire.Codec) { j.state(c) }

// state returns the groups of the right input.
func (n *band) state(c *wire.Codec) (groups Roll[strand]) {
	n.axis.state(c)
	wire.Int(c, &n.frontier)
	wire.Int(c, &n.arrivals)
	wire.List(c, &n.shared, wire.Name)
	for _, s := range n.sides {
		groups = n.sideState(c, s)
	}
	return groups
}

func (n *band) sideState(c *wire.Codec, s *side) Roll[strand] {
	c.Bool(&s.closed)
	wire.Exact(c, &s.floor)
	vars := slices.Sorted(maps.Keys(s.vars))
	if wire.List(c, &vars, wire.Name); c.Reading() {
		for _, name := range vars {
			s.vars[name] = true
		}
		s.index.rekey(n.shared)
	}
	groups := s.groups.State(c, func(g *Group[strand]) { g.State.lead.state(c) })
	rows := s.index.all.sorted()
	wire.Pointers(c, &rows, func(c *wire.Codec, item *stored) {
		groups.Refer(c, &item.group)
		if item.state(c, &n.ages); c.Reading() {
			item.group.State.rows++
			s.index.add(item)
		}
	})
	return groups
}

// State finds the left row of each sample among the stored ones, which it leaves only as the sample is emitted.
func (r *resample) State(c *wire.Codec) {
	groups, lefts := r.state(c), map[int64]*stored{}
	for _, item := range r.sides[left].index.all.Items() {
		lefts[item.number] = item
	}
	wire.Int(c, &r.reached)
	open := r.open.sorted()
	wire.Pointers(c, &open, func(c *wire.Codec, s *sample) {
		var number int64
		if !c.Reading() {
			number = s.left.number
		}
		wire.Int(c, &number)
		groups.Refer(c, &s.group)
		if foldState(c, &s.fold, r.fold, &s.stamp); c.Reading() && c.Require(r.axis.settled && lefts[number] != nil) {
			s.left = lefts[number]
			r.enrol(s)
			r.ages.set(&s.age, s.stamp.Time)
		}
	})
}
