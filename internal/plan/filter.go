package plan

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
)

// conjuncts splits a condition at &&. A filter passes a solution exactly if all the parts do.
func conjuncts(e sparql.Expr) []sparql.Expr {
	if e == nil {
		return nil
	}
	call, ok := e.(*sparql.Call)
	if !ok || call.Name != "&&" {
		return []sparql.Expr{e}
	}
	var parts []sparql.Expr
	for _, arg := range call.Args {
		parts = append(parts, conjuncts(arg)...)
	}
	return parts
}

// peel returns what a run of filters applies to, and their conjuncts.
func peel(op sparql.Op) (sparql.Op, []sparql.Expr) {
	filter, ok := op.(*sparql.Filter)
	if !ok {
		return op, nil
	}
	in, conditions := peel(filter.In)
	return in, append(conditions, conjuncts(filter.Condition)...)
}

func (p *planner) filtered(op *sparql.Filter, s scope) Node {
	in, conditions := peel(op)
	var j joins
	p.gather(&j, in, s)
	return p.filterJoins(&j, conditions, s)
}

func (p *planner) filterJoins(j *joins, conditions []sparql.Expr, s scope) Node {
	var hard []sparql.Expr
	for _, c := range conditions {
		if p.plain(c) {
			j.conditions = append(j.conditions, c)
		} else {
			hard = append(hard, c)
		}
	}
	node := p.order(j)
	for _, c := range hard {
		node = p.filter(node, c, s)
	}
	return node
}

// gatherFiltered lets a filtered group take part in the join around it, if its
// conditions would see the same values there.
func (p *planner) gatherFiltered(j *joins, op *sparql.Filter, s scope) {
	in, conditions := peel(op)
	var inner joins
	p.gather(&inner, in, s)
	var certain []string
	for _, f := range inner.factors {
		certain = With(certain, f.node.Columns().Certain...)
	}
	if !within(ExprVars(conditions...), certain) || slices.ContainsFunc(conditions, func(c sparql.Expr) bool { return !p.plain(c) }) {
		j.add(p.filterJoins(&inner, conditions, s), s)
		return
	}
	j.factors = append(j.factors, inner.factors...)
	j.conditions = slices.Concat(j.conditions, inner.conditions, conditions)
}

// filter applies any condition to a node.
func (p *planner) filter(in Node, condition sparql.Expr, s scope) Node {
	if j := p.existsJoin(in, condition, s); j != nil {
		return j
	}
	if marked, rest := p.mark(in, condition, s); p.plain(rest) {
		return push(marked, rest)
	}
	given := input(in)
	whole := &sparql.Filter{In: given.Table, Condition: condition}
	return p.recomputeExpr(*in.Columns(), whole, condition, s, given)
}

// extend binds a variable to any expression.
func (p *planner) extend(in Node, name string, e sparql.Expr, s scope) Node {
	if marked, rest := p.mark(in, e, s); p.plain(rest) {
		return newExtend(marked, name, rest)
	}
	schema := newExtend(in, name, e).Schema
	if below, ok := in.(*Recompute); ok && below.Always && len(patternsIn(e)) == 0 {
		// One pass over both, so that BNODE("x") is one node in a solution.
		return &Recompute{schema, &sparql.Extend{In: below.Op, Var: name, Expr: e}, below.Inputs, true, below.Reason}
	}
	given := input(in)
	return p.recomputeExpr(schema, &sparql.Extend{In: given.Table, Var: name, Expr: e}, e, s, given)
}

// decides reports whether vars have their final values in node, when it is joined with something that binds others.
func decides(node Node, vars, others []string) bool {
	return within(Both(vars, others), node.Columns().Certain)
}

// push applies a plain condition as far down as it means the same. It builds new nodes and changes none.
func push(node Node, condition sparql.Expr) Node {
	vars := ExprVars(condition)
	switch n := node.(type) {
	case *Distinct:
		return newDistinct(push(n.In, condition))
	case *Union:
		return newUnion(push(n.Left, condition), push(n.Right, condition))
	case *Star:
		if star := n.pushIntoArm(condition); star != nil {
			return star
		}
	case *Extend:
		if !slices.Contains(vars, n.Var) {
			return &Extend{n.Schema, push(n.In, condition), n.Var, n.Expr}
		}
	case *Join:
		j := *n
		if decides(n.Left, vars, n.added()) {
			j.Left = push(n.Left, condition)
			return &j
		}
		if n.Kind == Inner && decides(n.Right, vars, n.Left.Columns().Vars) {
			j.Right = push(n.Right, condition)
			return &j
		}
	case *Filter:
		if pushed := pushPast(n, condition); pushed != nil {
			return pushed
		}
	}
	return &Filter{*node.Columns(), node, condition}
}

// pushPast pushes a condition into what a run of filters applies to, or returns nil if it gets no further than they did.
func pushPast(top *Filter, condition sparql.Expr) Node {
	last := top
	for f, ok := top, true; ok; f, ok = f.In.(*Filter) {
		last = f
	}
	pushed := push(last.In, condition)
	if f, ok := pushed.(*Filter); ok && f.In == last.In {
		return nil
	}
	var root Node
	link := &root
	for f, ok := top, true; ok; f, ok = f.In.(*Filter) {
		again := *f
		*link, link = &again, &again.In
	}
	*link = pushed
	return root
}

// added returns the variables that a join may add to a left solution.
func (j *Join) added() []string {
	switch j.Kind {
	case Inner, Optional:
		return j.Right.Columns().Vars
	case Mark:
		return []string{j.Var}
	default:
		return nil
	}
}
