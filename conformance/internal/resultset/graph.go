package resultset

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

const rs = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"

// FromGraph reads an answer that is described in the result-set vocabulary of the W3C's tests.
func FromGraph(quads []rdf.Quad) (Set, error) {
	g := graph{}
	var roots []rdf.Term
	for _, q := range quads {
		key := property{q.Subject, q.Predicate.Value()}
		g[key] = append(g[key], q.Object)
		if q.Predicate == term.Type.Term() && q.Object == rdf.IRI(rs+"ResultSet") {
			roots = append(roots, q.Subject)
		}
	}
	if len(roots) != 1 {
		return Set{}, errors.New("the graph is not one answer; give exactly one node the type <" + rs + "ResultSet>")
	}
	if boolean := g.one(roots[0], "boolean"); !boolean.IsZero() {
		value, err := strconv.ParseBool(boolean.Value())
		return Set{Ask: true, Boolean: value}, err
	}
	var set Set
	for _, name := range g.all(roots[0], "resultVariable") {
		set.Vars = append(set.Vars, name.Value())
	}
	solutions := g.all(roots[0], "solution")
	slices.SortStableFunc(solutions, func(a, b rdf.Term) int { return cmp.Compare(g.index(a), g.index(b)) })
	for _, node := range solutions {
		solution := Solution{}
		for _, binding := range g.all(node, "binding") {
			name, value := g.one(binding, "variable"), g.one(binding, "value")
			if name.IsZero() || value.IsZero() {
				return Set{}, errors.New("a binding is incomplete; give it one rs:variable and one rs:value")
			}
			solution[name.Value()] = value
		}
		set.Solutions = append(set.Solutions, solution)
	}
	return set, nil
}

type property struct {
	subject   rdf.Term
	predicate string
}

type graph map[property][]rdf.Term

func (g graph) all(subject rdf.Term, name string) []rdf.Term { return g[property{subject, rs + name}] }

// one returns the zero term unless the property has exactly one value.
func (g graph) one(subject rdf.Term, name string) rdf.Term {
	if values := g.all(subject, name); len(values) == 1 {
		return values[0]
	}
	return rdf.Term{}
}

// index is 0 for a solution that has none, so that such solutions stay as they are written.
func (g graph) index(solution rdf.Term) int {
	index, _ := strconv.Atoi(g.one(solution, "index").Value())
	return index
}
