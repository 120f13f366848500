package temporal

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func (l *ledger[T]) tallyState(c *wire.Codec, g *box.Group[T], t *tally) {
	wire.Stamp(c, &t.latest)
	if wire.Int(c, &t.rows); t.rows == 0 {
		return
	}
	if wire.Ints(c, &t.partials, &t.held); c.Reading() {
		t.slot = l.vacancy()
		l.owners[t.slot] = owner[T]{g, t}
	}
	for _, column := range l.columns {
		column.State(c, t.slot)
	}
}

// trailState leaves it to whose to say which tally each row is in.
func (l *ledger[T]) trailState(c *wire.Codec, tr *trail, whose func(slot *int32)) {
	tr.marks.State(c, func(c *wire.Codec, m *mark) {
		whose(&m.slot)
		wire.Int(c, &m.time)
		c.Bool(&m.partial)
		c.Bool(&m.complete)
	})
	tr.arguments.State(c, wire.Exact)
}

// ownTrail handles the trail of one tally.
func (l *ledger[T]) ownTrail(c *wire.Codec, tr *trail, t *tally) {
	l.trailState(c, tr, func(slot *int32) { *slot = t.slot })
}

// sharedTrail handles the trail of all groups. Each row names its tally by its place among those that have rows.
func (l *ledger[T]) sharedTrail(c *wire.Codec, tr *trail) {
	if c.Reading() { // the tallies have been given their slots in that order
		l.trailState(c, tr, func(slot *int32) {
			wire.Int(c, slot)
			c.Require(0 < *slot && int(*slot) < len(l.owners))
		})
		return
	}
	var owners []owner[T]
	for _, o := range l.owners {
		if o.group != nil {
			owners = append(owners, o)
		}
	}
	slices.SortFunc(owners, func(a, b owner[T]) int { return cmp.Compare(a.group.Rank, b.group.Rank) })
	places := make([]int32, len(l.owners))
	for i, o := range owners {
		places[o.tally.slot] = int32(i + 1)
	}
	l.trailState(c, tr, func(slot *int32) { wire.Int(c, &places[*slot]) })
}

func (w *stepped) State(c *wire.Codec) {
	wire.Ints(c, &w.next, &w.horizon)
	w.groups.State(c, func(g *box.Group[member]) {
		if w.tallyState(c, g, &g.State.tally); c.Reading() { // a group that is not listed rests
			g.State.listed, w.listed = true, append(w.listed, ranked{g.Rank, g})
		}
	})
	w.sharedTrail(c, &w.trail)
	w.waiting.State(c, wire.ExactRow)
}

func (w *trailing) State(c *wire.Codec) {
	groups := w.groups.State(c, func(g *box.Group[tail]) {
		w.tallyState(c, g, &g.State.tally)
		wire.Int(c, &g.State.times)
		w.ownTrail(c, &g.State.trail, &g.State.tally)
	})
	w.sharedTrail(c, &w.trail)
	wire.List(c, &w.due, func(c *wire.Codec, a *alarm[tail]) {
		groups.Refer(c, &a.group)
		wire.Ints(c, &a.time, &a.start)
	})
}

func (w *counted) State(c *wire.Codec) {
	w.groups.State(c, func(g *box.Group[count]) {
		s := &g.State
		w.tallyState(c, g, &s.tally)
		wire.Int(c, &s.since)
		if w.ownTrail(c, &s.trail, &s.tally); c.Reading() && s.since > 0 && c.Require(s.trail.marks.Len() > 0) {
			s.alarmed = true
			w.owing.Push(w.latest(g))
		}
	})
}

func spanState(c *wire.Codec, w *windows[span]) box.Roll[span] {
	return w.groups.State(c, func(g *box.Group[span]) {
		w.tallyState(c, g, &g.State.tally)
		wire.Int(c, &g.State.first)
	})
}

func (w *whole) State(c *wire.Codec) {
	c.Bool(&w.any)
	wire.Int(c, &w.last)
	spanState(c, &w.windows)
}

func (w *sessions) State(c *wire.Codec) {
	if open := spanState(c, &w.windows); c.Reading() {
		w.quiet = lineUp(open, func(s *span) timestamp.Instant { return s.latest.Time.Add(w.gap) })
		w.long = lineUp(open, func(s *span) timestamp.Instant { return w.limit(s.first) })
	}
}

// lineUp returns the lineup of sessions that have just been given their slots.
func lineUp(open []*box.Group[span], end func(*span) timestamp.Instant) lineup {
	l := append(newLineup(), make(lineup, len(open))...)
	slices.SortFunc(open, func(a, b *box.Group[span]) int { return cmp.Compare(end(&a.State), end(&b.State)) })
	for _, g := range open {
		l.add(g.State.slot, end(&g.State))
	}
	return l
}

func (c *compute) State(codec *wire.Codec) {
	c.groups.State(codec, func(g *box.Group[partition]) {
		p := &g.State
		c.ledger.tallyState(codec, g, &p.tally)
		c.ledger.ownTrail(codec, &p.trail, &p.tally)
		wire.Int(codec, &p.number)
		wire.List(codec, &p.earlier, func(codec *wire.Codec, values *box.Queue[xsd.Value]) { values.State(codec, wire.Exact) })
	})
	c.ledger.sharedTrail(codec, &c.trail)
}

func (w *windows[T]) Bytes(sizes box.Sizes) int64 { return w.groups.Bytes(sizes) + w.bytes(sizes) }

func (w *stepped) Bytes(sizes box.Sizes) int64 {
	return w.windows.Bytes(sizes) + int64(w.waiting.Len())*sizes.Row
}

func (c *compute) Bytes(sizes box.Sizes) int64 { return c.groups.Bytes(sizes) + c.ledger.bytes(sizes) }

// bytes reckons that if rows leave, all that the box holds is rows on a trail.
func (l *ledger[T]) bytes(sizes box.Sizes) int64 {
	total := int64(len(l.owners)) * sizes.Fold
	for _, recalls := range l.recalls {
		if recalls && l.slides {
			total += l.box.Held * box.ValueBytes * 3 / 2 // a queue has room to spare
		}
	}
	return total
}
