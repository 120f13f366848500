package store

import (
	"iter"
	"math/bits"
)

// A Triple is the IDs of a subject, a predicate and an object. As a question to
// [Graph.Find], a zero ID stands for any term.
type Triple [3]ID

// A Graph is a set of triples. It counts how often each was added, so a triple
// that two elements carry stays until both have been taken away.
type Graph struct {
	all *Bag
	// indexes are built when first needed, one for each set of given positions.
	indexes [7]*Bag
}

// orders lists, for each set of positions as a bit mask, those positions first.
var orders = [7][3]int{1: {0, 1, 2}, 2: {1, 0, 2}, 3: {0, 1, 2}, 4: {2, 0, 1}, 5: {0, 2, 1}, 6: {1, 2, 0}}

// A graph of at most this many triples, such as a typical element's, is searched without an index.
const smallGraph = 16

// newGraph returns an empty graph.
func newGraph() *Graph { return &Graph{all: NewBag(3)} }

// Len returns the number of triples.
func (g *Graph) Len() int { return g.all.Len() }

// Add adds copies of a triple, or takes them away. It reports whether the set changed.
func (g *Graph) Add(t Triple, weight int64) bool {
	_, count := g.all.Add(t[:], weight)
	change := Presence(count, weight)
	if change == 0 {
		return false
	}
	for mask, index := range g.indexes {
		if index != nil {
			row := arrange(t, mask)
			index.Add(row[:], change)
		}
	}
	return true
}

// Presence returns +1 if adding weight made a count positive, −1 if it made it zero, and else 0.
func Presence(count, weight int64) int64 {
	switch count {
	case 0:
		return -1
	case weight:
		return 1
	default:
		return 0
	}
}

func arrange(t Triple, mask int) Triple {
	order := orders[mask]
	return Triple{t[order[0]], t[order[1]], t[order[2]]}
}

// Find yields the triples that have the terms given in want.
func (g *Graph) Find(want Triple) iter.Seq[Triple] {
	return func(yield func(Triple) bool) {
		mask := 0
		for i, id := range want {
			if id != 0 {
				mask |= 1 << i
			}
		}
		switch {
		case mask == 7:
			if g.all.Find(want[:]) != 0 {
				yield(want)
			}
		case mask == 0 || g.indexes[mask] == nil && g.Len() <= smallGraph:
			g.scan(want, yield)
		default:
			g.probe(want, mask, yield)
		}
	}
}

// Has reports whether any triple has the terms given in want.
func (g *Graph) Has(want Triple) bool {
	for range g.Find(want) {
		return true
	}
	return false
}

func (g *Graph) scan(want Triple, yield func(Triple) bool) {
	for row := range g.all.All() {
		if t := Triple(row); want.Admits(t) && !yield(t) {
			return
		}
	}
}

// Admits reports whether t has each term that want gives.
func (want Triple) Admits(t Triple) bool {
	return (want[0] == 0 || want[0] == t[0]) && (want[1] == 0 || want[1] == t[1]) && (want[2] == 0 || want[2] == t[2])
}

func (g *Graph) probe(want Triple, mask int, yield func(Triple) bool) {
	index := g.indexes[mask]
	if index == nil {
		index = NewKeyed(3, bits.OnesCount(uint(mask)))
		for row := range g.all.All() {
			arranged := arrange(Triple(row), mask)
			index.Add(arranged[:], 1)
		}
		g.indexes[mask] = index
	}
	key := arrange(want, mask)
	for at := index.First(key[:index.keys]); at != 0; at = index.Next(at) {
		var t Triple
		for i, id := range index.Row(at) {
			t[orders[mask][i]] = id
		}
		if !yield(t) {
			return
		}
	}
}
