package plan

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/sparql"
)

func varsOf(nodes ...bgp.Node) []string {
	var vars []string
	for _, n := range nodes {
		if n.IsVar() {
			vars = With(vars, n.Var)
		}
	}
	return vars
}

// ExprVars returns the variables that occur in expressions, in their EXISTS patterns too.
func ExprVars(exprs ...sparql.Expr) []string {
	var vars []string
	for _, e := range exprs {
		sparql.WalkExpr(e, func(e sparql.Expr) {
			switch e := e.(type) {
			case *sparql.Variable:
				vars = With(vars, e.Name)
			case *sparql.Exists:
				vars = With(vars, mentioned(e.Pattern)...)
			}
		})
	}
	return vars
}

// mentioned returns the variables that occur anywhere in op.
func mentioned(op sparql.Op) []string {
	vars := ExprVars(sparql.Expressions(op)...)
	inputs := sparql.Inputs(op)
	for _, in := range inputs {
		vars = With(vars, mentioned(in)...)
	}
	switch op.(type) {
	case *sparql.Join, *sparql.LeftJoin, *sparql.Union, *sparql.Minus, *sparql.Filter:
		return vars // they bind nothing of their own
	default:
		return With(vars, sparql.InScope(op)...)
	}
}

// patternsIn returns the EXISTS patterns of expressions.
func patternsIn(exprs ...sparql.Expr) []sparql.Op {
	var patterns []sparql.Op
	for _, e := range exprs {
		sparql.WalkExpr(e, func(e sparql.Expr) {
			if exists, ok := e.(*sparql.Exists); ok {
				patterns = append(patterns, exists.Pattern)
			}
		})
	}
	return patterns
}

// operands returns op's inputs and the patterns in its expressions.
func operands(op sparql.Op) []sparql.Op {
	return slices.Concat(sparql.Inputs(op), patternsIn(sparql.Expressions(op)...))
}

// walkOps visits op and all below it, EXISTS patterns included.
func walkOps(op sparql.Op, visit func(sparql.Op)) {
	visit(op)
	for _, in := range operands(op) {
		walkOps(in, visit)
	}
}

// Argument returns what an aggregate of a group is taken over, which is nil only for COUNT(*).
func Argument(group *sparql.Group, a sparql.Aggregate) sparql.Expr {
	if a.Arg != nil || !a.Distinct {
		return a.Arg
	}
	row := &sparql.Call{Name: "ROW"}
	for _, name := range sparql.InScope(group.In) {
		if !sparql.Hidden(name) {
			row.Args = append(row.Args, &sparql.Variable{Name: name})
		}
	}
	return row
}
