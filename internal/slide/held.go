package slide

import (
	"slices"

	"github.com/rdfstream/rsp/timestamp"
)

// Held returns the elements in the window, numbered from the start of the
// stream: from up to to, less the first cut triples of the first one's graph.
func (w *Window) Held() (from, to, cut int) { return w.held.from, w.held.to, w.held.cut }

// A Span finds a window's content in its stream: of the elements from the time Oldest on, in order
// of time and then of arrival, it is the Count that follow the first Skip. The last is at Newest,
// and the first lacks the first Cut triples of its graph. An empty window has the zero Span.
// In a partition, stand-ins are not counted, but Oldest and Newest may be their times.
type Span struct {
	Oldest, Newest   timestamp.Instant
	Skip, Count, Cut int
}

func (w *Window) span() Span {
	if w.empty() {
		return Span{}
	}
	first, last := w.log.at(w.held.from), w.log.at(w.held.to-1)
	count := w.held.to - w.held.from - int(last.standInsThrough()-first.standIns)
	if count == 0 {
		return Span{}
	}
	return Span{first.time, last.time, int(first.tied), count, w.held.cut}
}

// Shown returns what the window held at its latest evaluation.
func (w *Window) Shown() Span { return w.shown }

// Waiting returns the number of elements that have come after those of the latest evaluation.
func (w *Window) Waiting() int {
	l := w.log
	if w.taken < l.first || w.taken == l.Len() {
		return l.Len() - w.taken
	}
	return l.Len() - w.taken - int(l.last.standInsThrough()-l.at(w.taken).standIns)
}

// Oldest returns the earliest time of an element that a window held at its latest evaluation or has yet to take, or [timestamp.Max].
func (l *Log) Oldest() timestamp.Instant {
	oldest := timestamp.Max
	for _, w := range l.windows {
		if w.shown.Count > 0 {
			oldest = min(oldest, w.shown.Oldest)
		}
		if w.held.from < l.Len() {
			oldest = min(oldest, l.at(w.held.from).time)
		}
	}
	return oldest
}

// Pending returns the time of the next evaluation as far as the logs show, or
// [timestamp.Max], and reports whether one is to come or any element waits for one.
func (s *Schedule) Pending() (t timestamp.Instant, pending bool) {
	t, _ = s.candidate()
	return t, !s.done && (t != timestamp.Max || slices.ContainsFunc(s.windows, func(w *Window) bool { return w.held.to < w.log.Len() }))
}

// Delays reports whether the window's stream has yet to come far enough for an evaluation at t.
func (w *Window) Delays(t timestamp.Instant) bool { return !w.ready(t) }

// TakeAll makes the window hold all that its log has, whatever its kind.
func (w *Window) TakeAll() {
	w.next.to = w.log.Len()
	w.enter()
}
