package temporal

import (
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

type sessions struct {
	windows[span]
	gap, longest time.Duration
	// alarms has one for each open session, at or before its end.
	alarms box.Heap[alarm[span]]
}

// NewSessions returns a box that emits a row for each session of each group. One
// ends gap after its last row, or, if that is positive and sooner, longest after its first.
func NewSessions(b *box.Box, gap, longest time.Duration, s Summary) box.Sink {
	w := &sessions{gap: gap, longest: longest, alarms: newAlarms[span]()}
	return w.open(b, s, w, false)
}

func (w *sessions) end(first, last timestamp.Instant) timestamp.Instant {
	if w.longest > 0 {
		return min(last.Add(w.gap), first.Add(w.longest))
	}
	return last.Add(w.gap)
}

func (w *sessions) Push(r row.Row) error {
	end := w.end(r.Time, r.Time)
	if end == timestamp.Max {
		return w.refuseEndless(r)
	}
	g, err := w.groups.Of(&r)
	if err != nil {
		return err
	}
	if g.State.rows == 0 {
		w.alarms.Push(alarm[span]{end, r.Time, g})
	}
	return g.State.extend(w.ledger, &r)
}

func (w *sessions) Advance(frontier timestamp.Instant) error {
	for w.alarms.Len() > 0 && w.alarms.First().time <= frontier {
		a := w.alarms.Pop()
		s := &a.group.State
		if end := w.end(s.first, s.latest.Time); end > a.time {
			w.alarms.Push(alarm[span]{end, s.first, a.group})
			continue
		}
		if err := w.emit(a, &s.tally, a.time); err != nil {
			return err
		}
		w.clear(&s.tally)
		w.groups.Rest(a.group)
	}
	return w.Promise(frontier)
}
