package box

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Windows say how Aggregate cuts each group's rows, in one of three ways.
type Windows struct {
	// Size and Advance make the windows [k·Advance, k·Advance + Size) of the ordered value.
	Size, Advance Length
	// Rows and Stride make a window of that many rows at every Stride-th row.
	Rows, Stride int
	// When starts a window, and ends the one before, at each row for which it holds.
	When func(r row.Row) bool
	// Timeout, if positive, emits a window once event time is that far past its first row.
	Timeout time.Duration
}

// MaxOverlap is how many windows a row may lie in.
const MaxOverlap = 100_000

// TooMuchOverlap returns the message for windows that pass [MaxOverlap].
func TooMuchOverlap() (cause, remedy string) {
	return fmt.Sprintf("each row would lie in more windows than the limit of %d", MaxOverlap), "lower SIZE, or raise ADVANCE"
}

type aggregate struct {
	*Box
	order   Order
	windows Windows
	fold    func() Fold

	axis   axis
	groups *Groups[series]
	alarms Heap[*window]
	ages   ages
	// frontier is the input's, and clock the latest time that a row or the frontier has had.
	frontier, clock timestamp.Instant

	start  *row.Shape // of the ordered variable, if there is one
	merger row.Merger
}

// A series is the state of one group.
type series struct {
	lead    lead
	windows Queue[*window] // by start
	rows    int            // how many have conformed, less whole strides
}

type window struct {
	group      *Group[series]
	start, end place
	rows       int
	fold       Fold // nil once emitted
	stamp      row.Stamp
	age        age

	// alarm is when time emits it or, if it has timed out, lets it be forgotten.
	alarm  timestamp.Instant
	alarms int32
}

// NewAggregate returns a box that emits a row for each window of each group.
func NewAggregate(b *Box, order Order, windows Windows, fold func() Fold) Sink {
	a := &aggregate{
		Box: b, order: order, windows: windows, fold: fold, axis: axis{box: b},
		groups: NewGroups[series](b, order.GroupBy), ages: newAges(), frontier: timestamp.Min, clock: timestamp.Min,
	}
	if a.byValue() {
		a.axis.written = []Length{windows.Size, windows.Advance}
	}
	if order.Var != "" && !slices.Contains(order.GroupBy, order.Var) {
		a.start = row.NewShape(order.Var)
	}
	a.alarms.Less = func(x, y *window) bool { return x.alarm < y.alarm || x.alarm == y.alarm && x.compare(y) < 0 }
	a.alarms.Place = func(w *window) *int32 { return &w.alarms }
	b.Include(a)
	return order.prepare(b, a)
}

func (w *window) compare(other *window) int {
	return cmp.Or(compare(w.start, other.start), cmp.Compare(w.group.Rank, other.group.Rank), cmp.Compare(other.rows, w.rows))
}

func (a *aggregate) byValue() bool { return a.windows.Rows == 0 && a.windows.When == nil }

func (a *aggregate) Push(r row.Row) error {
	at, err := a.axis.place(&a.order, &r)
	if at.IsZero() {
		return err
	}
	if err := a.tick(r.Time, true); err != nil {
		return err
	}
	g, err := a.groups.Of(&r)
	switch {
	case err != nil:
		return err
	case !g.State.lead.admit(at, a.order.Slack):
		a.Discarded++
		return nil
	case a.windows.When != nil:
		err = a.cutWhen(g, at, r)
	case a.windows.Rows > 0:
		err = a.cutByCount(g, at, r)
	default:
		err = a.cutByValue(g, at, r)
	}
	if err != nil {
		return err
	}
	a.rest(g)
	if err := a.tick(r.Time, true); err != nil { // an old row may have opened a window that is already past its timeout
		return err
	}
	return a.Out.Advance(a.ages.frontier(a.frontier))
}

// open makes the i-th window of a group.
func (a *aggregate) open(g *Group[series], i int, start, end place, first row.Stamp) error {
	w := &window{group: g, start: start, end: end, fold: a.fold(), stamp: first}
	g.State.windows.Insert(i, w)
	a.setAlarm(w)
	return a.Hold(1)
}

