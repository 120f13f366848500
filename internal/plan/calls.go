package plan

import "github.com/rdfstream/rsp/internal/sparql"

// ByChance reports whether a built-in function gives another value at each call.
func ByChance(function string) bool {
	return function == "RAND" || function == "UUID" || function == "STRUUID" || function == "BNODE"
}

// Calls reports whether op, or anything below it or in its EXISTS patterns, calls a function for which is holds.
func Calls(op sparql.Op, is func(function string) bool) (found bool) {
	walkOps(op, func(op sparql.Op) {
		for _, e := range sparql.Expressions(op) {
			sparql.WalkExpr(e, func(e sparql.Expr) {
				call, ok := e.(*sparql.Call)
				found = found || ok && is(call.Name)
			})
		}
	})
	return found
}

// Chancy reports whether an operator, with all below it, may give other solutions when it is evaluated elsewhere.
func (q Query) Chancy(op sparql.Op) bool {
	return Calls(op, func(function string) bool { return ByChance(function) || q.Functions[function] != nil })
}
