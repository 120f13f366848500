package box

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/xsd"
)

// A place is an ordered value as an integer or a decimal. A time is a number of nanoseconds.
// Most places are integers in a machine word, so these functions try that first.
type place = xsd.Value

// words returns two places as integers whose sum and difference cannot overflow, if they are such.
func words(a, b *place) (x, y int64, ok bool) {
	const bound = 1 << 62
	x, isX := a.Int64()
	y, isY := b.Int64()
	return x, y, isX && isY && -bound < min(x, y) && max(x, y) < bound
}

func compare(a, b place) int {
	if x, y, ok := words(&a, &b); ok {
		return cmp.Compare(x, y)
	}
	return xsd.OrderByValue(a, b)
}

func plus(a, b place) place {
	if x, y, ok := words(&a, &b); ok {
		return xsd.Integer(x + y)
	}
	return xsd.Add(a, b)
}

func minus(a, b place) place {
	if x, y, ok := words(&a, &b); ok {
		return xsd.Integer(x - y)
	}
	return xsd.Subtract(a, b)
}

// nextMultiple returns the least multiple of a positive step that is greater than a place, or none if that is too large.
func nextMultiple(at, step place) place {
	if x, y, ok := words(&at, &step); ok {
		past := x % y
		if past < 0 {
			past += y
		}
		return xsd.Integer(x + (y - past))
	}
	return xsd.Multiply(xsd.Add(xsd.FloorDivide(at, step), xsd.Integer(1)), step)
}
