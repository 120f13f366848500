package recognize

import (
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/timestamp"
)

// An alarm is a partition's time in an agenda.
type alarm struct {
	time  timestamp.Instant
	place int32
}

func (a *alarm) isSet() bool { return a.place != 0 }

// An appointment repeats what it is ordered by, so that comparing two touches no partition.
type appointment struct {
	time      timestamp.Instant
	rank      int64
	partition *partition
	place     *int32
}

// An agenda orders partitions by a time, and then by their first appearance.
type agenda struct{ box.Heap[appointment] }

func newAgenda() agenda {
	return agenda{box.Heap[appointment]{
		Less:  func(a, b appointment) bool { return a.time < b.time || a.time == b.time && a.rank < b.rank },
		Place: func(a appointment) *int32 { return a.place },
	}}
}

// next returns the earliest time, or [timestamp.Max].
func (as *agenda) next() timestamp.Instant {
	if as.Len() == 0 {
		return timestamp.Max
	}
	return as.First().time
}

// set moves an alarm. [timestamp.Max] takes it out.
func (as *agenda) set(p *partition, a *alarm, t timestamp.Instant) {
	switch {
	case t == timestamp.Max:
		as.Remove(appointment{place: &a.place})
	case t != a.time || !a.isSet():
		a.time = t
		as.Fix(appointment{t, p.group.Rank, p, &a.place})
	}
}
