package order

import (
	"slices"
	"unsafe"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// State writes the sequence, or reads it into a new one with the same policy.
func (s *Sequence) State(c *wire.Codec) {
	s.state(c, func(e *framing.Element) {
		wire.Key(c, &e.Name)
		wire.Triples(c, &e.About)
		wire.Triples(c, &e.Graph)
		c.Bool(&e.AboutInGraph)
		wire.Ints(c, &e.Track, &e.Pos.Line, &e.Pos.Column)
	})
}

// State is like [Sequence.State].
func (s *Rows) State(c *wire.Codec) {
	s.state(c, func(e *framing.Element) {
		r := s.held[e.Track]
		if wire.ExactRow(c, &r); c.Reading() {
			s.standIn.Track++
			e.Track, s.passed = s.standIn.Track, true
			s.hold(r)
		}
	})
}

// state leaves the content of the held elements to its caller. A sorted list is a heap.
func (s *Sequence) state(c *wire.Codec, content func(*framing.Element)) {
	wire.Ints(c, &s.frontier, &s.reached, &s.newest, &s.before, &s.promised)
	if bound := s.order != nil; c.Bool(&bound) {
		s.orderState(c)
	}
	slack := slices.Sorted(slices.Values(s.slack.items))
	wire.List(c, &slack, wire.Int)
	held := slices.SortedFunc(slices.Values(s.held.items), s.held.compare)
	wire.List(c, &held, func(c *wire.Codec, w *waiting) {
		interval(c, &w.element.Time)
		if content(&w.element); c.Reading() {
			s.arrivals++
			w.arrival, s.bytes = s.arrivals, s.bytes+size(&w.element)
		}
	})
	if c.Reading() {
		s.slack.items, s.held.items = slack, held
	}
}

func (s *Sequence) orderState(c *wire.Codec) {
	var maxima []timestamp.Interval
	if s.checker != nil {
		maxima = slices.Clone(s.checker.maxima)
	}
	if wire.Key(c, &s.predicate); c.Reading() {
		s.bind(s.predicate)
	}
	if wire.List(c, &maxima, interval); c.Reading() && s.checker != nil {
		for _, t := range maxima {
			s.checker.Admit(t)
		}
	}
}

func interval(c *wire.Codec, t *timestamp.Interval) { wire.Ints(c, &t.Begin, &t.End) }

// Held returns the number of elements that are held back.
func (s *Sequence) Held() int { return s.held.Len() }

// HeldAt returns how many of those have a place in the input.
func (s *Sequence) HeldAt(pos diag.Pos) (held int) {
	for i := range s.held.items {
		if s.held.items[i].element.Pos == pos {
			held++
		}
	}
	return held
}

// Oldest returns the earliest time of one, or [timestamp.Max].
func (s *Sequence) Oldest() timestamp.Instant {
	if s.held.Len() == 0 {
		return timestamp.Max
	}
	return s.held.items[0].element.Time.End
}

// Bytes estimates the memory that they take.
func (s *Sequence) Bytes() int64 {
	return s.bytes + int64(cap(s.held.items))*int64(unsafe.Sizeof(waiting{})) + 8*int64(cap(s.slack.items))
}

func size(e *framing.Element) int64 {
	bytes := len(e.Name)
	for _, triples := range [][]term.Triple{e.About, e.Graph} {
		for i := range triples {
			t := &triples[i]
			bytes += int(unsafe.Sizeof(*t)) + (len(t.Subject)+len(t.Predicate))/2 + len(t.Object) // the first two are often shared
		}
	}
	return int64(bytes)
}
