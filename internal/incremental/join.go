package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// A join keeps both its sides, indexed by the variables that both always bind.
// Changes arrive one at a time, so Δ(L ⋈ R) is ΔL ⋈ R or L ⋈ ΔR.
type join struct {
	left, right side
	keys        int
	loose       int // the shared variables that may be unbound, whose columns follow the keys on both sides
	conditions  []test

	merged []store.ID // the output's columns, then those that only conditions read
	width  int
	out    sink
	meter  *store.Meter
}

type side struct {
	rows    *store.Bag
	columns []string
	moves   []move // into join.merged
	// repeated is not nil if the side does the work of a Distinct below it.
	repeated *bool
	// unread is not nil if the other side is static. Once it is true, that never changes, so nothing reads these rows.
	unread *bool
}

// take is add for an inner join, and returns the weight that it sees.
func (s *side) take(row []store.ID, weight int64) int64 {
	if s.unread == nil || !*s.unread {
		_, weight, _ = s.add(row, weight)
	}
	return weight
}

// add stores a change, and returns its place and its weight as the join sees it.
func (s *side) add(row []store.ID, weight int64) (at store.Place, seen, presence int64) {
	at, count := s.rows.Add(row, weight)
	presence = store.Presence(count, weight)
	if s.repeated == nil {
		return at, weight, presence
	}
	if presence == 0 {
		*s.repeated = true
	}
	return at, presence, presence
}

func (s *side) count(at store.Place) int64 {
	if s.repeated != nil {
		return 1
	}
	return s.rows.Count(at)
}

func (c *circuit) join(n *plan.Join, columns []string, out sink) {
	keys, loose := n.Keys()
	read := plan.ExprVars(n.Conditions...)
	wide := plan.With(columns, read...)
	j := &join{keys: len(keys), loose: len(loose), merged: make([]store.ID, len(wide)), width: len(columns), out: out, meter: &c.dict.Meter}
	fromRight := wide
	if n.Kind != plan.Inner && n.Kind != plan.Optional {
		fromRight = read
	}
	shared := slices.Concat(keys, loose)
	left := c.prepare(&j.left, n.Left, shared, wide, len(keys), wide)
	right := c.prepare(&j.right, n.Right, shared, fromRight, len(keys), wide)
	for _, condition := range n.Conditions {
		j.conditions = append(j.conditions, c.test(condition, wide))
	}
	if j.left.repeated == nil && plan.FollowsStatic(n.Right) {
		j.left.unread = &c.sealed
	} else if j.right.repeated == nil && plan.FollowsStatic(n.Left) {
		j.right.unread = &c.sealed
	}
	onLeft, onRight := j.fromLeft, j.fromRight
	if n.Kind != plan.Inner {
		o := c.newOuter(j, n, columns)
		onLeft, onRight = o.fromLeft, o.fromRight
	}
	c.stores(func() int { return j.left.rows.Len() + j.right.rows.Len() })
	j.meter.TrackBags(j.left.rows, j.right.rows)
	c.build(left, j.left.columns, onLeft)
	c.build(right, j.right.columns, onRight)
}

// prepare sets up a side that keeps the shared variables, and what node binds of the needed ones. It returns the node that feeds it.
func (c *circuit) prepare(s *side, node plan.Node, shared, needed []string, keys int, merged []string) plan.Node {
	vars := node.Columns().Vars
	s.columns = plan.With(shared, plan.Both(needed, vars)...)
	s.rows, s.moves = store.NewIndex(len(s.columns), keys), moves(merged, s.columns)
	if arm, ok := plan.ArmOf(node); ok && arm.Source > 0 {
		return node // as a star, other queries can share it
	}
	if d, ok := node.(*plan.Distinct); ok && len(s.columns) == len(vars) {
		s.repeated = c.observeRepeats(d)
		return d.In
	}
	return node
}

func (j *join) fromLeft(row []store.ID, weight int64) {
	if weight = j.left.take(row, weight); weight == 0 {
		return
	}
	for at := j.right.rows.First(row[:j.keys]); at != 0; at = j.right.rows.Next(at) {
		if j.merge(row, j.right.rows.Row(at), weight) {
			j.out(j.merged[:j.width], weight*j.right.count(at))
		}
	}
}

func (j *join) fromRight(row []store.ID, weight int64) {
	if weight = j.right.take(row, weight); weight == 0 {
		return
	}
	for at := j.left.rows.First(row[:j.keys]); at != 0; at = j.left.rows.Next(at) {
		if j.merge(j.left.rows.Row(at), row, weight) {
			j.out(j.merged[:j.width], weight*j.left.count(at))
		}
	}
}

// merge fills j.merged from two rows with one key, and reports whether they match.
func (j *join) merge(left, right []store.ID, weight int64) bool {
	j.meter.Tick()
	for i := j.keys; i < j.keys+j.loose; i++ {
		if l, r := left[i], right[i]; l != r && l != 0 && r != 0 {
			return false
		}
	}
	for _, m := range j.right.moves {
		j.merged[m.to] = right[m.from]
	}
	for _, m := range j.left.moves {
		j.merged[m.to] = left[m.from]
	}
	if j.loose > 0 {
		for _, m := range j.right.moves {
			j.merged[m.to] = max(j.merged[m.to], right[m.from])
		}
	}
	for _, holds := range j.conditions {
		if !holds(j.merged, weight) {
			return false
		}
	}
	return true
}
