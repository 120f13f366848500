package recognize

import (
	"cmp"
	"fmt"
	"slices"
)

// none is a row number that no row has.
const none = -1

// An attempt is the search for the match that starts at a row. It has no cohort once it is reported.
type attempt struct {
	start  int64
	cohort *cohort
}

// A cohort is the attempts that have the same threads. It is over when it has none.
// The end of a match is the number of the row after it.
type cohort struct {
	threads []thread
	members int
	// first is no later than any member's start. least is none if no member has a match, and else no later than the row that dates any.
	first, least int64
	// end is that of the best match so far, for those who were members by then.
	end int64
	// into is the cohort that this one became part of, when the next row was to be joined.
	into   *cohort
	joined int64
	// until is after the start of every attempt that has been a member.
	until int64
	room  [2]thread
}

// resolve returns the cohort that the attempt is now in, and the end of its best match.
func (a attempt) resolve() (c *cohort, end int64) {
	for c, end = a.cohort, a.cohort.end; c.into != nil; c = c.into {
		if c.into.end > c.joined {
			end = c.into.end
		}
	}
	return c, end
}

// earlier returns the lower of two row numbers, either of which may be none.
func earlier(a, b int64) int64 { return int64(min(uint64(a), uint64(b))) }

// search offers a partition's newest row to its attempts and to a new one, and reports the matches that are then certain.
func (m *matcher) search(p *partition, at int64) error {
	// If matches cannot overlap and none runs out of time, a thread is of no use beside its like in an earlier attempt.
	apart := m.Overlap || m.Within > 0
	m.next = m.next[:0]
	m.separate()
	covered, overlapping := false, 0
	for _, c := range p.cohorts {
		if c.members == 0 {
			continue
		}
		moved, accepted, err := m.move(p, at, c.threads, apart)
		if err != nil {
			return err
		}
		clear(c.threads)
		if c.threads = append(c.threads[:0], moved...); accepted {
			m.accept(p, c, at, at+1)
			covered, overlapping = !m.Overlap, overlapping+c.members
		}
	}
	if overlapping > MaxPartial { // each is traced alone, so their cost is the square of their number
		return m.Error(fmt.Sprintf("%s passes the limit of %d matches that overlap on one row", m.Name, MaxPartial), "add or shorten WITHIN, or use AFTER MATCH SKIP PAST LAST ROW")
	}
	if !covered {
		if err := m.begin(p, at, apart); err != nil {
			return err
		}
	}
	decided := p.dropCohorts()
	if apart && len(p.cohorts) > 1 {
		m.merge(p)
	}
	if err := m.reportFirst(p); err != nil || !m.Overlap || decided == none {
		return err
	}
	return m.reportFrom(p, decided)
}

// move returns the successors of some threads, which are valid until the next row.
func (m *matcher) move(p *partition, at int64, threads []thread, apart bool) (moved []thread, accepted bool, err error) {
	if apart {
		m.separate()
	}
	from := len(m.next)
	_, accepted, err = m.step(&p.history, at, threads, false)
	return m.next[from:], accepted, err
}

func (m *matcher) begin(p *partition, at int64, apart bool) error {
	moved, accepted, err := m.move(p, at, m.starts, apart)
	if err != nil || len(moved) == 0 && !accepted && !m.entry.accepts {
		return err
	}
	c := p.newCohort(at, moved)
	p.cohorts, p.attempts = append(p.cohorts, c), append(p.attempts, attempt{at, c})
	if accepted {
		m.accept(p, c, at, at+1)
	} else if m.entry.accepts {
		m.accept(p, c, at, at)
	}
	return nil
}

// accept gives the members of a cohort a better match than they had.
//
// Unless matches may overlap, it drops all attempts after the first member: either
// that one's match is reported, or an earlier one that reaches at least as far.
func (m *matcher) accept(p *partition, c *cohort, at, end int64) {
	if c.end, c.least = end, at; m.Overlap {
		return
	}
	for {
		last := len(p.attempts) - 1
		a := p.attempts[last]
		of, _ := a.resolve()
		if of == c && c.members == 1 {
			kept, _ := slices.BinarySearch(p.claims, a.start)
			p.claims = append(p.claims[:kept], at)
			return
		}
		of.members--
		p.attempts = slices.Delete(p.attempts, last, last+1)
	}
}

// dropCohorts removes those that are over or empty. It returns a row before which none of them has a member with a match.
func (p *partition) dropCohorts() (decided int64) {
	decided = none
	p.cohorts = slices.DeleteFunc(p.cohorts, func(c *cohort) bool {
		if len(c.threads) == 0 && c.least != none {
			decided = earlier(decided, c.first)
		}
		return len(c.threads) == 0 || c.members == 0
	})
	return decided
}

// merge makes one cohort of those that have the same threads.
func (m *matcher) merge(p *partition) {
	const few = 8
	m.separate()
	kept := p.cohorts[:0]
	for _, c := range p.cohorts {
		candidates := kept
		if len(p.cohorts) > few {
			candidates = m.alike(kept, c)
		}
		i := slices.IndexFunc(candidates, func(other *cohort) bool {
			return slices.EqualFunc(other.threads, c.threads, func(a, b thread) bool { return m.same(&a, &b) })
		})
		if i < 0 {
			kept = append(kept, c)
			continue
		}
		into := candidates[i]
		into.members, into.least, into.until = into.members+c.members, earlier(into.least, c.least), max(into.until, c.until)
		c.threads, c.into, c.joined = nil, into, p.end()
	}
	clear(p.cohorts[len(kept):])
	p.cohorts = kept
}

// alike returns the cohort among kept that has c's hash, if there is one. If not, c must be added to them.
func (m *matcher) alike(kept []*cohort, c *cohort) []*cohort {
	var hash uint64
	for i := range c.threads {
		hash = m.hash(hash, &c.threads[i])
	}
	if i, known := m.others.find(hash, sighting{m.round, len(kept)}); known {
		return kept[i : i+1]
	}
	return nil
}

// reportFirst ends the leading attempts that are over.
func (m *matcher) reportFirst(p *partition) error {
	n := 0
	for ; n < len(p.attempts); n++ {
		if a := p.attempts[n]; a.cohort != nil {
			c, end := a.resolve()
			if len(c.threads) > 0 {
				break
			}
			if err := m.report(p, a.start, end); err != nil {
				return err
			}
		}
	}
	if n > 0 {
		p.attempts = behead(p.attempts, n)
	}
	return nil
}

// reportFrom reports the matches that are over, from a row on. If matches may overlap, they need not wait for earlier attempts.
func (m *matcher) reportFrom(p *partition, start int64) error {
	from, _ := slices.BinarySearchFunc(p.attempts, start, func(a attempt, start int64) int { return cmp.Compare(a.start, start) })
	for i, a := range p.attempts[from:] {
		if a.cohort == nil {
			continue
		}
		if c, end := a.resolve(); len(c.threads) == 0 {
			p.attempts[from+i].cohort = nil
			if err := m.report(p, a.start, end); err != nil {
				return err
			}
		}
	}
	return nil
}

// expire ends a partition's first attempt with what it has, since no more rows can join it.
func (m *matcher) expire(p *partition) error {
	a := &p.attempts[0]
	c, end := a.resolve()
	c.members--
	a.cohort = nil
	if err := m.report(p, a.start, end); err != nil {
		return err
	}
	return m.reportFirst(p)
}
