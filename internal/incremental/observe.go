package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Observations are what the operators have noticed that may explain a surprising answer.
type Observations struct {
	filters []*outcomes
	repeats map[*plan.Scan]*bool
	groups  []observedGroup
}

type outcomes struct {
	condition       sparql.Expr
	failed, decided bool
}

func (o *outcomes) note(ok bool) {
	if ok {
		o.decided = true
	} else {
		o.failed = true
	}
}

type observedGroup struct {
	node  *plan.Group
	empty *bool
}

// observeFilter returns one record for a condition, however many operators it was pushed into.
func (o *Observations) observeFilter(condition sparql.Expr) *outcomes {
	at := slices.IndexFunc(o.filters, func(f *outcomes) bool { return f.condition == condition })
	if at < 0 {
		at, o.filters = len(o.filters), append(o.filters, &outcomes{condition: condition})
	}
	return o.filters[at]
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

func (o *Observations) observeGroup(n *plan.Group) *bool {
	empty := new(bool)
	o.groups = append(o.groups, observedGroup{n, empty})
	return empty
}

// FailedFilters returns the conditions that were an error for every row so far, and at least one.
func (o *Observations) FailedFilters() []sparql.Expr {
	var conditions []sparql.Expr
	for _, f := range o.filters {
		if f.failed && !f.decided {
			conditions = append(conditions, f.condition)
		}
	}
	return conditions
}

// OverNothing returns the aggregates that were evaluated over no solutions, unless a condition tests their group's COUNT.
func (o *Observations) OverNothing() []sparql.Aggregate {
	var aggregates []sparql.Aggregate
	for _, g := range o.groups {
		if *g.empty && !slices.ContainsFunc(g.node.Aggregates, o.isTestedCount) {
			aggregates = append(aggregates, g.node.Aggregates...)
		}
	}
	return aggregates
}

func (o *Observations) isTestedCount(a sparql.Aggregate) bool {
	return a.Name == "COUNT" && slices.ContainsFunc(o.filters, func(f *outcomes) bool { return slices.Contains(plan.ExprVars(f.condition), a.Var) })
}

// OverRepeats returns the aggregates for which every pattern in a window has
// matched a triple that two elements carried at once. One pattern without
// repeats, such as an observation's own, is enough to tell the solutions apart.
func (o *Observations) OverRepeats() []sparql.Aggregate {
	var aggregates []sparql.Aggregate
	for _, g := range o.groups {
		some, all := false, true
		plan.Walk(g.node, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok && scan.Source > 0 {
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
