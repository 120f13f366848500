package aggregate

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/rdfstream/rsp/internal/xsd"
)

// A wide is a 128-bit integer in two's complement.
type wide struct{ high, low uint64 }

// wideBits is how long the magnitudes of two wides may be, for their sum to be one.
const wideBits = 126

func (a wide) plus(b wide) wide {
	low, carry := bits.Add64(a.low, b.low, 0)
	return wide{a.high + b.high + carry, low}
}

func (a wide) negative() bool { return int64(a.high) < 0 }

func (a wide) negated() wide { return wide{^a.high, ^a.low}.plus(wide{0, 1}) }

func (a wide) magnitude() wide {
	if a.negative() {
		return a.negated()
	}
	return a
}

// length returns the bits of the magnitude.
func (a wide) length() int {
	if a = a.magnitude(); a.high > 0 {
		return 64 + bits.Len64(a.high)
	}
	return bits.Len64(a.low)
}

// shifted returns a × 2^by. If by is negative, a must not be, and the result is rounded down.
func (a wide) shifted(by int) wide {
	switch {
	case by >= 64:
		return wide{a.low << (by - 64), 0}
	case by >= 0:
		return wide{a.high<<by | a.low>>(64-by), a.low << by}
	case by > -64:
		return wide{a.high >> -by, a.low>>-by | a.high<<(64+by)}
	default:
		return wide{0, a.high >> (-by - 64)}
	}
}

func (a wide) into(n *big.Int) {
	n.Add(n.Lsh(n.SetInt64(int64(a.high)), 64), new(big.Int).SetUint64(a.low))
}

// doubles returns the sum of a words that is binary.
func (w *words) doubles() wide { return wide{uint64(w.squares), uint64(w.total)} }

// addDouble is addWord for a SUM or AVG that has nothing but doubles.
func (w *words) addDouble(f float64, weight int64) bool {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return false
	}
	sum, places := w.doubles(), int(w.places)
	if f != 0 {
		fraction, exponent := math.Frexp(f * float64(weight))
		mantissa := int64(fraction * (1 << 53))
		zeros := bits.TrailingZeros64(uint64(mantissa))
		amount, unit := wide{uint64(mantissa >> 63), uint64(mantissa >> zeros)}, exponent-53+zeros
		finer := max(0, -unit-places)
		if places += finer; exponent+places > wideBits || sum != (wide{}) && sum.length()+finer > wideBits {
			return false
		}
		sum = sum.shifted(finer).plus(amount.shifted(unit + places))
	}
	w.size, w.squares, w.total, w.places = w.size+weight, int64(sum.high), int64(sum.low), int32(places)
	return true
}

// ofDoubles is the result of a words that is binary. It rounds as [total.divide] does.
func (w *words) ofDoubles() xsd.Value {
	sum, divisor := w.doubles(), uint64(1)
	if sum == (wide{}) {
		return xsd.Double(0)
	}
	if w.mean {
		divisor = uint64(w.size)
	}
	shift := 62 + bits.Len64(divisor) - sum.length()
	scaled := sum.magnitude().shifted(shift)
	quotient, rest := bits.Div64(scaled.high, scaled.low, divisor)
	if rest != 0 || scaled.shifted(-shift) != sum.magnitude() {
		quotient |= 1
	}
	switch result := math.Ldexp(float64(int64(quotient)), -shift-int(w.places)); {
	case result <= leastNormal:
		return w.generalized().Result()
	case sum.negative():
		return xsd.Double(-result)
	default:
		return xsd.Double(result)
	}
}
