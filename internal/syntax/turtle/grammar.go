package turtle

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A form is the way a subject is written, which decides what may follow it.
type form uint8

const (
	absent    form = iota
	plain          // an IRI, a label or "[]", any of which can name a graph
	described      // "[ … ]", which can be a statement by itself
	list
)

// block parses a directive, a graph or a statement of TriG or Turtle that starts with c.
func (p *parser) block(c int) {
	subject := p.subject(c)
	switch {
	case subject == plain && p.peek() == '{':
		p.braces(p.top.Subject)
	case subject != absent:
		p.predicatesOf(subject)
		p.i++
	case c == '{':
		p.braces(nil)
	case p.keyword("GRAPH", true):
		p.graphName()
		p.braces(p.top.Subject)
	default:
		if !p.directive() {
			p.noSubject()
		}
		return
	}
	p.started = true
}

// graphName parses what stands between GRAPH and the brace.
func (p *parser) graphName() {
	const remedy = "write GRAPH, an IRI or a blank node, and the statements in braces"
	q := &p.top
	c := p.peek()
	q.Pos = p.pos()
	if c == '[' {
		if p.i++; p.peek() != ']' {
			p.unexpected(`"]"`, remedy)
		}
		p.i++
		q.Subject = p.blanks.fresh(q.Subject[:0])
	} else if q.Subject = p.resource(q.Subject[:0], c); len(q.Subject) == 0 {
		p.unexpected("the name of a graph", remedy)
	}
	if p.peek() != '{' {
		p.unexpected(`"{"`, remedy)
	}
}

// braces parses the graph whose opening brace is next. The default graph has no name.
func (p *parser) braces(name []byte) {
	if p.dialect == Turtle {
		pos := p.pos()
		p.refuseJSON(pos)
		p.wrongDialect(pos, "graphs in braces", TriG)
	}
	p.brace = p.pos()
	p.i++
	if p.graph = append(p.graph, name...); len(name) > 0 {
		check(p.sink.OpenGraph(p.graph, p.top.Pos))
	}
	for c := p.peek(); c != '}'; c = p.peek() {
		p.top.Pos = p.pos()
		subject := p.subject(c)
		if subject == absent {
			p.noSubject()
		}
		if p.predicatesOf(subject); p.at(0) == '.' {
			p.i++
		}
	}
	p.i++
	p.graph, p.brace = p.graph[:0], diag.Pos{}
}

func (p *parser) inBraces() bool { return p.brace.Line > 0 }

// subject parses the subject that starts with c, if there is one.
func (p *parser) subject(c int) form {
	q := &p.top
	if c != '[' && c != '(' {
		if q.Subject = p.resource(q.Subject[:0], c); len(q.Subject) == 0 {
			return absent
		}
		return plain
	}
	var filled bool
	if q.Subject, filled = p.open(q.Subject[:0], c); filled {
		p.contents(c, q.Subject, q.Pos)
	}
	switch {
	case c == '(':
		return list
	case filled:
		return described
	default:
		return plain
	}
}

// predicatesOf parses the rest of a statement, up to the punctuation that ends it.
func (p *parser) predicatesOf(subject form) {
	if subject != described || !p.ends(p.peek()) {
		p.predicates(&p.top)
	}
}

// ends reports whether the next byte, c, ends the current list of predicates.
func (p *parser) ends(c int) bool {
	switch {
	case p.depth > 0:
		return c == ']'
	case p.inBraces():
		return c == '}' || c == '.' && !p.endsWithout('}')
	default:
		return c == '.'
	}
}

// predicates parses the predicates and objects of q's subject, up to the
// punctuation that ends them.
func (p *parser) predicates(q *syntax.Quad) {
	for c := p.peek(); ; {
		q.Predicate = p.predicate(q.Predicate[:0], c)
		if c = p.objects(q); c != ';' {
			return
		}
		for c == ';' {
			p.i++
			c = p.peek()
		}
		if p.ends(c) {
			return
		}
	}
}

// objects parses the objects of q's predicate, and returns the byte after them.
func (p *parser) objects(q *syntax.Quad) int {
	for {
		emitted := p.object(q, p.peek())
		c := p.peek()
		if c != ';' && c != ',' && !p.ends(c) {
			p.noPunctuation(q)
		}
		if !emitted {
			p.emit(q)
		}
		if c != ',' {
			return c
		}
		p.i++
	}
}

// object parses the object that starts with c. If other statements are nested
// in it, it emits q before them and reports true.
func (p *parser) object(q *syntax.Quad, c int) (emitted bool) {
	q.ObjectPos = p.pos()
	dst := q.Object[:0]
	switch {
	case c == '"' || c == '\'':
		q.Object = p.literal(dst)
	case c == '[' || c == '(':
		if q.Object, emitted = p.open(dst, c); emitted {
			p.emit(q)
			p.contents(c, q.Object, q.ObjectPos)
		}
	case c <= '9':
		q.Object = p.number(dst)
	default:
		if q.Object = p.objectNode(dst, c); len(q.Object) == 0 {
			q.Object = p.boolean(dst)
		}
	}
	if len(q.Object) == 0 {
		p.noObject()
	}
	return emitted
}

// open consumes the bracket or parenthesis c and appends the node it stands
// for. If it encloses nothing, open consumes its counterpart too.
func (p *parser) open(dst []byte, c int) (node []byte, filled bool) {
	if p.depth == limit.Nesting.Max {
		p.fail(p.pos(), fmt.Sprintf("brackets and lists are nested deeper than %v", limit.Nesting),
			"give the inner nodes labels, and describe them in statements of their own")
	}
	p.i++
	switch next := p.peek(); {
	case next == eof:
		p.cutShort()
	case c == '(' && next == ')':
		p.i++
		return append(dst, term.Nil...), false
	case c == '[' && next == ']':
		p.i++
		return p.blanks.fresh(dst), false
	}
	return p.blanks.fresh(dst), true
}

// contents parses what the bracket or parenthesis c at pos says about node, and its counterpart.
func (p *parser) contents(c int, node []byte, pos diag.Pos) {
	if p.depth == len(p.nested) {
		p.nested = append(p.nested, new(syntax.Quad))
	}
	q := p.nested[p.depth]
	q.Subject, q.Pos = append(q.Subject[:0], node...), pos
	p.depth++
	if c == '[' {
		p.predicates(q)
	} else {
		p.items(q)
	}
	p.depth--
	p.i++
}

// items parses a list whose first cell is q's subject, up to the closing parenthesis.
func (p *parser) items(q *syntax.Quad) {
	opened := q.Pos
	for c := p.peek(); ; {
		q.Predicate = append(q.Predicate[:0], term.First...)
		emitted := p.object(q, c)
		c = p.peek()
		if p.endsWithout(')') || c == ',' || c == ';' || c == '.' && class[p.at(1)]&digit == 0 {
			p.noItem(opened)
		}
		if !emitted {
			p.emit(q)
		}
		q.Predicate, q.ObjectPos = append(q.Predicate[:0], term.Rest...), p.pos()
		if c == ')' {
			q.Object = append(q.Object[:0], term.Nil...)
			p.emit(q)
			return
		}
		q.Object = p.blanks.fresh(q.Object[:0])
		p.emit(q)
		q.Subject, q.Object, q.Pos = q.Object, q.Subject, q.ObjectPos
	}
}
