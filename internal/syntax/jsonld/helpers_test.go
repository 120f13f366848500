package jsonld

import (
	"fmt"
	"io"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A record is a sink that keeps all that it is told.
type record struct {
	events    []string // short forms of the calls, in order
	positions []string // of each statement
	quads     []rdf.Quad
	warnings  []string
	expanded  int
	err       error
}

var abbreviations = strings.NewReplacer("http://e/", "", term.XSD, "xsd:", term.RDF, "rdf:")

func short(b term.Bytes) string { return abbreviations.Replace(b.Key().String()) }

func (r *record) OpenGraph(name term.Bytes, _ diag.Pos) error {
	r.events = append(r.events, "open "+short(name))
	return nil
}

func (r *record) Quad(q *syntax.Quad) error {
	text := short(q.Subject) + " " + short(q.Predicate) + " " + short(q.Object)
	if len(q.Graph) > 0 {
		text += " " + short(q.Graph)
	}
	r.events = append(r.events, text)
	r.positions = append(r.positions, fmt.Sprintf("%d:%d %d:%d", q.Pos.Line, q.Pos.Column, q.ObjectPos.Line, q.ObjectPos.Column))
	triple := term.Triple{Subject: q.Subject.Key(), Predicate: q.Predicate.Key(), Object: q.Object.Key()}
	r.quads = append(r.quads, rdf.Quad{Triple: triple.Decode(), Graph: q.Graph.Key().Term()})
	return nil
}

func (r *record) EndMessage() error {
	r.events = append(r.events, "end")
	return nil
}

// An option changes a reader before it starts.
type option func(*reader)

func general(r *reader) { r.expandAll = true }
func direct(*reader)    {}

// unheld makes every top-level graph count as large.
func unheld(r *reader) { r.hold = 0 }

var bothPaths = map[string]option{"direct": direct, "general": general}

func testDocument() syntax.Document {
	return syntax.Document{File: "in", Base: "http://e/", Scope: "s"}
}

func readFrom(in io.Reader, doc syntax.Document, lines bool, options ...option) *record {
	rec := &record{}
	doc.Warn = func(w *diag.Error) { rec.warnings = append(rec.warnings, w.Error()) }
	r := newReader(in, doc, rec, lines)
	for _, o := range options {
		o(r)
	}
	rec.err = r.read()
	rec.expanded = r.expanded
	return rec
}

func read(text string, options ...option) *record {
	return readFrom(strings.NewReader(text), testDocument(), false, options...)
}

func readLines(text string, options ...option) *record {
	return readFrom(strings.NewReader(text), testDocument(), true, options...)
}

// vocab starts a document in which every key is defined.
const vocab = `{"@context":{"@vocab":"http://e/"},`
