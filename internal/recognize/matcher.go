package recognize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

type matcher struct {
	stepper
	groups *box.Groups[*partition]
	clock  box.Clock
	// now runs ahead of the clock while partial rows are read.
	now          timestamp.Instant
	timers, ages agenda

	absentUpdates uint64
	results       []result
	traced        []thread
	spans         []span
	fetched       int64 // keeps the compiler from leaving out [partition.fetch]
	spare         []*partition
}

// New returns the box that looks for spec's pattern. It fails if that passes a limit.
func New(b *box.Box, spec Spec) (box.Sink, error) {
	p, err := compile(b, spec)
	if err != nil {
		return nil, err
	}
	m := &matcher{stepper: newStepper(b, p), groups: box.NewGroups[*partition](b, spec.PartitionBy), now: timestamp.Min, timers: newAgenda(), ages: newAgenda()}
	if spec.Quiet > 0 {
		changed, _ := p.notesOf(spec.Absent)
		m.absentUpdates = changed & p.conditions[spec.Absent].reads
	}
	return m.clock.Start(b, m), nil
}

func (m *matcher) Push(r row.Row) error {
	if r.Time.Add(m.Quiet) == timestamp.Max {
		return m.Refuse(r, "a deadline after this row would be past the year 2261, the limit of timestamps", "correct the row's time, or shorten the WITHIN of NOT FOLLOWED BY")
	}
	g, err := m.groups.Of(&r)
	if err != nil {
		return advise(err)
	}
	if g.State == nil {
		m.emptyPartition().open(g)
	}
	p := g.State
	at := p.end()
	m.fetched = p.fetch()
	p.rows = append(p.rows, heldRow{Row: r})
	m.cancel(p, at)
	if err := m.search(p, at); err != nil {
		return err
	}
	if err := m.settle(p); err != nil {
		return err
	}
	return m.raise()
}

func (m *matcher) emptyPartition() *partition {
	last := len(m.spare) - 1
	if last < 0 {
		return &partition{}
	}
	p := m.spare[last]
	m.spare = m.spare[:last]
	return p
}

// rest frees a partition that has no rows and no matches.
func (m *matcher) rest(p *partition) {
	const mostSpare = 256
	m.timers.set(p, &p.timer, timestamp.Max)
	m.ages.set(p, &p.age, timestamp.Max)
	m.Release(p.held)
	m.groups.Rest(p.group)
	if len(m.spare) < mostSpare {
		*p = partition{}
		m.spare = append(m.spare, p)
	}
}

func (m *matcher) Advance(frontier timestamp.Instant) error {
	if frontier == timestamp.Max {
		return m.flush()
	}
	for m.timers.next() <= frontier {
		m.now = m.timers.next()
		p := m.timers.First().partition
		m.groups.Due(p.group, m.now, 0)
		if err := m.wake(p); err != nil {
			return err
		}
	}
	m.now = frontier
	return m.raise()
}

// raise moves the box's frontier as far as the matches that wait allow.
func (m *matcher) raise() error { return m.clock.Promise(min(m.now, m.ages.next())) }

// wake does what time has made due in a partition.
func (m *matcher) wake(p *partition) error {
	if err := m.raise(); err != nil {
		return err
	}
	for m.expiry(p) <= m.now {
		if err := m.expire(p); err != nil {
			return err
		}
	}
	p.dropCohorts()
	return m.settle(p)
}

// expiry returns when a partition's first attempt runs out of time.
func (m *matcher) expiry(p *partition) timestamp.Instant {
	if m.Within == 0 || len(p.attempts) == 0 {
		return timestamp.Max
	}
	return p.at(p.attempts[0].start).Time.Add(m.Within)
}

// settle emits what a change to a partition has made certain, frees what is no longer needed, and sets the alarms.
func (m *matcher) settle(p *partition) error {
	m.confirm(p, m.now)
	if err := m.emit(); err != nil {
		return err
	}
	first := p.first()
	needed := first - m.history
	if len(p.pending) > 0 {
		needed = min(needed, p.end()-m.pendingHistory)
	}
	if p.forgetBefore(needed); len(p.rows) == 0 && len(p.pending) == 0 {
		m.rest(p)
		return nil
	}
	held, err := m.size(p)
	if err != nil {
		return err
	}
	least := int64(none)
	for _, c := range p.cohorts {
		least = earlier(least, c.least)
	}
	if len(p.claims) > 0 {
		least = p.claims[0]
	} else if !m.Overlap {
		least = none
	}
	age, due := timestamp.Max, m.expiry(p)
	if least != none {
		age = p.at(max(least, first)).Time
	}
	if len(p.pending) > 0 {
		due = min(due, p.pending[0].Time)
	}
	m.ages.set(p, &p.age, age)
	// A timer that is too early does no harm, and is cheaper to leave than to move at every row.
	if !p.timer.isSet() || due < p.timer.time || p.timer.time <= m.now {
		m.timers.set(p, &p.timer, due)
	}
	held, p.held = held-p.held, held
	return advise(m.Hold(held))
}

// size counts a partition's rows, threads and kept values, unless those pass a limit.
func (m *matcher) size(p *partition) (int, error) {
	threads, kept, most := 0, 0, 0
	for _, c := range p.cohorts {
		for i := range c.threads {
			n := c.threads[i].notes.kept()
			threads, kept, most = threads+1, kept+n, max(most, n)
		}
	}
	if most > maxKept || kept > maxKeptInAll {
		return 0, m.Error(fmt.Sprintf("DEFINE passes the limit of %d values kept for one partial match, or %d for one partition", maxKept, maxKeptInAll),
			"add or shorten WITHIN, or move MEDIAN, PERCENTILE, GROUP_CONCAT and DISTINCT to MEASURES")
	}
	return len(p.rows) + threads + kept, nil
}

// advise gives the error of [box.Box.Hold] a remedy that suits this box.
func advise(err error) error {
	if full, ok := errors.AsType[*diag.Error](err); ok {
		full.Remedy = "add or shorten WITHIN so that time frees state, use fewer partitions, or raise --state-limit"
	}
	return err
}

func (m *matcher) emit() error {
	for _, r := range m.results {
		if err := m.Emit(timestamp.Min, r.Row); err != nil {
			return err
		}
	}
	clear(m.results)
	m.results = m.results[:0]
	return nil
}

// flush ends every attempt with what it has.
func (m *matcher) flush() error {
	for _, g := range m.groups.Active() {
		p := g.State
		for len(p.attempts) > 0 {
			if err := m.expire(p); err != nil {
				return err
			}
		}
		m.confirm(p, timestamp.Max)
		m.Release(p.held)
		m.groups.Rest(g)
	}
	m.timers, m.ages = newAgenda(), newAgenda()
	slices.SortStableFunc(m.results, func(a, b result) int { return cmp.Compare(a.order, b.order) })
	return m.emit()
}
