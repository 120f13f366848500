package aggregate_test

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/internal/xsd"
)

func init() { testenv.Seed() }

func spelled(tag term.Tag, pattern string) *rapid.Generator[term.Key] {
	return rapid.Map(rapid.StringMatching(pattern), func(text string) term.Key { return term.Make(tag, text) })
}

var (
	integers = spelled(term.Integer, `-?([0-9]{1,2}|[0-9]{18,21})`)
	decimals = spelled(term.Decimal, `-?[0-9]\.([0-9]|[0-9]{15,22})`)
	floats   = spelled(term.Float, `-?[0-9]\.[0-9]e-?[0-2]?[0-9]`)
	doubles  = rapid.Map(rapid.Float64(), func(f float64) term.Key { return xsd.Double(f).Key() })
	texts    = spelled(term.String, `[ab]{0,2}`)
	oddities = rapid.OneOf(spelled(term.Double, `NaN|-?INF`), texts, rapid.Just(term.Key("")))

	populations = []*rapid.Generator[term.Key]{
		integers, doubles, texts,
		rapid.OneOf(integers, decimals, floats),
		rapid.OneOf(integers, decimals, floats, doubles),
		rapid.OneOf(integers, decimals, floats, doubles, oddities),
	}
)

// IDs are freed and reused after each change, so an accumulator that kept one would go wrong.
func TestEveryResultEqualsRecomputation(t *testing.T) {
	for _, name := range []string{"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT", "VARIANCE", "STDDEV", "MEDIAN", "PERCENTILE"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a, dict := call(name), store.NewDict()
			a.Distinct = rapid.Bool().Draw(t, "distinct")
			accumulator := aggregate.New(a, dict)()
			population := rapid.SampledFrom(populations).Draw(t, "population")
			var bag []term.Key
			for range 50 {
				key, weight := drawChange(t, population, &bag)
				id := dict.Intern(key)
				dict.Hold(id, weight)
				accumulator.Add(id, weight)
				dict.Sweep()
				if rapid.Bool().Draw(t, "read") {
					require.Equal(t, recompute(name, sorted(bag, a.Distinct)).Key().String(), accumulator.Result().Key().String(), bag)
				}
			}
		}))
	}
}

func TestMergedPartialsEqualRecomputation(t *testing.T) {
	for _, name := range []string{"COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "VARIANCE", "STDDEV"} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			dict, apart := store.NewDict(), store.NewDict()
			merged, create := aggregate.New(call(name), dict)(), aggregate.New(call(name), apart)
			population := rapid.SampledFrom(populations).Draw(t, "population")
			parts, bags, partials := []aggregate.Accumulator{create(), create(), create()}, make([][]term.Key, 3), make([][]byte, 3)
			for range 20 {
				i := rapid.IntRange(0, 2).Draw(t, "part")
				key, weight := drawChange(t, population, &bags[i])
				var partial []byte
				if parts[i].Add(apart.Intern(key), weight); len(bags[i]) > 0 {
					partial = aggregate.MergerOf(parts[i]).AppendPartial(nil)
				}
				aggregate.MergerOf(merged).Replace(partials[i], partial)
				partials[i] = partial
				dict.Sweep()
				require.Equal(t, recompute(name, sorted(slices.Concat(bags...), false)).Key().String(), merged.Result().Key().String(), bags)
			}
		}))
	}
}

func drawChange(t *rapid.T, population *rapid.Generator[term.Key], bag *[]term.Key) (term.Key, int64) {
	weight := rapid.IntRange(1, 3).Draw(t, "weight")
	if len(*bag) == 0 || rapid.Bool().Draw(t, "add") {
		key := population.Draw(t, "value")
		*bag = append(*bag, slices.Repeat([]term.Key{key}, weight)...)
		return key, int64(weight)
	}
	key, removed := rapid.SampledFrom(*bag).Draw(t, "leaving"), 0
	*bag = slices.DeleteFunc(*bag, func(k term.Key) bool {
		if k != key || removed == weight {
			return false
		}
		removed++
		return true
	})
	return key, -int64(removed)
}

