package aggregate_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// These stay within machine words, or just leave them.
var wordPopulations = []*rapid.Generator[term.Key]{
	spelled(term.Integer, `-?[0-9]{1,2}`),
	spelled(term.Integer, `-?1?[0-9]{9}`),
	spelled(term.Integer, `-?[12][0-9]{18}`),
	rapid.OneOf(spelled(term.Integer, `-?[0-9]`), spelled(term.Decimal, `-?[0-9]{1,3}\.[0-9]{1,3}`)),
	spelled(term.Decimal, `-?0\.0{0,9}[0-9]{1,9}`),
	spelled(term.Double, `-?[0-9]{1,3}\.[0-9]`),
	spelled(term.Double, `100000000[0-9]\.[0-9]{3}`),
	rapid.OneOf(spelled(term.Integer, `[01]`), spelled(term.Double, `-?[01]`), spelled(term.Decimal, `[01]\.0`)),
}

func recomputeInOrder(name string, bag []term.Key, distinct bool) string {
	switch {
	case name != "FIRST" && name != "LAST":
		return recompute(name, sorted(bag, distinct)).Key().String()
	case len(bag) == 0:
		return term.Key("").String()
	case name == "FIRST":
		return bag[0].String()
	default:
		return bag[len(bag)-1].String()
	}
}

func TestGrowingAndSlidingEqualRecomputation(t *testing.T) {
	for _, name := range []string{"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT", "VARIANCE", "STDDEV", "MEDIAN", "PERCENTILE", "FIRST", "LAST"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a := call(name)
			a.Distinct = rapid.Bool().Draw(t, "distinct")
			growing, sliding := aggregate.NewGrowing(a)(), aggregate.NewSliding(a)()
			population := rapid.SampledFrom(slices.Concat(populations, wordPopulations)).Draw(t, "population")
			var all []term.Key
			for from := 0; len(all) < 20; {
				if from < len(all) && rapid.Bool().Draw(t, "drop") {
					sliding.Drop(xsd.Parse(all[from]))
					from++
				} else if key := population.Draw(t, "value"); key != "" {
					all = append(all, key)
					growing.Append(xsd.Parse(key))
					sliding.Append(xsd.Parse(key))
				}
				require.Equal(t, recomputeInOrder(name, all[from:], a.Distinct), sliding.Result().Key().String(), all[from:])
			}
			require.Equal(t, recomputeInOrder(name, all, a.Distinct), growing.Result().Key().String(), all)
		}))
	}
}

func TestSlotsOfAColumnAreApartAndCanBeUsedAgain(t *testing.T) {
	for _, name := range []string{"COUNT", "AVG", "MAX", "GROUP_CONCAT", "STDDEV", "MEDIAN", "FIRST"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a, slides := call(name), rapid.Bool().Draw(t, "slides")
			a.Distinct = rapid.Bool().Draw(t, "distinct")
			column, population := aggregate.NewColumn(a, slides), rapid.SampledFrom(wordPopulations).Draw(t, "population")
			var bags [2][]term.Key
			column.Extend()
			column.Extend()
			for range 12 {
				slot := rapid.Int32Range(0, 1).Draw(t, "slot")
				switch bag, action := &bags[slot], rapid.IntRange(0, 5).Draw(t, "action"); {
				case action == 5:
					column.Clear(slot)
					*bag = nil
				case action > 2 && slides && len(*bag) > 0:
					var oldest xsd.Value
					if column.Recalls() {
						oldest = xsd.Parse((*bag)[0])
					}
					column.Drop(slot, oldest)
					*bag = (*bag)[1:]
				default:
					*bag = append(*bag, population.Draw(t, "value"))
					column.Append(slot, xsd.Parse((*bag)[len(*bag)-1]))
				}
				for i, bag := range bags {
					require.Equal(t, recomputeInOrder(name, bag, a.Distinct), column.Result(int32(i)).Key().String(), bags)
				}
			}
		}))
	}
}

// The bag grows until its tree has several levels, and shrinks to nothing.
func TestSortingAggregatesOverManyValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, draw := range []func(i int64) int64{
		func(i int64) int64 { return i }, func(i int64) int64 { return -i },
		func(int64) int64 { return random.Int64N(5) }, func(int64) int64 { return random.Int64N(1e6) },
	} {
		for _, name := range []string{"MEDIAN", "PERCENTILE", "GROUP_CONCAT"} {
			sliding := aggregate.NewSliding(call(name))()
			var bag []term.Key
			for i := int64(0); i < 6000 || len(bag) > 0; i++ {
				if i < 6000 && i%4 != 3 {
					bag = append(bag, xsd.Integer(draw(i)).Key())
					sliding.Append(xsd.Parse(bag[len(bag)-1]))
				} else {
					sliding.Drop(xsd.Parse(bag[0]))
					bag = bag[1:]
				}
				if i%499 == 0 || len(bag) < 3 {
					require.Equal(t, recomputeInOrder(name, bag, false), sliding.Result().Key().String())
				}
			}
		}
	}
}

// The exponents lie so that some sums fit 128 bits, some just do not, and some results are subnormal.
func TestSumsOfDoublesAreExactAtTheEdgesOfTwoWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 2000 {
		name := []string{"SUM", "AVG"}[round%2]
		least, spread := []int{-1074, -1060, -130, -60, 0, 60}[random.IntN(6)], []int{1, 20, 70, 75, 130}[random.IntN(5)]
		sliding := aggregate.NewSliding(call(name))()
		var bag []term.Key
		for range 12 {
			if len(bag) > 0 && random.IntN(3) == 0 {
				sliding.Drop(xsd.Parse(bag[0]))
				bag = bag[1:]
			} else {
				mantissa := []int64{0, 1, 1<<53 - 1, random.Int64N(1 << 53), random.Int64N(1 << 53)}[random.IntN(5)]
				v := xsd.Double(math.Ldexp(float64(mantissa)*float64(1-2*random.IntN(2)), least+random.IntN(spread)))
				if random.IntN(30) == 0 {
					v = xsd.Integer(3)
				}
				bag = append(bag, v.Key())
				sliding.Append(v)
			}
			require.Equal(t, recomputeInOrder(name, bag, false), sliding.Result().Key().String(), "%s of %v", name, bag)
		}
	}
}
