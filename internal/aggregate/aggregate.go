// Package aggregate keeps aggregates up to date under change. Weighted term IDs
// go in, positive as values arrive and negative as they leave. What comes out
// depends on the values now present, never on how they came to be.
package aggregate

import (
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/xsd"
)

// An Accumulator is one aggregate of one group.
type Accumulator interface {
	// Add changes the number of copies of a value, which never falls below zero.
	// The ID 0 is an unbound argument or an error. An ID must keep its meaning
	// until the Add that takes its last copy away has returned.
	Add(id store.ID, weight int64)
	// Result returns the aggregate, or the zero Value on an error.
	Result() xsd.Value
}

// New returns a function that makes empty accumulators for a. Like dict, they
// are all for use by one goroutine.
func New(a sparql.Aggregate, dict *store.Dict) func() Accumulator {
	create := ofBag(a, dict)
	if !a.Distinct {
		return create
	}
	return func() Accumulator { return &distinct{Accumulator: create(), counts: counts{}} }
}

func ofBag(a sparql.Aggregate, dict *store.Dict) func() Accumulator {
	shared := &workspace{dict: dict}
	switch a.Name {
	case "COUNT":
		return func() Accumulator { return &count{all: a.Arg == nil} }
	case "SUM", "AVG":
		return func() Accumulator { return &sum{workspace: shared, mean: a.Name == "AVG"} }
	case "VARIANCE", "STDDEV":
		return func() Accumulator { return &variance{workspace: shared, root: a.Name == "STDDEV"} }
	case "MIN", "MAX", "SAMPLE":
		return func() Accumulator {
			return &extreme{values: newHeap(dict, a.Name == "MAX"), skipsErrors: a.Name == "SAMPLE"}
		}
	case "GROUP_CONCAT":
		return func() Accumulator { return &concat{dict: dict, separator: a.Separator, counts: counts{}} }
	case "MEDIAN", "PERCENTILE":
		return percentiles(dict, newQuantile(a))
	default:
		panic("aggregate: the algebra has no aggregate " + a.Name)
	}
}

// counts is a bag of IDs. Every count in it is positive.
type counts map[store.ID]int64

// add returns the new count.
func (c counts) add(id store.ID, weight int64) int64 {
	n := c[id] + weight
	if n == 0 {
		delete(c, id)
	} else {
		c[id] = n
	}
	return n
}

// distinct passes on the first copy of each term.
type distinct struct {
	Accumulator
	counts counts
}

func (d *distinct) Add(id store.ID, weight int64) {
	switch n := d.counts.add(id, weight); {
	case weight > 0 && n == weight:
		d.Accumulator.Add(id, 1)
	case weight < 0 && n == 0:
		d.Accumulator.Add(id, -1)
	}
}

type count struct {
	n   int64
	all bool // is COUNT(*)
}

func (c *count) Add(id store.ID, weight int64) {
	if id != 0 || c.all {
		c.n += weight
	}
}

func (c *count) Result() xsd.Value { return xsd.Integer(c.n) }

// extreme is the first term in one direction of the total order.
type extreme struct {
	values      heap
	errors      int64
	skipsErrors bool
}

func (e *extreme) Add(id store.ID, weight int64) {
	if id != 0 {
		e.values.add(id, weight)
	} else if !e.skipsErrors {
		e.errors += weight
	}
}

func (e *extreme) Result() xsd.Value {
	if e.errors > 0 {
		return xsd.Value{}
	}
	return e.values.topValue()
}
