package partialorder

import (
	"slices"
	"sort"

	"github.com/rdfstream/rsp/timestamp"
)

// A Checker finds the late times in a sequence: those strictly less than one
// that came before.
//
// It keeps only the times that a later one must be compared with: one under
// [Chronological], none under [Unordered], and otherwise the maximal ones, which
// under [Bounds] are intervals nested in one another.
type Checker struct {
	order  Order
	maxima []timestamp.Interval
}

// NewChecker returns a Checker for a sequence that is empty so far.
func NewChecker(o Order) *Checker { return &Checker{order: o} }

// Admit adds t to the sequence, unless t is strictly less than a time admitted
// before. Then it returns such a time and false, and the sequence is unchanged.
func (c *Checker) Admit(t timestamp.Interval) (earlier timestamp.Interval, ok bool) {
	switch c.order.(type) {
	case chronological:
		return c.admitChronological(t)
	case bounds:
		return c.admitBounds(t)
	case unordered:
		return timestamp.Interval{}, true
	default:
		return c.admitAny(t)
	}
}

// Maxima returns the times that the Checker keeps. A new one that admits them in this order goes on as this one does.
func (c *Checker) Maxima() []timestamp.Interval { return slices.Clone(c.maxima) }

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
		if Less(c.order, t, m) {
			return m, false
		}
	}
	c.maxima = slices.DeleteFunc(c.maxima, func(m timestamp.Interval) bool { return c.order.LessEq(m, t) })
	c.maxima = append(c.maxima, t)
	return timestamp.Interval{}, true
}
