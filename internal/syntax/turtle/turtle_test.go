package turtle_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
)

var shorten = strings.NewReplacer(term.XSD, "xsd:", term.RDF, "rdf:")

// A recorder is a sink that writes each call down as a line.
type recorder struct{ calls []string }

func (r *recorder) OpenGraph(name term.Bytes, pos diag.Pos) error {
	r.calls = append(r.calls, fmt.Sprintf("graph %s %v", name.View(), pos))
	return nil
}

func (r *recorder) Quad(q *syntax.Quad) error {
	terms := fmt.Sprintf("%s %s %s %s", q.Subject.View(), q.Predicate.View(), q.Object.View(), q.Graph.View())
	r.calls = append(r.calls, fmt.Sprint(shorten.Replace(strings.TrimSpace(terms)), " ", q.Pos, q.ObjectPos))
	return nil
}

func (r *recorder) EndMessage() error {
	r.calls = append(r.calls, "end")
	return nil
}

var document = syntax.Document{File: "in", Scope: "d"}

func record(r io.Reader, d turtle.Dialect) ([]string, error) {
	var sink recorder
	err := turtle.Read(r, d, document, &sink)
	return sink.calls, err
}

var samples = []struct {
	name    string
	dialect turtle.Dialect
	text    string
	want    []string
}{
	{"graphs", turtle.TriG, "PREFIX : <x:>\n:g { :s a :C, _:n ; :p 1.5 . }\ngraph [] {}\n{ :s :p true }\n", []string{
		"graph <x:g> {2 1}",
		"<x:s> <rdf:type> <x:C> <x:g> {2 6} {2 11}",
		"<x:s> <rdf:type> _:d_n <x:g> {2 6} {2 15}",
		`<x:s> <x:p> "1.5"^^<xsd:decimal> <x:g> {2 6} {2 24}`,
		"graph _:d-1 {3 7}",
		`<x:s> <x:p> "true"^^<xsd:boolean> {4 3} {4 9}`,
	}},
	{"outer statements come first", turtle.Turtle, "@prefix : <x:> .\n:s :p [ :q ( 1.e+2 [ :r () ] ) ] .\n", []string{
		"<x:s> <x:p> _:d-1 {2 1} {2 7}",
		"_:d-1 <x:q> _:d-2 {2 7} {2 12}",
		`_:d-2 <rdf:first> "1.e+2"^^<xsd:double> {2 12} {2 14}`,
		"_:d-2 <rdf:rest> _:d-3 {2 12} {2 20}",
		"_:d-3 <rdf:first> _:d-4 {2 20} {2 20}",
		"_:d-4 <x:r> <rdf:nil> {2 20} {2 25}",
		"_:d-3 <rdf:rest> <rdf:nil> {2 20} {2 30}",
	}},
	{"lines and characters", turtle.Turtle,
		"PREFIX é: <x:ü>\r\n# ☃\ré:ñ é:p '''a\r\n😀''', \"\\u00e9\"@EN-gb,\n\r\té:a.b\\.%20.\n", []string{
			`<x:üñ> <x:üp> "a\r\n😀" {3 1} {3 9}`,
			`<x:üñ> <x:üp> "é"@en-gb {3 1} {4 7}`,
			"<x:üñ> <x:üp> <x:üa.b.%20> {3 1} {6 2}",
		}},
	{"declarations change", turtle.Turtle,
		"BASE <x://h/a/> PREFIX aab: <b> PREFIX abb: <c>\naab:s abb:p <../o> .\nPREFIX aab: <d>\naab:s abb:p 'v'^^aab:t .\n", []string{
			"<x://h/a/bs> <x://h/a/cp> <x://h/o> {2 1} {2 13}",
			`<x://h/a/ds> <x://h/a/cp> "v"^^<x://h/a/dt> {4 1} {4 13}`,
		}},
	{"prefixes named like keywords", turtle.TriG, "PREFIX message: <x:> PREFIX a: <y:> PREFIX true: <z:>\nmessage:s a:p true:o .\n", []string{
		"<x:s> <y:p> <z:o> {2 1} {2 15}",
	}},
	{"messages", turtle.TriG, "@version \"1.2-messages\" .\nPREFIX : <x:>\n_:a :p [] .\n@message .\nMESSAGE\n_:a :p [] .\n", []string{
		"_:d-1_a <x:p> _:d-1-1 {3 1} {3 8}", "end", "end", "_:d-3_a <x:p> _:d-3-1 {6 1} {6 8}", "end",
	}},
	{"messages in lines", turtle.NQuads, "VERSION \"1.2-messages\"\n_:a <x:p> \"v\"^^<x:t> _:g .\n<x:s> <x:p> _:a.\nMESSAGE\n", []string{
		`_:d-1_a <x:p> "v"^^<x:t> _:d-1_g {2 1} {2 11}`, "<x:s> <x:p> _:d-1_a {3 1} {3 13}", "end",
	}},
	{"a version without messages", turtle.NTriples, "VERSION \"1.2\"\n_:a <x:p> \"\" . # note\n", []string{
		`_:d_a <x:p> "" {2 1} {2 11}`,
	}},
}

func TestSamples(t *testing.T) {
	for _, s := range samples {
		got, err := record(strings.NewReader(s.text), s.dialect)
		require.NoError(t, err, s.name)
		assert.Equal(t, s.want, got, s.name)
	}
}

type failingSink struct {
	left int
	err  error
}

func (s *failingSink) call() error {
	if s.left--; s.left < 0 {
		return s.err
	}
	return nil
}

func (s *failingSink) OpenGraph(term.Bytes, diag.Pos) error { return s.call() }
func (s *failingSink) Quad(*syntax.Quad) error              { return s.call() }
func (s *failingSink) EndMessage() error                    { return s.call() }

func TestSinkErrorEndsReading(t *testing.T) {
	for _, s := range samples {
		for calls := range s.want {
			sink := failingSink{calls, errors.New("full")}
			require.Same(t, sink.err, turtle.Read(strings.NewReader(s.text), s.dialect, document, &sink), s.name)
			require.Equal(t, -1, sink.left, s.name)
		}
	}
}

func TestSinkPanicPassesThrough(t *testing.T) {
	assert.PanicsWithValue(t, "bug", func() {
		_ = turtle.Read(strings.NewReader("[] a [] ."), turtle.Turtle, document, syntax.QuadFunc(func(*syntax.Quad) error { panic("bug") }))
	})
}
