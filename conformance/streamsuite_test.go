package conformance

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/rdf"
)

func ownTests(t *testing.T) []Test {
	t.Helper()
	tests, err := Load("suite")
	require.NoError(t, err)
	return tests
}

func TestOwnSuitePasses(t *testing.T) {
	for _, test := range ownTests(t) {
		assert.NoError(t, Runner{}.Run(t.Context(), test), test.IRI)
	}
}

var (
	requirement   = regexp.MustCompile(`(?m)^<a id="([^"]*)"></a>\*\*([^*]*)\.\*\*$`)
	requirementID = regexp.MustCompile(`(?:([\w-]+\.md)#)?\b((?:ELM|DOC|TIME|ORD|OP|WF|PRO|WIN|EVAL|GRAM|FUN|PIPE|SQ|REC|EVT|PAT)-\d+)`)
)

// readSpec returns the text of each page, and the page of each requirement.
func readSpec(t *testing.T) (pages, requirements map[string]string) {
	t.Helper()
	files, err := filepath.Glob("../spec/*.md")
	require.NoError(t, err)
	pages, requirements = map[string]string{}, map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		pages[filepath.Base(file)] = string(text)
		found := requirement.FindAllStringSubmatch(string(text), -1)
		assert.Len(t, found, strings.Count(string(text), "<a id="), "%s has an anchor that starts no requirement", file)
		for _, match := range found {
			assert.Equal(t, match[1], match[2], "the anchor is the ID")
			assert.Empty(t, requirements[match[2]], "%s is defined twice", match[2])
			requirements[match[2]] = filepath.Base(file)
		}
	}
	require.NotEmpty(t, requirements)
	return pages, requirements
}

func TestRequirementsAndTestsCoverEachOther(t *testing.T) {
	_, requirements := readSpec(t)
	untested := maps.Clone(requirements)
	for _, test := range ownTests(t) {
		cited := test.entry.all(rspt + "checks")
		assert.NotEmpty(t, cited, "%s cites no requirement", test.IRI)
		for _, id := range cited {
			assert.NotEmpty(t, requirements[id.term.Value()], "%s cites %s, which does not exist", test.IRI, id.term)
			delete(untested, id.term.Value())
		}
	}
	assert.Empty(t, untested, "these requirements have no test")
}

func TestSpecRefersToRequirementsThatExist(t *testing.T) {
	pages, requirements := readSpec(t)
	for page, text := range pages {
		for _, match := range requirementID.FindAllStringSubmatch(text, -1) {
			home := requirements[match[2]]
			assert.True(t, home != "" && (match[1] == "" || match[1] == home), "%s refers to %s", page, match[0])
		}
	}
}

func TestSuiteHasNothingUnlistedUndefinedOrUnused(t *testing.T) {
	vocabulary, err := readManifest("suite/vocabulary.ttl", "/vocabulary.ttl")
	require.NoError(t, err)
	defined, used := map[string]bool{}, map[string]bool{}
	for _, q := range vocabulary.quads {
		defined[q.Subject.Value()] = true
	}
	listed, manifests := map[rdf.Term]bool{}, map[*manifest]bool{}
	for _, test := range ownTests(t) {
		listed[test.entry.term], manifests[test.entry.manifest] = true, true
	}
	files := map[string]bool{"suite/manifest.ttl": true, "suite/vocabulary.ttl": true}
	for m := range manifests {
		files[filepath.ToSlash(m.file)] = true
		for _, q := range m.quads {
			if q.Predicate.Value() == mf+"action" {
				assert.True(t, listed[q.Subject], "%s is not in mf:entries, or has two actions", q.Subject)
				delete(listed, q.Subject)
			}
			for _, name := range []string{q.Predicate.Value(), q.Object.Value()} {
				if strings.HasPrefix(name, rspt) {
					used[name] = true
				} else if file, err := m.path(name); err == nil {
					files[filepath.ToSlash(file)] = true
				}
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(defined)), slices.Collect(maps.Keys(used)))
	require.NoError(t, fs.WalkDir(Suite(), ".", func(path string, entry fs.DirEntry, err error) error {
		assert.True(t, entry.IsDir() || files["suite/"+path], "no test uses %s", path)
		return err
	}))
}
