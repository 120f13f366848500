package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	var complaints bytes.Buffer
	command.Dir, command.Stderr = dir, &complaints
	printed, err := command.Output()
	require.NoError(t, err, "%s %s: %s", program, args, &complaints)
	return strings.TrimSpace(string(printed))
}

func TestTheArchiveWorksElsewhere(t *testing.T) {
	tar, sum := testenv.Program(t, "tar"), testenv.Program(t, "sha256sum")
	t.Chdir(testenv.Root(t))
	dist, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, release(dist, []string{runtime.GOOS + "/" + runtime.GOARCH}))
	archive, _ := strings.CutSuffix(run(t, dist, sum, "-c", "SHA256SUMS"), ": OK")
	run(t, elsewhere, tar, "xf", filepath.Join(dist, archive))
	folder := filepath.Join(elsewhere, strings.TrimSuffix(archive, ".tar.gz"))
	t.Chdir(folder)

	assert.Contains(t, run(t, "", "./rsp", "run", "examples/averages.rq", "examples/readings.trig", "--data", "examples/rooms.ttl", "--format", "csv"),
		"2026-03-02T09:01:00Z,http://example.org/kitchen,21.25")
	assert.Contains(t, run(t, "", "./rsp", "version"), strings.Split(archive, "_")[1])
	for _, file := range []string{"LICENSE", "docs/tutorial.md", "conformance/suite/vocabulary.ttl", "licenses/go/LICENSE", "licenses/github.com/spf13/cobra/LICENSE.txt"} {
		assert.FileExists(t, file)
	}
	server := servertest.Start(t, "./rsp", "--dir", "data")
	script := regexp.MustCompile(`<script[^>]* src="/?([^"]+)"`).FindStringSubmatch(server.Expect(200, "GET /", ""))
	require.NotNil(t, script)
	assert.Contains(t, server.Expect(200, "GET /"+script[1], ""), "import ")
}

func TestAZipHoldsItsFiles(t *testing.T) {
	archive, err := zipped(fstest.MapFS{"rsp/rsp.exe": {Data: []byte("MZ")}})
	require.NoError(t, err)
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	binary, err := fs.ReadFile(files, "rsp/rsp.exe")
	require.NoError(t, err)
	assert.Equal(t, "MZ", string(binary))
}

func TestAnotherModuleRunsTheReadmesProgram(t *testing.T) {
	git, root := testenv.Program(t, "git"), testenv.Root(t)
	origin, user := t.TempDir(), t.TempDir()
	downloads := filepath.Join(run(t, "", "go", "env", "GOMODCACHE"), "cache", "download")
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + origin + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://github.com/rdfstream/rsp",
		// A cache of its own, filled from the usual one, keeps the made-up version out of that.
		"GOPROXY": "file://" + downloads + "," + run(t, "", "go", "env", "GOPROXY"), "GOMODCACHE": t.TempDir(),
		"GOPRIVATE": "github.com/rdfstream", "GONOPROXY": "github.com/rdfstream", "GOSUMDB": "off",
		"GOFLAGS": "-modcacherw -trimpath", "CGO_ENABLED": "0", // as for a release, so that they share what is compiled
	} {
		t.Setenv(name, value)
	}
	run(t, origin, git, "init", "--bare")
	for _, args := range []string{"add --all", "-c user.name=rsp -c user.email=rsp@example.org commit -m copy", "tag v0.0.1"} {
		run(t, root, git, append([]string{"--git-dir", origin, "--work-tree", root}, strings.Fields(args)...)...)
	}

	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	require.NoError(t, err)
	program := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(readme)[1]
	require.NoError(t, os.WriteFile(filepath.Join(user, "main.go"), program, 0o600))
	run(t, user, "go", "mod", "init", "example.org/user")
	run(t, user, "go", "get", "github.com/rdfstream/rsp@v0.0.1")
	assert.Equal(t, "2026-03-02T09:01:00Z 22.5\n2026-03-02T09:02:00Z 31.5\n2026-03-02T09:03:00Z 29.0",
		run(t, user, "sh", "-c", `go run . < "$0"`, filepath.Join(root, "examples", "readings.trig")))
}
