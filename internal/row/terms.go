package row

import (
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

// An Encoder makes rows of maps from variables to terms. The zero Encoder is ready to use.
type Encoder struct{ shape *Shape }

// Encode returns a row with no stamp, whose variables are in alphabetical order.
func (e *Encoder) Encode(bindings map[string]rdf.Term) Row {
	lacks := func(name string) bool {
		_, ok := bindings[name]
		return !ok
	}
	if names := e.shape.Names(); len(names) != len(bindings) || slices.ContainsFunc(names, lacks) {
		e.shape = NewShape(slices.Sorted(maps.Keys(bindings))...)
	}
	cells := make([]xsd.Value, len(bindings))
	for i, name := range e.shape.Names() {
		cells[i] = xsd.Parse(term.Encode(bindings[name]))
	}
	return Row{Shape: e.shape, Cells: cells}
}

// Decode returns the variables that a row binds, with their terms.
func (r Row) Decode() map[string]rdf.Term {
	bindings := make(map[string]rdf.Term, len(r.Cells))
	for i, name := range r.Shape.Names() {
		if !r.Cells[i].IsZero() {
			bindings[name] = r.Cells[i].Key().Term()
		}
	}
	return bindings
}
