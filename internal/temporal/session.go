package temporal

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

type sessions struct {
	windows[span]
	gap, longest time.Duration
	// The open sessions, by when the gap would end them, and by when their length would.
	quiet, long lineup
	due         []alarm[span]
}

// NewSessions returns a box that emits a row for each session of each group. One
// ends gap after its last row, or, if that is positive and sooner, longest after its first.
func NewSessions(b *box.Box, gap, longest time.Duration, s Summary) box.Sink {
	w := &sessions{gap: gap, longest: longest, quiet: newLineup(), long: newLineup()}
	return w.open(b, s, w, false)
}

// limit returns when its length would end a session that starts at a time.
func (w *sessions) limit(first timestamp.Instant) timestamp.Instant {
	if w.longest > 0 {
		return first.Add(w.longest)
	}
	return timestamp.Max
}

func (w *sessions) Push(r row.Row) error {
	quiet, long := r.Time.Add(w.gap), w.limit(r.Time)
	if min(quiet, long) == timestamp.Max {
		return w.refuseEndless(r)
	}
	g, err := w.groups.Of(&r)
	if err != nil {
		return err
	}
	s := &g.State
	if err := extend(w.ledger, g, &r); err != nil {
		return err
	}
	if s.rows == 1 {
		w.long.add(s.slot, long)
	} else {
		w.quiet.remove(s.slot)
	}
	w.quiet.add(s.slot, quiet)
	return nil
}

func (w *sessions) Advance(frontier timestamp.Instant) error {
	for {
		end := min(w.quiet.next(), w.long.next())
		if end > frontier || end == timestamp.Max {
			return w.Promise(frontier)
		}
		if err := w.close(end); err != nil {
			return err
		}
	}
}

// close emits the sessions that end first.
func (w *sessions) close(end timestamp.Instant) error {
	w.due = w.due[:0]
	for _, l := range [...]lineup{w.quiet, w.long} {
		for l.next() == end {
			slot := l.first()
			w.quiet.remove(slot)
			w.long.remove(slot)
			w.fetch(slot)
			g := w.owners[slot].group
			w.due = append(w.due, alarm[span]{end, g.State.first, g})
		}
	}
	slices.SortFunc(w.due, alarm[span].compare)
	for _, a := range w.due {
		if err := w.emit(a, &a.group.State.tally, end); err != nil {
			return err
		}
		w.clear(&a.group.State.tally)
		w.groups.Rest(a.group)
	}
	return nil
}

// A lineup links slots of a [ledger] in a ring, by times that are added in order. Slot 0 stands between the last and the first.
type lineup []link

type link struct {
	before, after int32
	time          timestamp.Instant
}

func newLineup() lineup { return lineup{{time: timestamp.Max}} }

func (l lineup) first() int32 { return l[0].after }

// next returns the earliest time, or [timestamp.Max].
func (l lineup) next() timestamp.Instant { return l[l.first()].time }

// add puts a slot last. It is at most one higher than any before.
func (l *lineup) add(slot int32, t timestamp.Instant) {
	if int(slot) == len(*l) {
		*l = append(*l, link{})
	}
	links, last := *l, (*l)[0].before
	links[slot], links[last].after, links[0].before = link{last, 0, t}, slot, slot
}

func (l lineup) remove(slot int32) {
	gone := l[slot]
	l[gone.before].after, l[gone.after].before = gone.after, gone.before
}
