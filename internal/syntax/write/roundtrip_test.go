package write

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/turtle"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
)

func init() { testenv.Seed() }

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(parts []string) string { return strings.Join(parts, "") })
}

func tagged(tag term.Tag, start string, values *rapid.Generator[string]) *rapid.Generator[term.Key] {
	return rapid.Map(values, func(value string) term.Key { return term.Make(tag, start+value) })
}

var (
	iris   = tagged(term.IRI, ex, joined("a", "1", "room-", "-", "_", "a.", ":", "%", "%41", "/", "#", "é", "·", "×", "\u202E", "\u061C", "\U0001F600"))
	blanks = tagged(term.Blank, "", joined("a", "1", "-", ".", "_", ":", " ", "%41", "hex-", "20", "·", "\xff"))
	nodes  = rapid.OneOf(iris, blanks)

	literals = rapid.Custom(func(t *rapid.T) term.Key {
		text := rapid.OneOf(rapid.String(), joined("1", "0", ".", "e", "-", "+", "true")).Draw(t, "text")
		datatype := rapid.SampledFrom([]string{"", "string", "integer", "decimal", "double", "boolean", "int"}).Draw(t, "datatype")
		if datatype == "" {
			return term.InLanguage(text, "de-1996")
		}
		return term.Literal(text, term.XSD+datatype)
	})
	triples = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) term.Triple {
		return triple(
			rapid.OneOf(rapid.Just(iri("s")), nodes).Draw(t, "subject"),
			rapid.OneOf(rapid.Just(term.Type), iris).Draw(t, "predicate"),
			rapid.OneOf(literals, nodes).Draw(t, "object"))
	}), 0, 8)
)

// A quads is a document's terms, four for each statement.
type quads []term.Key

func (q *quads) add(graph term.Key, triples ...term.Triple) {
	for _, t := range triples {
		*q = append(*q, t.Subject, t.Predicate, t.Object, graph)
	}
}

// canonical numbers the blank nodes in order of first use.
func (q *quads) canonical() (out []any) {
	numbers := map[term.Key]int{}
	for _, k := range *q {
		if k.Tag() != term.Blank {
			out = append(out, k)
			continue
		}
		if numbers[k] == 0 {
			numbers[k] = len(numbers) + 1
		}
		out = append(out, numbers[k])
	}
	return out
}

func read(t require.TestingT, text *bytes.Buffer, dialect turtle.Dialect) (got quads) {
	document := text.String()
	err := turtle.Read(text, dialect, syntax.Document{Scope: "s"}, syntax.QuadFunc(func(q *syntax.Quad) error {
		got.add(q.Graph.Key(), triple(q.Subject.Key(), q.Predicate.Key(), q.Object.Key()))
		return nil
	}))
	require.NoError(t, err, document)
	return got
}

var dialects = map[string]turtle.Dialect{"TriG": turtle.TriG, "NQuads": turtle.NQuads}

func TestOutputReadsBackTheSame(t *testing.T) {
	for name, dialect := range dialects {
		rapid.Check(t, func(t *rapid.T) {
			var text bytes.Buffer
			var want quads
			w := writers(&text)[name]
			for range 5 {
				e := syntax.Element{Name: rapid.OneOf(nodes, rapid.Just[term.Key]("")).Draw(t, "name"), Graph: triples.Draw(t, "graph")}
				if e.Name != "" {
					e.About = triples.Draw(t, "about")
				}
				require.NoError(t, w.WriteElement(&e))
				want.add("", e.About...)
				want.add(e.Name, e.Graph...)
			}
			got := read(t, &text, dialect)
			require.Equal(t, want.canonical(), got.canonical())
		})
	}
}

func TestAnyBytesLeaveTheSyntaxWhole(t *testing.T) {
	junk := rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })
	for name, dialect := range dialects {
		rapid.Check(t, func(t *rapid.T) {
			statement := triple(
				tagged(term.Blank, "", junk).Draw(t, "subject"),
				tagged(term.IRI, ex, junk).Draw(t, "predicate"),
				tagged(term.String, "", junk).Draw(t, "object"))
			var text bytes.Buffer
			require.NoError(t, writers(&text)[name].WriteElement(&syntax.Element{Graph: []term.Triple{statement}}))
			require.Len(t, read(t, &text, dialect), 4)
		})
	}
}
