package recognize

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A pending is a match that is reported at its row's time, unless a row of the absent symbol comes sooner.
type pending struct {
	row.Row
	start int64
	notes notes
}

// followed reports whether a row that has already come cancels the match that was traced last. It returns the notes for testing later rows.
func (m *matcher) followed(p *partition, end int64, last timestamp.Instant) (ns notes, cancelled bool) {
	if c := &m.conditions[m.Absent]; c.reads != 0 {
		ns = make(notes, len(m.remembered))
		for _, i := range c.notes {
			if i >= 0 {
				ns[i] = m.summarize(p, m.remembered[i])
			}
		}
	}
	for at, deadline := end, last.Add(m.Quiet); at < p.end() && p.at(at).Time < deadline; at++ {
		if m.cancels(p, at, ns) {
			return nil, true
		}
	}
	return ns, false
}

func (m *matcher) cancels(p *partition, at int64, ns notes) bool {
	_, holds := m.try(&p.history, at, m.Absent, ns, m.absentUpdates)
	return holds
}

func (m *matcher) await(p *partition, match pending) error {
	match.Time = match.Time.Add(m.Quiet)
	i, _ := slices.BinarySearchFunc(p.pending, match, func(a, b pending) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.start, b.start))
	})
	if p.pending = slices.Insert(p.pending, i, match); match.notes != nil && len(p.pending) > MaxPartial {
		return m.tooMany()
	}
	return advise(m.Hold(1 + match.notes.kept()))
}

// cancel drops the pending matches that a new row follows. If the condition does not depend on the match, one test decides for all.
func (m *matcher) cancel(p *partition, at int64) {
	if len(p.pending) == 0 || p.pending[0].notes == nil && !m.cancels(p, at, nil) {
		return
	}
	p.pending = slices.DeleteFunc(p.pending, func(match pending) bool {
		cancelled := m.cancels(p, at, match.notes)
		if cancelled {
			m.Release(1 + match.notes.kept())
		}
		return cancelled
	})
}

// confirm makes results of the matches that are pending until no later than a time. Those that the input has not reached are partial.
func (m *matcher) confirm(p *partition, until timestamp.Instant) {
	n := 0
	for ; n < len(p.pending) && p.pending[n].Time <= until; n++ {
		match := p.pending[n]
		match.Partial = match.Partial || match.Time > m.clock.Reached
		m.results = append(m.results, result{match.Row, match.Time})
		m.Release(1 + match.notes.kept())
	}
	if n > 0 {
		p.pending = behead(p.pending, n)
	}
}
