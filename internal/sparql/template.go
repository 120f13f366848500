package sparql

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A template is CONSTRUCT's, as written.
type template struct {
	outside, inside block // of GRAPH
	graph           bgp.Node
	graphPos        diag.Pos // zero if there is no GRAPH
}

func newTemplate() *template {
	b := block{template: true, blanks: map[string]blankLabel{}}
	return &template{outside: b, inside: b}
}

func (p *parser) constructQuery() {
	q := p.query
	q.Form = Construct
	pos := p.next().pos
	p.streamOperator()
	if !p.at("{") {
		p.constructWhere(pos)
		return
	}
	t := p.template()
	p.datasetClauses()
	p.projectAll(pos, p.whereClause())
	if t.graphPos.Line == 0 {
		q.Template = withBlankNodes(t.outside.patterns())
		return
	}
	t.checkElement(q)
	q.Template = withBlankNodes(t.inside.patterns())
}

// constructWhere reads the short form, whose pattern is its template.
func (p *parser) constructWhere(pos diag.Pos) {
	p.datasetClauses()
	p.expect("WHERE", "write CONSTRUCT { template } WHERE { pattern }")
	b := &newTemplate().outside
	at := At{p.enter("{", "put the pattern between { and }")}
	p.templateTriples(b, "CONSTRUCT WHERE takes only triple patterns; for more, write CONSTRUCT { template } WHERE { pattern }")
	p.leave()
	p.projectAll(pos, &BGP{At: at, Triples: b.patterns()})
	p.query.Template = withBlankNodes(b.patterns())
}

const onlyTriples = "a template holds only triples; match, filter and compute in WHERE"

// templateTriples reads up to a closing brace, or up to one of the given keywords.
func (p *parser) templateTriples(b *block, remedy string, until ...string) {
	for !p.at("}") && !p.at(until...) {
		if p.is("WHERE", "FROM") {
			remedy = p.closeFirst()
		}
		if !p.atNode() {
			panic(p.unexpected(`a triple pattern or "}"`, remedy))
		}
		p.triples(b)
	}
}

func (p *parser) template() *template {
	t := newTemplate()
	p.enter("{", "")
	for !p.at("}") {
		p.templateTriples(&t.outside, onlyTriples, "GRAPH")
		if p.at("GRAPH") {
			p.templateGraph(t)
		}
	}
	p.leave()
	return t
}

func (p *parser) templateGraph(t *template) {
	pos := p.next().pos
	var name bgp.Node
	if p.tok.kind == tokBlank || p.at("[") {
		name = p.node(&t.outside, func(bgp.Node) {})
	} else {
		name = p.variableOrIRI()
	}
	if t.graphPos.Line > 0 && name != t.graph {
		panic(refuse(pos, "the template has a second graph, but each evaluation makes one element", "unite the graphs, or write a statement for each"))
	}
	t.graph, t.graphPos = name, pos
	p.enter("{", "put the graph's triples between { and }")
	p.templateTriples(&t.inside, onlyTriples)
	p.leave()
	p.accept(".")
}

// checkElement checks a template that spells out the element which each
// evaluation emits. Beside its GRAPH it may have only what that element gets in
// any case: the time of the evaluation. So the GRAPH's content says it all.
func (t *template) checkElement(q *Query) {
	if len(q.Windows) == 0 {
		panic(refuse(t.graphPos, "only a continuous query can have GRAPH in its template", "delete GRAPH and its braces"))
	}
	for i, triple := range t.outside.patterns() {
		if i > 0 || triple.Subject != t.graph || triple.Predicate != bgp.Const(term.GeneratedAtTime.Term()) {
			panic(refuse(triple.Pos, "beside GRAPH, a template can have only that graph's prov:generatedAtTime", "move this triple inside the GRAPH"))
		}
		if !triple.Object.IsVar() || Hidden(triple.Object.Var) || !isNowOrUnbound(q.Body, triple.Object.Var) {
			panic(refuse(triple.Pos, "an emitted element always has the time of its evaluation", "delete this triple or bind its object to NOW(); other times go inside the GRAPH"))
		}
	}
}

// isNowOrUnbound reports whether nothing in op but BIND(NOW() AS name) binds a variable.
func isNowOrUnbound(op Op, name string) bool {
	if extend, ok := op.(*Extend); ok && extend.Var == name {
		now, ok := extend.Expr.(*Call)
		return ok && now.Name == "NOW"
	}
	if graph, ok := op.(*Graph); ok && graph.Name.Var == name {
		return false
	}
	inputs := Inputs(op)
	if len(inputs) == 0 {
		return !slices.Contains(InScope(op), name)
	}
	return !slices.ContainsFunc(inputs, func(in Op) bool { return !isNowOrUnbound(in, name) })
}

// patterns returns the triples of a block that has no paths.
func (b *block) patterns() []TriplePattern {
	var triples []TriplePattern
	for _, op := range b.ops {
		if pattern, ok := op.(*BGP); ok {
			triples = append(triples, pattern.Triples...)
		}
	}
	return triples
}

// withBlankNodes turns the hidden variables of triples into blank nodes.
func withBlankNodes(triples []TriplePattern) []TriplePattern {
	for i := range triples {
		for _, node := range []*bgp.Node{&triples[i].Subject, &triples[i].Object} {
			if Hidden(node.Var) {
				*node = bgp.Const(rdf.Blank(node.Var[1:]))
			}
		}
	}
	return triples
}
