package aggregate

import (
	"math"
	"math/big"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A quantile says how far along the sorted values MEDIAN or PERCENTILE lies.
type quantile struct {
	fraction *big.Rat
	// parts over whole is the fraction, unless whole is 0 because they are not small.
	parts, whole int64

	work workspace
	pair total
}

func newQuantile(a sparql.Aggregate) *quantile {
	q := &quantile{fraction: big.NewRat(1, 2)}
	if a.Name != "MEDIAN" {
		q.fraction = xsd.Cast(xsd.Parse(term.Encode(a.Fraction)), term.Decimal).Rat()
	}
	if q.fraction.Denom().BitLen() < 32 {
		q.parts, q.whole = q.fraction.Num().Int64(), q.fraction.Denom().Int64()
	}
	return q
}

// of interpolates among the values that a census has counted. around returns
// the one at an index in their order, and the next if there is one.
func (q *quantile) of(c *census, around func(index int64) (below, above xsd.Value)) xsd.Value {
	kind := max(c.kind(), term.Decimal)
	switch {
	case c.size == 0 || !c.allNumbers():
		return xsd.Value{}
	case c.nan > 0:
		return notANumber(kind)
	case q.whole > 0 && c.size < math.MaxInt32:
		position := (c.size - 1) * q.parts
		below, above := around(position / q.whole)
		if v := q.between(kind, below, above, position%q.whole); !v.IsZero() {
			return v
		}
	}
	// The percentile lies at this position among the sorted values, counted from 0.
	position := new(big.Rat).SetInt64(c.size - 1)
	position.Mul(position, q.fraction)
	index := new(big.Int).Quo(position.Num(), position.Denom())
	below, above := around(index.Int64())
	if position.IsInt() {
		above = below
	}
	return interpolate(kind, below, above, position.Sub(position, new(big.Rat).SetInt(index)))
}

// between is [interpolate] as a weighted mean, for two decimals or two doubles. Otherwise it returns the zero Value.
func (q *quantile) between(kind term.Tag, below, above xsd.Value, parts int64) xsd.Value {
	if parts == 0 {
		above = below
	}
	switch {
	case kind == term.Decimal && max(below.Kind(), above.Kind()) <= term.Decimal:
		weighted := xsd.Add(xsd.Multiply(below, xsd.Integer(q.whole-parts)), xsd.Multiply(above, xsd.Integer(parts)))
		return xsd.Divide(weighted, xsd.Integer(q.whole))
	case kind == term.Double && below.Kind() == kind && above.Kind() == kind && below.IsFinite() && above.IsFinite():
		q.pair.binary.set(0, 0)
		q.pair.add(&q.work, kind, &q.work.amount, below.Split(&q.work.amount), q.whole-parts)
		q.pair.add(&q.work, kind, &q.work.amount, above.Split(&q.work.amount), parts)
		if mean, ok := q.pair.divide(&q.work, q.whole); ok {
			return xsd.Double(mean)
		}
	}
	return xsd.Value{}
}

// interpolate returns the number that is the given part of the way from below to above.
func interpolate(kind term.Tag, below, above xsd.Value, part *big.Rat) xsd.Value {
	switch {
	case !below.IsFinite() && !above.IsFinite():
		return xsd.Cast(xsd.Add(below, above), kind)
	case !below.IsFinite():
		return xsd.Cast(below, kind)
	case !above.IsFinite():
		return xsd.Cast(above, kind)
	}
	start, x := below.Rat(), above.Rat()
	x.Sub(x, start).Mul(x, part).Add(x, start)
	return xsd.Ratio(kind, x.Num(), x.Denom())
}
