// Package temporal holds the event-time boxes other than pattern recognition:
// windows, sessions, rolling frames and models. Each takes rows in any order that
// the frontier allows and works through them by time. Expressions are left to the caller.
package temporal

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/timestamp"
)

// An alarm is a time at which a box looks at a group again.
type alarm[T any] struct {
	time, start timestamp.Instant
	group       *box.Group[T]
}

// compare is the order of emission: by time, by the window's start, and by the group's first appearance.
func (a alarm[T]) compare(b alarm[T]) int {
	if order := cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.start, b.start)); order != 0 {
		return order
	}
	return cmp.Compare(a.group.Rank, b.group.Rank)
}

func newAlarms[T any]() box.Heap[alarm[T]] {
	return box.Heap[alarm[T]]{Less: func(a, b alarm[T]) bool { return a.time < b.time || a.time == b.time && a.compare(b) < 0 }}
}
