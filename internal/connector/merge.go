package connector

import (
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// A merge takes messages from several lanes in the order of their times, and keeps each lane's own order. It reads no clock.
//
// Invariant: a message leaves only if each empty lane is over, has reached the message's time, or has been silent for
// the idle time and was seen to have nothing more after the message had come. So no backlog is ever overtaken.
type merge struct {
	lanes []*lane
	idle  time.Duration
	// timed is set once a message has had an event time. Those without one then leave as soon as they are first in their lane.
	timed bool
}

type lane struct {
	queue []entry
	bytes int
	// frontier is the latest time of a message that has left.
	frontier timestamp.Instant
	// heard is when the last message came, and drained the latest moment at which the lane is known to have had no more.
	heard, drained time.Time
	over           bool
}

type entry struct {
	Message
	offset int64
	// at is the event time if timed is set, and else the broker's.
	at    timestamp.Instant
	timed bool
	came  time.Time
}

func (m *merge) push(l *lane, e entry) {
	l.queue, l.bytes, l.heard, l.drained = append(l.queue, e), l.bytes+e.weight(), e.came, time.Time{}
	if e.timed && !m.timed {
		m.timed = true
		for _, l := range m.lanes {
			l.frontier = timestamp.Min // it was the broker's time
		}
	}
}

func (m *merge) timeOf(e *entry) timestamp.Instant {
	if m.timed && !e.timed {
		return timestamp.Min
	}
	return e.at
}

// first returns the lane with the earliest message, or nil.
func (m *merge) first() (first *lane) {
	for _, l := range m.lanes {
		if len(l.queue) > 0 && (first == nil || m.timeOf(&l.queue[0]) < m.timeOf(&first.queue[0])) {
			first = l
		}
	}
	return first
}

// holds reports whether a lane may yet bring a message that should leave before e.
func (m *merge) holds(l *lane, e *entry) bool {
	idle := !l.drained.Before(e.came) && l.drained.Sub(l.heard) >= m.idle
	return len(l.queue) == 0 && !l.over && l.frontier < m.timeOf(e) && !idle
}

// pop returns the next message, if one may leave.
func (m *merge) pop() (Message, bool) {
	first := m.first()
	if first == nil {
		return Message{}, false
	}
	e := first.queue[0]
	for _, l := range m.lanes {
		if m.holds(l, &e) {
			return Message{}, false
		}
	}
	first.queue[0], first.frontier = entry{}, max(first.frontier, m.timeOf(&e))
	first.queue, first.bytes = first.queue[1:], first.bytes-e.weight()
	return e.Message, true
}
