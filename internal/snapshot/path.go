package snapshot

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A walker calls reach once for each way in which a path leads away from a node.
type walker func(g *store.Graph, from store.ID, reach func(store.ID))

func (e *Evaluator) pathPattern(op *sparql.PathPattern) extender {
	subject, object := e.slot(op.Subject), e.slot(op.Object)
	forward, backward := e.walker(op.Path, false), e.walker(op.Path, true)
	return func(s scope, r row, rows []row) []row {
		// A variable ranges over the graph's nodes, but a path of no steps also links a given term to itself.
		usable := func(end slot) bool { return end.in(s.fixed) != 0 || end.in(r) != 0 && isNode(s.graph, end.in(r)) }
		walk := func(w walker, r row, from, to slot) {
			w(s.graph, from.in(r), func(id store.ID) {
				before := len(rows)
				if rows = to.bind(rows, r, id); len(rows) > before {
					e.made(r)
				}
			})
		}
		switch {
		case usable(subject):
			walk(forward, r, subject, object)
		case usable(object):
			walk(backward, r, object, subject)
		case subject.in(r) == 0 && object.in(r) == 0:
			for _, id := range nodes(s.graph) {
				walk(forward, subject.bind(nil, r, id)[0], subject, object)
			}
		}
		return rows
	}
}

func isNode(g *store.Graph, id store.ID) bool {
	return g.Has(store.Triple{id, 0, 0}) || g.Has(store.Triple{0, 0, id})
}

func nodes(g *store.Graph) []store.ID {
	var ids []store.ID
	for t := range g.Find(store.Triple{}) {
		ids = append(ids, t[0], t[2])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (e *Evaluator) walker(path *sparql.Path, backward bool) walker {
	var parts []walker
	for _, part := range path.Parts {
		parts = append(parts, e.walker(part, backward != (path.Kind == sparql.Inverse)))
	}
	var iris []store.ID
	for _, iri := range path.IRIs {
		iris = append(iris, e.dict.Constant(term.Encode(iri)))
	}
	switch path.Kind {
	case sparql.Link:
		return e.step(iris[0], nil, backward)
	case sparql.NegatedSet:
		return e.step(0, iris, backward)
	case sparql.Inverse:
		return parts[0]
	case sparql.Sequence:
		if backward {
			slices.Reverse(parts)
		}
		return sequence(parts)
	case sparql.Alternative:
		return func(g *store.Graph, from store.ID, reach func(store.ID)) {
			for _, part := range parts {
				part(g, from, reach)
			}
		}
	default:
		return e.closure(parts[0], path.Kind != sparql.OneOrMore, path.Kind != sparql.ZeroOrOne)
	}
}

// step follows one triple, with the given predicate if that is not 0, and with none of except.
func (e *Evaluator) step(predicate store.ID, except []store.ID, backward bool) walker {
	near, far := 0, 2
	if backward {
		near, far = far, near
	}
	return func(g *store.Graph, from store.ID, reach func(store.ID)) {
		want := store.Triple{1: predicate}
		want[near] = from
		for t := range g.Find(want) {
			if e.meter.Tick(); !slices.Contains(except, t[1]) {
				reach(t[far])
			}
		}
	}
}

func sequence(parts []walker) walker {
	if len(parts) == 1 {
		return parts[0]
	}
	rest := sequence(parts[1:])
	return func(g *store.Graph, from store.ID, reach func(store.ID)) {
		parts[0](g, from, func(via store.ID) { rest(g, via, reach) })
	}
}

// closure reaches each node once, however many ways lead to it. Inside another
// closure it walks from each node once, or else nesting would take exponential time.
func (e *Evaluator) closure(part walker, zero, repeat bool) walker {
	known, during := map[store.ID][]store.ID{}, 0
	return func(g *store.Graph, from store.ID, reach func(store.ID)) {
		if e.closures.open == 0 {
			e.closures.outermost++
		}
		if during != e.closures.outermost {
			during = e.closures.outermost
			clear(known)
		}
		found, ok := known[from]
		if !ok {
			before := e.meter.Scratch
			e.closures.open++
			found = reachable(g, from, part, zero, repeat)
			if e.closures.open--; e.closures.open > 0 {
				known[from] = found
				e.meter.Scratch += rowBytes(len(found))
			} else {
				e.meter.Scratch = before
			}
		}
		for _, id := range found {
			e.meter.Tick()
			reach(id)
		}
	}
}

// closures counts the walks of closures that are under way, and those begun while none was.
type closures struct{ open, outermost int }

func reachable(g *store.Graph, from store.ID, part walker, zero, repeat bool) (found []store.ID) {
	seen := map[store.ID]bool{}
	visit := func(id store.ID) {
		if !seen[id] {
			seen[id], found = true, append(found, id)
		}
	}
	if zero {
		visit(from)
	}
	next := len(found)
	part(g, from, visit)
	for ; repeat && next < len(found); next++ {
		part(g, found[next], visit)
	}
	return found
}
