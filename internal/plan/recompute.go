package plan

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/sparql"
)

// plain reports whether an expression's value depends on the solution alone, so
// that evaluating it again when the solution is retracted gives the same.
func (p *planner) plain(e sparql.Expr) bool { return p.obstacle(e) == "" }

// obstacle says why an expression is not plain.
func (p *planner) obstacle(e sparql.Expr) string {
	if expr.Volatile(e) {
		return "changes with each evaluation"
	}
	reason := ""
	sparql.WalkExpr(e, func(e sparql.Expr) {
		if call, ok := e.(*sparql.Call); ok && p.Functions[call.Name] != nil {
			reason = "calls a function of the host program"
		} else if _, ok := e.(*sparql.Exists); ok {
			reason = "has an EXISTS that no join can replace"
		}
	})
	return reason
}

func input(node Node) Input {
	return Input{&sparql.Values{Vars: node.Columns().Vars}, node}
}

// recompute returns a node that evaluates op in a scope.
func (p *planner) recompute(schema Schema, op sparql.Op, s scope, reason string, inputs ...Input) *Recompute {
	always := false
	walkOps(op, func(op sparql.Op) { always = always || slices.ContainsFunc(sparql.Expressions(op), expr.Volatile) })
	if s.named() {
		op = &sparql.Graph{Name: s.graph, In: op}
	}
	if s.source > 0 {
		op = &sparql.InWindow{Name: bgp.Const(p.WindowName(s.source)), In: op}
	}
	return &Recompute{schema, op, inputs, always, reason}
}

// recomputeExpr is recompute for an operator whose expression e is not plain.
func (p *planner) recomputeExpr(schema Schema, op sparql.Op, e sparql.Expr, s scope, given Input) *Recompute {
	if len(patternsIn(e)) == 0 {
		s = scope{} // it reads no graph
	}
	return p.recompute(schema, op, s, "the expression "+p.obstacle(e), given)
}

func (p *planner) recomputeWhole(op sparql.Op, s scope, reason string) *Recompute {
	graph := varsOf(s.graph)
	return p.recompute(Schema{With(sparql.InScope(op), graph...), graph}, op, s, reason)
}
