package xsd

import (
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/rdfstream/rsp/internal/term"
)

// Split writes a finite number, or the seconds of a dayTimeDuration, as
// coefficient × radix^exponent. The radix is 2 for a float or double, and else 10.
func (v Value) Split(coefficient *big.Int) (exponent int) {
	switch {
	case v.isFloating():
		fraction, exponent := math.Frexp(v.float())
		if fraction == 0 {
			coefficient.SetInt64(0)
			return 0
		}
		mantissa := int64(fraction * (1 << 53))
		zeros := bits.TrailingZeros64(uint64(mantissa))
		coefficient.SetInt64(mantissa >> zeros)
		return exponent - 53 + zeros
	case v.kind == term.DayTimeDuration:
		return v.durationAmount().Split(coefficient)
	case v.isWide():
		whole, fraction, _ := strings.Cut(string(v.appendDecimal(nil)), ".")
		coefficient.SetString(whole+fraction, 10)
		return -len(fraction)
	default:
		coefficient.SetInt64(v.n)
		return -int(v.extra)
	}
}

// Rat returns the exact value of a finite number.
func (v Value) Rat() *big.Rat {
	if v.isFloating() {
		return new(big.Rat).SetFloat64(v.float())
	}
	r, _ := new(big.Rat).SetString(string(v.appendDecimal(nil)))
	return r
}

// Ratio returns numerator/denominator, rounded once, as a number of the given
// kind or as the seconds of a DayTimeDuration. The denominator is positive, and
// for an Integer divides the numerator. A Decimal is rounded as by [Divide].
func Ratio(kind term.Tag, numerator, denominator *big.Int) Value {
	switch kind {
	case term.Float, term.Double:
		return floatingRatio(kind, numerator, denominator)
	case term.DayTimeDuration:
		return durationOfRat(kind, new(big.Rat).SetFrac(numerator, denominator))
	}
	if numerator.BitLen() < 64 && denominator.BitLen() < 64 {
		v := divideDecimals(Integer(numerator.Int64()), Integer(denominator.Int64()))
		v.kind = kind
		return v
	}
	var x, y apd.BigInt
	return compute(kind, quotient, apd.NewWithBigInt(x.SetMathBigInt(numerator), 0), apd.NewWithBigInt(y.SetMathBigInt(denominator), 0))
}

func floatingRatio(kind term.Tag, numerator, denominator *big.Int) Value {
	// Rat rounds correctly whether or not it is in lowest terms, and setting
	// its parts in place saves reducing it.
	var r big.Rat
	r.SetInt(numerator).Denom().Set(denominator)
	if kind == term.Float {
		f, _ := r.Float32()
		return floating(kind, float64(f))
	}
	f, _ := r.Float64()
	return floating(kind, f)
}
