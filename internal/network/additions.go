package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An addition is static data that a stream carried. The evaluations after its time see it.
type addition struct {
	after   timestamp.Instant
	triples []store.Triple
}

// AddStatic adds triples to the default graph of the statements that depend on
// this input, for the evaluations that the input has not yet completed. Going by
// the input's own frontier keeps results apart from how far other inputs have come.
func (in *Input) AddStatic(triples []term.Triple) {
	n := in.network
	n.static.mustBeOpen()
	var ids []store.Triple
	for _, t := range triples {
		if n.static.reads.Wants(t.Predicate) {
			ids = append(ids, n.dict.InternTriple(t))
			n.dict.HoldAll(ids[len(ids)-1][:], 1)
		}
	}
	for _, st := range n.stages {
		if st.node != nil && st.node.Lookup != nil && n.expand(st.origins).has(in) {
			st.additions = append(st.additions, addition{in.Frontier(), ids})
		}
	}
	for _, c := range n.sorted {
		if !n.expand(c.origins).has(in) {
			continue
		}
		after := in.Frontier()
		if slices.ContainsFunc(c.declared, func(w *sparql.Window) bool { return w.Stream == in.Stream && slide.SpecOf(w.Spec).Waits() }) {
			after = after.Add(-1)
		}
		for _, s := range c.statements {
			s.additions = append(s.additions, addition{after, ids})
		}
		c.schedule.Touch(after)
	}
}

func (s *Statement) applyAdditions(t timestamp.Instant) {
	if len(s.additions) > 0 {
		s.additions = apply(s.additions, t, s.network.static.views[slices.Index(s.network.Statements, s)])
	}
}

func (st *stage) applyAdditions(t timestamp.Instant) {
	st.additions = apply(st.additions, t, st.node.Lookup.Data)
}

// apply passes on the additions that are due at a time, and returns the others.
func apply(additions []addition, t timestamp.Instant, to store.Feed) []addition {
	return slices.DeleteFunc(additions, func(a addition) bool {
		if a.after < t {
			to.Triples(0, a.triples, 1)
		}
		return a.after < t
	})
}
