package jsonld

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// An event is a statement or, if it has no predicate, the opening of its graph.
type event struct {
	syntax.Quad
	group int
}

// A place is where statements are going.
type place struct {
	graph     term.Bytes // empty for the default graph
	muted     bool       // the graph's name is ill-formed, so its statements are dropped
	inElement bool       // within a node that has a graph
	// Events are passed on in the order of their groups, so that a graph that
	// is written inside another element does not split that element.
	group int
}

// A batch holds the statements and warnings of one item until the item is known to be valid.
type batch struct {
	doc  syntax.Document
	sink syntax.Sink

	events []event
	terms  []byte // outgrown arrays stay valid, since events refer to them
	place
	top    place // where an item starts
	last   place // the graph that was entered last by an item's own node
	groups int

	scope       []byte // starts each blank node of this message
	unlabelled  int
	flushedUpTo int // unlabelled nodes that the sink has seen

	warnings []warning
	warned   map[warningKey]bool
	warnedOf [len(losses)]int
}

func newBatch(doc syntax.Document, sink syntax.Sink) *batch {
	return &batch{doc: doc, sink: sink}
}

func (b *batch) startMessage(number int) {
	b.scope = append(append(b.scope[:0], byte(term.Blank)), b.doc.Scope...)
	b.scope = strconv.AppendInt(append(b.scope, '-'), int64(number), 10)
	b.flushedUpTo, b.top, b.last = 0, place{}, place{}
	b.discard()
}

// stayInLastGraph makes the rest of the message's items part of the graph of the item just flushed.
func (b *batch) stayInLastGraph() {
	b.top = b.last
	b.top.graph, b.top.group = slices.Clone(b.last.graph), 0
	b.place = b.top
}

// discard forgets everything since the last flush.
func (b *batch) discard() {
	b.events, b.terms, b.warnings = b.events[:0], b.terms[:0], b.warnings[:0]
	b.place, b.groups, b.unlabelled = b.top, 0, b.flushedUpTo
}

func (b *batch) flush() error {
	b.flushWarnings()
	byGroup := func(x, y event) int { return cmp.Compare(x.group, y.group) }
	if b.tangled() {
		slices.SortStableFunc(b.events, byGroup)
	}
	for i := range b.events {
		var err error
		if q := &b.events[i].Quad; q.Predicate == nil {
			err = b.sink.OpenGraph(q.Graph, q.Pos)
		} else {
			err = b.sink.Quad(q)
		}
		if err != nil {
			return err
		}
	}
	b.flushedUpTo = b.unlabelled
	b.discard()
	return nil
}

func (b *batch) tangled() bool {
	for i := 1; i < len(b.events); i++ {
		if b.events[i].group < b.events[i-1].group {
			return true
		}
	}
	return false
}

// state adds a statement, unless one of its terms was dropped.
func (b *batch) state(subject, predicate, object term.Bytes, pos, objectPos diag.Pos) {
	if subject == nil || predicate == nil || object == nil || b.muted {
		return
	}
	b.events = append(b.events, event{})
	e := &b.events[len(b.events)-1]
	e.Subject, e.Predicate, e.Object, e.Graph = subject, predicate, object, b.graph
	e.Pos, e.ObjectPos, e.group = pos, objectPos, b.group
}

// startElement comes before the statements about a node that has a graph. It
// returns the argument for endElement.
func (b *batch) startElement() place {
	outer := b.place
	if b.graph == nil {
		b.newGroup()
	}
	b.inElement = true
	return outer
}

func (b *batch) openGraph(name term.Bytes, pos diag.Pos) {
	if b.graph != nil {
		b.newGroup()
	}
	b.graph, b.muted = name, name == nil
	if name != nil {
		b.events = append(b.events, event{syntax.Quad{Graph: name, Pos: pos}, b.group})
	}
}

func (b *batch) endElement(outer place) {
	b.last, b.place = b.place, outer
	if !b.inElement {
		b.newGroup()
	}
}

func (b *batch) newGroup() {
	b.groups++
	b.group = b.groups
}

// since returns the term that starts at the given length of b.terms.
func (b *batch) since(start int) term.Bytes { return b.terms[start:len(b.terms):len(b.terms)] }

func (b *batch) freshBlank() term.Bytes {
	start := len(b.terms)
	b.unlabelled++
	b.terms = strconv.AppendInt(append(append(b.terms, b.scope...), '-'), int64(b.unlabelled), 10)
	return b.since(start)
}

// blank returns the node with the given label. JSON-LD allows any text there,
// so a byte that Turtle might refuse becomes a dot and two hexadecimal digits.
func (b *batch) blank(label string) term.Bytes {
	const digits = "0123456789ABCDEF"
	start := len(b.terms)
	b.terms = append(append(b.terms, b.scope...), '_')
	for _, c := range []byte(label) {
		if isLetter(c) || isDigit(c) || c == '_' || c == '-' {
			b.terms = append(b.terms, c)
		} else {
			b.terms = append(b.terms, '.', digits[c>>4], digits[c&0xF])
		}
	}
	return b.since(start)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
