package sparql

import (
	"fmt"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
)

var (
	rdfType  = term.Type.Term()
	rdfFirst = bgp.Const(term.First.Term())
	rdfRest  = bgp.Const(term.Rest.Term())
	rdfNil   = bgp.Const(term.Nil.Term())
)

const (
	nodeForms = `write a variable as ?name, an IRI as prefix:name or <iri>, and a string in quotes`
	noHyphens = `a variable's name cannot contain "-"; use "_"`
)

// A block collects the triples of one basic graph pattern, or of a template, in
// the order of the text. In both, blank nodes are hidden variables.
type block struct {
	template bool
	number   int  // tells the patterns of a statement apart
	ops      []Op // each a *BGP or a *PathPattern
	size     int  // the triples and paths in ops
	blanks   map[string]blankLabel
}

// A blankLabel is the first use of a blank node's label.
type blankLabel struct {
	variable string
	block    int
	pos      diag.Pos
}

func (p *parser) newBlock() *block {
	p.patterns++
	return &block{number: p.patterns, blanks: p.blanks}
}

// count admits one more triple or path. Their number is bounded because they become a chain of joins.
func (b *block) count(pos diag.Pos) {
	if b.size++; b.size > maxHeight {
		panic(refuse(pos, fmt.Sprintf("the pattern has more triples than the limit of %d", maxHeight), "split the query"))
	}
}

func (b *block) addTriple(subject, predicate, object bgp.Node, pos diag.Pos) {
	b.count(pos)
	var last *BGP
	if len(b.ops) > 0 {
		last, _ = b.ops[len(b.ops)-1].(*BGP)
	}
	if last == nil {
		last = &BGP{At: At{pos}}
		b.ops = append(b.ops, last)
	}
	last.Triples = append(last.Triples, TriplePattern{Triple: bgp.Triple{Subject: subject, Predicate: predicate, Object: object}, Pos: pos})
}

func (p *parser) atNode() bool {
	return p.atVariableOrIRI() || p.tok.kind == tokBlank || p.atLiteral() || p.at("[", "(")
}

// triples reads a subject, all that is said of it, and the dot after that, if any.
func (p *parser) triples(b *block) {
	start, before := p.tok.pos, b.size
	subject := p.node(b, func(bgp.Node) {})
	if described := b.size > before; !described || p.atVerb() {
		p.properties(b, subject)
	}
	if pattern, ok := b.ops[0].(*BGP); ok && before == 0 {
		pattern.Pos = start
	}
	switch {
	case p.accept("."):
	case p.at("/"):
		panic(refuse(p.tok.pos, `unexpected "/" after an object`, `in a prefixed name, write it as \/`))
	case p.atNode() || p.atTypeKeyword():
		panic(refuse(p.tok.pos, `a "." is missing before `+describe(p.tok), `end each triple pattern with a dot, or with ";" if the next has the same subject`))
	}
}

func (p *parser) atVerb() bool {
	return p.atVariableOrIRI() || p.atTypeKeyword() || p.at("^", "!", "(")
}

// atTypeKeyword looks for the one keyword that has a letter case.
func (p *parser) atTypeKeyword() bool { return p.tok.kind == tokWord && p.tok.text == "a" }

// properties reads predicates, each with its objects.
func (p *parser) properties(b *block, subject bgp.Node) {
	var semicolon diag.Pos
	for {
		line := p.tok.pos.Line
		link := p.verb(b, subject)
		for more := true; more; more = p.accept(",") {
			if !p.atNode() {
				panic(p.missingObject())
			}
			p.node(b, link)
		}
		if semicolon.Line > 0 && p.tok.pos.Line == line && p.atNode() {
			panic(refuse(p.tok.pos, describe(p.tok)+` is a third term after ";", which keeps the subject`, `to start a new subject, change the ";" at `+describePos(semicolon)+` to "."`))
		}
		if !p.at(";") {
			return
		}
		for p.at(";") {
			semicolon = p.next().pos
		}
		if !p.atVerb() {
			return
		}
	}
}

func (p *parser) missingObject() refusal {
	if p.at(".", ";", "}", "]") {
		return p.unexpected("an object", `a triple pattern has a subject, a predicate and an object; only after ";" is the subject left out`)
	}
	if p.at("{") {
		return p.unexpected("an object", "paths have no {n,m}: repeat a step with *, + or ?")
	}
	return p.unexpected("an object", nodeForms)
}

// verb reads a predicate or a path, and returns the function that links subject to an object by it.
func (p *parser) verb(b *block, subject bgp.Node) func(object bgp.Node) {
	pos := p.tok.pos
	switch {
	case p.tok.kind == tokVariable:
		predicate := bgp.Var(p.next().value)
		return func(object bgp.Node) { b.addTriple(subject, predicate, object, pos) }
	case p.at("{"):
		panic(p.unexpected("a predicate", "put WINDOW or GRAPH before the name"))
	case p.at("-"):
		panic(p.unexpected("a predicate", noHyphens))
	case !p.atVerb():
		panic(p.unexpected("a predicate", `write it as ?name, prefix:name, <iri>, or "a" for rdf:type`))
	}
	path := p.path()
	if b.template && path.Kind != Link {
		panic(refuse(pos, "a template cannot have a property path", "match the path in WHERE, and give the template one predicate"))
	}
	return func(object bgp.Node) { p.addPath(b, subject, path, object, pos) }
}

// node reads a subject, an object or a list's member. It passes the node to
// link before it adds any triples that describe it, to keep them in written order.
func (p *parser) node(b *block, link func(bgp.Node)) bgp.Node {
	var node bgp.Node
	switch {
	case p.at("[", "("):
		return p.bracketedNode(b, link)
	case p.tok.kind == tokBlank:
		node = p.labelledNode(b)
	case p.atLiteral():
		node = bgp.Const(p.literal())
	case p.atVariableOrIRI():
		node = p.variableOrIRI()
	default:
		panic(p.unexpected("a variable, an IRI, a literal or a blank node", nodeForms))
	}
	link(node)
	return node
}

func (p *parser) blankNode() bgp.Node { return bgp.Var(p.hidden("b")) }

func (p *parser) labelledNode(b *block) bgp.Node {
	t := p.next()
	label, seen := b.blanks[t.value]
	if !seen {
		label = blankLabel{variable: p.blankNode().Var, block: b.number, pos: t.pos}
		b.blanks[t.value] = label
	}
	if label.block != b.number {
		panic(refuse(t.pos, fmt.Sprintf("blank node %s is already used in another basic graph pattern, at %s", brief(t.text), describePos(label.pos)), "use a variable to join patterns"))
	}
	return bgp.Var(label.variable)
}

// bracketedNode reads [ properties ] or ( members ).
func (p *parser) bracketedNode(b *block, link func(bgp.Node)) bgp.Node {
	list := p.at("(")
	p.enter(p.tok.text, "")
	node := rdfNil
	if !list || !p.at(")") {
		node = p.blankNode()
	}
	link(node)
	if list {
		p.members(b, node)
	} else if !p.at("]") {
		p.properties(b, node)
	}
	p.leave()
	return node
}

func (p *parser) members(b *block, cell bgp.Node) {
	for cell != rdfNil {
		pos := p.tok.pos
		p.node(b, func(member bgp.Node) { b.addTriple(cell, rdfFirst, member, pos) })
		rest := rdfNil
		if !p.at(")") {
			rest = p.blankNode()
		}
		b.addTriple(cell, rdfRest, rest, pos)
		cell = rest
	}
}
