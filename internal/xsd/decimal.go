package xsd

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/rdfstream/rsp/internal/term"
)

const (
	maxDigits      = 1000 // of an integer or decimal, on each side of the point
	wordDigits     = 18   // the most digits that always fit a machine word
	quotientDigits = 18   // kept after the point when a quotient does not end
)

var powersOfTen = func() (powers [wordDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 10
	}
	return powers
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func cutSign(text string) (negative bool, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

// cutMantissa reads digits with an optional point, of which there must be at least one.
func cutMantissa(text string) (whole, fraction, rest string, ok bool) {
	whole, rest = cutDigits(text)
	if rest != "" && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	return whole, fraction, rest, whole != "" || fraction != ""
}

// accumulate returns the number written as n followed by digits.
func accumulate(n int64, digits string) int64 {
	for i := range len(digits) {
		n = n*10 + int64(digits[i]-'0')
	}
	return n
}

func parseDecimal(kind term.Tag, text string) Value {
	negative, text := cutSign(text)
	whole, fraction, rest, ok := cutMantissa(text)
	if !ok || rest != "" || kind == term.Integer && len(whole) != len(text) {
		return Value{extra: illFormed}
	}
	if len(whole)+len(fraction) > wordDigits {
		return parseLongDecimal(kind, negative, strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0"))
	}
	n := accumulate(accumulate(0, whole), fraction)
	if negative {
		n = -n
	}
	return Value{kind: kind, n: n, extra: int16(len(fraction))}
}

func parseLongDecimal(kind term.Tag, negative bool, whole, fraction string) Value {
	if len(whole) > maxDigits || len(fraction) > maxDigits {
		return Value{}
	}
	d := &apd.Decimal{Negative: negative, Exponent: -int32(len(fraction))}
	d.Coeff.SetString("0"+whole+fraction, 10)
	return fromBig(kind, d)
}

// fromBig takes d over, and returns it in a machine word if it fits one.
func fromBig(kind term.Tag, d *apd.Decimal) Value {
	d.Reduce(d)
	wholeDigits := d.NumDigits() + int64(d.Exponent)
	if wholeDigits > maxDigits || -d.Exponent > maxDigits {
		return Value{}
	}
	if d.Coeff.IsInt64() && -wordDigits <= d.Exponent && d.Exponent <= wordDigits {
		if n, ok := multiplyWords(d.Coeff.Int64(), powersOfTen[max(d.Exponent, 0)]); ok {
			if d.Negative {
				n = -n
			}
			return Value{kind: kind, n: n, extra: int16(max(-d.Exponent, 0))}
		}
	}
	return Value{kind: kind, big: d}
}

// toBig returns an integer or decimal, in space unless it is big already.
func (v Value) toBig(space *apd.Decimal) *apd.Decimal {
	if v.big != nil {
		return v.big
	}
	return space.SetFinite(v.n, -int32(v.extra))
}

func (v Value) appendDecimal(dst []byte) []byte {
	if v.big != nil {
		return v.big.Append(dst, 'f')
	}
	if v.n < 0 {
		dst = append(dst, '-')
	}
	n, unit := abs(v.n), powersOfTen[v.extra]
	return appendFraction(strconv.AppendInt(dst, n/unit, 10), n%unit, unit)
}

// appendFraction appends the point and digits of n/unit, unless n is 0. The unit is a power of ten above n.
func appendFraction(dst []byte, n, unit int64) []byte {
	if n == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendInt(dst, unit+n, 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func abs(n int64) int64 { return max(n, -n) }

func multiplyWords(a, b int64) (product int64, ok bool) {
	high, low := bits.Mul64(uint64(abs(a)), uint64(abs(b)))
	return a * b, high == 0 && low <= math.MaxInt64
}

// align returns the coefficients of two decimals at one scale, if machine words hold them.
func align(a, b Value) (x, y int64, scale int16, ok bool) {
	switch {
	case a.big != nil || b.big != nil:
		return 0, 0, 0, false
	case a.extra < b.extra:
		x, ok = multiplyWords(a.n, powersOfTen[b.extra-a.extra])
		return x, b.n, b.extra, ok
	default:
		y, ok = multiplyWords(b.n, powersOfTen[a.extra-b.extra])
		return a.n, y, a.extra, ok
	}
}

func compareDecimals(a, b Value) int {
	if x, y, _, ok := align(a, b); ok {
		return cmp.Compare(x, y)
	}
	var x, y apd.Decimal
	return a.toBig(&x).Cmp(b.toBig(&y))
}

func addDecimals(kind term.Tag, a, b Value) Value {
	if x, y, scale, ok := align(a, b); ok {
		if sum := x + y; (sum > x) == (y > 0) && sum != math.MinInt64 {
			return Value{kind: kind, n: sum, extra: scale}
		}
	}
	var x, y apd.Decimal
	sum := new(apd.Decimal)
	if _, err := apd.BaseContext.Add(sum, a.toBig(&x), b.toBig(&y)); err != nil {
		return Value{}
	}
	return fromBig(kind, sum)
}

func multiplyDecimals(kind term.Tag, a, b Value) Value {
	if scale := a.extra + b.extra; a.big == nil && b.big == nil && scale <= wordDigits {
		if n, ok := multiplyWords(a.n, b.n); ok {
			return Value{kind: kind, n: n, extra: scale}
		}
	}
	var x, y apd.Decimal
	product := new(apd.Decimal)
	if _, err := apd.BaseContext.Mul(product, a.toBig(&x), b.toBig(&y)); err != nil {
		return Value{}
	}
	return fromBig(kind, product)
}

func divideDecimals(a, b Value) Value {
	if x, y, _, ok := align(a, b); ok && y != 0 {
		for scale := int16(0); ok && scale <= wordDigits; scale++ {
			if x%y == 0 {
				return Value{kind: term.Decimal, n: x / y, extra: scale}
			}
			x, ok = multiplyWords(x, 10)
		}
	}
	var x, y apd.Decimal
	return quotient(a.toBig(&x), b.toBig(&y))
}

// quotient returns x/y: exact if its digits end, and else rounded to
// quotientDigits places or significant digits, whichever keeps more.
func quotient(x, y *apd.Decimal) Value {
	// A quotient that ends has at most one more digit than x for each factor 2 or 5 of y.
	context := apd.BaseContext
	context.Precision = uint32(x.NumDigits()) + uint32(y.Coeff.BitLen())
	context.Rounding = apd.RoundDown
	q := new(apd.Decimal)
	condition, err := context.Quo(q, x, y)
	if err == nil && condition.Inexact() {
		context.Precision = quotientDigits + uint32(max(q.NumDigits()+int64(q.Exponent), 0))
		context.Rounding = apd.RoundHalfEven
		_, err = context.Quo(q, x, y)
	}
	if err != nil {
		return Value{}
	}
	return fromBig(term.Decimal, q)
}

func (v Value) negateDecimal() Value {
	if v.big != nil {
		return Value{kind: v.kind, big: new(apd.Decimal).Neg(v.big)}
	}
	return Value{kind: v.kind, n: -v.n, extra: v.extra}
}

func (v Value) isNegativeDecimal() bool { return v.n < 0 || v.big != nil && v.big.Negative }

// truncate returns the whole part of a decimal, with the given kind.
func (v Value) truncate(kind term.Tag) Value {
	if v.big == nil {
		return Value{kind: kind, n: v.n / powersOfTen[v.extra]}
	}
	whole := new(apd.Decimal)
	v.big.Modf(whole, nil)
	return fromBig(kind, whole)
}

func (v Value) floorDecimal() Value {
	whole := v.truncate(v.kind)
	if compareDecimals(whole, v) > 0 {
		return addDecimals(v.kind, whole, Integer(-1))
	}
	return whole
}
