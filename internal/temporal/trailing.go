package temporal

import (
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/timestamp"
)

// trailing is a window that is evaluated at each time at which its group has a row: [RANGE r], [NOW] or [TIMESTAMPS n].
type trailing struct {
	windows[tail]
	spec  slide.Spec
	trail trail // unless the window counts
	// due are the groups that have a row at the frontier.
	due []alarm[tail]
}

type tail struct {
	tally
	// These are for a window that counts times.
	trail trail
	times int
}

func (w *trailing) Push(r row.Row) error {
	g, err := w.groups.Of(&r)
	if err != nil {
		return err
	}
	s, start := &g.State, r.Time.Add(-w.spec.Range)
	fresh, trail := s.rows == 0 || s.latest.Time < r.Time, &w.trail
	if w.spec.Kind == slide.Timestamps {
		if trail = &s.trail; fresh {
			start = w.makeRoom(s, r.Time)
		}
	}
	if fresh {
		w.due = append(w.due, alarm[tail]{r.Time, start, g})
	}
	return w.enter(trail, g, &s.tally, &r)
}

// makeRoom counts a new time, drops the oldest if that is one too many, and returns the oldest that is left.
func (w *trailing) makeRoom(s *tail, now timestamp.Instant) timestamp.Instant {
	if s.times++; s.times > w.spec.Count {
		for after := s.trail.oldest().Add(1); s.trail.before(after); {
			w.drop(&s.trail)
		}
		s.times--
	}
	if s.rows == 0 {
		return now
	}
	return s.trail.oldest()
}

func (w *trailing) Advance(frontier timestamp.Instant) error {
	slices.SortFunc(w.due, alarm[tail].compare)
	for _, a := range w.due {
		if err := w.emit(a, &a.group.State.tally, a.time); err != nil {
			return err
		}
	}
	w.due = slices.Delete(w.due, 0, len(w.due))
	for from, _ := w.spec.Bounds(frontier); w.trail.before(from); {
		if g := w.expire(&w.trail); g.State.rows == 0 {
			w.groups.Rest(g)
		}
	}
	return w.Promise(frontier)
}
