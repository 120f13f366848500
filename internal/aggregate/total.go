package aggregate

import (
	"math/big"

	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A workspace is what the accumulators of one aggregate share, so that a change allocates nothing.
type workspace struct {
	dict                     *store.Dict
	amount, square           big.Int
	scaled, weighted, factor big.Int
}

// A total is an exact sum. Floats and doubles are summed in binary and all else
// in decimal, so the digits needed follow the range of the values.
type total struct {
	binary, decimal fixedPoint
}

// A fixedPoint is a number of units of the size radix^-places.
type fixedPoint struct {
	units  big.Int
	places int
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

// fraction returns the sum in two new numbers, not in lowest terms.
func (t *total) fraction(w *workspace) (numerator, denominator *big.Int) {
	numerator, denominator = new(big.Int), big.NewInt(1)
	w.shiftBinary(numerator, &t.decimal.units, t.binary.places)
	numerator.Add(numerator, w.shiftDecimal(&w.scaled, &t.binary.units, t.decimal.places))
	w.shiftDecimal(denominator, denominator, t.decimal.places)
	return numerator, w.shiftBinary(denominator, denominator, t.binary.places)
}
