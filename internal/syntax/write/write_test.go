package write

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

const ex = "http://example.org/"

var namespaces = map[string]string{
	"": ex, "ex": ex, "room": ex + "room-", "xsd": term.XSD, "rdf": term.RDF, "prov": term.PROV, "1st": "urn:",
}

func iri(local string) term.Key           { return term.Make(term.IRI, ex+local) }
func triple(s, p, o term.Key) term.Triple { return term.Triple{Subject: s, Predicate: p, Object: o} }

func TestTerm(t *testing.T) {
	p := NewPrefixes(namespaces)
	for k, want := range map[term.Key]string{
		"":                                           "",
		iri(""):                                      ":",
		iri("1é.b:%2F"):                              ":1é.b:%2F",
		iri("room-1"):                                "room:1",
		iri("room--1"):                               ":room--1",
		iri("a."):                                    "<" + ex + "a.>",
		iri("a/b"):                                   "<" + ex + "a/b>",
		iri("a%2"):                                   "<" + ex + "a%2>",
		iri("a b>\xff"):                              "<" + ex + "a%20b%3E%FF>",
		iri("a\u061C"):                               "<" + ex + `a\u061C>`,
		term.Make(term.IRI, "urn:x"):                 "<urn:x>",
		term.Make(term.Blank, "s1-2"):                "_:s1-2",
		term.Make(term.Blank, "a b"):                 "_:hex-612062",
		term.Make(term.Blank, "hex-"):                "_:hex-6865782d",
		term.Make(term.Blank, ""):                    "_:hex-",
		term.Make(term.Integer, "-07"):               "-07",
		term.Make(term.Integer, ""):                  `""^^xsd:integer`,
		term.Make(term.Decimal, ".5"):                ".5",
		term.Make(term.Decimal, "5"):                 `"5"^^xsd:decimal`,
		term.Make(term.Decimal, "5."):                `"5."^^xsd:decimal`,
		term.Make(term.Double, "1.e-3"):              "1.e-3",
		term.Make(term.Double, "1.5"):                `"1.5"^^xsd:double`,
		term.Make(term.Boolean, "true"):              "true",
		term.Make(term.Boolean, "1"):                 `"1"^^xsd:boolean`,
		term.InLanguage("été", "fr-CA"):              `"été"@fr-ca`,
		term.Make(term.String, "\"\\\t\n\x1b\u202E"): `"\"\\\t\n\u001B\u202E"`,
	} {
		assert.Equal(t, want, p.Term(k))
	}
	assert.Equal(t, "rdf:type", p.IRI(term.Type.Value()))
}

var (
	two  = term.Make(term.Integer, "2")
	noon = term.Make(term.DateTime, "2026-01-01T12:00:00Z")
	full = &syntax.Element{
		Name:  iri("g"),
		About: []term.Triple{triple(iri("g"), term.GeneratedAtTime, noon)},
		Graph: []term.Triple{
			triple(iri("ann"), term.Type, iri("Person")),
			triple(iri("ann"), iri("n"), two),
			triple(iri("ann"), iri("n"), term.InLanguage("two", "en")),
			triple(iri("bo"), iri("n"), two),
		},
	}
	empty = &syntax.Element{Name: iri("room-1"), About: []term.Triple{triple(iri("room-1"), iri("tick"), two)}}
	plain = &syntax.Element{Graph: []term.Triple{triple(iri("bo"), iri("n"), two)}}
)

// writes records each Write.
type writes []string

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, string(p))
	return len(p), nil
}

func TestTriG(t *testing.T) {
	var got writes
	w := NewTriG(&got, namespaces)
	for _, e := range []*syntax.Element{full, empty, plain} {
		require.NoError(t, w.WriteElement(e))
	}
	assert.Equal(t, writes{`@prefix : <http://example.org/> .
@prefix prov: <http://www.w3.org/ns/prov#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:g prov:generatedAtTime "2026-01-01T12:00:00Z"^^xsd:dateTime .
:g {
  :ann a :Person ;
    :n 2, "two"@en .
  :bo :n 2 .
}
`, `
@prefix room: <http://example.org/room-> .
room:1 :tick 2 .
room:1 { }
`, `
:bo :n 2 .
`}, got)
}

func TestNQuads(t *testing.T) {
	var got writes
	w := NewNQuads(&got)
	require.NoError(t, w.WriteElement(&syntax.Element{Name: iri("g"), About: empty.About, Graph: plain.Graph}))
	require.NoError(t, w.WriteElement(plain))
	expand := strings.NewReplacer("<:", "<"+ex, "<xsd:", "<"+term.XSD).Replace
	assert.Equal(t, writes{
		expand("<:room-1> <:tick> \"2\"^^<xsd:integer> .\n<:bo> <:n> \"2\"^^<xsd:integer> <:g> .\n"),
		expand("<:bo> <:n> \"2\"^^<xsd:integer> .\n"),
	}, got)
}

func writers(w io.Writer) map[string]syntax.ElementWriter {
	return map[string]syntax.ElementWriter{"TriG": NewTriG(w, namespaces), "NQuads": NewNQuads(w)}
}

func TestWhatIsNotRDFIsRefused(t *testing.T) {
	a := iri("a")
	var got writes
	for _, w := range writers(&got) {
		for role, e := range map[string]*syntax.Element{
			"graph name":   {Name: two},
			"subject":      {Name: a, About: []term.Triple{triple(two, a, a)}},
			"predicate":    {Graph: []term.Triple{triple(a, term.Make(term.Blank, "b"), a)}},
			"object":       {Graph: []term.Triple{triple(a, a, "")}},
			"language tag": {Graph: []term.Triple{triple(a, a, term.InLanguage("x", "en us"))}},
		} {
			assert.ErrorContains(t, w.WriteElement(e), role)
		}
	}
	assert.Empty(t, got)
}

func TestWriteErrorIsReturned(t *testing.T) {
	_, closed := io.Pipe()
	require.NoError(t, closed.Close())
	for _, w := range writers(closed) {
		assert.ErrorIs(t, w.WriteElement(full), io.ErrClosedPipe)
	}
}

func TestWritersDoNotAllocate(t *testing.T) {
	for name, w := range writers(io.Discard) {
		assert.Zero(t, testing.AllocsPerRun(10, func() { _ = w.WriteElement(full) }), name)
	}
}

func BenchmarkWriteElement(b *testing.B) {
	for name, w := range writers(io.Discard) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = w.WriteElement(full)
			}
		})
	}
}
