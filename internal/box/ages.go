package box

import "github.com/rdfstream/rsp/timestamp"

// An age is the time of something that a box holds, and that a row may still be made of.
type age struct {
	time  timestamp.Instant
	place int32
}

// ages knows the oldest, which bounds the box's frontier.
type ages struct{ Heap[*age] }

func newAges() ages {
	return ages{Heap[*age]{Less: func(a, b *age) bool { return a.time < b.time }, Place: func(a *age) *int32 { return &a.place }}}
}

// set adds an age, or changes it.
func (as *ages) set(a *age, t timestamp.Instant) {
	if a.place == 0 || t != a.time {
		a.time = t
		as.Fix(a)
	}
}

// frontier returns the box's frontier, given that of its input.
func (as *ages) frontier(input timestamp.Instant) timestamp.Instant {
	if as.Len() == 0 {
		return input
	}
	return min(input, as.First().time)
}
