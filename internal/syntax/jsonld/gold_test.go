package jsonld

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
)

func TestTypesUnderSeveralKeysAreAllKept(t *testing.T) {
	const context = `{"@context":{"@vocab":"http://e/","type":"@type"},"@id":"a",`
	got := read(context + `"@type":"A","type":["B","C"]}`)
	require.NoError(t, got.err)
	assert.Equal(t, lines(`<a> <rdf:type> <A>|<a> <rdf:type> <B>|<a> <rdf:type> <C>`), got.events)

	require.Error(t, read(context+`"p":{"@value":"x","@type":"A","type":"B"}}`).err)
}

func TestAContextThatFailsIsAskedForOnce(t *testing.T) {
	for name, in := range map[string]string{
		"among others": `{"@context":["http://e/c",{"a":"x:a","b":"x:b","c":"x:c"}],"a":1}`,
		"in a list":    `{"@context":{"p":{"@id":"x:p","@context":"http://e/c"}},"x:l":{"@list":[{"p":1}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			requests, doc := 0, testDocument()
			doc.Context = func(string) ([]byte, error) {
				requests++
				return nil, errors.New("no answer")
			}
			require.ErrorContains(t, readFrom(strings.NewReader(in), doc, false).err, "<http://e/c> cannot be loaded: no answer")
			assert.Equal(t, 1, requests)
		})
	}
}

func TestAJSONLiteralRefusesANumberThatNoDoubleHolds(t *testing.T) {
	for path, option := range bothPaths {
		got := read(`{"x:p":{"@type":"@json","@value":{"n":[-1e999]}}}`, option)
		require.ErrorContains(t, got.err, `the number "-1e999" is too large for a double`, path)
	}
}

func TestAContextWithinADroppedValueIsNotNeeded(t *testing.T) {
	doc, skipped := testDocument(), 0
	doc.Skip = func(*diag.Error, []byte) error {
		skipped++
		return nil
	}
	doc.Warn = func(*diag.Error) {}
	const in = `{"@id":"a","@nest":{"x:p":1},"dropped":{"@context":"http://e/c"}}` + "\n{broken\n"
	got := &record{}
	require.NoError(t, ReadLines(strings.NewReader(in), doc, got))
	assert.Len(t, got.quads, 1)
	assert.Equal(t, 1, skipped)
}
