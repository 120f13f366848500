package aggregate

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A workspace is what the accumulators of one aggregate share, so that a change allocates nothing.
type workspace struct {
	dict                     *store.Dict
	amount, square           big.Int
	scaled, weighted, factor big.Int
	spread                   total
}

// A total is an exact sum. Floats and doubles are summed in binary and all else
// in decimal, so the digits needed follow the range of the values.
type total struct {
	binary, decimal fixedPoint
	// room may hold the digits of binary, which saves an allocation and a wait for memory.
	room [4]big.Word
}

// A fixedPoint is a number of units of the size radix^-places.
type fixedPoint struct {
	units  big.Int
	places int
}

func (f *fixedPoint) set(units int64, places int) {
	f.units.SetInt64(units)
	f.places = places
}

// add adds weight × amount × radix^exponent, in the radix of the given kind of value.
func (t *total) add(w *workspace, kind term.Tag, amount *big.Int, exponent int, weight int64) {
	sum, shift := &t.decimal, (*workspace).shiftDecimal
	if kind == term.Float || kind == term.Double {
		sum, shift = &t.binary, (*workspace).shiftBinary
	}
	if -exponent > sum.places {
		shift(w, &sum.units, &sum.units, -exponent-sum.places)
		sum.places = -exponent
	}
	if by := exponent + sum.places; by > 0 {
		amount = shift(w, &w.scaled, amount, by)
	}
	switch weight {
	case 1:
		sum.units.Add(&sum.units, amount)
	case -1:
		sum.units.Sub(&sum.units, amount)
	default:
		sum.units.Add(&sum.units, w.weighted.Mul(amount, w.factor.SetInt64(weight)))
	}
}

func (*workspace) shiftBinary(dst, n *big.Int, places int) *big.Int { return dst.Lsh(n, uint(places)) }

func (w *workspace) shiftDecimal(dst, n *big.Int, places int) *big.Int {
	for dst.Set(n); places > 0; {
		power := int64(1)
		for ; places > 0 && power < 1e18; places-- {
			power *= 10
		}
		dst.Mul(dst, w.factor.SetInt64(power))
	}
	return dst
}

const leastNormal = 0x1p-1022

// divide returns the double nearest to the sum over a positive divisor, without
// allocating. It declines unless the sum is all binary and the result is a normal number.
func (t *total) divide(w *workspace, divisor int64) (float64, bool) {
	units := &t.binary.units
	if t.decimal.units.Sign() != 0 || units.Sign() == 0 {
		return 0, false
	}
	// Scale the sum so that the quotient has 62 or 63 bits. The lowest then records
	// whether anything was cut off, so that the conversion rounds as if nothing had been.
	shift := 62 + bits.Len64(uint64(divisor)) - units.BitLen()
	if w.scaled.Abs(units); shift >= 0 {
		w.scaled.Lsh(&w.scaled, uint(shift))
	} else {
		w.scaled.Rsh(&w.scaled, uint(-shift))
	}
	w.weighted.QuoRem(&w.scaled, w.factor.SetInt64(divisor), &w.amount)
	quotient := w.weighted.Int64()
	if w.amount.Sign() != 0 || int(units.TrailingZeroBits()) < -shift {
		quotient |= 1
	}
	result := math.Ldexp(float64(quotient), -shift-t.binary.places)
	return result * float64(units.Sign()), result > leastNormal
}

// fraction returns the sum in two new numbers, not in lowest terms.
func (t *total) fraction(w *workspace) (numerator, denominator *big.Int) {
	numerator, denominator = new(big.Int), big.NewInt(1)
	w.shiftBinary(numerator, &t.decimal.units, t.binary.places)
	numerator.Add(numerator, w.shiftDecimal(&w.scaled, &t.binary.units, t.decimal.places))
	w.shiftDecimal(denominator, denominator, t.decimal.places)
	return numerator, w.shiftBinary(denominator, denominator, t.binary.places)
}
