// Package turtle reads TriG, Turtle, N-Quads and N-Triples, with or without
// RDF Messages. UTF-8 text goes in, in pieces of any size, and statements come
// out as soon as they are complete, in buffers that the next statement reuses.
package turtle

import (
	"io"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
)

// A Dialect is one syntax of the Turtle family.
type Dialect uint8

// The dialects.
const (
	TriG Dialect = iota
	Turtle
	NQuads
	NTriples
)

// String returns the name of the syntax.
func (d Dialect) String() string {
	return [...]string{"TriG", "Turtle", "N-Quads", "N-Triples"}[d]
}

func (d Dialect) lineBased() bool { return d == NQuads || d == NTriples }

// Read passes the document in r to sink. It asks r for more only when it can do
// nothing else, and passes a statement on only when the punctuation after it
// shows that its terms are whole. Bad input gives a [*diag.Error]; an error from
// r or sink is returned as it is.
func Read(r io.Reader, d Dialect, doc syntax.Document, sink syntax.Sink) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	p := &parser{input: newInput(r, doc.File), dialect: d, sink: sink, base: doc.Base, blanks: blanks{scope: doc.Scope}}
	if p.skip, p.midway = doc.Skip, doc.Midway; p.skip != nil {
		p.documentSkipping()
	} else {
		p.document()
	}
	return nil
}

// A stop is the panic that carries an error out to [Read], which spares the
// scanner a test after every token.
type stop struct {
	err     error
	mistake *diag.Error // err again, if it is bad syntax that can be skipped
}

func check(err error) {
	if err != nil {
		panic(stop{err: err})
	}
}

// A parser holds the state of one reading. A method that takes dst appends a
// term's key to that empty buffer and returns it.
type parser struct {
	input
	dialect Dialect
	sink    syntax.Sink
	skip    func(*diag.Error, []byte) error // may be nil

	base     string
	prefixes prefixes
	memory   memory
	blanks   blanks
	started  bool // the document, or its current message, has a statement

	// The statements under construction own the buffers of their terms.
	top    syntax.Quad
	nested []*syntax.Quad // one for each level of brackets and lists
	depth  int            // how many of nested are in use

	graph   []byte   // the name of the current graph
	brace   diag.Pos // where that graph opened, or zero outside braces
	scratch []byte
}

func (p *parser) document() {
	for c := p.next(); c != eof; c = p.next() {
		p.top.Pos = p.pos()
		if p.dialect.lineBased() {
			if p.skip != nil && p.blanks.message == 0 {
				p.setMark()
			}
			p.line(c)
		} else {
			p.block(c)
		}
	}
	if p.blanks.message > 0 && p.started {
		check(p.sink.EndMessage())
	}
}

// next is peek at the top level.
func (p *parser) next() int {
	p.between = true
	c := p.peek()
	p.between = false
	return c
}

func (p *parser) emit(q *syntax.Quad) {
	q.Graph = p.graph
	check(p.sink.Quad(q))
}
