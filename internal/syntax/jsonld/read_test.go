package jsonld

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

func lines(text string) []string { return strings.Split(text, "|") }

func TestStatementsComeInDocumentOrder(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"nested node": {vocab + `"z":{"@id":"b","y":1},"a":2,"@id":"a"}`,
			`<a> <z> <b>|<b> <y> "1"^^<xsd:integer>|<a> <a> "2"^^<xsd:integer>`},
		"graph after its name's statements": {vocab + `"@graph":[{"@id":"z","p":"1"},{"@id":"a","p":"2"}],"@id":"g","t":"now"}`,
			`<g> <t> "now"|open <g>|<z> <p> "1" <g>|<a> <p> "2" <g>`},
		"empty graph":   {vocab + `"@id":"g","@graph":[]}`, `open <g>`},
		"unnamed graph": {vocab + `"t":"now","@graph":{"@id":"a","p":"1"}}`, `_:s-1-1 <t> "now"|open _:s-1-1|<a> <p> "1" _:s-1-1`},
		"default graph": {vocab + `"t":null,"@graph":{"@id":"a","p":"1"}}`, `<a> <p> "1"`},
		"element within an element": {vocab + `"@id":"g","next":{"@id":"h","t":"2","@graph":[]},"t":"1","@graph":[]}`,
			`<g> <next> <h>|<g> <t> "1"|open <g>|<h> <t> "2"|open <h>`},
		"graph within a graph": {vocab + `"@id":"g","@graph":[{"@id":"h","@graph":{"@id":"a","p":"1"}},{"@id":"b","p":"2"}]}`,
			`open <g>|<b> <p> "2" <g>|open <h>|<a> <p> "1" <h>`},
		"list": {vocab + `"@id":"a","p":{"@list":["z",{"@list":[]}]}}`,
			`<a> <p> _:s-1-1|_:s-1-1 <rdf:first> "z"|_:s-1-1 <rdf:rest> _:s-1-2|_:s-1-2 <rdf:first> <rdf:nil>|_:s-1-2 <rdf:rest> <rdf:nil>`},
		"null list and set": {vocab + `"@id":"a","p":{"@list":null},"q":{"@set":null},"j":{"@type":"@json","@value":{"@list":null}}}`,
			`<a> <p> <rdf:nil>|<a> <j> "{\"@list\":null}"^^<rdf:JSON>`},
		"reverse and included": {vocab + `"@id":"a","@reverse":{"p":{"@id":"b"}},"@included":[{"@id":"c","@type":"T"}]}`,
			`<b> <p> <a>|<c> <rdf:type> <T>`},
		"reverse of a reserved word": {`{"@context":{"@vocab":"http://e/","p":{"@reverse":"@later"}},"@id":"a","p":{"@id":"b"}}`, `<a> <p> <b>`},
		"nest":                       {vocab + `"@id":"a","@nest":{"z":"1"},"b":"2"}`, `<a> <z> "1"|<a> <b> "2"`},
		"id map": {`{"@context":{"@vocab":"http://e/","m":{"@container":"@id"}},"@id":"a","m":{"z":{"p":"1"},"b":{"p":"2"}}}`,
			`<a> <m> <z>|<z> <p> "1"|<a> <m> <b>|<b> <p> "2"`},
		"index map": {`{"@context":{"@vocab":"http://e/","m":{"@container":"@index","@type":"@id"}},"@id":"a","m":{"9":"z","1":["y"],"0/~":{"@id":"b"}}}`,
			`<a> <m> <z>|<a> <m> <y>|<a> <m> <b>`},
		"graph map": {`{"@context":{"@vocab":"http://e/","m":{"@container":["@graph","@id"]}},"@id":"a","m":{"z":{"@id":"x","p":"1"},"b":{"@id":"x","p":"2"}}}`,
			`<a> <m> <z>|open <z>|<x> <p> "1" <z>|<a> <m> <b>|open <b>|<x> <p> "2" <b>`},
		"graph container with a null context": {`{"@context":{"m":{"@id":"http://e/m","@container":"@graph","@context":null}},"@id":"a","m":{"@id":"b","http://e/p":"1"}}`,
			`<a> <m> _:s-1-1|open _:s-1-1|<b> <p> "1" _:s-1-1`},
		"JSON literal": {`{"@context":{"j":{"@id":"http://e/j","@type":"@json"}},"@id":"a","j":{"z":[1.50,null,true],"@context":{"b":1,"a":"<"}}}`,
			`<a> <j> "{\"@context\":{\"a\":\"<\",\"b\":1},\"z\":[1.5,null,true]}"^^<rdf:JSON>`},
		"language":              {vocab + `"@id":"a","p":{"@value":"x","@language":"en-GB","@direction":"ltr"}}`, `<a> <p> "x"@en-gb`},
		"labels fit for Turtle": {vocab + `"@id":"_:a b.","p":{"@id":"_:x_1"}}`, `_:s-1_a.20b.2E <p> _:s-1_x_1`},
		"relative IRIs are not escaped": {vocab + `"@id":"Zürich//x","p":{"@context":{"@base":"städte/"},"@id":"Köln"}}`,
			`<Zürich//x> <p> <städte/Köln>`},
		"vocabulary in a fragment": {`{"@context":{"@vocab":"#"},"@id":"a","p":"1"}`, `<a> <#p> "1"`},
	} {
		for path, option := range bothPaths {
			t.Run(name+"/"+path, func(t *testing.T) {
				got := read(c.in, option)
				require.NoError(t, got.err)
				assert.Equal(t, lines(c.want), got.events)
				assert.Empty(t, got.warnings)
			})
		}
	}
}

