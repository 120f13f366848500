package incremental

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Observations are what the operators have noticed that may explain a surprising answer.
type Observations struct {
	filters, computed []*outcomes
	recomputed        []*outcomes // which have only counts
	repeats           map[*plan.Scan]*bool
	groups            []observedGroup
}

type outcomes struct {
	expr            sparql.Expr
	failed, decided bool
	errors          int64
}

func (o *outcomes) note(ok bool, weight int64) {
	if ok {
		o.decided = true
	} else {
		o.failed, o.errors = true, o.errors+max(weight, 0)
	}
}

type observedGroup struct {
	node *plan.Group
	*groupOutcomes
}

type groupOutcomes struct {
	empty   bool       // the only group was evaluated with no rows
	results []outcomes // of each aggregate, over some rows
}

// observe returns one record in a list for an expression, however many operators it was pushed into.
func observe(list *[]*outcomes, e sparql.Expr) *outcomes {
	at := slices.IndexFunc(*list, func(o *outcomes) bool { return o.expr == e })
	if at < 0 {
		at, *list = len(*list), append(*list, &outcomes{expr: e})
	}
	return (*list)[at]
}

// observeRepeats returns the flag to set when a row reaches n a second time.
func (o *Observations) observeRepeats(n *plan.Distinct) *bool {
	repeated, in := new(bool), n.In
	for filter, ok := in.(*plan.Filter); ok; filter, ok = in.(*plan.Filter) {
		in = filter.In
	}
	if scan, ok := in.(*plan.Scan); ok {
		o.observeScan(scan, repeated)
	}
	return repeated
}

func (o *Observations) observeScan(scan *plan.Scan, repeated *bool) {
	if o.repeats == nil {
		o.repeats = map[*plan.Scan]*bool{}
	}
	o.repeats[scan] = repeated
}

func (o *Observations) observeGroup(n *plan.Group) *groupOutcomes {
	seen := &groupOutcomes{results: make([]outcomes, len(n.Aggregates))}
	o.groups = append(o.groups, observedGroup{n, seen})
	return seen
}

// FailedFilters returns the conditions that were an error for every row so far, and at least one.
func (o *Observations) FailedFilters() []sparql.Expr { return failed(o.filters) }

// FailedValues is like [Observations.FailedFilters], for the expressions that compute a value.
func (o *Observations) FailedValues() []sparql.Expr { return failed(o.computed) }

func failed(list []*outcomes) []sparql.Expr {
	var exprs []sparql.Expr
	for _, o := range list {
		if o.failed && !o.decided {
			exprs = append(exprs, o.expr)
		}
	}
	return exprs
}

// FailedAggregates returns those that were an error for every group with rows so far, and at least one.
func (o *Observations) FailedAggregates() []sparql.Aggregate {
	var aggregates []sparql.Aggregate
	for _, g := range o.groups {
		for i, result := range g.results {
			if result.failed && !result.decided {
				aggregates = append(aggregates, g.node.Aggregates[i])
			}
		}
	}
	return aggregates
}

// OverNothing returns the aggregates that were evaluated over no solutions, unless a condition tests their group's COUNT.
func (o *Observations) OverNothing() []sparql.Aggregate {
	var aggregates []sparql.Aggregate
	for _, g := range o.groups {
		if g.empty && !slices.ContainsFunc(g.node.Aggregates, o.isTestedCount) {
			aggregates = append(aggregates, g.node.Aggregates...)
		}
	}
	return aggregates
}

func (o *Observations) isTestedCount(a sparql.Aggregate) bool {
	return a.Name == "COUNT" && slices.ContainsFunc(o.filters, func(f *outcomes) bool { return slices.Contains(plan.ExprVars(f.expr), a.Var) })
}

// OverRepeats returns the aggregates for which every pattern in a window has
// matched a triple that two elements carried at once. One pattern without
// repeats, such as an observation's own, is enough to tell the solutions apart.
func (o *Observations) OverRepeats(inWindow func(*plan.Scan) bool) []sparql.Aggregate {
	var aggregates []sparql.Aggregate
	for _, g := range o.groups {
		some, all := false, true
		plan.Walk(g.node, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok && inWindow(scan) {
				repeated := o.repeats[scan] != nil && *o.repeats[scan]
				some, all = true, all && repeated
			}
		})
		if some && all {
			aggregates = append(aggregates, g.node.Aggregates...)
		}
	}
	return aggregates
}

// Errors calls each for the expressions and aggregates that have been errors, with how often. An aggregate has no Expr.
func (o *Observations) Errors(each func(e sparql.Expr, a *sparql.Aggregate, count int64)) {
	for _, seen := range slices.Concat(o.filters, o.computed, o.recomputed) {
		if seen.errors > 0 {
			each(seen.expr, nil, seen.errors)
		}
	}
	for _, g := range o.groups {
		for i, seen := range g.results {
			if seen.errors > 0 {
				each(nil, &g.node.Aggregates[i], seen.errors)
			}
		}
	}
}

// Notes calls each for every flag or count, with a name made of its kind and its place in the text.
func (o *Observations) Notes(each func(name string, flag *bool, count *int64)) {
	name := func(kind string, pos diag.Pos) string { return fmt.Sprintf("%s %d:%d", kind, pos.Line, pos.Column) }
	note := func(seen *outcomes, pos diag.Pos) {
		each(name("failed", pos), &seen.failed, nil)
		each(name("decided", pos), &seen.decided, nil)
		each(name("errors", pos), nil, &seen.errors)
	}
	for _, seen := range slices.Concat(o.filters, o.computed, o.recomputed) {
		note(seen, seen.expr.Position())
	}
	for _, g := range o.groups {
		for i, a := range g.node.Aggregates {
			note(&g.results[i], a.Pos)
			each(name("empty", a.Pos), &g.empty, nil)
		}
	}
	for scan, repeated := range o.repeats {
		each(name("repeated", scan.Pattern.Pos), repeated, nil)
	}
}
