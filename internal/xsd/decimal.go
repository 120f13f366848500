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
	negative, unsigned := cutSign(text)
	whole, fraction, rest, ok := cutMantissa(unsigned)
	if !ok || rest != "" || kind == term.Integer && len(whole) != len(unsigned) {
		return illFormedValue()
	}
	if len(whole)+len(fraction) > wordDigits {
		whole, fraction = significant(whole, fraction)
	}
	// One digit more than always fits wraps around, if at all, to a negative number.
	n := accumulate(accumulate(0, whole), fraction)
	switch {
	case len(whole) > maxDigits || len(fraction) > maxDigits:
		return Value{}
	case len(whole)+len(fraction) > wordDigits+1 || len(fraction) > wordDigits || n < 0:
		return newWide(kind, text)
	case negative:
		n = -n
	}
	return newValue(kind, n, int16(len(fraction)))
}

func significant(whole, fraction string) (string, string) {
	return strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
}

func (v Value) appendDecimal(dst []byte) []byte {
	if v.isNegativeDecimal() {
		dst = append(dst, '-')
	}
	if v.isWide() {
		return v.appendWide(dst)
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
	case a.isWide() || b.isWide():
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
	return compareWide(a, b)
}

func addDecimals(kind term.Tag, a, b Value) Value {
	if x, y, scale, ok := align(a, b); ok {
		if sum := x + y; (sum > x) == (y > 0) && sum != math.MinInt64 {
			return newValue(kind, sum, scale)
		}
	}
	return computeWide(kind, apd.BaseContext.Add, a, b)
}

func multiplyDecimals(kind term.Tag, a, b Value) Value {
	if scale := a.extra + b.extra; !a.isWide() && !b.isWide() && scale <= wordDigits {
		if n, ok := multiplyWords(a.n, b.n); ok {
			return newValue(kind, n, scale)
		}
	}
	return computeWide(kind, apd.BaseContext.Mul, a, b)
}

func divideDecimals(a, b Value) Value {
	if x, y, _, ok := align(a, b); ok && y != 0 {
		if rounded, endless := endlessQuotient(x, y); endless {
			return rounded
		}
		for scale := int16(0); ok && scale <= wordDigits; scale++ {
			if x%y == 0 {
				return newValue(term.Decimal, x/y, scale)
			}
			x, ok = multiplyWords(x, 10)
		}
	}
	return computeWide(term.Decimal, quotient, a, b)
}

func (v Value) negateDecimal() Value {
	if v.isWide() {
		return multiplyDecimals(v.kind, v, Integer(-1))
	}
	return newValue(v.kind, -v.n, v.extra)
}

// isNegativeDecimal holds for a wide number too, whose double has its sign in the same bit.
func (v Value) isNegativeDecimal() bool { return v.n < 0 }

// truncate returns the whole part of a decimal, with the given kind.
func (v Value) truncate(kind term.Tag) Value {
	if !v.isWide() {
		return newValue(kind, v.n/powersOfTen[v.extra], 0)
	}
	whole, _, _ := strings.Cut(string(v.appendDecimal(nil)), ".")
	return parseDecimal(kind, whole)
}

func (v Value) floorDecimal() Value {
	whole := v.truncate(v.kind)
	if compareDecimals(whole, v) > 0 {
		return addDecimals(v.kind, whole, Integer(-1))
	}
	return whole
}
