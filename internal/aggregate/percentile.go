package aggregate

import (
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/xsd"
)

// percentile splits the numbers in two, so that those it interpolates between
// are the tops of two heaps.
//
// Invariant: nothing in low comes after anything in high.
type percentile struct {
	dict      *store.Dict
	quantile  *quantile
	low, high heap
	census    census
}

func percentiles(dict *store.Dict, q *quantile) func() Accumulator {
	return func() Accumulator {
		return &percentile{dict: dict, quantile: q, low: newHeap(dict, true), high: newHeap(dict, false)}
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
	return p.quantile.of(&p.census, func(index int64) (below, above xsd.Value) {
		p.split(index + 1)
		return p.low.topValue(), p.high.topValue()
	})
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
