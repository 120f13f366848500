package xsd

import (
	"math"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// Casts returns the function that casts to each datatype that has one, by the datatype's IRI.
func Casts() map[string]func(Value) Value {
	casts := map[string]func(Value) Value{}
	for kind := term.String; kind <= term.YearMonthDuration; kind++ {
		casts[term.Make(kind, "").Datatype()] = func(v Value) Value { return Cast(v, kind) }
	}
	for name := range derivedIntegers {
		casts[term.XSD+name] = func(v Value) Value { return restrict(Cast(v, term.Integer), term.XSD+name) }
	}
	return casts
}

// restrict gives v a datatype derived from its own, if v is among that type's values.
func restrict(v Value, datatype string) Value {
	if restricted := Parse(term.Literal(v.Text(), datatype)); restricted.kind == v.kind {
		return restricted
	}
	return Value{}
}

// Cast converts v to the datatype of a tag, which is String or a later one.
func Cast(v Value, kind term.Tag) Value {
	switch {
	case kind == term.String:
		return v.toString()
	case kind == term.DateTimeStamp:
		return restrict(Cast(v, term.DateTime), term.XSD+"dateTimeStamp")
	case v.kind == term.String:
		if parsed := parseLexical(kind, strings.Trim(v.Text(), " \t\r\n")); !parsed.IsZero() {
			return parsed
		}
	case v.kind == term.Boolean:
		return Integer(v.n).castNumber(kind)
	case v.IsNumeric():
		return v.castNumber(kind)
	case v.isDuration() && kind >= term.Duration:
		return v.duration().value(kind)
	case v.kind == kind,
		v.kind == term.DateTime && (kind == term.Date || kind == term.Time),
		v.kind == term.Date && kind == term.DateTime:
		return moment(kind, v.Reading(), v.extra)
	}
	return Value{}
}

func (v Value) toString() Value {
	switch v.kind {
	case term.None, term.Blank:
		return Value{}
	case term.IRI, term.LangString, term.Typed, term.String:
		return String(v.Text())
	default:
		return String(Cast(v, v.kind).Text())
	}
}

func (v Value) castNumber(kind term.Tag) Value {
	switch {
	case kind == term.Boolean:
		holds, _ := v.Truth()
		return Boolean(holds)
	case kind == term.Float || kind == term.Double:
		return floating(kind, v.promote(kind))
	case kind == term.Decimal:
		return v.toDecimal()
	case kind != term.Integer || !v.IsFinite():
		return Value{}
	case v.isFloating():
		return parseDecimal(kind, strconv.FormatFloat(math.Trunc(v.float()), 'f', 0, 64))
	default:
		return v.truncate(kind)
	}
}
