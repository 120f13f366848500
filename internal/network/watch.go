package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A probe finds out whether anything matches a triple pattern. It costs nothing once something has.
type probe struct {
	plan.Use
	want    store.Triple
	graph   store.ID // if the pattern names its graph
	matched bool
	number  int // among the statement's probes at its place
}

// watch sets a probe for each of the statement's patterns.
func (s *Statement) watch() {
	for _, use := range s.Uses(s.Body) {
		p, list := &probe{Use: use}, &s.waiting
		if last := len(s.probes) - 1; last >= 0 && s.probes[last].Pos == use.Pos {
			p.number = s.probes[last].number + 1
		}
		for i, node := range use.Nodes() {
			p.want[i] = s.network.dict.Constant(term.Encode(node.Term))
		}
		if p.graph = s.network.dict.Constant(term.Encode(use.Graph.Term)); use.Source > 0 {
			list = &s.cohort.waiting[use.Source-1]
		} else if s.joinsStreams() {
			s.unstreamed = append(s.unstreamed, new(*p))
		}
		s.probes, *list = append(s.probes, p), append(*list, p)
	}
}

// joinsStreams reports whether the statement has FROM STREAM.
func (s *Statement) joinsStreams() bool {
	return slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return w.Default })
}

// streamed reports whether a scan reads a window, or has matched a triple that FROM STREAM brought.
func (s *Statement) streamed(scan *plan.Scan) bool {
	return scan.Source > 0 || s.joinsStreams() && !slices.ContainsFunc(s.unstreamed, func(p *probe) bool { return p.Pos == scan.Pattern.Pos && p.Predicate == scan.Pattern.Predicate })
}

func (p *probe) admits(t store.Triple) bool {
	nodes := p.Nodes()
	agree := func(i, j int) bool { return !nodes[i].IsVar() || nodes[i].Var != nodes[j].Var || t[i] == t[j] }
	return agree(0, 1) && agree(0, 2) && agree(1, 2)
}

// unmatchedUses returns the patterns that have matched in none of their sources.
func (s *Statement) unmatchedUses() []plan.Use {
	seen := map[sparql.TriplePattern]bool{}
	for _, p := range s.probes {
		seen[p.TriplePattern] = seen[p.TriplePattern] || p.matched
	}
	var uses []plan.Use
	for _, p := range s.probes {
		if !seen[p.TriplePattern] {
			uses, seen[p.TriplePattern] = append(uses, p.Use), true
		}
	}
	return uses
}

// A waitingList is the probes of one source that have not matched yet. It is a [store.Feed].
type waitingList []*probe

func (w *waitingList) Triples(graph store.ID, triples []store.Triple, weight int64) {
	if len(*w) == 0 || weight < 0 {
		return
	}
	*w = slices.DeleteFunc(*w, func(p *probe) bool {
		p.matched = p.matched || p.Named == (graph != 0) && (p.graph == 0 || p.graph == graph) &&
			slices.ContainsFunc(triples, func(t store.Triple) bool { return p.want.Admits(t) && p.admits(t) })
		return p.matched
	})
}

func (*waitingList) Name(store.ID, int64) {}
