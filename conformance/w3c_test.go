package conformance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/conformance"
	"github.com/rdfstream/rsp/internal/testenv"
)

// knownFailures reads paragraphs, each of a reason in comment lines and the IRIs of tests.
func knownFailures(t *testing.T) map[string]bool {
	t.Helper()
	text, err := os.ReadFile("testdata/known-failures.txt")
	require.NoError(t, err)
	listed, explained := map[string]bool{}, false
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			explained = line != ""
			continue
		}
		require.True(t, explained, "%s is listed without a reason", line)
		listed[line] = true
	}
	return listed
}

func TestW3CSuites(t *testing.T) {
	listed := knownFailures(t)
	for _, s := range []struct {
		folder             string
		tests, mostFailing int
	}{
		{"rdf-tests", 1558, 10},
		{"json-ld-api", 456, 26},
	} {
		tests, err := conformance.Load(testenv.Shared(t, "suites", "w3c", s.folder))
		require.NoError(t, err)
		assert.Equal(t, s.tests, len(tests), s.folder)
		failing := 0
		for _, test := range tests {
			err := conformance.Runner{}.Run(t.Context(), test)
			if !listed[test.IRI] {
				assert.NoError(t, err, test.IRI)
				continue
			}
			assert.Error(t, err, "%s passes; take it off the list of known failures", test.IRI)
			delete(listed, test.IRI)
			failing++
		}
		assert.LessOrEqual(t, failing, s.mostFailing, s.folder)
	}
	assert.Empty(t, listed, "known failures that are in no suite")
}

func TestW3CManifestsListEachTestOnce(t *testing.T) {
	root := testenv.Shared(t, "suites", "w3c", "rdf-tests")
	tests, err := conformance.Load(root, filepath.Join(root, "sparql"))
	require.NoError(t, err)
	assert.Len(t, tests, 1558)
}

// assertVerdict runs the one test of a suite, which passes if failure is empty.
func assertVerdict(t *testing.T, files map[string]string, failure string) {
	t.Helper()
	tests, err := conformance.Load(suite(t, files))
	require.NoError(t, err)
	require.Len(t, tests, 1)
	if err := (conformance.Runner{}).Run(t.Context(), tests[0]); failure == "" {
		assert.NoError(t, err)
	} else {
		assert.ErrorContains(t, err, failure)
	}
}
