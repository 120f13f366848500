package temporal

import (
	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Aggregates are what a box computes over the rows of a window or a frame. The slices have an item for each.
type Aggregates struct {
	// Arguments returns their arguments for a row, valid until its next call. Those that are unbound are skipped.
	Arguments func(row.Row) []xsd.Value
	// Columns returns new columns for them, with no slots.
	Columns func(slide bool) []aggregate.Column
	// Results is where the box leaves their values before it has a row finished.
	Results []xsd.Value
}

// A tally is one group's part of a [ledger]. The zero tally has no rows.
type tally struct {
	slot int32
	// partials counts the rows that are partial, and held what grow has told the box of.
	rows, partials, held int
	latest               row.Stamp
}

// A ledger has the aggregates of all groups, whose state is a T. Either rows
// only come to it, by grow, or they come and go, by enter and drop.
//
// Invariant: just the tallies that have rows have a slot other than 0, which stays empty.
type ledger[T any] struct {
	Aggregates
	box     *box.Box
	slides  bool
	columns []aggregate.Column
	recalls []bool     // for each column
	owners  []owner[T] // for each slot
	free    []int32
	expired int // rows, which says when to fetch
	fetched int // is only written
}

type owner[T any] struct {
	group *box.Group[T]
	tally *tally
}

func newLedger[T any](b *box.Box, all Aggregates, slides bool) *ledger[T] {
	l := &ledger[T]{Aggregates: all, box: b, slides: slides, columns: all.Columns(slides)}
	for _, c := range l.columns {
		l.recalls = append(l.recalls, c.Recalls())
	}
	l.vacancy()
	return l
}

// vacancy returns an empty slot.
func (l *ledger[T]) vacancy() (slot int32) {
	if last := len(l.free) - 1; last >= 0 {
		slot, l.free = l.free[last], l.free[:last]
		return slot
	}
	for _, c := range l.columns {
		c.Extend()
	}
	l.owners = append(l.owners, owner[T]{})
	return int32(len(l.owners) - 1)
}

func (l *ledger[T]) fetch(slot int32) {
	for _, c := range l.columns {
		c.Fetch(slot)
	}
}

func (l *ledger[T]) add(o owner[T], arguments []xsd.Value, stamp row.Stamp) (kept int, complete bool) {
	t := o.tally
	if t.slot == 0 {
		t.slot = l.vacancy()
		l.owners[t.slot] = o
	}
	l.fetch(t.slot)
	if t.rows, t.latest = t.rows+1, stamp; stamp.Partial {
		t.partials++
	}
	complete = true
	for i, v := range arguments {
		if v.IsZero() {
			complete = false
		} else {
			kept += l.columns[i].Append(t.slot, v)
		}
	}
	return kept, complete
}

// grow adds a row that will leave only by clear.
func (l *ledger[T]) grow(g *box.Group[T], t *tally, r *row.Row) error {
	kept, _ := l.add(owner[T]{g, t}, l.Arguments(*r), r.Stamp)
	t.held += kept
	return l.box.Hold(kept)
}

// clear forgets a tally's rows.
func (l *ledger[T]) clear(t *tally) {
	if t.slot == 0 {
		return
	}
	for _, c := range l.columns {
		c.Clear(t.slot)
	}
	l.box.Release(t.held)
	l.owners[t.slot], l.free = owner[T]{}, append(l.free, t.slot)
	*t = tally{latest: t.latest}
}

func (l *ledger[T]) read(t *tally) {
	for i, c := range l.columns {
		l.Results[i] = c.Result(t.slot)
	}
}

// A trail remembers the rows that are in tallies, oldest first, in order to take them out again.
// Windows that count have one for each group. Time takes out the rows of all groups in order, so others share one.
type trail struct {
	marks     box.Queue[mark]
	arguments box.Queue[xsd.Value]
}

type mark struct {
	time    timestamp.Instant
	slot    int32
	partial bool
	// complete is set if all arguments were bound. The trail then has only those that their columns recall.
	complete bool
}

// oldest returns the time of the oldest row, and before reports whether there is one before a time.
func (tr *trail) oldest() timestamp.Instant       { return tr.marks.Items()[0].time }
func (tr *trail) before(t timestamp.Instant) bool { return tr.marks.Len() > 0 && tr.oldest() < t }

// enter puts a row in its group's tally, and on a trail.
func (l *ledger[T]) enter(tr *trail, g *box.Group[T], t *tally, r *row.Row) error {
	arguments := l.Arguments(*r)
	_, complete := l.add(owner[T]{g, t}, arguments, r.Stamp)
	tr.marks.Push(mark{r.Time, t.slot, r.Partial, complete})
	for i, v := range arguments {
		if l.recalls[i] || !complete {
			tr.arguments.Push(v)
		}
	}
	return l.box.Hold(1)
}

// expire is drop for the trail that all groups share. With many groups, a drop mostly
// waits for memory, so the state of several is fetched at once, and their waits overlap.
func (l *ledger[T]) expire(tr *trail) *box.Group[T] {
	const ahead = 16
	if l.expired++; l.expired%ahead == 0 && tr.marks.Len() >= ahead {
		marks := tr.marks.Items()[:ahead]
		for _, m := range marks {
			l.fetched = l.owners[m.slot].tally.rows
		}
		for _, c := range l.columns {
			for _, m := range marks {
				c.Fetch(m.slot)
			}
		}
	}
	return l.drop(tr)
}

// drop takes a trail's oldest row out of the tally of its group, which it returns.
func (l *ledger[T]) drop(tr *trail) *box.Group[T] {
	m := tr.marks.Pop()
	o := l.owners[m.slot]
	if o.tally.rows--; m.partial {
		o.tally.partials--
	}
	for i, c := range l.columns {
		if m.complete && !l.recalls[i] {
			c.Drop(m.slot, xsd.Value{})
		} else if v := tr.arguments.Pop(); !v.IsZero() {
			c.Drop(m.slot, v)
		}
	}
	if l.box.Release(1); o.tally.rows == 0 {
		l.clear(o.tally)
	}
	return o.group
}
