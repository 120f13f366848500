package aggregate

import (
	"math/big"
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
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
	create := growing(a)
	if !a.Distinct {
		return create
	}
	return func() Growing { return &firstCopies{create(), map[term.Key]struct{}{}} }
}

func growing(a sparql.Aggregate) func() Growing {
	shared := &workspace{}
	switch a.Name {
	case "COUNT":
		return func() Growing { return &count{} }
	case "SUM", "AVG":
		return func() Growing { return &sum{workspace: shared, mean: a.Name == "AVG"} }
	case "VARIANCE", "STDDEV":
		return func() Growing { return &variance{workspace: shared, root: a.Name == "STDDEV"} }
	case "GROUP_CONCAT":
		return func() Growing { return &texts{separator: a.Separator} }
	case "MEDIAN", "PERCENTILE":
		fraction := fractionOf(a)
		return func() Growing { return &numbers{fraction: fraction} }
	default:
		replaces := choices[a.Name]
		return func() Growing { return &choice{replaces: replaces} }
	}
}

func (c *count) Append(xsd.Value) int {
	c.n++
	return 0
}

func (s *sum) Append(v xsd.Value) int {
	s.add(v, 1)
	return 0
}

func (s *variance) Append(v xsd.Value) int {
	s.add(v, 1)
	return 0
}

type firstCopies struct {
	Growing
	seen map[term.Key]struct{}
}

func (f *firstCopies) Append(v xsd.Value) int {
	key := v.Key()
	if _, ok := f.seen[key]; ok {
		return 0
	}
	f.seen[key] = struct{}{}
	return 1 + f.Growing.Append(v)
}

// A choice is an aggregate that is one of its values.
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

// values is a list for an aggregate that sorts it for each result.
type values []xsd.Value

func (vs *values) Append(v xsd.Value) int {
	*vs = append(*vs, v)
	return 1
}

type texts struct {
	values
	separator string
}

func (t *texts) Result() xsd.Value {
	if slices.SortFunc(t.values, xsd.Order); len(t.values) > 0 && t.values[0].Kind() == term.Blank {
		return xsd.Value{}
	}
	return joined(t.separator, func(yield func(string, int64) bool) {
		for _, v := range t.values {
			if !yield(v.Text(), 1) {
				return
			}
		}
	})
}

type numbers struct {
	values
	fraction *big.Rat
}

func (n *numbers) Result() xsd.Value {
	var c census
	for _, v := range n.values {
		c.add(v, 1)
	}
	return percentileOf(&c, n.fraction, func(index int64) (below, above xsd.Value) {
		slices.SortFunc(n.values, xsd.Order)
		return n.values[index], n.values[min(index+1, c.size-1)]
	})
}
