package xsd

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
)

// Word writes an integer or decimal as units × 10^-places, if a machine word holds the units.
func (v Value) Word() (units int64, places int, ok bool) {
	return v.n, int(v.extra), (v.kind == term.Integer || v.kind == term.Decimal) && !v.isWide()
}

// FromWord is the inverse of [Value.Word], for the kind Integer or Decimal. The units are not MinInt64.
func FromWord(kind term.Tag, units int64, places int) Value {
	return newValue(kind, units, int16(places))
}

// Rescale returns units × 10^by, if it fits. by is at most the places of a [Value.Word].
func Rescale(units int64, by int) (int64, bool) { return multiplyWords(units, powersOfTen[by]) }

// Parts writes a finite number as the sum of two doubles. Numbers that are
// near each other and far from zero keep their difference, as one double would not.
func (v Value) Parts() (high, low float64) {
	switch {
	case v.isFloating():
		return v.float(), 0
	case !v.isWide():
		unit := powersOfTen[v.extra]
		return parts(v.n/unit, float64(v.n%unit)/float64(unit))
	case math.Abs(v.float()) < 1e18:
		negative, digits := cutSign(v.digits())
		whole, rest := cutDigits(digits)
		fraction, _ := strconv.ParseFloat(rest, 64) // 0 if there is none
		if high, low = parts(accumulate(0, whole), fraction); negative {
			return -high, -low
		}
		return high, low
	case math.IsInf(v.float(), 0):
		return v.float(), 0
	default:
		low, _ = new(big.Rat).Sub(v.Rat(), new(big.Rat).SetFloat64(v.float())).Float64()
		return v.float(), low
	}
}

func parts(whole int64, fraction float64) (high, low float64) {
	var rest int64
	if abs(whole) > 1<<53 {
		rest = whole % (1 << 11)
	}
	return float64(whole - rest), float64(rest) + fraction
}

// endlessQuotient is [quotient] for words. It declines if the digits end, or if rounding carries past the point.
func endlessQuotient(x, y int64) (Value, bool) {
	dividend, divisor := uint64(abs(x)), uint64(abs(y))
	odd := divisor >> bits.TrailingZeros64(divisor)
	for odd%5 == 0 {
		odd /= 5
	}
	if dividend%odd == 0 || divisor > math.MaxUint64/10 {
		return Value{}, false
	}
	text := make([]byte, 0, 64)
	if (x < 0) != (y < 0) {
		text = append(text, '-')
	}
	text = append(strconv.AppendUint(text, dividend/divisor, 10), '.')
	for ; dividend*10 < divisor && dividend < divisor; dividend *= 10 {
		text = append(text, '0')
	}
	const unit = 1e18 // has quotientDigits zeros
	high, low := bits.Mul64(dividend%divisor, unit)
	fraction, rest := bits.Div64(high, low, divisor)
	if 2*rest > divisor {
		fraction++
	}
	if fraction == unit {
		return Value{}, false
	}
	var digits [quotientDigits + 1]byte
	return parseDecimal(term.Decimal, string(append(text, strconv.AppendUint(digits[:0], unit+fraction, 10)[1:]...))), true
}
