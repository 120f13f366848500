package recognize

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
)

// A thread is one partial match, and waits for the next row.
type thread struct {
	state int32
	notes notes
	trail *run // only while a match is traced
}

// A run is consecutive rows of one symbol, from a row up to the next run.
type run struct {
	symbol int
	from   int64
	before *run
}

// A stepper moves threads over rows. It has no state that outlasts a row.
type stepper struct {
	*program
	*box.Box
	starts []thread
	// next collects the threads that have moved. Those added since the last [stepper.separate] differ in their future.
	next    []thread
	round   uint64
	firstIn []sighting // for each state, the first thread that came to it
	others  sightings
	scratch notes
	buf     []byte
}

// A sighting is a place in a list, and is valid in one round.
type sighting struct {
	round uint64
	index int
}

// sightings finds things by their hash. Of two with one hash it knows the first, which at worst misses a merge.
type sightings map[uint64]sighting

// find returns the place that a hash has in this round. If it has none, it is given one.
func (ss sightings) find(hash uint64, now sighting) (index int, known bool) {
	if old := ss[hash]; old.round == now.round {
		return old.index, true
	}
	if len(ss) > 2*MaxPartial {
		maps.DeleteFunc(ss, func(_ uint64, old sighting) bool { return old.round != now.round })
	}
	ss[hash] = now
	return 0, false
}

func newStepper(b *box.Box, p *program) stepper {
	s := stepper{program: p, Box: b, firstIn: make([]sighting, len(p.states)), others: sightings{}}
	blank := make(notes, len(p.remembered))
	for _, state := range p.entry.follow {
		s.starts = append(s.starts, thread{state: state, notes: blank})
	}
	return s
}

// separate keeps the threads that come next from being merged with those before.
func (s *stepper) separate() { s.round++ }

// step offers a row to threads, in order of preference, and adds their
// successors to s.next. It stops at the first that completes a match, and returns its trail.
func (s *stepper) step(rows *history, at int64, threads []thread, tracing bool) (trail *run, accepted bool, err error) {
	for _, t := range threads {
		state := &s.states[t.state]
		var holds bool
		if t.notes, holds = s.try(rows, at, state.symbol, t.notes, state.updates); !holds {
			continue
		}
		if tracing && (t.trail == nil || t.trail.symbol != state.symbol) {
			t.trail = &run{state.symbol, at, t.trail}
		}
		for _, t.state = range state.follow {
			if s.isNew(&t) {
				s.next = append(s.next, t)
			}
		}
		if len(s.next) > MaxPartial {
			return nil, false, s.tooMany()
		}
		if state.accepts {
			return t.trail, true, nil
		}
	}
	return nil, false, nil
}

func (s *stepper) tooMany() error {
	return s.Error(fmt.Sprintf("%s passes the limit of %d partial matches in one partition", s.Name, MaxPartial),
		"add or shorten WITHIN, partition more finely, or let fewer rows satisfy several symbols")
}

// isNew reports whether no thread of this round has t's future. If so, t must be added to s.next.
func (s *stepper) isNew(t *thread) bool {
	here, first, live := sighting{s.round, len(s.next)}, &s.firstIn[t.state], s.states[t.state].live
	if first.round != s.round {
		*first = here
		return true
	}
	if t.notes.equal(s.next[first.index].notes, live) {
		return false
	}
	i, known := s.others.find(s.hash(0, t), here)
	return !known || !s.same(&s.next[i], t)
}

func (s *stepper) hash(hash uint64, t *thread) uint64 {
	return t.notes.hash(mix(hash, uint64(t.state)+1), s.states[t.state].live)
}

func (s *stepper) same(a, b *thread) bool {
	return a.state == b.state && a.notes.equal(b.notes, s.states[a.state].live)
}

// try tests whether a row can have a symbol. If so, it returns the notes with a set of them brought up to date.
func (s *stepper) try(rows *history, at int64, symbol int, before notes, updates uint64) (after notes, holds bool) {
	c := &s.conditions[symbol]
	early := updates & c.reads
	if after = before; early != 0 {
		s.scratch = append(s.scratch[:0], before...)
		after = s.scratch
		s.update(rows, at, after, early)
	}
	if holds = s.test(rows, at, symbol, after); !holds || updates == 0 {
		return before, holds
	}
	after = slices.Clone(after)
	s.update(rows, at, after, updates&^early)
	for ; updates != 0; updates &= updates - 1 {
		s.buf = after[bits.TrailingZeros64(updates)].seal(s.buf)
	}
	return after, true
}

func (s *stepper) update(rows *history, at int64, ns notes, set uint64) {
	for ; set != 0; set &= set - 1 {
		i := bits.TrailingZeros64(set)
		ns[i].fork()
		ns[i].add(s.remembered[i], rows.read(s.remembered[i], at))
	}
}

func (s *stepper) test(rows *history, at int64, symbol int, ns notes) bool {
	c, r := &s.conditions[symbol], rows.at(at)
	bit := uint32(1) << symbol
	switch {
	case c.Holds == nil:
		return true
	case r.tested&bit != 0:
		return r.passed&bit != 0
	}
	for i, note := range c.notes {
		if note < 0 {
			c.Values[i] = rows.read(&c.List[i], at)
		} else {
			c.Values[i] = ns[note].result(&c.List[i])
		}
	}
	holds := c.Holds(r.Row)
	if c.reads == 0 {
		if r.tested |= bit; holds {
			r.passed |= bit
		}
	}
	return holds
}
