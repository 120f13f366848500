package xsd

import (
	"math"

	"github.com/rdfstream/rsp/internal/term"
)

// promoted returns the kind in which two numbers are computed, or None unless both are numbers.
func promoted(a, b Value) term.Tag {
	if a.IsNumeric() && b.IsNumeric() {
		return max(a.kind, b.kind)
	}
	return term.None
}

// Add returns a + b, of numbers, durations, or a moment and a duration.
func Add(a, b Value) Value {
	switch kind := promoted(a, b); {
	case kind >= term.Float:
		return floating(kind, a.promote(kind)+b.promote(kind))
	case kind != term.None:
		return addDecimals(kind, a, b)
	case a.isDuration() && b.isDuration():
		return addDurations(a, b)
	case a.isMoment() && b.isDuration():
		return a.shift(b)
	case a.isDuration() && b.isMoment():
		return b.shift(a)
	default:
		return Value{}
	}
}

// Subtract returns a − b, of numbers, durations, moments of one kind, or a moment and a duration.
func Subtract(a, b Value) Value {
	switch kind := promoted(a, b); {
	case kind >= term.Float:
		return floating(kind, a.promote(kind)-b.promote(kind))
	case a.isMoment() && a.kind == b.kind:
		return duration{span: a.span().plus(b.span().negated())}.value(term.DayTimeDuration)
	default:
		return Add(a, Negate(b))
	}
}

// Multiply returns a × b, of numbers, or a number and a duration.
func Multiply(a, b Value) Value {
	switch kind := promoted(a, b); {
	case kind >= term.Float:
		return floating(kind, a.promote(kind)*b.promote(kind))
	case kind != term.None:
		return multiplyDecimals(kind, a, b)
	case a.isOrderedDuration():
		return multiplyDuration(a, b)
	case b.isOrderedDuration():
		return multiplyDuration(b, a)
	default:
		return Value{}
	}
}

// Divide returns a ÷ b, of numbers, a duration and a number, or durations of
// one kind. A decimal quotient is exact if its digits end, and is else rounded
// to 18 places or 18 significant digits, whichever keeps more.
func Divide(a, b Value) Value {
	switch kind := promoted(a, b); {
	case kind >= term.Float:
		return floating(kind, a.promote(kind)/b.promote(kind))
	case kind != term.None:
		return divideDecimals(a, b)
	case a.isOrderedDuration():
		return divideDuration(a, b)
	default:
		return Value{}
	}
}

// Negate returns −v, of a number or a duration.
func Negate(v Value) Value {
	switch {
	case v.isFloating():
		return floating(v.kind, -v.float())
	case v.IsNumeric():
		return v.negateDecimal()
	case v.isDuration():
		return v.duration().negated().value(v.kind)
	default:
		return Value{}
	}
}

// Plus returns +v, of a number or a duration.
func Plus(v Value) Value { return Negate(Negate(v)) }

// Abs returns the absolute value of a number.
func Abs(v Value) Value {
	switch {
	case v.isFloating():
		return floating(v.kind, math.Abs(v.float()))
	case !v.IsNumeric():
		return Value{}
	case v.isNegativeDecimal():
		return v.negateDecimal()
	default:
		return v.computed()
	}
}

// Floor returns the greatest whole number that is not above v, in v's kind.
func Floor(v Value) Value {
	switch {
	case v.isFloating():
		return floating(v.kind, math.Floor(v.float()))
	case v.IsNumeric():
		return v.floorDecimal()
	default:
		return Value{}
	}
}

// Ceil returns the least whole number that is not below v, in v's kind.
func Ceil(v Value) Value { return Negate(Floor(Negate(v))) }

// Round returns the whole number nearest to v, and the greater of two, in v's kind.
func Round(v Value) Value {
	switch v.kind {
	case term.Float, term.Double:
		return floating(v.kind, roundFloat(v.float()))
	case term.Decimal:
		return Floor(Add(v, newValue(term.Decimal, 5, 1)))
	default:
		return Floor(v)
	}
}
