package temporal

import (
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/timestamp"
)

// MaxOverlap is how many stepped windows a row may lie in. They share their work, but each is evaluated.
const MaxOverlap = 1_000_000

// A Summary says what a window's row is made of.
type Summary struct {
	Aggregates
	GroupBy []string
	// Finish adds the results to a row with the group's variables, or reports false if it is not to be emitted.
	Finish func(base row.Row, start, end timestamp.Instant) (row.Row, bool)
}

// NewWindow returns a box that emits a row for each evaluation of each group's window, which does not count triples.
func NewWindow(b *box.Box, spec slide.Spec, s Summary) box.Sink {
	switch {
	case spec.Stepped():
		w := &stepped{spec: spec, next: timestamp.Max, horizon: timestamp.Min}
		return w.open(b, s, w, w.overlaps())
	case spec.Kind == slide.All:
		w := &whole{}
		return w.open(b, s, w, false)
	case spec.Kind == slide.Elements:
		w := &counted{size: spec.Count, stride: max(1, spec.Stride), owing: newAlarms[count]()}
		return w.open(b, s, w, true)
	case spec.Kind == slide.Timestamps && spec.Count == 1:
		return NewWindow(b, slide.Spec{Kind: slide.Now}, s)
	default:
		w := &trailing{spec: spec}
		return w.open(b, s, w, true)
	}
}

// windows is what the kinds of window share. T is their state for a group.
type windows[T any] struct {
	box.Clock
	*ledger[T]
	finish func(base row.Row, start, end timestamp.Instant) (row.Row, bool)
	groups *box.Groups[T]
}

func (w *windows[T]) open(b *box.Box, s Summary, operator box.Operator, slides bool) box.Sink {
	w.ledger, w.finish, w.groups = newLedger[T](b, s.Aggregates, slides), s.Finish, box.NewGroups[T](b, s.GroupBy)
	return w.Start(b, operator)
}

// emit passes on the row of a window that is due.
func (w *windows[T]) emit(due alarm[T], t *tally, end timestamp.Instant) error {
	w.groups.Due(due.group, due.time, due.start)
	return w.emitBehind(due.time, due, t, end)
}

// emitBehind is emit for a box that may yet emit older rows, down to the frontier.
func (w *windows[T]) emitBehind(frontier timestamp.Instant, due alarm[T], t *tally, end timestamp.Instant) error {
	stamp := t.latest
	stamp.Time, stamp.Partial = due.time, t.partials > 0 || due.time > w.Reached
	w.read(t)
	if result, ok := w.finish(w.groups.Row(due.group, stamp), due.start, end); ok {
		return w.Emit(min(frontier, w.Reached), result)
	}
	return nil
}

func (w *windows[T]) refuseEndless(r row.Row) error {
	return w.Refuse(r, "the window of this row would end after the year 2261, the limit of timestamps", "correct the row's time, or use a shorter window")
}

// A span is rows that are summed up once.
type span struct {
	tally
	first timestamp.Instant
}

func extend(l *ledger[span], g *box.Group[span], r *row.Row) error {
	if g.State.rows == 0 {
		g.State.first = r.Time
	}
	return l.grow(g, &g.State.tally, r)
}

// whole is the window [ALL].
type whole struct {
	windows[span]
	last timestamp.Instant
	any  bool
}

func (w *whole) Push(r row.Row) error {
	g, err := w.groups.Of(&r)
	if err != nil {
		return err
	}
	w.last, w.any = r.Time, true
	if err := w.Promise(w.last); err != nil {
		return err
	}
	return extend(w.ledger, g, &r)
}

func (w *whole) Advance(frontier timestamp.Instant) error {
	switch {
	case !w.any:
		return w.Promise(frontier)
	case frontier < timestamp.Max:
		return w.Promise(w.last)
	}
	for _, g := range w.groups.Active() {
		if err := w.emit(alarm[span]{w.last, g.State.first, g}, &g.State.tally, w.last); err != nil {
			return err
		}
		w.clear(&g.State.tally)
		w.groups.Rest(g)
	}
	return nil
}
