package box

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A Route is one output of a filter. A nil Holds takes every row.
type Route struct {
	Holds func(r row.Row) bool
	To    *Arrow
}

// Filter is a [Sink] that sends each row along the first route that takes it.
type Filter []Route

// Push implements [Sink].
func (f Filter) Push(r row.Row) error {
	for _, route := range f {
		if route.Holds == nil || route.Holds(r) {
			return route.To.Push(r)
		}
	}
	return nil
}

// Advance implements [Sink].
func (f Filter) Advance(frontier timestamp.Instant) error {
	for _, route := range f {
		if err := route.To.Advance(frontier); err != nil {
			return err
		}
	}
	return nil
}

// Map is a [Sink] that changes the bindings of each row, and not its time.
type Map struct {
	Apply func(r row.Row) row.Row
	*Arrow
}

// Push implements [Sink].
func (m Map) Push(r row.Row) error { return m.Arrow.Push(m.Apply(r)) }
