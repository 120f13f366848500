package jsonld

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

func ex(name string) term.Key { return term.Make(term.IRI, "http://e/"+name) }

func triple(s, p, o term.Key) term.Triple { return term.Triple{Subject: s, Predicate: p, Object: o} }

func TestWriterGroupsStatementsOnOneLine(t *testing.T) {
	var out strings.Builder
	w, one := NewWriter(&out), term.Make(term.String, "1")
	require.NoError(t, w.WriteElement(&syntax.Element{
		Name:  ex("g"),
		About: []term.Triple{triple(ex("g"), ex("t"), one)},
		Graph: []term.Triple{triple(ex("z"), ex("p"), one), triple(ex("a"), term.Type, ex("T")), triple(ex("z"), ex("p"), ex("a"))},
	}))
	require.NoError(t, w.WriteElement(&syntax.Element{Graph: []term.Triple{triple(ex("a"), ex("p"), one)}}))
	assert.Equal(t, `{"@id":"g","t":"1","@graph":[{"@id":"z","p":["1",{"@id":"a"}]},{"@id":"a","@type":"T"}]}
{"@graph":[{"@id":"a","p":"1"}]}
`, abbreviations.Replace(out.String()))
}

func TestWrittenElementsAreReadBack(t *testing.T) {
	name, instant := term.Make(term.Blank, "g"), term.Make(term.Blank, "i")
	e := &syntax.Element{Name: name, About: []term.Triple{
		triple(name, ex("t"), instant), triple(instant, ex("at"), term.Make(term.DateTime, "2026-01-01T00:00:00.000Z")), triple(name, ex("by"), ex("é")),
	}}
	for _, object := range []term.Key{
		term.Make(term.Integer, "+007"), term.Make(term.Double, "1.50"), term.Make(term.Boolean, "1"), term.Make(term.String, "\"\\\n\x00\u2028😀"),
		term.InLanguage("x", "en-GB"), term.Literal(`{ "b":1 }`, term.RDF+"JSON"), term.Make(term.String, "@id"), instant, term.Nil,
	} {
		e.Graph = append(e.Graph, triple(instant, ex("p"), object), triple(ex("a"), term.Type, object))
	}
	var want []rdf.Quad
	for _, s := range e.About {
		want = append(want, rdf.Quad{Triple: s.Decode()})
	}
	for _, s := range e.Graph {
		want = append(want, rdf.Quad{Triple: s.Decode(), Graph: name.Term()})
	}
	var out strings.Builder
	require.NoError(t, NewWriter(&out).WriteElement(e))
	got := readLines(out.String())
	require.NoError(t, got.err)
	assert.True(t, isomorph.Quads(want, got.quads), "%q", got.events)
	assert.Equal(t, "_:s-1_g <t> _:s-1_i", got.events[0])
	assert.Equal(t, "open _:s-1_g", got.events[len(e.About)])
	assert.Empty(t, got.warnings)
	assert.Zero(t, got.expanded)
}

func TestWriterRefusesWhatWouldNotBeReadBack(t *testing.T) {
	for _, bad := range []term.Triple{
		triple(term.Make(term.String, "x:a"), ex("p"), ex("b")),
		triple(ex("a"), term.Make(term.Blank, "p"), ex("b")),
		triple(ex("a"), ex("p"), ex("a b")),
		triple(ex("a"), ex("p"), term.InLanguage("x", "en_GB")),
		triple(ex("a"), ex("p"), term.Literal("x", "relative")),
	} {
		var out strings.Builder
		require.ErrorContains(t, NewWriter(&out).WriteElement(&syntax.Element{Name: ex("g"), Graph: []term.Triple{bad}}), "cannot write")
		assert.Empty(t, out.String())
	}
}
