package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A watch finds the triple patterns that nothing has matched. A pattern costs nothing once it has.
type watch struct {
	probes   []*probe
	bySource []*[]*probe // those still unmatched
}

type probe struct {
	plan.Use
	want    store.Triple
	matched bool
}

func newWatch(q plan.Query, dict *store.Dict) *watch {
	w := &watch{}
	for range len(q.Windows) + 1 {
		w.bySource = append(w.bySource, new([]*probe))
	}
	for _, use := range q.Uses(q.Body) {
		p := &probe{Use: use}
		for i, node := range use.Nodes() {
			p.want[i] = dict.Constant(term.Encode(node.Term))
		}
		w.probes, *w.bySource[use.Source] = append(w.probes, p), append(*w.bySource[use.Source], p)
	}
	return w
}

func (p *probe) admits(t store.Triple) bool {
	nodes := p.Nodes()
	agree := func(i, j int) bool { return !nodes[i].IsVar() || nodes[i].Var != nodes[j].Var || t[i] == t[j] }
	return agree(0, 1) && agree(0, 2) && agree(1, 2)
}

// unmatched returns the patterns that have matched in none of their sources.
func (w *watch) unmatched() []plan.Use {
	seen := map[sparql.TriplePattern]bool{}
	for _, p := range w.probes {
		seen[p.TriplePattern] = seen[p.TriplePattern] || p.matched
	}
	var uses []plan.Use
	for _, p := range w.probes {
		if !seen[p.TriplePattern] {
			uses, seen[p.TriplePattern] = append(uses, p.Use), true
		}
	}
	return uses
}

// watched shows the changes of a source to its unmatched patterns.
type watched struct {
	store.Feed
	waiting *[]*probe
}

func (w *watched) Triples(graph store.ID, triples []store.Triple, weight int64) {
	w.Feed.Triples(graph, triples, weight)
	if len(*w.waiting) == 0 || weight < 0 {
		return
	}
	*w.waiting = slices.DeleteFunc(*w.waiting, func(p *probe) bool {
		p.matched = p.Named == (graph != 0) && slices.ContainsFunc(triples, func(t store.Triple) bool { return p.want.Admits(t) && p.admits(t) })
		return p.matched
	})
}
