package jsonld

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
)

func TestBadInput(t *testing.T) {
	for in, want := range map[string]string{
		"{\"é\":1,\n }":        "1:7: JSON allows no comma before a closing bracket or brace",
		`{"a":[1, ]}`:          "1:8: JSON allows no comma",
		`{"@context":{"a":1,}`: "1:19: JSON allows no comma",
		"{\n// note\n}":        "2:1: JSON has no comments",
		`{'a':1}`:              "1:2: JSON has no single quotes",
		`{},{}`:                "1:3: a comma stands between top-level JSON values",
		`{"a":1 "b":2}`:        "1:8: this is not JSON",
		"{\"a\":\"x\ny\"}":     "1:8: the line ends inside a string",
		"{\"a\":\"\xff\"}":     "1:7: this string is not UTF-8",
		`{"a":["x`:             "1:9: the input ends inside the JSON array that starts at 1:6",
		`@prefix : <x> .`:      "1:1: this is not JSON: invalid character '@' at start of value; if the input has another syntax",
		`42`:                   `1:1: a JSON-LD document is an object or an array, not "42"`,

		`{"@id":"a","@id":"b"}`:                                 `1:12: the key "@id" occurs twice`,
		`{"@context":{},"@context":{}}`:                         `1:16: the key "@context" occurs twice`,
		`{"@context":{"a":"x:a","a":"x:b"}}`:                    `1:24: the key "a" occurs twice`,
		`{"x:p":[{"@id":"a"},` + "\n" + `{"@id":5}]}`:           "2:8: invalid JSON-LD: invalid @id value",
		`{"x:p":{"@list":[1,{"@id":5}]}}`:                       `1:27: invalid JSON-LD: a "@list" or "@set" holds an invalid value`,
		`{"x:p":{"@set":[1,{"@id":5}]}}`:                        `1:26: invalid JSON-LD: a "@list" or "@set" holds an invalid value`,
		`{"x:p":{"@value":1,"@id":"a"}}`:                        "1:26: invalid JSON-LD: invalid value object",
		`{"x:p":1e999}`:                                         `1:8: the number "1e999" is too large`,
		"{\"@context\":{\"a\":\"x:a\",\n\"b\":\"nowhere\"}}":    "2:5: invalid JSON-LD: invalid IRI mapping",
		`{"@context":{"":"x:"}}`:                                "1:14: invalid JSON-LD: invalid term definition (the term is empty)",
		`{"@context":[{},{"@type":{}}]}`:                        "1:18: invalid JSON-LD: keyword redefinition",
		`{"x:p":{"@context":{"@context":{},"a":"x:a"},"a":1}}`:  "1:21: invalid JSON-LD: keyword redefinition",
		`{"@context":{"a":{"@id":"x:a","@context":{"":"x:"}}}}`: "1:43: invalid JSON-LD: invalid term definition",
		`{"x:p":{"@value":"v","@type":["x:a","x:b"]}}`:          "1:30: the datatype of a value is an array",
		`{"@context":{"@protected":"yes"}}`:                     "1:27: invalid JSON-LD: a keyword has a value of a type",
		`{"@context":{"n":{"@id":"@nest","@context":{}}}}`:      `1:18: an alias of "@nest" with a context of its own is not supported`,
		`{"@context":"http://r/c","p":1}`:                       "1:13: the remote context <http://r/c> is not supplied; supply it with --context URL=FILE, or allow --fetch-contexts",
		`{"@context":{"x:p":{"@context":{"@base":"sub/"}}}}`:    `1:41: a relative "@base" in a term's own context is not supported`,
		`{"@context":{"x:p":{"@context":[{"@vocab":"v/"}]}}}`:   `1:43: a relative "@vocab" in a term's own context is not supported`,
		`{"@context":[{"@base":"http://other/"},"c"],"p":1}`:    "1:40: the remote context <http://e/c> is not supplied",
	} {
		got := read(in)
		var worded *diag.Error
		require.ErrorAs(t, got.err, &worded, in)
		assert.Contains(t, worded.Error(), "in:"+want, in)
		assert.NotEmpty(t, worded.Remedy, in)
		assert.Empty(t, got.quads, in)
	}
}

func TestBadLines(t *testing.T) {
	for in, want := range map[string]string{
		"{}\n{\"a\":[1,\r\n{}\n":    "in:2:9: the line ends inside the JSON array that starts at 2:6",
		"{}\n{\"a\":1\n{}\n":        "in:2:7: the line ends inside the JSON object that starts at 2:1",
		"{}\n{\"@context\":{\n}}\n": "in:2:14: the line ends inside",
		"{}\n{\"a\":1\n":            "in:2:7: the line ends inside",
		"{} {}\n":                   "in:1:4: a second JSON value starts on this line",
	} {
		got := readLines(in)
		require.ErrorContains(t, got.err, want, in)
		assert.Equal(t, []string{"end"}, got.events, in)
	}
}

