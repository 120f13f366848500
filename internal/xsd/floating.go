package xsd

import (
	"bytes"
	"math"
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
)

// floating returns a Double, or a Float rounded to its precision.
func floating(kind term.Tag, f float64) Value {
	if kind == term.Float {
		f = float64(float32(f))
	}
	return newValue(kind, int64(math.Float64bits(f)), 0)
}

func (v Value) float() float64 { return math.Float64frombits(uint64(v.n)) }

func (v Value) isFloating() bool { return v.kind == term.Float || v.kind == term.Double }

// IsNaN reports whether v is a float or double that is not a number.
func (v Value) IsNaN() bool { return v.isFloating() && math.IsNaN(v.float()) }

// IsFinite reports whether v is a number other than NaN and the infinities.
func (v Value) IsFinite() bool {
	if v.isFloating() {
		return math.Abs(v.float()) <= math.MaxFloat64
	}
	return v.IsNumeric()
}

func bitSize(kind term.Tag) int {
	if kind == term.Float {
		return 32
	}
	return 64
}

func parseFloating(kind term.Tag, text string) Value {
	_, unsigned := cutSign(text)
	_, _, rest, ok := cutMantissa(unsigned)
	if ok && rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		var exponent string
		_, rest = cutSign(rest[1:])
		exponent, rest = cutDigits(rest)
		ok = exponent != ""
	}
	if (!ok || rest != "") && unsigned != "INF" && text != "NaN" {
		return illFormedValue()
	}
	f, _ := strconv.ParseFloat(text, bitSize(kind)) // out of range it is infinite, as in XML Schema
	return floating(kind, f)
}

// Float64 returns the double nearest to v, which must be a number.
func (v Value) Float64() float64 {
	switch {
	case v.isFloating() || v.isWide():
		return v.float()
	case v.extra == 0 || abs(v.n) <= 1<<53:
		return float64(v.n) / float64(powersOfTen[v.extra]) // rounds only once
	default:
		return v.nearest(term.Double)
	}
}

// promote returns the value of the kind Float or Double that is nearest to a number.
func (v Value) promote(kind term.Tag) float64 {
	switch {
	case kind == term.Double:
		return v.Float64()
	case v.isFloating():
		return float64(float32(v.float()))
	case !v.isWide() && v.extra <= 10 && abs(v.n) <= 1<<24:
		return float64(float32(v.n) / float32(powersOfTen[v.extra])) // rounds only once
	default:
		return v.nearest(term.Float)
	}
}

// nearest rounds any integer or decimal to a Float or Double.
func (v Value) nearest(kind term.Tag) float64 {
	var buf [32]byte
	f, _ := strconv.ParseFloat(string(v.appendDecimal(buf[:0])), bitSize(kind)) // out of range it is infinite
	return f
}

// toDecimal returns a finite number as an xsd:decimal: for a float or double,
// the shortest one that reads back as it.
func (v Value) toDecimal() Value {
	switch {
	case !v.IsFinite():
		return Value{}
	case v.isFloating():
		return parseDecimal(term.Decimal, strconv.FormatFloat(v.float(), 'f', -1, bitSize(v.kind)))
	default:
		v.kind = term.Decimal
		return v.computed()
	}
}

func (v Value) appendFloating(dst []byte) []byte {
	f := v.float()
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "INF"...)
	case math.IsInf(f, -1):
		return append(dst, "-INF"...)
	case size == 0 || floating(v.kind, 1e-6).float() <= size && size < 1e6:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize(v.kind))
	}
	var buf [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'E', -1, bitSize(v.kind)), []byte("E"))
	dst = append(dst, mantissa...)
	if bytes.IndexByte(mantissa, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	dst = append(dst, 'E')
	if exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}

// roundFloat rounds halves toward positive infinity, and keeps the sign of a zero.
func roundFloat(f float64) float64 {
	whole := math.Floor(f)
	if f-whole >= 0.5 {
		whole++
	}
	return math.Copysign(whole, f)
}
