package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A router is the [store.Feed] of one source. It hands each triple to the scans for its predicate.
type router struct {
	unnamed, named scans
	names          []*scan
	stars          map[string]*star // by their predicates
	// datasets belong to recomputed subtrees.
	datasets []store.Feed
}

func newRouter() *router { return &router{stars: map[string]*star{}} }

type scans struct {
	byPredicate []route // indexed by ID: the query's constants are interned first, so their IDs are small
	any         []*scan
}

// A route is where the triples of one predicate go.
type route struct {
	arms  []armOf
	scans []*scan
}

type armOf struct {
	star   *star
	number int
}

func (s *scans) route(predicate store.ID) *route {
	s.byPredicate = append(s.byPredicate, make([]route, max(0, int(predicate)+1-len(s.byPredicate)))...)
	return &s.byPredicate[predicate]
}

// A quad is a triple and then its graph.
type quad [4]store.ID

// A scan matches one pattern against quads.
type scan struct {
	terms  []wanted
	same   []move // pairs of positions with one variable
	moves  []move
	buffer []store.ID
	out    sink
}

type wanted struct {
	position int
	id       store.ID
}

func (r *router) Triples(graph store.ID, triples []store.Triple, weight int64) {
	s := &r.unnamed
	if graph != 0 {
		s = &r.named
	}
	for _, t := range triples {
		q := quad{t[0], t[1], t[2], graph}
		if int(t[1]) < len(s.byPredicate) {
			route := &s.byPredicate[t[1]]
			for _, a := range route.arms {
				a.star.change(a.number, t[0], t[2], weight)
			}
			for _, scan := range route.scans {
				scan.match(&q, weight)
			}
		}
		for _, scan := range s.any {
			scan.match(&q, weight)
		}
	}
	for _, dataset := range r.datasets {
		dataset.Triples(graph, triples, weight)
	}
}

func (r *router) Name(graph store.ID, weight int64) {
	for _, scan := range r.names {
		scan.match(&quad{3: graph}, weight)
	}
	for _, dataset := range r.datasets {
		dataset.Name(graph, weight)
	}
}

func (s *scan) match(q *quad, weight int64) {
	for _, w := range s.terms {
		if q[w.position] != w.id {
			return
		}
	}
	for _, m := range s.same {
		if q[m.to] != q[m.from] {
			return
		}
	}
	for _, m := range s.moves {
		s.buffer[m.to] = q[m.from]
	}
	s.out(s.buffer, weight)
}

// newScan matches nodes against a quad's positions. A zero node matches anything.
func (c *circuit) newScan(nodes [4]bgp.Node, columns []string, out sink) *scan {
	s := &scan{buffer: make([]store.ID, len(columns)), out: out}
	vars := make([]string, len(nodes))
	for position, node := range nodes {
		if !node.Term.IsZero() {
			s.terms = append(s.terms, wanted{position, c.dict.Constant(term.Encode(node.Term))})
		} else if first := slices.Index(vars, node.Var); node.IsVar() && first >= 0 {
			s.same = append(s.same, move{position, first})
		}
		vars[position] = node.Var
	}
	s.moves = moves(columns, vars)
	return s
}

func (c *circuit) scan(n *plan.Scan, columns []string, out sink) {
	s, p := &c.sources[n.Source].unnamed, n.Pattern
	if n.Graph != (bgp.Node{}) {
		s = &c.sources[n.Source].named
	}
	if p.Predicate.IsVar() {
		s.any = append(s.any, c.newScan([4]bgp.Node{p.Subject, p.Predicate, p.Object, n.Graph}, columns, out))
		return
	}
	route := s.route(c.dict.Constant(term.Encode(p.Predicate.Term)))
	route.scans = append(route.scans, c.newScan([4]bgp.Node{p.Subject, {}, p.Object, n.Graph}, columns, out))
}

func (c *circuit) names(n *plan.Names, columns []string, out sink) {
	r := c.sources[n.Source]
	r.names = append(r.names, c.newScan([4]bgp.Node{3: n.Graph}, columns, out))
}

func (c *circuit) values(n *plan.Values, columns []string, out sink) {
	table, out := c.dict.Table(len(n.Vars), n.Rows), rearranged(n.Vars, columns, out)
	c.starts = append(c.starts, func() {
		for row, count := range table.All() {
			out(row, count)
		}
	})
}
