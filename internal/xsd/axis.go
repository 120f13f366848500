package xsd

import (
	"math"
	"math/big"

	"github.com/rdfstream/rsp/internal/term"
)

// Int64 returns the value of an xsd:integer, if v is one that fits.
func (v Value) Int64() (n int64, ok bool) { return v.n, v.kind == term.Integer && !v.isWide() }

// UnixNano returns the nanoseconds from 1970 to a dateTime or a date, if v is one and they fit.
func (v Value) UnixNano() (n int64, ok bool) {
	const most = math.MaxInt64/nanosPerSecond - 1
	return v.n*nanosPerSecond + int64(v.nanos), (v.kind == term.DateTime || v.kind == term.Date) && -most <= v.n && v.n <= most
}

// HasZone reports whether a dateTime, date or time states its time zone.
func (v Value) HasZone() bool { return v.isMoment() && v.extra != noZone }

// FloorDivide returns the greatest integer that is not above a ÷ b, exactly. Both are finite, and b is positive.
func FloorDivide(a, b Value) Value {
	x, smallA := a.Int64()
	if y, smallB := b.Int64(); smallA && smallB {
		if x%y < 0 {
			return Integer(x/y - 1)
		}
		return Integer(x / y)
	}
	quotient := new(big.Rat).Quo(a.Rat(), b.Rat())
	return Ratio(term.Integer, new(big.Int).Div(quotient.Num(), quotient.Denom()), big.NewInt(1))
}
