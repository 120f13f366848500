package aggregate

import (
	"math"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A census counts the values of a bag by whatever decides the datatype of a
// result, or keeps it from being a finite number.
type census struct {
	size                          int64
	decimals, floats, doubles     int64
	nan, positiveInf, negativeInf int64
	durations                     int64 // dayTimeDurations
	errors                        int64 // all that is neither a number nor a dayTimeDuration
}

// add counts v, and reports whether it has a finite amount.
func (c *census) add(v xsd.Value, weight int64) (finite bool) {
	c.size += weight
	switch v.Kind() {
	case term.Integer:
	case term.Decimal:
		c.decimals += weight
	case term.Float:
		c.floats += weight
		return c.addFloating(v.Float64(), weight)
	case term.Double:
		c.doubles += weight
		return c.addFloating(v.Float64(), weight)
	case term.DayTimeDuration:
		c.durations += weight
	default:
		c.errors += weight
		return false
	}
	return true
}

func (c *census) addFloating(f float64, weight int64) (finite bool) {
	switch {
	case math.IsNaN(f):
		c.nan += weight
	case math.IsInf(f, 1):
		c.positiveInf += weight
	case math.IsInf(f, -1):
		c.negativeInf += weight
	default:
		return true
	}
	return false
}

func (c *census) allNumbers() bool { return c.errors == 0 && c.durations == 0 }

func (c *census) allFinite() bool { return c.nan+c.positiveInf+c.negativeInf == 0 }

// kind returns the kind that all the numbers promote to.
func (c *census) kind() term.Tag {
	switch {
	case c.doubles > 0:
		return term.Double
	case c.floats > 0:
		return term.Float
	case c.decimals > 0:
		return term.Decimal
	default:
		return term.Integer
	}
}

// nonFiniteSum returns the sum of numbers that are not all finite.
func (c *census) nonFiniteSum() xsd.Value {
	switch {
	case c.nan > 0 || c.positiveInf > 0 && c.negativeInf > 0:
		return notANumber(c.kind())
	case c.positiveInf > 0:
		return xsd.Cast(xsd.Double(math.Inf(1)), c.kind())
	default:
		return xsd.Cast(xsd.Double(math.Inf(-1)), c.kind())
	}
}

func notANumber(kind term.Tag) xsd.Value { return xsd.Cast(xsd.Double(math.NaN()), kind) }
