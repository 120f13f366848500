package slide

import (
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// A Kind is what a window's extent is measured in.
type Kind uint8

// The kinds of window.
const (
	Range Kind = iota
	Now
	Landmark
	Timestamps
	Elements
	Triples
	All
)

// A Side is the end at which a stepped window includes its bound.
type Side uint8

// The sides. Unless a window says which, it is closed on the left.
const (
	Unspecified Side = iota
	Left
	Right
)

// A Spec has the fields of window.Spec, which documents them.
type Spec fields[Kind, Side]

// SpecOf converts a window.Spec, whose package lies above this one. Their kinds and sides have the same numbers.
func SpecOf[K, S ~uint8](s fields[K, S]) Spec {
	return Spec{Kind(s.Kind), s.Range, s.Lag, s.Start, s.Count, s.Stride, s.Step, s.Offset, Side(s.Closed), s.ReportEmpty}
}

type fields[K, S ~uint8] = struct {
	Kind        K
	Range       time.Duration
	Lag         time.Duration
	Start       timestamp.Instant
	Count       int
	Stride      int
	Step        time.Duration
	Offset      time.Duration
	Closed      S
	ReportEmpty bool
}

// Stepped reports whether the window is evaluated at the multiples of a step.
func (s Spec) Stepped() bool { return s.Step > 0 && (s.Kind == Range || s.Kind == Landmark) }

// closing returns the time of a stepped window's latest own evaluation at or before t.
func (s Spec) closing(t timestamp.Instant) timestamp.Instant {
	if t == timestamp.Min || t == timestamp.Max {
		return t
	}
	// Each remainder is less than the step, so neither difference can overflow.
	past := modulo(modulo(time.Duration(t), s.Step)-modulo(s.Offset, s.Step), s.Step)
	return t.Add(-past)
}

func modulo(a, b time.Duration) time.Duration {
	if a %= b; a < 0 {
		a += b
	}
	return a
}

// shift is what turns the window's bounds into those of a half-open interval of nanoseconds.
func (s Spec) shift() time.Duration {
	if s.Stepped() && s.Closed != Right {
		return 0
	}
	return 1
}

// Bounds returns the times [from, to) that the window can hold at t. A window
// that counts holds the latest of them.
func (s Spec) Bounds(t timestamp.Instant) (from, to timestamp.Instant) {
	if s.Stepped() {
		t = s.closing(t)
	}
	to = t.Add(s.shift())
	switch s.Kind {
	case Range:
		return to.Add(-s.Range), to.Add(-s.Lag)
	case Now:
		return t, to
	case Landmark:
		return s.Start, to
	default:
		return timestamp.Min, to
	}
}

// Waits reports whether the window at t can hold elements at t, so that its evaluation waits for a later frontier.
func (s Spec) Waits() bool { return s.shift() > 0 }

// First returns a stepped window's first own evaluation that comes late enough to hold the time t.
func (s Spec) First(t timestamp.Instant) timestamp.Instant {
	return s.closing(t.Add(s.Lag).Add(-s.shift())).Add(s.Step)
}

// Last returns a stepped window's last own evaluation that comes early enough to hold the time t. For a landmark, it is [Spec.First].
func (s Spec) Last(t timestamp.Instant) timestamp.Instant {
	if s.Kind != Range {
		return s.First(t)
	}
	return s.closing(t.Add(s.Range).Add(-s.shift()))
}
