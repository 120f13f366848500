package order

import (
	"slices"
	"sort"

	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

// A Checker finds the late times in a sequence: those strictly less than one
// that came before.
//
// It keeps only the times that a later one must be compared with: one under
// [partialorder.Chronological], none under [partialorder.Unordered], and otherwise the maximal ones, which
// under [partialorder.Bounds] are intervals nested in one another.
type Checker struct {
	order  partialorder.Order
	maxima []timestamp.Interval
}

// NewChecker returns a Checker for a sequence that is empty so far.
func NewChecker(o partialorder.Order) *Checker { return &Checker{order: o} }

// Admit adds t to the sequence, unless t is strictly less than a time admitted
// before. Then it returns such a time and false, and the sequence is unchanged.
func (c *Checker) Admit(t timestamp.Interval) (earlier timestamp.Interval, ok bool) {
	switch c.order {
	case partialorder.Chronological:
		return c.admitChronological(t)
	case partialorder.Bounds:
		return c.admitBounds(t)
	case partialorder.Unordered:
		return timestamp.Interval{}, true
	default:
		return c.admitAny(t)
	}
}

// admitChronological keeps the time that begins last: whatever ends before any
// admitted time begins, ends before that one does.
func (c *Checker) admitChronological(t timestamp.Interval) (timestamp.Interval, bool) {
	switch {
	case len(c.maxima) == 0 || t.Begin > c.maxima[0].Begin:
		c.maxima = append(c.maxima[:0], t)
	case t.End < c.maxima[0].Begin:
		return c.maxima[0], false
	}
	return timestamp.Interval{}, true
}

// admitBounds keeps the maxima from outermost to innermost, so their beginnings
// rise and their ends fall.
func (c *Checker) admitBounds(t timestamp.Interval) (timestamp.Interval, bool) {
	m := c.maxima
	// Of the maxima that begin no earlier than t, m[i] ends last.
	i := sort.Search(len(m), func(i int) bool { return m[i].Begin >= t.Begin })
	if i < len(m) && m[i].End >= t.End && m[i] != t {
		return m[i], false
	}
	from := sort.Search(i, func(i int) bool { return m[i].End <= t.End })
	if i < len(m) && m[i].Begin == t.Begin {
		i++
	}
	c.maxima = slices.Replace(m, from, i, t)
	return timestamp.Interval{}, true
}

func (c *Checker) admitAny(t timestamp.Interval) (timestamp.Interval, bool) {
	for _, m := range c.maxima {
		if partialorder.Less(c.order, t, m) {
			return m, false
		}
	}
	c.maxima = slices.DeleteFunc(c.maxima, func(m timestamp.Interval) bool { return c.order.LessEq(m, t) })
	c.maxima = append(c.maxima, t)
	return timestamp.Interval{}, true
}