func sorted(bag []term.Key, distinct bool) []xsd.Value {
	values := make([]xsd.Value, len(bag))
	for i, key := range bag {
		values[i] = xsd.Parse(key)
	}
	if slices.SortFunc(values, xsd.Order); distinct {
		return slices.CompactFunc(values, xsd.SameTerm)
	}
	return values
}

func recompute(name string, values []xsd.Value) xsd.Value {
	bound := slices.DeleteFunc(slices.Clone(values), xsd.Value.IsZero)
	switch {
	case name == "COUNT":
		return xsd.Integer(int64(len(bound)))
	case name == "SAMPLE" && len(bound) > 0:
		return bound[0]
	case len(bound) < len(values):
		return xsd.Value{}
	case name == "GROUP_CONCAT":
		return joined(values)
	case len(values) == 0 && (name == "SUM" || name == "AVG"):
		return xsd.Integer(0)
	case len(values) == 0:
		return xsd.Value{}
	case name == "MIN":
		return values[0]
	case name == "MAX":
		return values[len(values)-1]
	default:
		return statistic(name, values)
	}
}

func joined(values []xsd.Value) xsd.Value {
	var parts []string
	for _, v := range values {
		if v.Key().Tag() <= term.Blank {
			return xsd.Value{}
		}
		parts = append(parts, v.Key().Value())
	}
	return xsd.String(strings.Join(parts, "|"))
}

func statistic(name string, values []xsd.Value) xsd.Value {
	kind, sum, beyond := term.Integer, new(big.Rat), 0.0
	for _, v := range values {
		switch kind = max(kind, v.Kind()); {
		case !v.IsNumeric():
			return xsd.Value{}
		case v.IsFinite():
			sum.Add(sum, v.Rat())
		default:
			beyond += v.Float64()
		}
	}
	mean := new(big.Rat).Quo(sum, big.NewRat(int64(len(values)), 1))
	switch {
	case name == "MEDIAN":
		return percentile(kind, values, 5)
	case name == "PERCENTILE":
		return percentile(kind, values, 9)
	case name == "VARIANCE" || name == "STDDEV":
		return spread(kind, values, mean, name == "STDDEV")
	case beyond != 0:
		return xsd.Double(beyond)
	case name == "SUM":
		return rounded(kind, sum)
	default:
		return rounded(max(kind, term.Decimal), mean)
	}
}

func spread(kind term.Tag, values []xsd.Value, mean *big.Rat, root bool) xsd.Value {
	if len(values) < 2 {
		return xsd.Value{}
	}
	variance := new(big.Rat)
	for _, v := range values {
		if !v.IsFinite() {
			return xsd.Double(math.NaN())
		}
		deviation := new(big.Rat).Sub(v.Rat(), mean)
		variance.Add(variance, deviation.Mul(deviation, deviation))
	}
	if variance.Quo(variance, big.NewRat(int64(len(values)-1), 1)); !root {
		return rounded(max(kind, term.Decimal), variance)
	}
	f, _ := new(big.Float).SetPrec(512).Sqrt(new(big.Float).SetPrec(512).SetRat(variance)).Float64()
	return xsd.Double(f)
}

func percentile(kind term.Tag, values []xsd.Value, tenths int) xsd.Value {
	position := (len(values) - 1) * tenths
	below, above, part := values[position/10], values[(position+9)/10], int64(position%10)
	switch {
	case slices.ContainsFunc(values, xsd.Value.IsNaN):
		return xsd.Double(math.NaN())
	case !below.IsFinite() || !above.IsFinite():
		return xsd.Add(below, above)
	}
	x := new(big.Rat).Mul(below.Rat(), big.NewRat(10-part, 10))
	return rounded(max(kind, term.Decimal), x.Add(x, new(big.Rat).Mul(above.Rat(), big.NewRat(part, 10))))
}

func rounded(kind term.Tag, x *big.Rat) xsd.Value {
	integer := func(n *big.Int) xsd.Value { return xsd.Parse(term.Make(term.Integer, n.String())) }
	switch kind {
	case term.Double:
		f, _ := x.Float64()
		return xsd.Double(f)
	case term.Float:
		f, _ := x.Float32()
		return xsd.Cast(xsd.Double(float64(f)), kind)
	case term.Decimal:
		return xsd.Divide(integer(x.Num()), integer(x.Denom()))
	default:
		return integer(x.Num())
	}
}
