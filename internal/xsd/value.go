// Package xsd gives terms their values. A key goes in and a [Value] comes out,
// which can be compared, ordered, computed with and cast as XML Schema and
// XPath define, and turned back into a key.
//
// An operation that has no result returns the zero Value, and so does one that
// is given it.
package xsd

import (
	"math"
	"strconv"

	"github.com/rdfstream/rsp/internal/term"
)

// A Value is a term with its parsed value. The zero Value is unbound, or an error.
//
// A parsed Value keeps its key, and with it its spelling and datatype. A
// computed one has none, and is spelled as XPath casts it to a string.
//
// The compiler keeps a struct in registers only up to four words and four
// fields, and a Value that passes either is several times slower to compare.
type Value struct {
	text string // the key if keyed; else the text of a string, or the digits of a wide number

	// n is 0 or 1 for a boolean, the coefficient of an integer or decimal (never
	// MinInt64), the float64 bits of a float, a double or a wide number, the seconds
	// of a moment or a dayTimeDuration, or the months of a yearMonthDuration.
	n int64
	details
}

type details struct {
	nanos int32 // from 0 to 999,999,999, added to the seconds in n
	extra int16 // a decimal's digits after the point or wide, a moment's zone, or illFormed
	kind  term.Tag
	keyed bool
}

func newValue(kind term.Tag, n int64, extra int16) Value {
	return Value{n: n, details: details{kind: kind, extra: extra}}
}

// illFormed marks a number or boolean whose lexical form is not one of its datatype's.
const illFormed = 1

func illFormedValue() Value { return newValue(term.None, 0, illFormed) }

// MaxText is the most bytes in a string that is joined from others, since those can grow exponentially.
const MaxText = 64 << 20

// Parse returns the value of a term. The result shares key's memory.
func Parse(key term.Key) Value {
	if key == "" {
		return Value{}
	}
	var v Value
	switch tag := key.Tag(); tag {
	case term.Blank, term.IRI, term.LangString, term.String:
		v.kind = tag
	case term.Typed:
		v = parseDerived(key.Value(), key.Datatype())
	default:
		v = parseLexical(tag, string(key[1:]))
	}
	if v.kind == term.None {
		v.kind = term.Typed
	}
	v.text, v.keyed = string(key), true
	return v
}

// parseLexical returns a Value of the kind None if text has no value.
func parseLexical(tag term.Tag, text string) Value {
	switch tag {
	case term.Boolean:
		return parseBoolean(text)
	case term.Integer, term.Decimal:
		return parseDecimal(tag, text)
	case term.Float, term.Double:
		return parseFloating(tag, text)
	case term.DateTime, term.DateTimeStamp, term.Date, term.Time:
		return parseMoment(tag, text)
	default:
		if d, ok := parseDuration(tag, text); ok {
			return d.value(tag)
		}
		return Value{}
	}
}

func parseBoolean(text string) Value {
	switch text {
	case "true", "1":
		return Boolean(true)
	case "false", "0":
		return Boolean(false)
	default:
		return illFormedValue()
	}
}

// Boolean returns an xsd:boolean.
func Boolean(b bool) Value {
	if b {
		return newValue(term.Boolean, 1, 0)
	}
	return newValue(term.Boolean, 0, 0)
}

// Integer returns an xsd:integer.
func Integer(n int64) Value {
	if n == math.MinInt64 {
		return parseDecimal(term.Integer, strconv.FormatInt(n, 10))
	}
	return newValue(term.Integer, n, 0)
}

// Double returns an xsd:double.
func Double(f float64) Value { return floating(term.Double, f) }

// String returns an xsd:string.
func String(text string) Value { return Value{text: text, details: details{kind: term.String}} }

// IsZero reports whether v is the zero Value.
func (v Value) IsZero() bool { return v.kind == term.None }

// Kind returns the tag that stands for v's value. It is Integer for the types
// derived from xsd:integer, DateTime for xsd:dateTimeStamp, and Typed for every
// literal without a value: of an unknown datatype, ill-formed, or past a limit.
func (v Value) Kind() term.Tag { return v.kind }

// IsLiteral reports whether v is a literal.
func (v Value) IsLiteral() bool { return v.kind >= term.LangString }

// IsNumeric reports whether v is a number.
func (v Value) IsNumeric() bool { return term.Integer <= v.kind && v.kind <= term.Double }

// IsString reports whether v is a string, with or without a language.
func (v Value) IsString() bool { return v.kind == term.String || v.kind == term.LangString }

// Key returns the term, or "" for the zero Value.
func (v Value) Key() term.Key {
	if v.keyed {
		return term.Key(v.text)
	}
	var buf [64]byte
	return term.Key(v.AppendKey(buf[:0]))
}

// AppendKey appends [Value.Key] to dst.
func (v Value) AppendKey(dst []byte) []byte {
	if v.keyed || v.IsZero() {
		return append(dst, v.text...)
	}
	return v.appendCanonical(append(dst, byte(v.kind)))
}

// Text returns the IRI, the blank node's label or the literal's lexical form.
func (v Value) Text() string {
	if v.keyed {
		return term.Key(v.text).Value()
	}
	if v.kind == term.String {
		return v.text
	}
	var buf [64]byte
	return string(v.appendCanonical(buf[:0]))
}

// Language returns a literal's language tag, or "" if it has none.
func (v Value) Language() string {
	if v.kind != term.LangString {
		return ""
	}
	return term.Key(v.text).Language()
}

func (v Value) appendCanonical(dst []byte) []byte {
	switch v.kind {
	case term.Boolean:
		if v.n != 0 {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	case term.Integer, term.Decimal:
		return v.appendDecimal(dst)
	case term.Float, term.Double:
		return v.appendFloating(dst)
	case term.DateTime, term.Date, term.Time:
		return v.appendMoment(dst)
	case term.DayTimeDuration, term.YearMonthDuration:
		return v.duration().append(dst, v.kind)
	default:
		return append(dst, v.text...)
	}
}

// computed returns a number, boolean or moment without the spelling it was parsed from.
func (v Value) computed() Value {
	digits := ""
	if v.IsNumeric() && v.isWide() {
		digits = v.digits()
	}
	v.text, v.keyed = digits, false
	return v
}

// Truth returns SPARQL's effective boolean value; ok is false if v has none.
func (v Value) Truth() (holds, ok bool) {
	switch v.kind {
	case term.Boolean, term.Integer, term.Decimal:
		return v.n != 0 || v.isWide(), true
	case term.Float, term.Double:
		return v.float() != 0 && !v.IsNaN(), true
	case term.String, term.LangString:
		return v.Text() != "", true
	default:
		return false, v.kind == term.Typed && v.extra == illFormed
	}
}
