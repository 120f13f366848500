package conformance

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

// Load returns the tests of the manifests at or below each path, in the order in
// which they are listed. A path is a manifest, or a folder to search for files
// named manifest*.ttl or *manifest.jsonld. Manifests that these include are loaded
// too, and each test is returned once. Tests for JSON-LD 1.0 alone are left out.
// A path that leads to no test is an error.
//
// A manifest and its files are read with the base that mf:assumedTestBase or
// jld:baseIri gives. Without one, a file below a folder named rdf-tests has the
// address at which the W3C publishes it, and any other has its file URL.
func Load(paths ...string) ([]Test, error) {
	l := loader{manifests: map[string]bool{}, listed: map[testID]bool{}}
	for _, path := range paths {
		files, err := findManifests(path)
		if err != nil {
			return nil, err
		}
		hasTests, err := l.loadAll(files)
		if err != nil {
			return nil, err
		}
		if !hasTests {
			return nil, &diag.Error{File: path, Cause: "no tests are listed here", Remedy: "name a manifest that has mf:entries or mf:include"}
		}
	}
	return l.tests, nil
}

func findManifests(root string) (files []string, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	// The separator makes the walk follow a root that is a symbolic link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isManifest(entry.Name()) {
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = &diag.Error{File: root, Cause: "no manifest is in or below this folder", Remedy: "name a folder with a file manifest*.ttl or *manifest.jsonld, or the manifest itself"}
	}
	return files, err
}

func isManifest(name string) bool {
	return strings.HasPrefix(name, "manifest") && strings.HasSuffix(name, ".ttl") || strings.HasSuffix(name, "manifest.jsonld")
}

// A testID tells tests apart. Two copies of a suite share their IRIs but not
// their files, so the folder is part of it.
type testID struct {
	entry rdf.Term
	place string // the folder of the manifest, or for a blank node the manifest itself
}

type loader struct {
	tests     []Test
	listed    map[testID]bool
	manifests map[string]bool // by real path: whether it leads to a test
}

func (l *loader) loadAll(files []string) (hasTests bool, err error) {
	for _, file := range files {
		found, err := l.load(file)
		if err != nil {
			return false, err
		}
		hasTests = hasTests || found
	}
	return hasTests, nil
}

func (l *loader) load(file string) (hasTests bool, err error) {
	location, err := realPath(file)
	if err != nil {
		return false, err
	}
	if hasTests, seen := l.manifests[location]; seen {
		return hasTests, nil
	}
	m, err := readManifest(file, location)
	if err != nil {
		return false, err
	}
	entries, err := m.members(mf + "entries")
	if err != nil {
		return false, err
	}
	entries = slices.DeleteFunc(entries, onlyForJSONLD10)
	for _, entry := range entries {
		l.add(entry, location)
	}
	l.manifests[location] = len(entries) > 0

	included, err := m.includes()
	if err != nil {
		return false, err
	}
	hasTests, err = l.loadAll(included)
	l.manifests[location] = hasTests || len(entries) > 0
	return l.manifests[location], err
}

func (l *loader) add(entry node, location string) {
	test, id := Test{Manifest: entry.manifest.file, entry: entry}, testID{entry.term, location}
	if entry.term.Kind() == rdf.KindIRI {
		test.IRI, id.place = entry.term.Value(), filepath.Dir(location)
	}
	test.Name = cmp.Or(entry.get(mf+"name").term.Value(), entry.term.Value())
	if !l.listed[id] {
		l.listed[id] = true
		l.tests = append(l.tests, test)
	}
}

func realPath(file string) (string, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
