package recognize

import (
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A span is the rows from one up to another, which have one symbol.
type span struct {
	symbol   int
	from, to int64
}

// A result is a match's row, with the time by which results that leave together are ordered.
type result struct {
	row.Row
	order timestamp.Instant
}

// report makes the row of an attempt's match, if it has one.
func (m *matcher) report(p *partition, start, end int64) error {
	if end == none {
		return nil
	}
	if !m.Overlap {
		p.claims = behead(p.claims, 1)
	}
	if err := m.trace(p, start, end); err != nil {
		return err
	}
	first, last := p.at(start).Row, p.at(max(start, end-1)).Row
	for i := start; i < end; i++ {
		last.Partial = last.Partial || p.at(i).Partial
	}
	partition := m.groups.Row(p.group, last.Stamp)
	if start == end {
		last = partition
	}
	var ns notes
	if m.Quiet > 0 {
		var followed bool
		if ns, followed = m.followed(p, end, last.Time); followed {
			return nil
		}
	}
	for i := range m.Measures.List {
		n := m.summarize(p, &m.Measures.List[i])
		m.Measures.Values[i] = n.result(&m.Measures.List[i])
	}
	r := m.Result(partition, last)
	if m.Quiet > 0 {
		return m.await(p, pending{r, start, ns})
	}
	m.results = append(m.results, result{r, first.Time})
	return nil
}

// trace finds the symbols of a match's rows, and leaves them in m.spans.
func (m *matcher) trace(p *partition, start, end int64) error {
	m.spans = m.spans[:0]
	var trail *run
	accepted := start == end
	for at, threads := start, m.starts; at < end; at++ {
		m.next = m.next[:0]
		m.separate()
		var err error
		if trail, accepted, err = m.step(&p.history, at, threads, true); err != nil {
			return err
		}
		threads, m.next, m.traced = m.next, m.traced, m.next
	}
	if !accepted {
		return m.Error("a condition in DEFINE gave two answers for the same rows", "call functions that do that in a MAP before the box")
	}
	for ; trail != nil; end, trail = trail.from, trail.before {
		m.spans = append(m.spans, span{trail.symbol, trail.from, end})
	}
	slices.Reverse(m.spans)
	return nil
}

// summarize returns a reading's note on the match that was traced last.
func (m *matcher) summarize(p *partition, r *Reading) (n note) {
	var rows int64
	for _, s := range m.spans {
		if r.covers(s.symbol) {
			rows += s.to - s.from
		}
	}
	var skip int64
	switch needed := min(rows, int64(r.Offset)+1); r.Take {
	case First:
		rows = needed
	case Last:
		skip, rows = rows-needed, needed
	case Count, Fold:
	}
	for _, s := range m.spans {
		if !r.covers(s.symbol) {
			continue
		}
		for at := s.from + skip; at < s.to && rows > 0; at, rows = at+1, rows-1 {
			n.add(r, p.read(r, at))
		}
		skip = max(0, skip-(s.to-s.from))
	}
	return n
}
