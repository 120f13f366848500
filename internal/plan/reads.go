package plan

import (
	"github.com/rdfstream/rsp/bgp"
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

func (r *Reads) addPath(path *sparql.Path) {
	if path.Kind == sparql.Link {
		r.add(bgp.Const(path.IRIs[0]))
	}
	r.All = r.All || path.Kind == sparql.NegatedSet
	for _, part := range path.Parts {
		r.addPath(part)
	}
}

// Reads returns what op, a part of the query, reads of each source.
func (q Query) Reads(op sparql.Op) []Reads {
	reads := make([]Reads, len(q.Windows)+1)
	q.read(reads, op, 0)
	return reads
}

func (q Query) read(reads []Reads, op sparql.Op, source int) {
	r := &reads[source]
	switch op := op.(type) {
	case *sparql.BGP:
		for _, t := range op.Triples {
			r.add(t.Predicate)
		}
	case *sparql.PathPattern:
		r.addPath(op.Path)
		// A path of no steps links every node of the graph to itself.
		r.All = r.All || op.Subject.IsVar() && op.Object.IsVar() && hasKind(op.Path, sparql.ZeroOrOne, sparql.ZeroOrMore)
	case *sparql.Graph:
		r.Named = true
	case *sparql.InWindow:
		for _, window := range q.Sources(op.Name) {
			q.read(reads, op.In, window)
		}
		return
	}
	for _, in := range operands(op) {
		q.read(reads, in, source)
	}
}
