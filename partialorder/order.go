// Package partialorder compares timestamps. It holds the three built-in orders,
// and binds one order to each timestamp predicate.
package partialorder

import (
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/timestamp"
)

// An Order is a partial order of times: LessEq must be reflexive, antisymmetric
// and transitive.
type Order interface {
	LessEq(x, y timestamp.Interval) bool
}

// The built-in orders. They compare with ==, and print as their names in lower case.
var (
	// Chronological has x ≤ y when x = y, or x ends before y begins. It is total
	// on instants. Intervals that overlap or only touch are incomparable.
	Chronological Order = chronological{}
	// Bounds has x ≤ y when x begins no later and ends no later than y.
	Bounds Order = bounds{}
	// Unordered has x ≤ y only when x = y, so that nothing is late.
	Unordered Order = unordered{}
)

type chronological struct{}

func (chronological) LessEq(x, y timestamp.Interval) bool { return x.End < y.Begin || x == y }
func (chronological) String() string                      { return "chronological" }

type bounds struct{}

func (bounds) LessEq(x, y timestamp.Interval) bool { return x.Begin <= y.Begin && x.End <= y.End }
func (bounds) String() string                      { return "bounds" }

type unordered struct{}

func (unordered) LessEq(x, y timestamp.Interval) bool { return x == y }
func (unordered) String() string                      { return "unordered" }

// Named returns the built-in order called "chronological", "bounds" or "unordered".
func Named(name string) (Order, error) {
	for _, o := range []Order{Chronological, Bounds, Unordered} {
		if nameOf(o) == name {
			return o, nil
		}
	}
	return nil, &diag.Error{Cause: "there is no order called " + diag.Quote(name), Remedy: "use chronological, bounds or unordered"}
}

// Less reports whether x is strictly less than y under o.
func Less(o Order, x, y timestamp.Interval) bool { return o.LessEq(x, y) && !o.LessEq(y, x) }
