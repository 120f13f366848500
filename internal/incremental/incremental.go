// Package incremental keeps the answer to a planned query up to date from the
// changes to its sources, at a cost that follows the size of the change.
//
// A change is a row with a weight: positive for copies that come, negative for
// copies that go. Operators pass changes on at once, except those that sum them
// up (groups, sorting, recomputation), which wait for the evaluation.
//
// Invariant: an operator retracts only what it has emitted, so no count
// downstream is ever negative.
package incremental

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// A sink takes a change. The row is valid only during the call, and is not to be modified.
type sink func(row []store.ID, weight int64)

// A circuit is the operators of one plan.
type circuit struct {
	query   plan.Query
	dict    *store.Dict
	context *expr.Context

	sources  []*router
	windows  *Windows
	inBlock  *block // the one being built
	releases []release
	starts   []func() // emit what there is before any change
	flushes  []func() // each operator after those that feed it
	err      error    // the first met in building
	settling bool     // the flush is not an evaluation
	sealed   bool

	role   Role
	inlets *Inlets

	profile  *Profile
	building *Measure // of the operator being built, if there is a profile
	gauges   []func()

	Observations
}

// A release gives up holds on a computed term. It waits for the evaluation,
// until which operators may still refer to the term.
type release struct {
	id     store.ID
	weight int64
}

// Options are what a circuit has in common with others.
type Options struct {
	// Windows, if set, are shared with other circuits.
	Windows *Windows
	Profile *Profile
	// Role is for the plans of a [plan.Division], and Inlets must be set for the last.
	Role   Role
	Inlets *Inlets
}

// Windows are the operators that read the windows of queries, when those get
// the same changes at the same times. Each change is to be fed to just one of the queries.
type Windows struct {
	routers []*router
	blocks  map[string]*block // by shape; nil if there is only one query
}

// NewWindows returns windows to be shared.
func NewWindows() *Windows { return &Windows{blocks: map[string]*block{}} }

func newCircuit(q plan.Query, context *expr.Context, options Options) *circuit {
	w := cmp.Or(options.Windows, &Windows{})
	for len(w.routers) < len(q.Windows) {
		w.routers = append(w.routers, newRouter())
	}
	sources := append([]*router{newRouter()}, w.routers...)
	c := &circuit{query: q, dict: context.Dict, context: context, sources: sources, windows: w, profile: options.Profile, role: options.Role, inlets: options.Inlets}
	c.dict.Meter.Track(func() int64 { return store.SliceBytes(c.releases) })
	return c
}

// Source returns where the changes to one of the query's sources go.
func (c *circuit) Source(source int) store.Feed {
	if c.profile != nil {
		return timed{c.sources[source], c.profile}
	}
	return c.sources[source]
}

// Seal promises that source 0 will not change again, so what is joined with it need not be kept.
func (c *circuit) Seal() { c.sealed = true }

func (c *circuit) start() error {
	if c.err == nil {
		for _, start := range c.starts {
			start()
		}
	}
	return c.err
}

func (c *circuit) flush() {
	for _, flush := range c.flushes {
		flush()
	}
	for _, r := range c.releases {
		c.dict.Hold(r.id, r.weight)
	}
	c.releases = c.releases[:0]
	for _, gauge := range c.gauges {
		gauge()
	}
}

// Settle does the work of an evaluation, so that the operators no longer refer to terms that have
// left the sources. Recomputed subtrees hold their own terms, and wait.
func (c *circuit) Settle() {
	c.settling = true
	c.flush()
	c.settling = false
}

// Answers gives the whole answer at each evaluation.
type Answers struct {
	*circuit
	top *top
}

// NewAnswers builds the operators of a plan.
func NewAnswers(q plan.Query, root *plan.Top, context *expr.Context, options Options) (*Answers, error) {
	c := newCircuit(q, context, options)
	_, done := c.measured(root, nil)
	defer done()
	return &Answers{c, c.top(root, nil, nil)}, c.start()
}

// Evaluate returns the answer, in order. It is valid until a source changes.
func (a *Answers) Evaluate() *store.Rows {
	a.flush()
	if a.profile != nil {
		a.profile.Operators[a.top.node].Rows += int64(a.top.answer.Len)
	}
	return &a.top.answer
}

// Changes gives how the answer differs from the previous evaluation's.
type Changes struct {
	*circuit
	change *change
}

