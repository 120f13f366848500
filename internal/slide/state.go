package slide

import (
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// State writes or reads the progress of a stream.
func (p *Progress) State(c *wire.Codec) { wire.Ints(c, &p.Frontier, &p.Filled, &p.Horizon) }

// State writes the elements that some window holds or has yet to take, or reads them into an empty log.
func (l *Log) State(c *wire.Codec) {
	l.Progress.State(c)
	first := l.Len()
	for _, w := range l.windows {
		first = min(first, w.held.from)
	}
	// The element before the first is described as far as the ties of the next depend on it.
	before := l.last
	if before.standIn {
		before.tied--
	}
	if first < l.Len() {
		before = entry{time: l.at(first).time, tied: l.at(first).tied - 1}
	}
	wire.Int(c, &first)
	wire.Int(c, &before.time)
	if wire.Int(c, &before.tied); c.Reading() && c.Require(first >= 0) {
		l.base, l.first, l.last = first, first, before
	}
	var e syntax.Element
	for i := range c.Len(l.Len() - first) {
		var t timestamp.Instant
		var standIn bool
		if !c.Reading() {
			t, standIn = l.spell(l.at(first+i), &e), l.at(first+i).standIn
		}
		if wire.Int(c, &t); l.Partition && c.Bool(&standIn) {
			if c.Reading() && c.Require(t >= l.last.time) {
				l.StandIn(t)
			}
			continue
		}
		wire.Key(c, &e.Name)
		wire.Triples(c, &e.About)
		if wire.Triples(c, &e.Graph); c.Reading() && c.Require(t >= l.last.time) {
			l.Append(t, &e)
		}
	}
}

// spell turns an entry back into terms, and returns its time.
func (l *Log) spell(e *entry, into *syntax.Element) timestamp.Instant {
	keys := func(list []term.Triple, triples []store.Triple) []term.Triple {
		for _, t := range triples {
			list = append(list, l.dict.KeysOf(t))
		}
		return list
	}
	*into = syntax.Element{Name: l.dict.Key(e.name), About: keys(into.About[:0], l.span(e.about, e.graph)), Graph: keys(into.Graph[:0], l.span(e.graph, e.end))}
	return e.time
}

// State writes or reads where the schedule and its windows are. After reading it and the logs, call [Schedule.Refill].
func (s *Schedule) State(c *wire.Codec) {
	wire.Int(c, &s.now)
	c.Bool(&s.started)
	c.Bool(&s.idle)
	wire.List(c, &s.touches, wire.Int)
	if c.Bool(&s.ahead) {
		wire.Int(c, &s.target)
	}
	for _, w := range s.windows {
		at := w.held
		if wire.Ints(c, &at.from, &at.to, &at.cut, &w.taken); c.Reading() {
			w.next, w.kept = at, at.from
		}
		wire.Ints(c, &w.shown.Oldest, &w.shown.Newest)
		wire.Ints(c, &w.shown.Skip, &w.shown.Count, &w.shown.Cut)
	}
}

// Refill reports the content of the windows that have been read. It returns false if their logs lack it.
func (s *Schedule) Refill() bool {
	for _, w := range s.windows {
		if w.next.from < w.log.first || w.next.to < w.next.from || w.log.Len() < w.next.to {
			return false
		}
		w.enter()
	}
	if s.ahead {
		s.aimAhead(s.target)
	}
	return true
}