func TestNumbers(t *testing.T) {
	for number, want := range map[string]string{
		"9007199254740993":          `"9007199254740993"^^<xsd:integer>`,
		"9007199254740993.0":        `"9007199254740993"^^<xsd:integer>`,
		"1234567890123456789012345": `"1234567890123456789012345"^^<xsd:integer>`,
		"-0":                        `"0"^^<xsd:integer>`,
		"12.0":                      `"12"^^<xsd:integer>`,
		"1e3":                       `"1000"^^<xsd:integer>`,
		"1e21":                      `"1.0E21"^^<xsd:double>`,
		"9.95":                      `"9.95E0"^^<xsd:double>`,
		"-0.00125":                  `"-1.25E-3"^^<xsd:double>`,
		"0.30000000000000004":       `"3.0000000000000004E-1"^^<xsd:double>`,

		`{"@value":5,"@type":"` + term.XSD + `double"}`:     `"5.0E0"^^<xsd:double>`,
		`{"@value":"5.0","@type":"` + term.XSD + `double"}`: `"5.0"^^<xsd:double>`,
		`{"@value":true,"@type":"http://e/T"}`:              `"true"^^<T>`,
	} {
		for path, option := range bothPaths {
			assert.Equal(t, []string{"<a> <p> " + want}, read(vocab+`"@id":"a","p":`+number+`}`, option).events, "%s, %s", number, path)
		}
	}
}

func TestPositions(t *testing.T) {
	const in = `{"@context": {"e": "http://e/",
  "to": {"@id": "e:to", "@type": "@id"}},
 "@graph": [
  {"e:é": "é", "e:same": "é", "to": "e:b",
   "e:q": {"e:n": [1, {"@value": true}]}}]}`
	for path, option := range bothPaths {
		got := readFrom(iotest.OneByteReader(strings.NewReader(in)), testDocument(), false, option)
		assert.Equal(t, lines("4:3 4:11|4:3 4:26|4:3 4:37|4:3 5:11|5:11 5:20|5:11 5:34"), got.positions, path)
	}
}

func TestMessages(t *testing.T) {
	const in = `{"@context":{"p":"http://e/p"}}` + "\r\n\r\n" +
		`{"@id":"_:x","p":{}}` + "\r\n" +
		`[{"@context":{"q":"http://e/q"},"@id":"_:x","p":"1","q":"2"}]` + "\n" +
		`{"@context":{"q":"http://e/r"}}` + "\n" +
		`{"p":"1","q":"2"}`
	want := lines(`_:s-1_x <p> _:s-1-1|end|_:s-2_x <p> "1"|_:s-2_x <q> "2"|end|_:s-3-1 <r> "2"|end`)
	assert.Equal(t, want, readLines(in).events)
	assert.Equal(t, want, read(in).events)
	assert.Equal(t, lines(`<a> <p> "1"|end`), readLines(vocab+`"@id":"a","p":"1"}`).events)
	assert.Equal(t, &record{}, read(" \n"))
}

// A dryPipe has given all that it has so far: it notes what the sink has seen by then.
type dryPipe struct {
	sink *record
	seen []string
}

func (d *dryPipe) Read([]byte) (int, error) {
	if d.seen == nil {
		d.seen = append([]string{}, d.sink.events...)
	}
	return 0, io.EOF
}

