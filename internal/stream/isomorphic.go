package stream

import (
	"strconv"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// Isomorphic reports whether one renaming of blank nodes turns the set of elements a into b.
func Isomorphic(a, b []framing.Element) bool { return isomorph.Quads(describe(a), describe(b)) }

// describe spells a set of elements as quads. Each has two new nodes, for its
// graph and for its annotations, so that graphs with one name stay apart.
func describe(elements []framing.Element) []rdf.Quad {
	stamps := map[term.Triple]bool{}
	for _, e := range elements {
		stamps[e.About[0]] = true
	}
	var quads []rdf.Quad
	add := func(triples []term.Triple, graph rdf.Term) {
		for _, t := range RelabelTriples(triples, func(label string) string { return "_" + label }) {
			quads = append(quads, rdf.Quad{Triple: t.Decode(), Graph: graph})
		}
	}
	seen := map[[2]digest]bool{}
	for i, e := range elements {
		e = without(e, func(t term.Triple) bool { return stamps[t] })
		id := [2]digest{digestOf(e.About[0]), digestContent(&e.Element)}
		if seen[id] {
			continue
		}
		seen[id] = true
		graph, about := rdf.Blank("g"+strconv.Itoa(i)), rdf.Blank("a"+strconv.Itoa(i))
		add(e.Graph, graph)
		add(e.About, about)
		quads = append(quads, rdf.Quad{Triple: rdf.Triple{Subject: graph, Predicate: e.Predicate.Term(), Object: about}, Graph: rdf.Literal(e.Time.String(), "")})
	}
	return quads
}
