package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// grouping keeps an accumulator for each aggregate of each group. At an
// evaluation, each group that changed replaces its row.
type grouping struct {
	dict   *store.Dict
	keys   int
	args   []int // the input column of each aggregate, or −1
	starts []func() aggregate.Accumulator

	// index counts each group's rows, and one more while it is dirty, which keeps its place until the flush.
	index  *store.Bag
	groups []group // by place
	dirty  []store.Place

	row      []store.ID // the keys, then the aggregates
	out      sink
	seen     *groupOutcomes
	settling *bool

	// rows counts the input's, and keeping the aggregates that keep each different value.
	rows, keeping int64
}

type group struct {
	accumulators []aggregate.Accumulator
	results      []store.ID // as emitted, and held
	partials     [][]byte   // in the last stage: what each part has sent of each aggregate
	emitted      bool
	dirty        bool
}

func (c *circuit) group(n *plan.Group, columns []string, out sink) {
	g := c.newGrouping(n)
	g.emitTo(n, columns, out)
	c.build(n.In, n.Reads(), g.add)
	c.onFlush(g.flush)
}

func (c *circuit) newGrouping(n *plan.Group) *grouping {
	g := &grouping{dict: c.dict, keys: len(n.Keys), index: store.NewIndex(len(n.Keys), len(n.Keys)), seen: c.observeGroup(n), settling: &c.settling}
	in := n.Reads()
	for _, a := range n.Aggregates {
		if a.Distinct || !slices.Contains([]string{"COUNT", "SUM", "AVG", "VARIANCE", "STDDEV"}, a.Name) {
			g.keeping++
		}
		column := -1
		if arg, ok := a.Arg.(*sparql.Variable); ok {
			column = slices.Index(in, arg.Name)
		}
		g.args, g.starts = append(g.args, column), append(g.starts, aggregate.New(a, c.dict))
	}
	c.stores(g.index.Len)
	c.dict.Meter.Track(g.bytes)
	return g
}

func (g *grouping) emitTo(n *plan.Group, columns []string, out sink) {
	yields := slices.Clone(n.Keys)
	for _, a := range n.Aggregates {
		yields = append(yields, a.Var)
	}
	g.row, g.out = make([]store.ID, len(yields)), rearranged(yields, columns, out)
	if g.keys == 0 {
		g.touch(nil, 1) // the one group exists even with no rows
	}
}

func (g *grouping) bytes() int64 {
	const perAccumulator, perValue = 160, 48
	groups := int64(len(g.groups))
	values := min(max(g.rows, 0), groups*int64(g.dict.Len()))
	return g.index.Bytes() + store.SliceBytes(g.groups) + perAccumulator*groups*int64(len(g.starts)) + perValue*values*g.keeping
}

// touch changes the count of a group, marks it dirty and returns it.
func (g *grouping) touch(key []store.ID, weight int64) *group {
	at := g.index.Find(key)
	if at != 0 && g.groups[at].dirty {
		g.index.Adjust(at, weight)
		return &g.groups[at]
	}
	at, _ = g.index.Add(key, 1)
	g.index.Adjust(at, weight)
	if int(at) >= len(g.groups) {
		g.groups = append(g.groups, make([]group, int(at)+1-len(g.groups))...)
	}
	state := &g.groups[at]
	if state.results == nil { // a place that is reused has accumulators, which are empty again
		state.results = make([]store.ID, len(g.starts))
		for _, start := range g.starts {
			state.accumulators = append(state.accumulators, start())
		}
	}
	state.dirty, g.dirty = true, append(g.dirty, at)
	return state
}

func (g *grouping) add(row []store.ID, weight int64) {
	g.rows += weight
	for i, accumulator := range g.touch(row[:g.keys], weight).accumulators {
		var id store.ID
		if column := g.args[i]; column >= 0 {
			id = row[column]
		}
		accumulator.Add(id, weight)
	}
}

func (g *grouping) flush() {
	for _, at := range g.dirty {
		g.dict.Meter.Tick()
		copy(g.row, g.index.Row(at))
		_, count := g.index.Add(g.row[:g.keys], -1)
		empty := g.keys == 0 && count == 1
		g.seen.empty = g.seen.empty || empty && !*g.settling
		g.replace(&g.groups[at], count > 0)
		for i := 0; i < len(g.starts) && count > 0 && !empty; i++ {
			g.seen.results[i].note(g.groups[at].results[i] != 0, 1)
		}
	}
	g.dirty = g.dirty[:0]
}

// replace retracts a group's row and, if the group still exists, emits the new one. g.row holds its key.
func (g *grouping) replace(state *group, exists bool) {
	state.dirty = false
	results := g.row[g.keys:]
	if exists {
		for i, accumulator := range state.accumulators {
			results[i] = g.dict.Intern(accumulator.Result().Key())
		}
		if state.emitted && slices.Equal(results, state.results) {
			return
		}
		g.dict.HoldAll(results, 1)
		g.out(g.row, 1)
	}
	for i := range results {
		results[i], state.results[i] = state.results[i], results[i]
	}
	if state.emitted {
		g.dict.HoldAll(results, -1)
		g.out(g.row, -1)
	}
	state.emitted = exists
}