func TestLiveInputIsPassedOnBeforeMoreIsRead(t *testing.T) {
	const item = vocab + `"@id":"a","p":"1"}`
	pipe := &dryPipe{sink: &record{}}
	require.NoError(t, ReadLines(io.MultiReader(strings.NewReader(item+"\n"), pipe), testDocument(), pipe.sink))
	assert.Equal(t, lines(`<a> <p> "1"|end`), pipe.seen)

	pipe = &dryPipe{sink: &record{}}
	require.NoError(t, Read(io.MultiReader(strings.NewReader("["+item), pipe, strings.NewReader("]")), testDocument(), pipe.sink))
	assert.Equal(t, lines(`<a> <p> "1"`), pipe.seen)
}

func TestLargeDocumentsTakeBoundedMemory(t *testing.T) {
	const count = 5000
	items := strings.Repeat(`{"@id":"a","http://e/p":[1,2]},`, count) + "{}"
	for _, in := range []string{"[" + items + "]", vocab + `"@graph":[` + items + "]}", vocab + `"@id":"g","@graph":[` + items + "]}"} {
		var r *reader
		quads, most := 0, 0
		r = newReader(strings.NewReader(in), testDocument(), syntax.QuadFunc(func(*syntax.Quad) error {
			quads, most = quads+1, max(most, r.in.Size())
			return nil
		}), false)
		r.hold = 1000
		require.NoError(t, r.read())
		assert.Equal(t, 2*count, quads)
		assert.Less(t, most, 2000)
	}
}

func TestKeyAfterALargeGraph(t *testing.T) {
	const start = `{"@context":{"p":"http://e/p"},"@graph":[{"@id":"a","p":"1"}],`
	got := read(start+`"@id":"g"}`, unheld)
	require.ErrorContains(t, got.err, `in:1:63: the key "@id" follows a graph that passes the limit`)

	got = read(start+`"note":{"a":[1]},"more":2}`, unheld)
	require.NoError(t, got.err)
	assert.Equal(t, lines(`<a> <p> "1"`), got.events)
	assert.Len(t, got.warnings, 2)
}

func TestElementsBeforeACutAreKept(t *testing.T) {
	got := read(vocab + `"@graph":[{"@id":"g","t":"1","@graph":[]},{"@id":"h","t":"2"`)
	assert.Equal(t, lines(`<g> <t> "1"|open <g>`), got.events)
	assert.ErrorContains(t, got.err, "in:1:96: the input ends inside the JSON object that starts at 1:78")
}

func TestErrorsOfReaderAndSinkAreReturnedAsTheyAre(t *testing.T) {
	for _, failure := range []error{errors.New("broken"), io.ErrUnexpectedEOF} {
		for _, start := range []string{"", `{"a":[`, `{"a`, "{}\n"} {
			in := io.MultiReader(strings.NewReader(start), iotest.ErrReader(failure))
			assert.Same(t, failure, Read(in, testDocument(), &record{}), start)
		}
		sink := syntax.QuadFunc(func(*syntax.Quad) error { return failure })
		assert.Same(t, failure, Read(strings.NewReader(vocab+`"p":1}`), testDocument(), sink))
	}
}

func TestRemoteContexts(t *testing.T) {
	remote := map[string]string{
		"http://r/dir/main": `{"@context":["more",{"@import":"more","q":"http://e/q"}]}`,
		"http://r/dir/more": `{"@context":{"p":"http://e/p"}}`,
		"http://r/loop":     `{"@context":[{},"loop2"]}`,
		"http://r/loop2":    `{"@context":"loop"}`,
		"http://r/broken":   "{\n\"@context\":{1}}",
		"http://r/bare":     `{"p":"http://e/p"}`,
	}
	doc, fetches := testDocument(), 0
	doc.Context = func(url string) ([]byte, error) {
		fetches++
		if text, ok := remote[url]; ok {
			return []byte(text), nil
		}
		return nil, errors.New("not given")
	}
	using := func(urls ...string) *record {
		var in strings.Builder
		for _, url := range urls {
			fmt.Fprintf(&in, `{"@context":%q,"@id":"a","p":"1","q":"2"}`+"\n", url)
		}
		return readFrom(strings.NewReader(in.String()), doc, true)
	}
	assert.Equal(t, lines(`<a> <p> "1"|<a> <q> "2"|end|<a> <p> "1"|end`), using("http://r/dir/main", "http://r/dir/more").events)
	assert.Equal(t, 2, fetches)
	require.ErrorContains(t, using("http://r/loop").err, "in:1:13: the remote context <http://r/loop> includes itself")
	require.ErrorContains(t, using("http://r/broken").err, "http://r/broken:2:13: this is not JSON")
	require.ErrorContains(t, using("http://r/bare").err, `is not a JSON object with the key "@context"`)
	require.EqualError(t, using("http://r/absent").err,
		"in:1:13: the remote context <http://r/absent> cannot be loaded: not given; supply it with --context URL=FILE, or allow --fetch-contexts")
}