func (a *aggregate) setAlarm(w *window) {
	if w.alarm = timestamp.Max; a.byValue() && a.order.Timed() {
		w.alarm = a.axis.instant(w.end)
	}
	if a.windows.Timeout > 0 && w.fold != nil {
		w.alarm = min(w.alarm, w.stamp.Time.Add(a.windows.Timeout))
	}
	if w.alarm != timestamp.Max {
		a.alarms.Fix(w)
	}
}

// add puts a row in some windows. It counts as discarded, once, if any of them has timed out.
func (a *aggregate) add(windows []*window, r row.Row) error {
	missed := false
	for _, w := range windows {
		if w.rows++; w.fold == nil {
			missed = true
			continue
		}
		if err := w.fold.Add(r); err != nil {
			return err
		}
		w.stamp = row.Oldest(w.stamp, r.Stamp)
		a.ages.set(&w.age, w.stamp.Time)
	}
	if missed {
		a.Discarded++
	}
	return nil
}

// emit passes on a window's row, unless it has timed out before.
func (a *aggregate) emit(w *window, partial bool) error {
	if w.fold == nil {
		return nil
	}
	base := a.groups.Row(w.group, w.stamp)
	if base.Partial = base.Partial || partial; a.start != nil {
		base = a.merger.Extend(base, a.start, []xsd.Value{a.axis.value(w.start)})
	}
	result, frontier := w.fold.Finish(base), a.ages.frontier(a.frontier)
	w.fold = nil
	a.ages.Remove(&w.age)
	return a.Emit(frontier, result)
}

// close emits and forgets a group's first window.
func (a *aggregate) close(g *Group[series]) error {
	w := g.State.windows.Pop()
	a.alarms.Remove(w)
	a.Release(1)
	return a.emit(w, false)
}

// rest frees a group whose past says nothing that the frontier does not.
func (a *aggregate) rest(g *Group[series]) {
	if s := &g.State; s.windows.Len() == 0 && s.rows == 0 && a.order.Timed() {
		a.groups.restAt(g, s.lead.last(&a.axis), a.frontier)
	}
}

// tick emits what time has completed or timed out: by start if the step is fixed, and else as it
// fell due, which is the only order that stays the same when a step is cut in two.
func (a *aggregate) tick(now timestamp.Instant, fixed bool) error {
	if a.order.Timed() {
		now = a.frontier // a later row does not show that no earlier one will come
	}
	if a.clock = max(a.clock, now); fixed && a.windows.Timeout > 0 { // without a timeout, windows fall due by start
		if err := a.emitByStart(); err != nil {
			return err
		}
	}
	for a.ringing() {
		w := a.alarms.Pop()
		a.groups.Due(w.group, w.alarm, 0)
		if w.fold != nil && (!a.byValue() || !a.order.Timed() || w.alarm < a.axis.instant(w.end)) {
			err := a.emit(w, false)
			if a.setAlarm(w); err != nil {
				return err
			}
			continue
		}
		if err := a.close(w.group); err != nil {
			return err
		}
		a.rest(w.group)
	}
	return nil
}

func (a *aggregate) ringing() bool { return a.alarms.Len() > 0 && a.alarms.First().alarm <= a.clock }

// emitByStart emits the windows that are due, and leaves it to their alarms to forget them.
func (a *aggregate) emitByStart() error {
	var due []*window
	for a.ringing() {
		due = append(due, a.alarms.Pop())
	}
	slices.SortFunc(due, (*window).compare)
	for _, w := range due {
		if err := a.emit(w, false); err != nil {
			return err
		}
		a.setAlarm(w)
	}
	return nil
}

func (a *aggregate) Advance(frontier timestamp.Instant) error {
	if frontier == timestamp.Max {
		return a.flush()
	}
	a.frontier = frontier
	if err := a.tick(frontier, a.FixedSteps); err != nil {
		return err
	}
	a.groups.retry(frontier, a.rest)
	return a.Out.Advance(a.ages.frontier(frontier))
}

func (a *aggregate) flush() error {
	var open []*window
	for _, g := range a.groups.Active() {
		a.Release(g.State.windows.Len())
		if a.windows.Rows == 0 {
			open = append(open, g.State.windows.Items()...)
		}
		a.groups.Rest(g)
	}
	slices.SortFunc(open, (*window).compare)
	for _, w := range open {
		if err := a.emit(w, true); err != nil {
			return err
		}
	}
	return a.Out.End(a.frontier)
}
