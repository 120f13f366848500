package reconcile

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/rdf"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	m.Run()
}

func blank(n int) term.Key { return term.Make(term.Blank, fmt.Sprint("b", n)) }

var link = term.Make(term.IRI, "urn:link")

func version(t require.TestingT, graph []term.Triple) Version {
	name := term.Make(term.IRI, "urn:g")
	v, exact := versionOf(&framing.Element{Element: syntax.Element{Name: name, Graph: graph, About: []term.Triple{{Subject: name, Predicate: term.GeneratedAtTime, Object: term.Make(term.Integer, "1")}}}})
	require.True(t, exact)
	return v
}

func quads(graph []term.Triple) (all []rdf.Quad) {
	for _, t := range graph {
		all = append(all, rdf.Quad{Triple: rdf.Triple{Subject: t.Subject.Term(), Predicate: t.Predicate.Term(), Object: t.Object.Term()}})
	}
	return all
}

// In the graph of permutations every node has the same degrees, so only a search tells them apart.
func TestVersionsAreEqualJustForIsomorphicGraphs(t *testing.T) {
	equal := 0
	rapid.Check(t, func(t *rapid.T) {
		nodes := make([]term.Key, rapid.IntRange(1, 7).Draw(t, "nodes"))
		for i := range nodes {
			nodes[i] = blank(i)
		}
		predicates := rapid.SliceOfN(rapid.SampledFrom([]term.Key{link, term.Make(term.IRI, "urn:other")}), 1, 2).Draw(t, "predicates")
		graph := func() (triples []term.Triple) {
			for _, p := range predicates {
				for i, to := range rapid.Permutation(nodes).Draw(t, "permutation") {
					triples = append(triples, term.Triple{Subject: nodes[i], Predicate: p, Object: to})
				}
			}
			return triples
		}
		a, b := graph(), graph()
		same := isomorph.Quads(quads(a), quads(b))
		if require.Equal(t, same, version(t, a) == version(t, b)); same {
			equal++
		}
		labels := rapid.Permutation(nodes).Draw(t, "labels")
		renamed := rapid.Permutation(a).Draw(t, "order")
		for i, triple := range renamed {
			renamed[i].Subject, renamed[i].Object = labels[slices.Index(nodes, triple.Subject)], labels[slices.Index(nodes, triple.Object)]
		}
		require.Equal(t, version(t, a), version(t, renamed))
	})
	assert.Positive(t, equal)
}

func TestLargeRegularShapesHaveExactVersions(t *testing.T) {
	rings := func(size, count int) (graph []term.Triple) {
		for i := range size * count {
			graph = append(graph, term.Triple{Subject: blank(i), Predicate: link, Object: blank(i/size*size + (i+1)%size)})
		}
		return graph
	}
	assert.NotEqual(t, version(t, rings(3, 200)), version(t, rings(6, 100)))
	assert.NotEqual(t, version(t, rings(40, 1)), version(t, rings(20, 2)))
	var star []term.Triple
	for i := range 2000 {
		star = append(star, term.Triple{Subject: blank(0), Predicate: link, Object: blank(i + 1)})
	}
	assert.NotEqual(t, version(t, star), version(t, star[1:]))
}

func TestTermsCannotRunTogether(t *testing.T) {
	triple := func(p, o string) []term.Triple {
		return []term.Triple{{Subject: link, Predicate: term.Make(term.IRI, p), Object: term.Make(term.IRI, o)}}
	}
	assert.NotEqual(t, version(t, triple("urn:a", "b\x02urn:c")), version(t, triple("urn:a\x02b", "urn:c")))
	a, b := Item{Identity: Identity{Name: "ab", Predicate: "c"}}, Item{Identity: Identity{Name: "a", Predicate: "bc"}}
	assert.NotEqual(t, a.Sum(), b.Sum())
}
