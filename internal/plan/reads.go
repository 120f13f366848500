package plan

import (
	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
)

// Reads says which parts of a source can matter to a query. The rest can be dropped unseen.
type Reads struct {
	All        bool              // triples with any predicate
	Predicates map[term.Key]bool // or else with these
	Named      bool              // named graphs, beside the default graph
}

// Wants reports whether triples with a predicate can matter.
func (r *Reads) Wants(predicate term.Key) bool { return r.All || r.Predicates[predicate] }

// Any reports whether anything of the source can matter.
func (r *Reads) Any() bool { return r.All || r.Named || len(r.Predicates) > 0 }

// Include adds what other reads.
func (r *Reads) Include(other Reads) {
	r.All, r.Named = r.All || other.All, r.Named || other.Named
	for predicate := range other.Predicates {
		r.add(bgp.Const(predicate.Term()))
	}
}

func (r *Reads) add(predicate bgp.Node) {
	if predicate.IsVar() {
		r.All = true
		return
	}
	if r.Predicates == nil {
		r.Predicates = map[term.Key]bool{}
	}
	r.Predicates[term.Encode(predicate.Term)] = true
}

// A Use is a triple pattern, or one step of a path, with where it is matched.
type Use struct {
	sparql.TriplePattern
	Source int
	Named  bool     // inside GRAPH
	Graph  bgp.Node // what follows that keyword
}

// Uses returns the triple patterns in op, a part of the query.
func (q Query) Uses(op sparql.Op) []Use {
	var uses []Use
	q.visit(op, 0, bgp.Node{}, func(op sparql.Op, source int, graph bgp.Node) {
		for _, t := range triplesOf(op) {
			uses = append(uses, Use{t, source, graph != bgp.Node{}, graph})
		}
	})
	return uses
}

func triplesOf(op sparql.Op) []sparql.TriplePattern {
	switch op := op.(type) {
	case *sparql.BGP:
		return op.Triples
	case *sparql.PathPattern:
		return steps(op.Path, op.Pos)
	default:
		return nil
	}
}

func steps(path *sparql.Path, pos diag.Pos) []sparql.TriplePattern {
	step := sparql.TriplePattern{Triple: bgp.Triple{Subject: bgp.Var(".from"), Predicate: bgp.Var(".by"), Object: bgp.Var(".to")}, Pos: pos}
	if path.Kind == sparql.Link {
		step.Predicate = bgp.Const(path.IRIs[0])
	}
	if len(path.Parts) == 0 {
		return []sparql.TriplePattern{step}
	}
	var all []sparql.TriplePattern
	for _, part := range path.Parts {
		all = append(all, steps(part, pos)...)
	}
	return all
}

// Reads returns what op, a part of the query, reads of each source.
func (q Query) Reads(op sparql.Op) []Reads {
	reads := make([]Reads, len(q.Windows)+1)
	q.visit(op, 0, bgp.Node{}, func(op sparql.Op, source int, graph bgp.Node) {
		r := &reads[source]
		r.Named = r.Named || graph != bgp.Node{}
		for _, t := range triplesOf(op) {
			r.add(t.Predicate)
		}
		// A path of no steps links every node of the graph to itself.
		if p, ok := op.(*sparql.PathPattern); ok && p.Subject.IsVar() && p.Object.IsVar() {
			r.All = r.All || hasKind(p.Path, sparql.ZeroOrOne, sparql.ZeroOrMore)
		}
	})
	return reads
}

// UnusedWindows returns the windows in which no part of the query is matched.
func (q Query) UnusedWindows() []*sparql.Window {
	used := make([]bool, len(q.Windows)+1)
	q.visit(q.Body, 0, bgp.Node{}, func(_ sparql.Op, source int, _ bgp.Node) { used[source] = true })
	var unused []*sparql.Window
	for i, w := range q.Windows {
		if !used[i+1] && !w.Default && q.Form != sparql.Describe {
			unused = append(unused, w)
		}
	}
	return unused
}

// visit calls each for op and all below it, once for each source in which it is matched. graph is zero outside GRAPH.
func (q Query) visit(op sparql.Op, source int, graph bgp.Node, each func(op sparql.Op, source int, graph bgp.Node)) {
	switch each(op, source, graph); op := op.(type) {
	case *sparql.InWindow:
		for _, source := range q.Sources(op.Name) {
			q.visit(op.In, source, bgp.Node{}, each)
		}
		return
	case *sparql.Graph:
		graph = op.Name
	}
	for _, in := range operands(op) {
		q.visit(in, source, graph, each)
	}
}
