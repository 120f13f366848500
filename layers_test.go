package rsp_test

import (
	"go/build"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/rdfstream/rsp"

// layers is the table of docs/architecture.md, from the top. A package's name covers those below it.
var layers = []string{
	"cmd internal/cli internal/benchmark internal/release",
	"internal/server internal/bridge internal/demo internal/servertest",
	"internal/service internal/console internal/drawing",
	"internal/crew",
	". conformance internal/connector internal/feed internal/fetch internal/rejects",
	"internal/intake internal/stored internal/setting internal/journal internal/advice internal/dump internal/pace internal/streamio internal/streamtest",
	"internal/network internal/pipeline",
	"internal/answer internal/incremental internal/snapshot internal/temporal internal/recognize",
	"internal/plan internal/aggregate internal/expr internal/sparql",
	"bgp dataset window rdfstream squal digest",
	"internal/reconcile",
	"internal/box internal/slide internal/store internal/order internal/partition internal/stream internal/framing",
	"internal/syntax",
	"timestamp partialorder rdf internal/row internal/xsd internal/term internal/diag internal/iri internal/isomorph internal/lexical internal/limit internal/lines internal/spill internal/turn internal/wire internal/testenv",
}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.HasPrefix(dir+"/", name+"/") })
	})
}

func TestImportsPointDown(t *testing.T) {
	require.NoError(t, filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if entry != nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if sources, _ := filepath.Glob(filepath.Join(dir, "*.go")); err != nil || !entry.IsDir() || len(sources) == 0 {
			return err
		}
		pkg, err := build.ImportDir(dir, 0)
		layer := layerOf(filepath.ToSlash(dir))
		assert.NotEqual(t, -1, layer, "%s has no layer", dir)
		for _, path := range pkg.Imports {
			if rest, ours := strings.CutPrefix(path, module); ours {
				assert.GreaterOrEqual(t, layerOf(filepath.ToSlash(filepath.Join(".", rest))), layer, "%s imports %s", dir, path)
			}
			if layer > 0 {
				assert.NotContains(t, path, "cobra", "%s is part of the library", dir)
			}
		}
		return err
	}))
}

func TestTheLibraryNeedsNoBrokerServerOrCommandLine(t *testing.T) {
	public := []string{".", "./bgp", "./conformance", "./dataset", "./digest", "./partialorder", "./rdf", "./rdfstream", "./squal", "./timestamp", "./window"}
	imported, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, public...)...).Output()
	require.NoError(t, err)
	for _, edge := range []string{"nats-io/", "eclipse/paho", "twmb/", "coder/websocket", "prometheus/", "spf13/", "schollz/"} {
		assert.NotContains(t, string(imported), edge)
	}
}
