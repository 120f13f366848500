package stream

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

// A lane is what a union knows about one timestamp predicate.
type lane struct {
	predicate term.Key
	order     partialorder.Order
	// waiting has no entry after one that it is less than.
	waiting []entry
	inputs  []reach
	output  *order.Checker

	// copies counts the graphs of which another copy can still come in time. recent lists them by arrival.
	copies map[digest][]int
	recent []remembered
}

type entry struct {
	time timestamp.Interval
	*held
}

type remembered struct {
	time timestamp.Interval
	id   digest
}

// A reach is how far one input has come in a lane.
type reach struct {
	checker *order.Checker // nil until the input has used the predicate
	maxima  []timestamp.Interval
}

// compare extends the built-in orders to a total one, in which ties go to the earlier input.
func (e entry) compare(other entry) int {
	return cmp.Or(cmp.Compare(e.time.End, other.time.End), cmp.Compare(e.time.Begin, other.time.Begin), cmp.Compare(e.input, other.input))
}

func (l *lane) insert(e entry) {
	at := len(l.waiting)
	switch l.order {
	case partialorder.Chronological, partialorder.Bounds, partialorder.Unordered:
		at = sort.Search(at, func(i int) bool { return e.compare(l.waiting[i]) < 0 })
	default:
		if greater := slices.IndexFunc(l.waiting, func(w entry) bool { return partialorder.Less(l.order, e.time, w.time) }); greater >= 0 {
			at = greater
		}
	}
	l.waiting = slices.Insert(l.waiting, at, e)
}

func (l *lane) remove(h *held) {
	at := slices.IndexFunc(l.waiting, func(e entry) bool { return e.held == h })
	copy(l.waiting[1:], l.waiting[:at]) // it is near the front, so move the few before it
	l.waiting[0] = entry{}
	l.waiting = l.waiting[1:]
}

// minimal reports whether nothing that waits is less than t, which is h's time.
func (l *lane) minimal(h *held, t timestamp.Interval) bool {
	return l.waiting[slices.IndexFunc(l.waiting, func(e entry) bool { return e.held == h || partialorder.Less(l.order, e.time, t) })].held == h
}

// admit notes that an input has reached t, unless t is late there.
func (l *lane) admit(input int, t timestamp.Interval) (earlier timestamp.Interval, ok bool) {
	r := &l.inputs[input]
	if r.checker == nil {
		r.checker = order.NewChecker(l.order)
	}
	if earlier, ok = r.checker.Admit(t); ok && !l.passed(input, t) {
		r.maxima = append(slices.DeleteFunc(r.maxima, func(m timestamp.Interval) bool { return l.covers(t, m) }), t)
	}
	return earlier, ok
}

// passed reports whether anything less than t would be late in an input.
func (l *lane) passed(input int, t timestamp.Interval) bool {
	return l.order == partialorder.Unordered || slices.ContainsFunc(l.inputs[input].maxima, func(m timestamp.Interval) bool { return l.covers(m, t) })
}

// covers reports whether all that is less than t is less than m.
func (l *lane) covers(m, t timestamp.Interval) bool {
	if l.order == partialorder.Chronological {
		return t.Begin <= m.Begin
	}
	return l.order.LessEq(t, m)
}

// repeats reports whether a graph is a copy of one that has come. With alike,
// it is only known to look the same, so each input may have it as often as it does.
func (l *lane) repeats(input int, t timestamp.Interval, id digest, alike bool) bool {
	counts, known := l.copies[id]
	if !known {
		if alike {
			counts = make([]int, len(l.inputs))
			counts[input]++
		}
		l.copies[id], l.recent = counts, append(l.recent, remembered{t, id})
		return false
	}
	if !alike {
		return true
	}
	most := slices.Max(counts)
	counts[input]++
	return counts[input] <= most
}

// forget drops the digests of graphs that would be late after t.
func (l *lane) forget(t timestamp.Interval) {
	for len(l.recent) > 0 && partialorder.Less(l.order, l.recent[0].time, t) {
		delete(l.copies, l.recent[0].id)
		l.recent = l.recent[1:]
	}
}
