package aggregate

import (
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A Sliding is one aggregate of values that leave in the order in which they came.
// A change takes constant time on average, or logarithmic for what sorts its values.
type Sliding interface {
	Growing
	// Drop takes away the oldest value, which the caller has kept and gives again.
	Drop(v xsd.Value)
}

// NewSliding returns a function that makes empty aggregates for a, all for use by one goroutine.
func NewSliding(a sparql.Aggregate) func() Sliding {
	if replaces, chooses := choices[a.Name]; chooses {
		return func() Sliding { return &candidates{replaces: replaces} }
	}
	create := unordered(a)
	if !a.Distinct {
		return create
	}
	return func() Sliding { return &firstCopies{create(), map[term.Key]int{}} }
}

// unordered makes the aggregates from which any value can be dropped, and not only the oldest.
func unordered(a sparql.Aggregate) func() Sliding {
	switch a.Name {
	case "COUNT":
		return func() Sliding { return &count{} }
	case "GROUP_CONCAT":
		return func() Sliding { return &texts{separator: a.Separator} }
	case "MEDIAN", "PERCENTILE":
		q := newQuantile(a)
		return func() Sliding { return &numbers{quantile: q} }
	default:
		kind := &summing{mean: a.Name == "AVG", squared: a.Name == "VARIANCE" || a.Name == "STDDEV", root: a.Name == "STDDEV"}
		return func() Sliding { return &words{summing: kind} }
	}
}

func (c *count) Append(xsd.Value) int {
	c.n++
	return 0
}

func (c *count) Drop(xsd.Value) { c.n-- }

// firstCopies passes on one copy of each term.
type firstCopies struct {
	Sliding
	copies map[term.Key]int
}

func (f *firstCopies) Append(v xsd.Value) int {
	key := v.Key()
	if f.copies[key]++; f.copies[key] > 1 {
		return 0
	}
	return 1 + f.Sliding.Append(v)
}

func (f *firstCopies) Drop(v xsd.Value) {
	key := v.Key()
	if f.copies[key]--; f.copies[key] == 0 {
		delete(f.copies, key)
		f.Sliding.Drop(v)
	}
}

// candidates is a [choice] that also keeps the values which will be chosen once older ones have left.
//
// Invariant: no candidate is replaced by one after it.
type candidates struct {
	chosen   candidate            // has the zero Value if there is none
	queue    box.Queue[candidate] // the others
	came     uint32
	left     uint32
	replaces func(next, chosen xsd.Value) bool
}

type candidate struct {
	value  xsd.Value
	number uint32
}

func (c *candidates) Append(v xsd.Value) int {
	next, kept := candidate{v, c.came}, 1
	if c.came++; c.chosen.value.IsZero() {
		c.chosen = next
		return kept
	}
	for ; c.queue.Len() > 0 && c.replaces(v, c.queue.Items()[c.queue.Len()-1].value); kept-- {
		c.queue.PopLast()
	}
	if c.queue.Len() == 0 && c.replaces(v, c.chosen.value) {
		c.chosen = next
		return kept - 1
	}
	c.queue.Push(next)
	return kept
}

func (c *candidates) Drop(xsd.Value) {
	if c.chosen.number == c.left {
		if c.chosen = (candidate{}); c.queue.Len() > 0 {
			c.chosen = c.queue.Pop()
		}
	}
	c.left++
}

func (c *candidates) Result() xsd.Value { return c.chosen.value }

type texts struct {
	values    sorted
	separator string
}

func (t *texts) Append(v xsd.Value) int {
	t.values.insert(v, xsd.Order)
	return 1
}

func (t *texts) Drop(v xsd.Value) { t.values.remove(v, xsd.Order) }

func (t *texts) Result() xsd.Value {
	if t.values.size > 0 && t.values.at(0).Kind() == term.Blank {
		return xsd.Value{}
	}
	return joined(t.separator, func(yield func(string, int64) bool) {
		t.values.each(func(v xsd.Value) bool { return yield(v.Text(), 1) })
	})
}

// numbers is a percentile. Only the census knows their datatypes, so any of several equal values may be dropped.
type numbers struct {
	*quantile
	values sorted
	census census
}

func (n *numbers) Append(v xsd.Value) int {
	if n.census.add(v, 1); !v.IsNumeric() {
		return 0
	}
	n.values.insert(v, xsd.OrderByValue)
	return 1
}

func (n *numbers) Drop(v xsd.Value) {
	if n.census.add(v, -1); v.IsNumeric() {
		n.values.remove(v, xsd.OrderByValue)
	}
}

func (n *numbers) Result() xsd.Value {
	return n.of(&n.census, func(index int64) (below, above xsd.Value) {
		return n.values.at(index), n.values.at(min(index+1, n.values.size-1))
	})
}
