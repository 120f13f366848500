package xsd

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/term"
)

// decimalTexts crowds around the edges of a machine word.
var decimalTexts = rapid.OneOf(
	rapid.StringMatching(`-?[0-9]{1,3}(\.[0-9]{1,3})?`),
	rapid.StringMatching(`-?[0-9]{1,22}(\.[0-9]{1,22})?`),
	rapid.StringMatching(`-?(9223372036854775|4611686018427387|9\.223372036854775)(80[6-9]|904)`),
	rapid.StringMatching(`-?(9{17,20}|1844674407370955161[5-7]|0{20}\.?0?)`),
	rapid.StringMatching(`-?0\.0{8,20}[125]`),
)

func drawDecimal(t *rapid.T) (Value, *big.Rat) {
	text := decimalTexts.Draw(t, "number")
	exact, _ := new(big.Rat).SetString(text)
	if strings.Contains(text, ".") {
		return literal(text, "decimal"), exact
	}
	return literal(text, "integer"), exact
}

func requireExactly(t *rapid.T, want *big.Rat, got Value) {
	places, _ := want.FloatPrec()
	require.Equal(t, want.FloatString(places), got.Text())
	require.Equal(t, Equal, Compare(got, Parse(got.Key())))
}

func floorOf(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func TestDecimalArithmeticIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, x := drawDecimal(t)
			b, y := drawDecimal(t)
			requireExactly(t, new(big.Rat).Add(x, y), Add(a, b))
			requireExactly(t, new(big.Rat).Sub(x, y), Subtract(a, b))
			requireExactly(t, new(big.Rat).Mul(x, y), Multiply(a, b))
			requireExactly(t, new(big.Rat).Abs(x), Abs(a))
			requireExactly(t, floorOf(x), Floor(a))
			requireExactly(t, floorOf(new(big.Rat).Add(x, big.NewRat(1, 2))), Round(a))
			require.Equal(t, relation(x.Cmp(y)), Compare(a, b))

			double, _ := x.Float64()
			require.Equal(t, double, a.Float64())
			float, _ := x.Float32()
			require.Equal(t, float64(float), Cast(a, term.Float).Float64())
		}
	})
}

func TestQuotientsAreExactOrRoundedAsStated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, x := drawDecimal(t)
			b, y := drawDecimal(t)
			if y.Sign() == 0 {
				require.True(t, Divide(a, b).IsZero())
				continue
			}
			want := new(big.Rat).Quo(x, y)
			if _, ends := want.FloatPrec(); !ends {
				places := quotientDigits
				for size := new(big.Rat).Abs(want); size.Cmp(big.NewRat(1, 10)) < 0; places++ {
					size.Mul(size, big.NewRat(10, 1))
				}
				want.SetString(want.FloatString(places))
			}
			requireExactly(t, want, Divide(a, b))
		}
	})
}

func TestDoublesReadBackFromTheirKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, v := range []Value{Double(rapid.Float64().Draw(t, "double")), floating(term.Float, float64(rapid.Float32().Draw(t, "float")))} {
			require.Equal(t, v, Parse(v.Key()).computed())
		}
	})
}

func TestDifferenceOfMomentsLeadsFromOneToTheOther(t *testing.T) {
	draw := func(t *rapid.T) (Value, time.Time) {
		zone := time.FixedZone("", 60*rapid.IntRange(-maxZone, maxZone).Draw(t, "zone"))
		at := time.Unix(0, rapid.Int64Range(-4e18, 4e18).Draw(t, "nanoseconds")).In(zone)
		return literal(at.Format(time.RFC3339Nano), "dateTime"), at
	}
	rapid.Check(t, func(t *rapid.T) {
		a, x := draw(t)
		b, y := draw(t)
		difference := Parse(Subtract(a, b).Key())
		requireExactly(t, big.NewRat(int64(x.Sub(y)), nanosPerSecond), difference.durationAmount())
		require.Equal(t, x.In(y.Location()).Format(time.RFC3339Nano), Add(b, difference).Text())
		require.Equal(t, relation(x.Compare(y)), Compare(a, b))
	})
}
