package plan

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/sparql"
)

const repeatedPath = "a path with *, + or ? has no cheap change"

func (p *planner) gatherPath(j *joins, op *sparql.PathPattern, s scope) {
	if !hasKind(op.Path, sparql.ZeroOrOne, sparql.ZeroOrMore, sparql.OneOrMore) {
		j.add(p.unroll(op, op.Subject, op.Path, op.Object, s), s)
		return
	}
	j.add(p.recompute(certainly(varsOf(op.Subject, op.Object, s.graph)...), op, s, repeatedPath), s)
	if op.Subject.IsVar() && op.Object.IsVar() && !s.named() {
		j.factors[len(j.factors)-1].path = op
	}
}

func hasKind(path *sparql.Path, kinds ...sparql.PathKind) bool {
	return slices.Contains(kinds, path.Kind) ||
		slices.ContainsFunc(path.Parts, func(part *sparql.Path) bool { return hasKind(part, kinds...) })
}

// unroll writes a path without repetition as joins and unions of scans.
func (p *planner) unroll(op *sparql.PathPattern, from bgp.Node, path *sparql.Path, to bgp.Node, s scope) Node {
	step := func(predicate bgp.Node) Node {
		return scan(sparql.TriplePattern{Triple: bgp.Triple{Subject: from, Predicate: predicate, Object: to}, Pos: op.Pos}, s)
	}
	var node Node
	switch path.Kind {
	case sparql.Link:
		return step(bgp.Const(path.IRIs[0]))
	case sparql.Inverse:
		return p.unroll(op, to, path.Parts[0], from, s)
	case sparql.NegatedSet:
		predicate := p.fresh()
		listed := &sparql.Call{Name: "IN", Args: []sparql.Expr{&sparql.Variable{Name: predicate}}}
		for _, iri := range path.IRIs {
			listed.Args = append(listed.Args, &sparql.Constant{Term: iri})
		}
		node = push(step(bgp.Var(predicate)), &sparql.Call{Name: "!", Args: []sparql.Expr{listed}})
	case sparql.Alternative:
		node = p.unroll(op, from, path.Parts[0], to, s)
		for _, part := range path.Parts[1:] {
			node = newUnion(node, p.unroll(op, from, part, to, s))
		}
	default:
		var j joins
		at := from
		for i, part := range path.Parts {
			next := to
			if i < len(path.Parts)-1 {
				next = bgp.Var(p.fresh())
			}
			j.add(p.unroll(op, at, part, next, s), s)
			at = next
		}
		node = p.order(&j)
	}
	return node
}

// follow joins a factor with a repeated path between two variables by walking
// from the factor's values, which spares finding all the pairs that the path links.
func (p *planner) follow(from, path factor) Node {
	given := input(from.node)
	op := &sparql.Join{Left: given.Table, Right: path.path}
	return p.recompute(newJoin(Inner, from.node, path.node).Schema, op, scope{source: path.source}, repeatedPath, given)
}