// NewChanges builds the operators of a plan.
func NewChanges(q plan.Query, root *plan.Top, context *expr.Context, options Options) (*Changes, error) {
	c := newCircuit(q, context, options)
	var node plan.Node = root
	if root.Offset == 0 && root.Limit < 0 && !root.Distinct {
		node = root.In // a change has no order
	}
	return &Changes{c, c.change(node, root.Vars)}, c.start()
}

// Evaluate returns the change, whose terms are valid until the dictionary is swept.
func (c *Changes) Evaluate() *store.Bag {
	c.flush()
	return c.change.take()
}

// Settle keeps the terms of the rows that the next change will take away.
func (c *Changes) Settle() {
	c.circuit.Settle()
	c.change.settle()
}

// A change sums up what a node emits between two evaluations.
type change struct {
	dict           *store.Dict
	pending, taken *store.Bag
	settled        []store.ID // the terms of pending when it was last settled, which are held
}

func (c *circuit) change(node plan.Node, columns []string) *change {
	ch := &change{dict: c.dict, pending: store.NewBag(len(columns)), taken: store.NewBag(len(columns))}
	c.dict.Meter.TrackBags(ch.pending, ch.taken)
	c.build(node, columns, func(row []store.ID, weight int64) { ch.pending.Add(row, weight) })
	return ch
}

func (c *change) take() *store.Bag {
	c.dict.HoldAll(c.settled, -1)
	c.settled = nil
	c.taken.Clear()
	c.pending, c.taken = c.taken, c.pending
	return c.taken
}

func (c *change) settle() {
	c.dict.HoldAll(c.settled, -1)
	c.settled = c.settled[:0]
	for row, weight := range c.pending.All() {
		if weight < 0 {
			c.settled = append(c.settled, row...)
		}
	}
	c.dict.HoldAll(c.settled, 1)
}

// build makes the operators that send node's solutions to out. Each row has
// exactly the given columns, so what nothing reads is never carried or stored.
func (c *circuit) build(node plan.Node, columns []string, out sink) {
	out, done := c.measured(node, out)
	defer done()
	switch n := node.(type) {
	case *plan.Star:
		c.star(plan.SortedArms(n), columns, out)
	case *plan.Scan:
		c.scan(n, columns, out)
	case *plan.Names:
		c.names(n, columns, out)
	case *plan.Values:
		c.values(n, columns, out)
	case *plan.Join:
		if !c.shared(n, columns, out) {
			c.join(n, columns, out)
		}
	case *plan.Filter:
		c.filter(n, columns, out)
	case *plan.Extend:
		c.extend(n, columns, out)
	case *plan.Union:
		c.build(n.Left, columns, out)
		c.build(n.Right, columns, out)
	case *plan.Project:
		c.build(n.In, only(columns, n.Vars), out)
	case *plan.Distinct:
		c.distinct(n, columns, out)
	case *plan.Group:
		c.group(n, columns, out)
	case *plan.Top:
		c.top(n, columns, out)
	case *plan.Recompute:
		c.recompute(n, columns, out)
	case *plan.Own:
		c.own(n, columns, out)
	case *plan.Gathered:
		c.gathered(n, columns, out)
	case *plan.Merged:
		c.merged(n, columns, out)
	default:
		panic(fmt.Sprintf("incremental: no operator for %T", node))
	}
}

// only blanks the columns that are not among vars. No node binds a blank column.
func only(columns, vars []string) []string {
	columns = slices.Clone(columns)
	find := plan.Finder(vars, len(columns))
	for i, name := range columns {
		if find(name) < 0 {
			columns[i] = ""
		}
	}
	return columns
}

// A move copies one column of a row to one of another.
type move struct{ to, from int }

// moves returns what fills the columns to from a row with the columns from.
func moves(to, from []string) []move {
	var list []move
	find := plan.Finder(from, len(to))
	for i, name := range to {
		if at := find(name); at >= 0 && name != "" {
			list = append(list, move{i, at})
		}
	}
	return list
}

// rearranged returns a sink for rows with the columns from, which feeds one that takes the columns to.
func rearranged(from, to []string, out sink) sink {
	list, buffer := moves(to, from), make([]store.ID, len(to))
	return func(row []store.ID, weight int64) {
		for _, m := range list {
			buffer[m.to] = row[m.from]
		}
		out(buffer, weight)
	}
}

func (c *circuit) compile(e sparql.Expr, columns []string) *expr.Expr {
	compiled, err := expr.Compile(e, c.query.Scope(func(name string) int { return slices.Index(columns, name) }))
	c.fail(err)
	return compiled
}

func (c *circuit) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}
