package slide

import (
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/timestamp"
)

// A Window is a run of a log's elements that only moves forward.
type Window struct {
	spec  Spec
	log   *Log
	out   store.ActiveGraph
	names bool
	held  run
	next  run // where it is about to move
	// kept is where it began at its latest evaluation. What has left since is referred to until the next.
	kept int
	// shown is what it held then, and taken where that ended.
	shown Span
	taken int
}

// A run is the elements numbered from up to to, less the first cut triples of the first one's graph.
type run struct{ from, to, cut int }

// Window returns a window on l that reports its changes to out, with named
// graphs if names is set. It must be made before anything is appended.
func (l *Log) Window(spec Spec, out store.Feed, names bool) *Window {
	w := &Window{spec: spec, log: l, out: store.ActiveGraph{Feed: out}, names: names}
	l.windows, l.Names = append(l.windows, w), l.Names || names
	return w
}

func (w *Window) empty() bool { return w.held.from == w.held.to }

// ready reports whether nothing that can still happen would change the window at t, or make it due before t.
func (w *Window) ready(t timestamp.Instant) bool { return t <= w.completed() }

// completed returns the latest time at which the window is ready.
func (w *Window) completed() timestamp.Instant {
	return min(w.log.Frontier.Add(-w.spec.shift()), w.owes())
}

// owes returns the time at which the window would be evaluated if its stream
// ended now, or [timestamp.Max]. The frontier may have passed that time.
func (w *Window) owes() timestamp.Instant {
	if (w.spec.Kind == All || w.spec.Kind == Elements) && w.held.to < w.log.Len() && !w.log.ended() {
		return w.log.last.time
	}
	return timestamp.Max
}

// due returns the window's first own evaluation after a time, as far as the log shows, or [timestamp.Max].
func (w *Window) due(after timestamp.Instant) timestamp.Instant {
	if w.spec.Stepped() {
		return w.spec.closing(after).Add(w.spec.Step)
	}
	if number, ok := w.trigger(); ok {
		return w.log.at(number).time
	}
	return timestamp.Max
}

// trigger returns the next element at which a window without a step is evaluated.
func (w *Window) trigger() (number int, ok bool) {
	number = w.held.to
	switch every := max(1, w.spec.Stride); w.spec.Kind {
	case Elements:
		number += min(every-1-number%every, w.log.Len())
	case All:
		number = w.log.Len()
	default:
	}
	if w.log.ended() {
		number = min(number, w.log.Len()-1)
	}
	return number, w.held.to <= number && number < w.log.Len()
}

// fills returns the earliest time at which an element not yet seen by the window can be in it, or [timestamp.Max].
func (w *Window) fills() timestamp.Instant {
	if w.held.to == w.log.Len() {
		return timestamp.Max
	}
	return w.enters(w.log.at(w.held.to).time)
}

func (w *Window) enters(t timestamp.Instant) timestamp.Instant {
	if w.spec.Stepped() {
		return w.spec.First(t)
	}
	return t.Add(w.spec.Lag)
}

// lastHolding returns the window's last own evaluation that holds an element now in the log, or [timestamp.Min].
func (w *Window) lastHolding() timestamp.Instant {
	for number := w.log.Len() - 1; number >= w.held.from && w.spec.Stepped(); number-- {
		t := w.log.at(number).time
		last := w.spec.Last(t)
		if from, to := w.spec.Bounds(last); from <= t && t < to {
			return last
		}
	}
	return timestamp.Min
}

// aim sets where the window will be at t.
func (w *Window) aim(t timestamp.Instant) {
	from, to := w.spec.Bounds(t)
	end := w.log.seek(w.held.to, to)
	w.aimAt(min(w.log.seek(w.held.from, from), end), end)
}

// stride is how many elements a window or a log deals with ahead of time for each
// that arrives: enough to keep up, and too few to delay a result.
const stride = 2

// approach moves a few elements towards holding the times [from, to).
func (w *Window) approach(from, to timestamp.Instant) {
	next, l := w.held, w.log
	for limit := min(next.to+stride, l.Len()); next.to < limit && from <= l.at(next.to).time && l.at(next.to).time < to; {
		next.to++
	}
	for limit := min(next.from+stride, w.held.to); next.from < limit && l.at(next.from).time < from; {
		next.from++
	}
	if w.next = next; next != w.held {
		w.leave()
		w.enter()
	}
}

// aimAt sets the window to be the elements numbered from up to to, or as many of the last as it counts.
func (w *Window) aimAt(from, to int) {
	w.next = run{from: from, to: to}
	if from == to {
		return
	}
	switch last := w.log.at(to - 1); w.spec.Kind {
	case Elements:
		w.next.from = max(from, to-w.spec.Count)
	case Timestamps:
		for w.log.at(w.next.from).rank <= last.rank-w.spec.Count {
			w.next.from++
		}
	case Triples:
		if before := last.graphed - w.spec.Count; before > 0 {
			for w.log.at(w.next.from).graphed <= before {
				w.next.from++
			}
			first := w.log.at(w.next.from)
			w.next.cut = first.end - first.graph - (first.graphed - before)
		}
	default:
	}
}

func (w *Window) name(e *entry) store.ID {
	if w.names {
		return e.name
	}
	return 0
}

// leave reports what the window holds and will not.
func (w *Window) leave() {
	cut := w.held.cut
	for number := w.held.from; number < w.held.to && number <= w.next.from; number, cut = number+1, 0 {
		e := w.log.at(number)
		if w.log.dict.Meter.Work(1 + e.end - e.about); number == w.next.from {
			w.out.Graph(w.name(e), w.log.span(e.graph+cut, e.graph+w.next.cut), -1)
			return
		}
		w.out.Graph(w.name(e), w.log.span(e.graph+cut, e.end), -1)
		w.out.Element(w.name(e), w.log.span(e.about, e.graph), -1)
	}
}

// enter reports what the window will hold and does not, and completes the move.
func (w *Window) enter() {
	for number := max(w.held.to, w.next.from); number < w.next.to; number++ {
		e, cut := w.log.at(number), 0
		if number == w.next.from {
			cut = w.next.cut
		}
		w.log.dict.Meter.Work(1 + e.end - e.about)
		w.out.Element(w.name(e), w.log.span(e.about, e.graph), 1)
		w.out.Graph(w.name(e), w.log.span(e.graph+cut, e.end), 1)
	}
	w.held = w.next
}

// Spec returns the window's specification.
func (w *Window) Spec() Spec { return w.spec }