func TestRelativeIRIWithoutBase(t *testing.T) {
	for path, option := range bothPaths {
		got := readFrom(strings.NewReader(`{"@id":"Berlin","x:p":1}`), syntax.Document{File: "in"}, false, option)
		assert.ErrorContains(t, got.err, `in:1:8: the IRI "Berlin" is relative, and there is no base`, path)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	var chain strings.Builder
	for i := range 2 * limit.Nesting.Max {
		fmt.Fprintf(&chain, `"t%d":"t%d:/",`, i, i+1)
	}
	deep := strings.Repeat("[", limit.Nesting.Max+1) + strings.Repeat("]", limit.Nesting.Max+1)
	for name, in := range map[string]io.Reader{
		"nesting":              endless('['),
		"nesting in context":   strings.NewReader(`{"@context":` + deep + "}"),
		"endless context":      io.MultiReader(strings.NewReader(`{"@context":`), endless('[')),
		"string":               io.MultiReader(strings.NewReader(`{"x:p":"`), endless('a')),
		"size of context":      strings.NewReader(`{"@context":"` + strings.Repeat("a", maxContextBytes) + `"}`),
		"chain of definitions": strings.NewReader(`{"@context":{` + chain.String() + `"e":"x:"}}`),
	} {
		assert.ErrorContains(t, readFrom(in, testDocument(), false).err, "limit", name)
	}
	for path, option := range bothPaths {
		got := read(strings.Repeat(`{"x:p":`, limit.Nesting.Max)+"1"+strings.Repeat("}", limit.Nesting.Max), option)
		assert.Len(t, got.quads, limit.Nesting.Max, path)
	}
}

func TestWarnings(t *testing.T) {
	const context = `{"@context":{"p":"http://e/p","quiet":null},`
	for name, c := range map[string]struct {
		in, want string
		quads    int
	}{
		"undefined key":       {context + `"quiet":1,"p":{"typo":{"inner":1}},"typo":2}`, `the context does not define the key "typo"`, 1},
		"plain JSON":          {`{"id":1,"name":{"first":"x"}}`, `in:1:1: this is plain JSON with no "@context"`, 0},
		"IRI":                 {context + `"@id":"x:a b","p":{"p":1}}`, `in:1:51: "x:a b" is not a well-formed absolute IRI`, 1},
		"unset base":          {`{"@context":{"@base":null},"@id":"a","x:p":1}`, `in:1:34: "a" is not a well-formed absolute IRI`, 0},
		"graph name":          {context + `"@id":"x:a b","@graph":{"p":1}}`, `"x:a b" is not a well-formed`, 0},
		"language":            {context + `"p":{"@value":"x","@language":"en_GB"}}`, `"en_gb" is not a well-formed language tag`, 0},
		"blank property":      {`{"_:p":1}`, `the property "_:p" is a blank node`, 0},
		"free value":          {`[[3,{"x:p":1}]]`, "in:1:3: this value belongs to no property", 1},
		"value in a graph":    {`{"@id":"g","@graph":[[{"x:p":1},3]]}`, "in:1:33: this value belongs to no property", 1},
		"key with an at sign": {`{"@a://b":{"x:p":1}}`, `"@a://b" is not a well-formed`, 1},
		"decimal":             {`{"x:p":{"@value":10.5,"@type":"http://www.w3.org/2001/XMLSchema#decimal"}}`, "not a valid xsd:decimal", 1},
	} {
		for path, option := range bothPaths {
			t.Run(name+"/"+path, func(t *testing.T) {
				got := readLines(c.in+"\n"+c.in, option)
				require.NoError(t, got.err)
				require.Len(t, got.warnings, 1)
				assert.Contains(t, got.warnings[0], c.want)
				assert.Len(t, got.quads, 2*c.quads)
			})
		}
	}
}

func TestKeyDroppedUnderAScopedContext(t *testing.T) {
	got := read(`{"@context":{"p":{"@id":"x:p","@context":{"q":"x:q"}}},"p":{"q":1},"q":2}`)
	require.Len(t, got.warnings, 1)
	assert.Contains(t, got.warnings[0], `in:1:68: the context does not define the key "q"`)

	got = read(`{"@context":{"@vocab":"x:","p":{"@context":null}},"p":{"q":1}}`)
	require.Len(t, got.warnings, 1)
	assert.Contains(t, got.warnings[0], "does not define one of the keys")
}

func TestRepeatedPropertyKeepsEveryValue(t *testing.T) {
	got := read(vocab + `"@id":"a","p":"1","p":"2"}`)
	assert.Equal(t, lines(`<a> <p> "1"|<a> <p> "2"`), got.events)
	require.Len(t, got.warnings, 1)
	assert.Contains(t, got.warnings[0], `in:1:54: the key "p" occurs twice`)
}

func TestWarningsAreBounded(t *testing.T) {
	var in strings.Builder
	for i := range 10 * maxWarnings {
		fmt.Fprintf(&in, `{"x:p":1,"k%d":1}`+"\n", i)
	}
	got := readLines(in.String())
	require.Len(t, got.warnings, maxWarnings+1)
	assert.Contains(t, got.warnings[maxWarnings], "further warnings of this kind are left out")
}

func TestAPlainLineIsHeldToTheLimitOnTerms(t *testing.T) {
	defer func(before int) { limit.Term.Max = before }(limit.Term.Max)
	limit.Term.Max = 100
	got := readLines(`{"x:p":1}` + "\n" + `{"x:p":"` + strings.Repeat("a", 101) + `"}` + "\n")
	require.ErrorContains(t, got.err, "in:2:8: this value is longer than the limit of 100 bytes")
}
