package plan

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
)

// existsJoin returns the join that a condition of the form [NOT] EXISTS amounts to, or nil.
func (p *planner) existsJoin(in Node, condition sparql.Expr, s scope) *Join {
	kind := Semi
	if not, ok := condition.(*sparql.Call); ok && not.Name == "!" {
		kind, condition = Anti, not.Args[0]
	}
	if exists, ok := condition.(*sparql.Exists); ok {
		return p.decorrelate(kind, in, exists.Pattern, s)
	}
	return nil
}

// mark replaces each EXISTS in e that a join can decide by a variable that the returned node binds.
func (p *planner) mark(in Node, e sparql.Expr, s scope) (Node, sparql.Expr) {
	switch e := e.(type) {
	case *sparql.Exists:
		if j := p.decorrelate(Mark, in, e.Pattern, s); j != nil {
			j.Var = p.fresh()
			j.Vars, j.Certain = With(j.Vars, j.Var), With(j.Certain, j.Var)
			return j, &sparql.Variable{At: e.At, Name: j.Var}
		}
	case *sparql.Call:
		if len(patternsIn(e)) > 0 {
			call := &sparql.Call{At: e.At, Name: e.Name, Args: make([]sparql.Expr, len(e.Args))}
			for i, arg := range e.Args {
				in, call.Args[i] = p.mark(in, arg, s)
			}
			return in, call
		}
	}
	return in, e
}

// decorrelate returns a join of in with an EXISTS pattern, or nil if the pattern
// means something else once a solution's values are put in for its variables.
func (p *planner) decorrelate(kind JoinKind, in Node, pattern sparql.Op, s scope) *Join {
	if p.correlated[pattern] {
		return nil
	}
	outer := Without(in.Columns().Vars, varsOf(s.graph))
	rest, conditions := p.correlatedFilters(pattern, outer)
	right := p.translate(rest, s)
	var lifted []sparql.Expr
	for _, c := range conditions {
		if decides(right, ExprVars(c), outer) {
			right = push(right, c)
		} else {
			lifted = append(lifted, c)
		}
	}
	if !p.independent(right, outer) {
		p.correlated[pattern] = true
		return nil
	}
	j := newJoin(kind, in, right)
	j.Conditions = lifted
	return j
}

// correlatedFilters takes out of a pattern the plain conditions at its top that use outer variables.
func (p *planner) correlatedFilters(op sparql.Op, outer []string) (sparql.Op, []sparql.Expr) {
	in, conditions := peel(op)
	var taken []sparql.Expr
	switch op := in.(type) {
	case *sparql.InWindow:
		if !op.Name.IsVar() {
			inner := *op
			inner.In, taken = p.correlatedFilters(op.In, outer)
			in = &inner
		}
	case *sparql.Graph:
		if !op.Name.IsVar() || !slices.Contains(mentioned(op.In), op.Name.Var) {
			inner := *op
			inner.In, taken = p.correlatedFilters(op.In, outer)
			in = &inner
		}
	}
	for _, c := range conditions {
		if p.plain(c) && overlap(ExprVars(c), outer) {
			taken = append(taken, c)
		} else {
			in = &sparql.Filter{In: in, Condition: c}
		}
	}
	return in, taken
}

// independent reports whether fixing outer variables in a node only selects among its solutions.
func (p *planner) independent(node Node, outer []string) bool {
	switch n := node.(type) {
	case *Scan, *Names, *Values, *Distinct, *Union, *Star:
	case *Filter:
		if !decides(n.In, ExprVars(n.Condition), outer) {
			return false
		}
	case *Extend:
		if slices.Contains(outer, n.Var) || !decides(n.In, ExprVars(n.Expr), outer) {
			return false
		}
	case *Join:
		if n.Kind == Minus && overlap(p.uses(n.Right), outer) ||
			n.Kind != Inner && !decides(n.Left, With(p.uses(n.Right), ExprVars(n.Conditions...)...), outer) {
			return false
		}
	default:
		return !overlap(p.uses(node), outer)
	}
	return !slices.ContainsFunc(Inputs(node), func(in Node) bool { return !p.independent(in, outer) })
}

// uses returns the variables that occur anywhere in a node.
func (p *planner) uses(node Node) []string {
	if vars, known := p.used[node]; known {
		return vars
	}
	vars := node.Columns().Vars
	switch n := node.(type) {
	case *Filter:
		vars = With(vars, ExprVars(n.Condition)...)
	case *Extend:
		vars = With(vars, ExprVars(n.Expr)...)
	case *Join:
		vars = With(vars, ExprVars(n.Conditions...)...)
	case *Recompute:
		vars = With(vars, mentioned(n.Op)...)
	}
	for _, in := range Inputs(node) {
		vars = With(vars, p.uses(in)...)
	}
	p.used[node] = vars
	return vars
}
