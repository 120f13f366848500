package aggregate

import (
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A Growing is one aggregate of values that only come, as in a window of a
// pipeline. It needs no dictionary, and keeps no more than its result takes.
type Growing interface {
	// Append adds a value, which is not the zero Value. It returns how many more values are now kept.
	Append(v xsd.Value) (kept int)
	Result() xsd.Value
}

// NewGrowing returns a function that makes empty aggregates for a, all for use by one goroutine.
func NewGrowing(a sparql.Aggregate) func() Growing {
	if replaces, chooses := choices[a.Name]; chooses {
		return func() Growing { return &choice{replaces: replaces} }
	}
	create := NewSliding(a)
	return func() Growing { return create() }
}

// Keeps reports whether an aggregate holds on to a good part of its values, or has its caller do so because they slide.
func Keeps(a sparql.Aggregate, slides bool) bool {
	sorts := a.Name == "MEDIAN" || a.Name == "PERCENTILE" || a.Name == "GROUP_CONCAT"
	return choices[a.Name] == nil && (a.Distinct || sorts || slides && a.Name != "COUNT")
}

// A choice is an aggregate that is one of its values. DISTINCT does not change it.
type choice struct {
	value    xsd.Value
	replaces func(next, chosen xsd.Value) bool
}

var choices = map[string]func(next, chosen xsd.Value) bool{
	"MIN":    func(next, chosen xsd.Value) bool { return xsd.Order(next, chosen) < 0 },
	"SAMPLE": func(next, chosen xsd.Value) bool { return xsd.Order(next, chosen) < 0 },
	"MAX":    func(next, chosen xsd.Value) bool { return xsd.Order(next, chosen) > 0 },
	"FIRST":  func(xsd.Value, xsd.Value) bool { return false },
	"LAST":   func(xsd.Value, xsd.Value) bool { return true },
}

func (c *choice) Append(v xsd.Value) int {
	if c.value.IsZero() || c.replaces(v, c.value) {
		c.value = v
	}
	return 0
}

func (c *choice) Result() xsd.Value { return c.value }
