package incremental

import (
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/snapshot"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// recomputation keeps the inputs of a subtree and the triples that it reads.
// When they have changed it evaluates the subtree afresh, and emits the difference.
type recomputation struct {
	dict           *store.Dict
	evaluator      *snapshot.Evaluator
	always, dirty  bool
	emitted, fresh *store.Bag // the terms of emitted are held
	out            sink
}

func (c *circuit) recompute(n *plan.Recompute, columns []string, out sink) {
	r := &recomputation{dict: c.dict, always: n.Always, dirty: true, out: rearranged(n.Vars, columns, out)}
	r.emitted, r.fresh = store.NewBag(len(n.Vars)), store.NewBag(len(n.Vars))
	tables := map[*sparql.Values]*store.Bag{}
	for _, input := range n.Inputs {
		table := store.NewBag(len(input.Table.Vars))
		tables[input.Table] = table
		c.dict.Meter.TrackBags(table)
		c.build(input.Node, input.Table.Vars, func(row []store.ID, weight int64) {
			table.Add(row, weight)
			r.dirty = true
		})
	}
	var err error
	r.evaluator, err = snapshot.New(c.query, n.Op, n.Vars, c.context, tables)
	c.fail(err)
	r.evaluator.Failed = func(e sparql.Expr) { observe(&c.recomputed, e).errors++ }
	for source, reads := range c.query.Reads(n.Op) {
		if reads.Any() {
			part := &excerpt{into: r.evaluator.Source(source), dirty: &r.dirty, reads: reads, dict: c.dict}
			c.sources[source].datasets = append(c.sources[source].datasets, part)
		}
	}
	c.stores(func() int { return r.emitted.Len() })
	c.dict.Meter.TrackBags(r.emitted, r.fresh)
	c.onFlush(func() {
		if !c.settling {
			r.flush()
		}
	})
}

func (r *recomputation) flush() {
	if !r.dirty && !r.always {
		return
	}
	r.dirty = false
	r.fresh.Clear()
	r.evaluator.Evaluate(func(row []store.ID) { r.fresh.Add(row, 1) })
	store.Diff(r.emitted, r.fresh, func(row []store.ID, weight int64) {
		r.dict.Meter.Tick()
		r.dict.HoldAll(row, weight)
		r.out(row, weight)
	})
	r.emitted, r.fresh = r.fresh, r.emitted
}

// An excerpt passes on the part of a source that a subtree reads.
type excerpt struct {
	into  *store.Dataset
	dirty *bool
	reads plan.Reads
	dict  *store.Dict
}

func (e *excerpt) Triples(graph store.ID, triples []store.Triple, weight int64) {
	if graph != 0 && !e.reads.Named {
		return
	}
	for _, t := range triples {
		if e.reads.Wants(e.dict.Key(t[1])) && e.into.Add(graph, t, weight) {
			*e.dirty = true
		}
	}
}

func (e *excerpt) Name(graph store.ID, weight int64) {
	if e.reads.Named {
		e.into.Name(graph, weight)
		*e.dirty = true
	}
}
