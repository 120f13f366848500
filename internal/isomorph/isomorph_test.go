package isomorph_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/rdf"
)

func node(n int) rdf.Term { return rdf.Blank(strconv.Itoa(n)) }

func edge(from, to int) rdf.Quad {
	return rdf.Quad{Triple: rdf.Triple{Subject: node(from), Predicate: rdf.IRI("x:p"), Object: node(to)}}
}

func renamed(quads []rdf.Quad, image []int) []rdf.Quad {
	result := slices.Clone(quads)
	for i := range result {
		q := &result[i]
		for _, t := range []*rdf.Term{&q.Subject, &q.Predicate, &q.Object, &q.Graph} {
			if n, err := strconv.Atoi(t.Value()); err == nil && t.Kind() == rdf.KindBlank {
				*t = node(image[n])
			}
		}
	}
	return result
}

func shuffled(random *rand.Rand, quads []rdf.Quad, nodes int) []rdf.Quad {
	quads = renamed(quads, random.Perm(nodes))
	random.Shuffle(len(quads), func(i, j int) { quads[i], quads[j] = quads[j], quads[i] })
	return quads
}

func set(quads []rdf.Quad) map[rdf.Quad]bool {
	result := map[rdf.Quad]bool{}
	for _, q := range quads {
		result[q] = true
	}
	return result
}

// anyRenaming tries every way to arrange image[from:].
func anyRenaming(a []rdf.Quad, b map[rdf.Quad]bool, image []int, from int) bool {
	if from == len(image) {
		return maps.Equal(set(renamed(a, image)), b)
	}
	for i := from; i < len(image); i++ {
		next := slices.Clone(image)
		next[from], next[i] = next[i], next[from]
		if anyRenaming(a, b, next, from+1) {
			return true
		}
	}
	return false
}

func TestAgreesWithTryingEveryRenaming(t *testing.T) {
	const nodes = 5
	random := rand.New(rand.NewPCG(1, 1))
	anyTerm := func() rdf.Term {
		return []rdf.Term{{}, rdf.Literal("0", ""), node(random.IntN(nodes)), node(random.IntN(nodes))}[random.IntN(4)]
	}
	generalised := func() rdf.Quad {
		return rdf.Quad{Triple: rdf.Triple{Subject: anyTerm(), Predicate: anyTerm(), Object: anyTerm()}, Graph: anyTerm()}
	}
	regular := func() (quads []rdf.Quad) { // colours alone say little about these
		for range 2 {
			for from, to := range random.Perm(nodes) {
				quads = append(quads, edge(from, to))
			}
		}
		return quads
	}
	verdicts := map[bool]int{}
	for round := range 1500 {
		a, b := regular(), regular()
		if round%2 == 0 {
			a = []rdf.Quad{generalised(), generalised(), generalised()}
			b = shuffled(random, a, nodes)
			b[0].Object = anyTerm()
		}
		want := anyRenaming(a, set(b), random.Perm(nodes), 0)
		verdicts[want]++
		require.Equal(t, want, isomorph.Quads(a, b), "%v\n%v", a, b)
		require.True(t, isomorph.Quads(a, shuffled(random, slices.Concat(a, a), nodes)), "%v", a)
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 100)
}

func TestEmptySets(t *testing.T) {
	assert.True(t, isomorph.Quads(nil, nil))
	assert.False(t, isomorph.Quads(nil, []rdf.Quad{edge(0, 0)}))
}

func TestLargeShapes(t *testing.T) {
	const nodes = 18000
	for name, edges := range map[string]func(n int) []rdf.Quad{
		"chain":     func(n int) []rdf.Quad { return []rdf.Quad{edge(n, min(n+1, nodes-1))} },
		"ring":      func(n int) []rdf.Quad { return []rdf.Quad{edge(n, (n+1)%nodes)} },
		"two hubs":  func(n int) []rdf.Quad { return []rdf.Quad{edge(0, n), edge(1, n)} },
		"triangles": func(n int) []rdf.Quad { return []rdf.Quad{edge(n, n-n%3+(n+1)%3)} },
		"tree":      func(n int) []rdf.Quad { return []rdf.Quad{edge(n/2, n)} },
		"chain in a graph": func(n int) []rdf.Quad {
			return []rdf.Quad{{Triple: edge(n, min(n+1, nodes-1)).Triple, Graph: node(0)}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var a []rdf.Quad
			for n := range nodes {
				a = append(a, edges(n)...)
			}
			random := rand.New(rand.NewPCG(2, 2))
			assert.True(t, isomorph.Quads(a, shuffled(random, a, nodes)))
			b := slices.Clone(a)
			b[100].Object, b[9000].Object = b[9000].Object, b[103].Object
			assert.False(t, isomorph.Quads(a, shuffled(random, b, nodes)))
		})
	}
}

// Rings of six with chords of two lengths have equal sizes and colours, yet differ.
func TestComponentsThatLookAlike(t *testing.T) {
	const rings = 1000
	build := func(short int) (quads []rdf.Quad) {
		for n := range 6 * rings {
			chord := 3
			if n/6 < short {
				chord = 2
			}
			quads = append(quads, edge(n, n-n%6+(n+1)%6), edge(n, n-n%6+(n+chord)%6))
		}
		return quads
	}
	random := rand.New(rand.NewPCG(3, 3))
	assert.True(t, isomorph.Quads(build(500), shuffled(random, build(500), 6*rings)))
	assert.False(t, isomorph.Quads(build(500), shuffled(random, build(501), 6*rings)))
}
