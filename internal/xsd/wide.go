package xsd

import (
	"cmp"
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/rdfstream/rsp/internal/term"
)

// wide marks an integer or decimal that no machine word holds. It is kept as its
// digits, which arithmetic reads again, and as the nearest double, which settles
// most comparisons. Zero is never wide.
const wide = -1

func newWide(kind term.Tag, digits string) Value {
	nearest, _ := strconv.ParseFloat(digits, 64) // out of range it is infinite
	return Value{text: digits, n: int64(math.Float64bits(nearest)), details: details{kind: kind, extra: wide}}
}

// isWide is for numbers and booleans only: a moment has its zone in the same field.
func (v Value) isWide() bool { return v.extra == wide }

// digits returns a lexical form of a wide number.
func (v Value) digits() string {
	if v.keyed {
		return term.Key(v.text).Value()
	}
	return v.text
}

// appendWide appends the canonical form of a wide number, less its sign.
func (v Value) appendWide(dst []byte) []byte {
	_, unsigned := cutSign(v.digits())
	whole, fraction, _, _ := cutMantissa(unsigned)
	whole, fraction = significant(whole, fraction)
	dst = append(dst, cmp.Or(whole, "0")...)
	if fraction != "" {
		dst = append(append(dst, '.'), fraction...)
	}
	return dst
}

// toBig returns any integer or decimal.
func (v Value) toBig() *apd.Decimal {
	if !v.isWide() {
		return apd.New(v.n, -int32(v.extra))
	}
	d, _, _ := apd.NewFromString(string(v.appendDecimal(nil))) // a canonical form within the limits always parses
	return d
}

func compareWide(a, b Value) int {
	if order := cmp.Compare(a.Float64(), b.Float64()); order != 0 {
		return order
	}
	return a.toBig().Cmp(b.toBig())
}

// An operation sets result from x and y.
type operation func(result, x, y *apd.Decimal) (apd.Condition, error)

func computeWide(kind term.Tag, op operation, a, b Value) Value {
	return compute(kind, op, a.toBig(), b.toBig())
}

func compute(kind term.Tag, op operation, x, y *apd.Decimal) Value {
	var result apd.Decimal
	if _, err := op(&result, x, y); err != nil {
		return Value{}
	}
	v := parseDecimal(term.Decimal, result.Text('f'))
	if !v.IsZero() {
		v.kind = kind
	}
	return v
}

// quotient is exact if its digits end, and else rounded to quotientDigits
// places or significant digits, whichever keeps more.
func quotient(q, x, y *apd.Decimal) (apd.Condition, error) {
	// A quotient that ends has at most one more digit than x for each factor 2 or 5 of y.
	context := apd.BaseContext
	context.Precision = uint32(x.NumDigits()) + uint32(y.Coeff.BitLen())
	context.Rounding = apd.RoundDown
	if condition, err := context.Quo(q, x, y); err != nil || !condition.Inexact() {
		return condition, err
	}
	context.Precision = quotientDigits + uint32(max(q.NumDigits()+int64(q.Exponent), 0))
	context.Rounding = apd.RoundHalfEven
	return context.Quo(q, x, y)
}
