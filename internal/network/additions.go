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
	var ids []store.Triple
	for _, t := range triples {
		if n.static.reads.Wants(t.Predicate) {
			ids = append(ids, n.dict.InternTriple(t))
			n.dict.HoldAll(ids[len(ids)-1][:], 1)
		}
	}
	streams := []string{in.Stream}
	for _, c := range n.sorted {
		if !slices.ContainsFunc(c.declared, func(w *sparql.Window) bool { return slices.Contains(streams, w.Stream) }) {
			continue
		}
		after := in.Frontier()
		if slices.ContainsFunc(c.declared, func(w *sparql.Window) bool { return w.Stream == in.Stream && slide.Spec(w.Spec).Waits() }) {
			after = after.Add(-1)
		}
		for _, s := range c.statements {
			s.additions, streams = append(s.additions, addition{after, ids}), append(streams, s.Name)
		}
		c.schedule.Touch(after)
	}
}

func (s *Statement) applyAdditions(t timestamp.Instant) {
	s.additions = slices.DeleteFunc(s.additions, func(a addition) bool {
		if a.after < t {
			s.network.static.views[slices.Index(s.network.Statements, s)].Triples(0, a.triples, 1)
		}
		return a.after < t
	})
}
