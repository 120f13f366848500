package temporal

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/timestamp"
)

// stepped is a window with a STEP. A row enters its group's tally once and leaves it once, however many windows it lies in.
//
// Invariant: the tallies hold what has come so far of the window at next.
type stepped struct {
	windows[member]
	spec slide.Spec
	// next is the time of the next evaluation, or Max if none is in sight. horizon is the last that holds a row.
	next, horizon timestamp.Instant
	// listed are the groups that will have a row at next.
	listed []ranked
	trail  trail
	// waiting are the rows that only a later window is late enough to hold.
	waiting box.Queue[row.Row]
}

type member struct {
	tally
	listed bool
}

type ranked struct {
	rank  int64
	group *box.Group[member]
}

// overlaps reports whether some rows of a window stay for the next, and others leave.
func (w *stepped) overlaps() bool {
	return w.spec.Kind == slide.Range && w.spec.Range-w.spec.Lag > w.spec.Step
}

func (w *stepped) Push(r row.Row) error {
	first := w.spec.First(r.Time)
	if first == timestamp.Max || r.Time.Add(w.spec.Range) == timestamp.Max {
		return w.refuseEndless(r)
	}
	if from, _ := w.spec.Bounds(first); r.Time < from {
		return nil // it is in no window
	}
	if w.next, w.horizon = min(w.next, first), w.spec.Last(r.Time); first == w.next {
		return w.admit(&r)
	}
	w.waiting.Push(r)
	return w.Hold(1)
}

func (w *stepped) admit(r *row.Row) error {
	g, err := w.groups.Of(r)
	if err != nil {
		return err
	}
	if !g.State.listed {
		g.State.listed, w.listed = true, append(w.listed, ranked{g.Rank, g})
	}
	if w.overlaps() {
		return w.enter(&w.trail, g, &g.State.tally, r)
	}
	return w.grow(g, &g.State.tally, r)
}

func (w *stepped) Advance(frontier timestamp.Instant) error {
	through := frontier
	switch {
	case frontier == timestamp.Max && w.StopAtEnd:
		through = w.Reached
	case frontier == timestamp.Max:
		through = max(w.Reached, w.horizon)
	case w.spec.Waits():
		through = frontier.Add(-1)
	}
	for w.next <= through {
		if err := w.evaluate(); err != nil {
			return err
		}
	}
	if _, to := w.spec.Bounds(frontier); !w.spec.Waits() && to.Add(w.spec.Lag) == frontier && frontier <= w.Reached {
		// The evaluation at the frontier itself is over, which a reader that is closed on the right waits to know.
		return w.Out.Advance(frontier.Add(1))
	}
	return w.Promise(frontier)
}

func (w *stepped) evaluate() error {
	start, end := w.next.Add(-w.spec.Range), w.next.Add(-w.spec.Lag)
	if w.spec.Kind == slide.Landmark {
		start = w.spec.Start
	}
	slices.SortFunc(w.listed, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
	for _, l := range w.listed {
		if err := w.emit(alarm[member]{w.next, start, l.group}, &l.group.State.tally, end); err != nil {
			return err
		}
	}
	w.next = w.next.Add(w.spec.Step)
	w.leave()
	if len(w.listed) == 0 {
		if w.next = timestamp.Max; w.waiting.Len() > 0 {
			w.next = w.spec.First(w.waiting.Items()[0].Time)
		}
	}
	for _, to := w.spec.Bounds(w.next); w.waiting.Len() > 0 && w.waiting.Items()[0].Time < to; {
		r := w.waiting.Pop()
		w.Release(1)
		if err := w.admit(&r); err != nil {
			return err
		}
	}
	return nil
}

// leave takes out the rows that the next window does not hold, and lets the groups that have no others rest.
func (w *stepped) leave() {
	if w.spec.Kind == slide.Landmark {
		return
	}
	for from, _ := w.spec.Bounds(w.next); w.trail.before(from); {
		w.expire(&w.trail)
	}
	w.listed = slices.DeleteFunc(w.listed, func(l ranked) bool {
		if !w.overlaps() {
			w.clear(&l.group.State.tally)
		}
		if l.group.State.rows > 0 || w.spec.ReportEmpty {
			return false
		}
		w.groups.Rest(l.group)
		return true
	})
}
