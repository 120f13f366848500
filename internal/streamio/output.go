package streamio

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"io"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
)

// The syntaxes in which a stream can be written.
const (
	TriG        = "trig"
	NQuads      = "nquads"
	JSONLD      = "jsonld"   // one document
	JSONLDLines = "ndjsonld" // one document a line
)

// An Output writes a stream, and works out what it takes to read it back. Its writer only ever gets whole elements.
type Output struct {
	// Census covers the elements written.
	Census stream.Census

	w       io.Writer
	syntax  string
	buffer  bytes.Buffer
	writer  syntax.ElementWriter
	written int

	static   []term.Triple // waits to see the next element's name
	previous syntax.Element
	blanks   map[uint64]int // in which line each blank node stands, if lines have their own
	seed     maphash.Seed
	readBack
	cuts
}

const (
	bufferSize = 64 << 10
	maxStatic  = 1 << 14
)

// NewOutput returns an output in one of the syntaxes above.
func NewOutput(w io.Writer, syntaxName string, orders *partialorder.Bindings) *Output {
	o := &Output{w: w, syntax: syntaxName, seed: maphash.MakeSeed(), Census: stream.Census{Orders: orders, OrderOnly: true}}
	switch syntaxName {
	case NQuads:
		o.writer = write.NewNQuads(&o.buffer)
	case JSONLD:
		o.writer = jsonld.NewItemWriter(&o.buffer)
	case JSONLDLines:
		o.writer, o.blanks = jsonld.NewWriter(&o.buffer), map[uint64]int{}
	default:
		o.writer = newTriG(&o.buffer)
	}
	return o
}

func newTriG(w io.Writer) syntax.ElementWriter { return write.NewTriG(w, term.WellKnown()) }

// Write writes a graph once, with all its timestamps.
func (o *Output) Write(g stream.Graph) error {
	content := g.Content()
	if err := o.writeStatic(content.Name); err != nil {
		return err
	}
	if err := o.write(content); err != nil {
		return err
	}
	o.note(g, content)
	for i := range g {
		o.Census.Add(&g[i])
	}
	o.previous = *content
	return nil
}

// Static writes statements that belong to no element.
func (o *Output) Static(triples []term.Triple) error {
	if o.static = append(o.static, triples...); len(o.static) < maxStatic {
		return nil
	}
	return o.writeStatic("")
}

// writeStatic uses the default graph, but for statements about a neighbour's name,
// which a reader would take for annotations there. Those go in a graph with no timestamp.
func (o *Output) writeStatic(next term.Key) error {
	if len(o.static) == 0 {
		return nil
	}
	plain, apart := &syntax.Element{}, &syntax.Element{Name: term.Make(term.Blank, "static"+strconv.Itoa(o.written))}
	for _, t := range o.static {
		e := plain
		if t.Subject == o.previous.Name || t.Subject == next {
			e = apart
		}
		e.Graph = append(e.Graph, t)
		o.noteStatic(t, e == plain)
	}
	o.static = nil
	parts := []*syntax.Element{plain, apart}
	var opening *syntax.Element
	if o.syntax == JSONLDLines && o.written == 0 && o.staticPredicates[framing.TreeMember] {
		// Until a named graph has come, a line that has a time is one element, whatever members it lists.
		opening = &syntax.Element{Name: term.Make(term.Blank, "static")}
		parts = slices.Insert(parts, 0, opening)
	}
	for _, e := range parts {
		if len(e.Graph) == 0 && e != opening {
			continue
		}
		if err := o.write(e); err != nil {
			return err
		}
	}
	return nil
}

func (o *Output) write(e *syntax.Element) error {
	if err := o.checkBlanks(e); err != nil {
		return err
	}
	o.noteCuts(e)
	start := o.buffer.Len()
	if o.syntax == JSONLD {
		o.buffer.WriteByte("[,"[min(o.written-o.opened, 1)]) // in front, so that a line is complete before the next is known
	}
	if err := o.writer.WriteElement(e); err != nil {
		o.buffer.Truncate(start)
		return err
	}
	if o.written++; o.buffer.Len() < bufferSize {
		return nil
	}
	return o.Flush()
}

// checkBlanks refuses a blank node that an earlier line of JSON-LD has.
func (o *Output) checkBlanks(e *syntax.Element) error {
	if o.blanks == nil {
		return nil
	}
	for _, t := range slices.Concat(e.About, e.Graph) {
		for _, node := range [...]term.Key{t.Subject, t.Object} {
			if node.Tag() != term.Blank {
				continue
			}
			hash := maphash.Comparable(o.seed, node)
			if line, known := o.blanks[hash]; known && line != o.written {
				return &diag.Error{
					Cause:  "the blank node " + framing.Show(node) + " occurs in two elements, but each line of JSON-LD has blank nodes of its own",
					Remedy: "write one document, with --format jsonld",
				}
			}
			o.blanks[hash] = o.written
		}
	}
	return nil
}

// Flush passes on the elements written so far.
func (o *Output) Flush() error {
	_, err := o.buffer.WriteTo(o.w)
	return err
}

// Close ends the document and flushes it.
func (o *Output) Close() error {
	err := o.writeStatic("")
	if o.syntax == JSONLD {
		o.buffer.WriteString("[]\n"[min(o.written-o.opened, 1):])
	}
	return cmp.Or(err, o.Flush())
}
