package xsd

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/term"
)

func TestQuotientOfWordsEqualsTheWideOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			x, y := Integer(rapid.Int64().Draw(t, "x")), Integer(rapid.Int64().Draw(t, "y"))
			require.Equal(t, computeWide(term.Decimal, quotient, x, y).Key(), Divide(x, y).Key())
		}
	})
}

func TestPartsAddUpToTheNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Parse(term.Make(term.Decimal, rapid.StringMatching(`-?[0-9]{1,9}([0-9]{9,12})?(\.[0-9]{1,20})?`).Draw(t, "number")))
		high, low := v.Parts()
		rest, _ := new(big.Rat).Sub(v.Rat(), new(big.Rat).SetFloat64(high)).Float64()
		require.InDelta(t, rest, low, 1e-15*max(rest, -rest))
		require.Less(t, max(low, -low), 1e6)
	})
}
