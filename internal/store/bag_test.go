package store

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/term"
)

func TestBagAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, bag := range []*Bag{NewKeyed(3, 0), NewKeyed(3, 1), NewKeyed(3, 2), NewBag(3), NewIndex(3, 1)} {
		keys, model := bag.keys, map[Triple]int64{}
		for step := range 20000 {
			row := Triple{ID(100 * random.IntN(5)), ID(random.IntN(4)), ID(random.IntN(3))}
			weight := int64(1 - 2*random.IntN(2))
			if model[row] != 0 && random.IntN(2) == 0 {
				weight = -model[row]
			}
			_, count := bag.Add(row[:], weight)
			if model[row] += weight; model[row] == 0 {
				delete(model, row)
			}
			require.Equal(t, model[row], count)
			require.Equal(t, count, bag.Count(bag.Find(row[:])))
			require.Equal(t, len(model), bag.Len())

			chain := 0
			for at := bag.First(row[:keys]); at != 0; at = bag.Next(at) {
				chain++
			}
			for other := range model {
				if slices.Equal(other[:keys], row[:keys]) {
					chain--
				}
			}
			require.Zero(t, chain)
			if step%5000 == 4999 && bag.direct == nil {
				bag.Clear()
				clear(model)
			}
		}
	}
}

func TestGraphFindsByAnyPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	graph, model := newGraph(), map[Triple]int64{}
	for range 3000 {
		triple := Triple{ID(1 + random.IntN(5)), ID(1 + random.IntN(3)), ID(1 + random.IntN(5))}
		weight := int64(1)
		if model[triple] > 0 && random.IntN(3) > 0 {
			weight = -1
		}
		model[triple] += weight
		graph.Add(triple, weight)

		want := Triple{ID(random.IntN(4)), ID(random.IntN(3)), ID(random.IntN(4))}
		var expected []Triple
		for other, count := range model {
			if count > 0 && want.Admits(other) {
				expected = append(expected, other)
			}
		}
		require.ElementsMatch(t, expected, slices.Collect(graph.Find(want)))
	}
}

func TestDictReusesWhatNothingHolds(t *testing.T) {
	dict := NewDict()
	kept := dict.Constant(term.Type)
	for i := range 1000 {
		key := term.Make(term.Integer, strconv.Itoa(i))
		id := dict.Intern(key)
		dict.Hold(id, 1)
		dict.Sweep()
		require.Equal(t, key, dict.Value(id).Key())
		require.Equal(t, ID(2), id)
		dict.Hold(id, -1)
		dict.Sweep()
		require.Zero(t, dict.Find(key))
	}
	require.Equal(t, kept, dict.Find(term.Type))
	require.Equal(t, 1, dict.Len())
}
