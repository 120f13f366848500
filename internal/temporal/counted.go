package temporal

import (
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// counted is the window [ELEMENTS n STEP m], which counts the rows of each group.
type counted struct {
	windows[count]
	size, stride int
	// owing has an alarm, at or before its latest row, for each group that the end of input would evaluate, and for some others.
	owing box.Heap[alarm[count]]
}

type count struct {
	tally
	trail   trail
	since   int // rows since the last evaluation
	alarmed bool
}

func (w *counted) Push(r row.Row) error {
	g, err := w.groups.Of(&r)
	if err != nil {
		return err
	}
	s := &g.State
	if s.rows == w.size {
		w.drop(&s.trail)
	}
	if err := w.enter(&s.trail, g, &s.tally, &r); err != nil {
		return err
	}
	if s.since = (s.since + 1) % w.stride; s.since > 0 {
		if !s.alarmed {
			s.alarmed = true
			w.owing.Push(w.latest(g))
		}
		return w.Advance(r.Time)
	}
	if err := w.emitBehind(w.frontier(r.Time), w.latest(g), &s.tally, r.Time); err != nil {
		return err
	}
	if w.size == 1 && w.stride == 1 {
		w.drop(&s.trail)
		w.groups.Rest(g)
	}
	return nil
}

// latest returns the evaluation at a group's latest row.
func (w *counted) latest(g *box.Group[count]) alarm[count] {
	return alarm[count]{g.State.latest.Time, g.State.trail.oldest(), g}
}

// frontier returns the box's frontier, given that of its input.
func (w *counted) frontier(input timestamp.Instant) timestamp.Instant {
	for w.owing.Len() > 0 {
		a := w.owing.First()
		s := &a.group.State
		if s.since > 0 && s.latest.Time == a.time {
			return a.time
		}
		w.owing.Pop()
		if s.alarmed = s.since > 0; s.alarmed {
			w.owing.Push(w.latest(a.group))
		}
	}
	return input
}

func (w *counted) Advance(frontier timestamp.Instant) error {
	if frontier < timestamp.Max {
		return w.Promise(w.frontier(frontier))
	}
	var owed []alarm[count]
	for _, a := range w.owing.Items() {
		if a.group.State.since > 0 {
			owed = append(owed, w.latest(a.group))
		}
	}
	slices.SortFunc(owed, alarm[count].compare)
	for _, a := range owed {
		if err := w.emit(a, &a.group.State.tally, a.time); err != nil {
			return err
		}
	}
	return nil
}
