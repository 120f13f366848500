package aggregate

import (
	"math/big"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// percentile splits the numbers in two, so that those it interpolates between
// are the tops of two heaps.
//
// Invariant: nothing in low comes after anything in high.
type percentile struct {
	dict      *store.Dict
	fraction  *big.Rat
	low, high heap
	census    census
}

// fractionOf returns that of MEDIAN or PERCENTILE.
func fractionOf(a sparql.Aggregate) *big.Rat {
	if a.Name == "MEDIAN" {
		return big.NewRat(1, 2)
	}
	return xsd.Cast(xsd.Parse(term.Encode(a.Fraction)), term.Decimal).Rat()
}

func percentiles(dict *store.Dict, exact *big.Rat) func() Accumulator {
	return func() Accumulator {
		return &percentile{dict: dict, fraction: exact, low: newHeap(dict, true), high: newHeap(dict, false)}
	}
}

func (p *percentile) Add(id store.ID, weight int64) {
	v := p.dict.Value(id)
	if p.census.add(v, weight); !v.IsNumeric() {
		return
	}
	var toLow int64
	if weight < 0 {
		toLow = max(weight, -p.low.count(id))
	} else if top, _ := p.low.top(); p.dict.Compare(id, top) <= 0 {
		toLow = weight
	}
	p.low.add(id, toLow)
	p.high.add(id, weight-toLow)
}

func (p *percentile) Result() xsd.Value {
	return percentileOf(&p.census, p.fraction, func(index int64) (below, above xsd.Value) {
		p.split(index + 1)
		return p.low.topValue(), p.high.topValue()
	})
}

// percentileOf interpolates among the values that a census has counted. around
// returns the one at an index in their order, and the next if there is one.
func percentileOf(c *census, fraction *big.Rat, around func(index int64) (below, above xsd.Value)) xsd.Value {
	kind := max(c.kind(), term.Decimal)
	switch {
	case c.size == 0 || !c.allNumbers():
		return xsd.Value{}
	case c.nan > 0:
		return notANumber(kind)
	}
	// The percentile lies at this position among the sorted values, counted from 0.
	position := new(big.Rat).SetInt64(c.size - 1)
	position.Mul(position, fraction)
	index := new(big.Int).Quo(position.Num(), position.Denom())
	below, above := around(index.Int64())
	if position.IsInt() {
		above = below
	}
	return interpolate(kind, below, above, position.Sub(position, new(big.Rat).SetInt(index)))
}

// split moves values between the heaps until low has the given size.
func (p *percentile) split(size int64) {
	for p.low.size != size {
		from, to, excess := &p.low, &p.high, p.low.size-size
		if excess < 0 {
			from, to, excess = to, from, -excess
		}
		id, copies := from.top()
		from.add(id, -min(copies, excess))
		to.add(id, min(copies, excess))
	}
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
