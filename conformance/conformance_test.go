package conformance_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/conformance"
)

const prefixes = `PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
PREFIX rdft: <http://www.w3.org/ns/rdftest#>
`

func suite(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return root
}

func TestIncludesAndOverlappingPaths(t *testing.T) {
	root := suite(t, map[string]string{
		"manifest.ttl":       prefixes + `<> mf:include (<a%20b/manifest.ttl> <a%20b/more.ttl>) .`,
		"a b/manifest.ttl":   prefixes + `<> mf:entries (<x:one> [mf:name "two"]) ; mf:include (<../manifest.ttl>) .`,
		"a b/more.ttl":       prefixes + `<> mf:entries (<x:one> [mf:name "three"]) .`,
		"a b/not-listed.ttl": `not Turtle`,
	})
	tests, err := conformance.Load(filepath.Join(root, "manifest.ttl"), root, filepath.Join(root, "a b"))
	require.NoError(t, err)
	var names []string
	for _, test := range tests {
		names = append(names, test.Name)
	}
	assert.Equal(t, []string{"x:one", "two", "three"}, names)
	assert.Equal(t, filepath.Join(root, "a b", "more.ttl"), tests[2].Manifest)
}

func TestBases(t *testing.T) {
	manifest := prefixes + `<> mf:entries (<#t>) .`
	root := suite(t, map[string]string{"own/manifest.ttl": manifest, "rdf-tests/x/manifest.ttl": manifest})
	tests, err := conformance.Load(root, "testdata/suite")
	require.NoError(t, err)
	assert.Regexp(t, `^file:///.*/own/manifest\.ttl#t$`, tests[0].IRI)
	assert.Equal(t, "https://w3c.github.io/rdf-tests/x/manifest.ttl#t", tests[1].IRI)
	assert.Equal(t, "https://example.org/suite/manifest.ttl#reading", tests[2].IRI)
}

func TestLoadErrors(t *testing.T) {
	for manifest, want := range map[string]string{
		`<> mf:entries () .`:                      "no tests are listed",
		`<> mf:entries <#t> .`:                    "is not a list",
		`<> mf:entries (<#t>`:                     "manifest.ttl:3:20: the input ends",
		`<> mf:include (<gone.ttl>) .`:            "gone.ttl",
		`<> mf:include (<x://elsewhere/m.ttl>) .`: "is not a local file",
		`PREFIX r: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
		<> mf:entries _:l . _:l r:first <#t> ; r:rest _:l .`: "is not a list",
	} {
		_, err := conformance.Load("testdata/suite", suite(t, map[string]string{"manifest.ttl": prefixes + manifest}))
		assert.ErrorContains(t, err, want, manifest)
	}
	_, err := conformance.Load(t.TempDir())
	require.ErrorContains(t, err, "no manifest")
	_, err = conformance.Load(filepath.Join(t.TempDir(), "gone"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestFailuresSayWhatDiffered(t *testing.T) {
	for entry, want := range map[string]string{
		`a rdft:TestTurtleNegativeSyntax ; mf:action <loop.nt>`:             "was accepted",
		`a rdft:TestTurtleNegativeSyntax ; mf:action <gone.ttl>`:            "gone.ttl",
		`a rdft:TestTurtleNegativeSyntax ; mf:action <x://elsewhere/a>`:     "is not a local file",
		`a rdft:TestTurtleNegativeSyntax`:                                   "names no file",
		`a rdft:TestTurtlePositiveSyntax ; mf:action <bad.ttl>`:             "bad.ttl:1:7: expected a predicate",
		`a rdft:TestTurtleEval ; mf:action <loop.nt> ; mf:result <edge.nt>`: "linked differently",
		`a rdft:TestTurtleEval ; mf:action <loop.nt> ; mf:result <text.nt>`: "missing: _: <x:p> \"a\" .\n  unexpected: _: <x:p> _: .",
		`a <x:Novel>`:       "unknown test type <x:Novel>",
		`mf:name "untyped"`: "has no type",
	} {
		tests, err := conformance.Load(suite(t, map[string]string{
			"manifest.ttl": prefixes + "<> mf:entries ([" + entry + "]) .",
			"loop.nt":      `_:a <x:p> _:a .`,
			"edge.nt":      `_:a <x:p> _:b .`,
			"text.nt":      `_:a <x:p> "a" .`,
			"bad.ttl":      `<x:s> 1 2 .`,
		}))
		require.NoError(t, err)
		assert.ErrorContains(t, conformance.Runner{}.Run(t.Context(), tests[0]), want, entry)
	}
}

func TestRunHonoursCancellation(t *testing.T) {
	tests, err := conformance.Load("testdata/suite")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, conformance.Runner{}.Run(ctx, tests[0]), context.Canceled)
}
