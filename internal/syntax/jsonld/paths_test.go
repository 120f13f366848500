package jsonld

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/testenv"
)

// agree checks that the direct way, with and without holding back a top-level
// graph, gives what json-gold's expansion gives. It returns the direct result.
func agree(t *testing.T, in []byte, doc syntax.Document) *record {
	t.Helper()
	want := readFrom(bytes.NewReader(in), doc, false, general)
	got := readFrom(bytes.NewReader(in), doc, false)
	require.Equal(t, want.err == nil, got.err == nil, "%s\ngeneral: %v\ndirect: %v", in, want.err, got.err)
	if want.err != nil {
		return got
	}
	require.True(t, isomorph.Quads(want.quads, got.quads), "%s\ngeneral: %q\ndirect: %q", in, want.events, got.events)
	streamed := readFrom(bytes.NewReader(in), doc, false, unheld)
	if streamed.err != nil {
		require.ErrorContains(t, streamed.err, "follows a graph", "%s", in)
	} else {
		require.True(t, isomorph.Quads(want.quads, streamed.quads), "%s\ngeneral: %q\nstreamed: %q", in, want.events, streamed.events)
	}
	return got
}

func TestPathsAgreeOnTheW3CSuite(t *testing.T) {
	const base = "https://w3c.github.io/json-ld-api/tests/"
	dir := testenv.Shared(t, "suites", "w3c", "json-ld-api", "tests")
	files, err := filepath.Glob(filepath.Join(dir, "toRdf", "*-in.jsonld"))
	require.NoError(t, err)
	wholly := 0
	for _, file := range files {
		in, err := os.ReadFile(file)
		require.NoError(t, err)
		got := agree(t, in, syntax.Document{File: file, Base: base + "toRdf/" + filepath.Base(file), Scope: "s",
			Context: func(url string) ([]byte, error) {
				return os.ReadFile(filepath.Join(dir, strings.TrimPrefix(url, base)))
			}})
		if got.err == nil && got.expanded == 0 {
			wholly++
		}
	}
	assert.Greater(t, wholly, 200, "documents read without json-gold's expansion")
}

// A generator writes random documents that are mostly valid and mostly ordinary.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) context() string {
	return `{"e":"http://e/ns#","id":"@id","type":"@type","val":"@value","graph":"@graph","quiet":null,"T":"e:Type",
		"ref":{"@id":"e:ref","@type":"@id"},"kind":{"@id":"e:kind","@type":"@vocab"},"back":{"@reverse":"e:back","@type":"@id"},
		"when":{"@id":"e:when","@type":"e:Time"},"size":{"@id":"e:size","@type":"http://www.w3.org/2001/XMLSchema#double"},
		"de":{"@id":"e:text","@language":"DE"},"seq":{"@id":"e:seq","@container":"@list"},"json":{"@id":"e:json","@type":"@json"},
		"byKey":{"@id":"e:byKey","@container":"@index"}` + g.pick("", "", `,"@vocab":"http://v/"`, `,"@language":"en"`, `,"@base":"sub/"`) + "}"
}

func (g generator) name() string {
	return g.pick(`"e:a"`, `"e:b"`, `"http://x/y"`, `"_:b"`, `"_:c"`, `"rel"`, `"../Köln"`, `"#f"`, `"T"`, `"urn:x:1"`, `"e:bad iri"`)
}

func (g generator) scalar() string {
	return g.pick(g.name(), `"text"`, `"a\n\u00e9"`, `""`, "1", "-2.5", "1e30", "12345678901234567890", "true", "null")
}

func (g generator) array(item func() string) string {
	items := make([]string, g.IntN(4))
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (g generator) value(depth int) string {
	inner := func() string { return g.value(depth - 1) }
	switch choice := g.IntN(12); {
	case depth <= 0 || choice < 5:
		return g.scalar()
	case choice < 7:
		return g.node(depth-1, "")
	case choice < 9:
		return g.array(inner)
	case choice == 9:
		return fmt.Sprintf(`{%q:%s}`, g.pick("@list", "@set"), g.array(inner))
	default:
		return fmt.Sprintf(`{%q:%s%s}`, g.pick("@value", "val"), g.pick(`"text"`, `"x"`, `"y"`, g.scalar()),
			g.pick("", `,"type":"T"`, `,"@type":"rel"`, `,"@language":"fr-CA"`, `,"@index":"i"`, `,"unknown":1`))
	}
}

func (g generator) node(depth int, context string) string {
	nodes := func() string { return g.array(func() string { return g.node(depth-1, "") }) }
	var members []string
	add := func(odds int, key string, value func() string) {
		if g.IntN(odds) == 0 {
			members = append(members, fmt.Sprintf("%q:%s", key, value()))
		}
	}
	add(2, g.pick("@id", "id"), g.name)
	add(3, g.pick("@type", "type"), func() string { return g.pick(g.name(), g.array(g.name)) })
	for _, key := range []string{"e:p", "http://x/q", "ref", "kind", "when", "size", "de", "seq", "json", "quiet", "other"} {
		add(6, key, func() string { return g.value(depth) })
	}
	add(10, "back", g.name)
	if depth > 0 {
		add(3, g.pick("@graph", "graph"), nodes)
		add(10, "@reverse", func() string { return `{"e:r":` + nodes() + "}" })
		add(10, "@included", func() string { return `[{"@id":` + g.name() + `,"e:i":1}]` })
		add(30, "byKey", func() string { return `{"k":` + g.value(depth) + "}" })
	}
	if context == "" {
		add(15, "@context", func() string { return `{"other":"http://inner/other","@language":"it"}` })
	}
	g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	if context != "" {
		members = append([]string{`"@context":` + context}, members...)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestPathsAgreeOnRandomDocuments(t *testing.T) {
	const count = 1500
	g, wholly := generator{rand.New(rand.NewPCG(1, 2))}, 0
	for range count {
		if got := agree(t, []byte(g.node(3, g.context())), testDocument()); got.err == nil && got.expanded == 0 {
			wholly++
		}
	}
	assert.Greater(t, wholly, count/2, "documents read without json-gold's expansion")
}

func FuzzRead(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	for range 20 {
		f.Add([]byte(g.node(2, g.context())))
	}
	f.Add([]byte(vocab + `"@graph":[{"@id":"g","t":1.5,"@graph":[{"@nest":{"p":{"@list":[[]]}}}]}]}` + "\n[{}]\r\n"))
	f.Add([]byte(`{"@context":{"T":{"@id":"x:T","@context":{"m":{"@id":"x:m","@container":["@graph","@id"]}}}},"@type":"T","m":{"a":{"x:p":1}}}`))
	f.Fuzz(func(t *testing.T, in []byte) {
		for _, got := range []*record{read(string(in)), read(string(in), general, unheld), readLines(string(in))} {
			if got.err != nil {
				var worded *diag.Error
				require.ErrorAs(t, got.err, &worded)
				require.Positive(t, worded.Line, worded)
			}
			for _, q := range got.quads {
				require.True(t, wellFormed(q.Predicate.Value()) && utf8.ValidString(q.String()), q)
			}
		}
	})
}
