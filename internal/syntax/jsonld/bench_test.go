package jsonld

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// readings returns lines that each carry their context, as a sensor would send them.
func readings(count int) []byte {
	const line = `{"@context":{"e":"http://example.org/","xsd":"http://www.w3.org/2001/XMLSchema#",` +
		`"at":{"@id":"http://www.w3.org/ns/prov#generatedAtTime","@type":"xsd:dateTime"},"by":{"@id":"e:by","@type":"@id"},"level":"e:level"},` +
		`"@id":"e:event%d","at":"2026-03-01T10:00:%02dZ","@graph":[{"@type":"e:Reading","by":"e:gauge%d","level":%d.25}]}` + "\n"
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, line, i, i%60, i%100, i%40)
	}
	return text
}

func drain(tb testing.TB, text []byte, o option) {
	doc := testDocument()
	doc.Warn = func(w *diag.Error) { tb.Error(w) }
	r := newReader(bytes.NewReader(text), doc, syntax.QuadFunc(func(*syntax.Quad) error { return nil }), true)
	o(r)
	require.NoError(tb, r.read())
}

func BenchmarkReadLines(b *testing.B) {
	text := readings(2000)
	for path, option := range bothPaths {
		b.Run(path, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				drain(b, text, option)
			}
		})
	}
}

func BenchmarkWriteElement(b *testing.B) {
	e := &syntax.Element{Name: ex("g"), About: []term.Triple{triple(ex("g"), term.GeneratedAtTime, term.Make(term.DateTime, "2026-03-01T10:00:00Z"))}}
	for i := range 5 {
		e.Graph = append(e.Graph, triple(ex("reading"), ex(fmt.Sprint("p", i)), term.Make(term.Double, "20.25")))
	}
	w := NewWriter(io.Discard)
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, w.WriteElement(e))
	}
}
