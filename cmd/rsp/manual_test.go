package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

func TestTheServersWalkThrough(t *testing.T) { followPage(t, "server.md", 5) }

func TestTheWorkedDescent(t *testing.T) { followPage(t, "diff.md", 4) }

// followPage runs each command in a page's console blocks, and kills the server before each block. In the output shown, … stands for anything.
func followPage(t *testing.T, name string, count int) {
	t.Helper()
	t.Parallel()
	testenv.Program(t, "curl")
	page, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, blocks, count)
	clone, variables := t.TempDir(), ""
	require.NoError(t, os.CopyFS(filepath.Join(clone, "examples"), os.DirFS("../../examples")))
	for _, block := range blocks {
		server := servertest.Start(t, "rsp", "--dir", filepath.Join(clone, "rsp-data"))
		for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			if regexp.MustCompile(`^\w+=`).MatchString(line) {
				variables += line + "\n"
				continue
			}
			if strings.HasPrefix(line, "rsp diff") {
				line += " || test $? = 1"
			}
			command := exec.Command("sh", "-ec", strings.ReplaceAll(variables+line, "http://127.0.0.1:7878", server.URL))
			command.Dir = clone
			printed, err := command.CombinedOutput()
			require.NoError(t, err, "%s: %s", line, printed)
			pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*") + "$"
			require.Regexp(t, pattern, strings.TrimSpace(strings.ReplaceAll(string(printed), "\r", "")), line)
		}
		server.Stop(os.Kill)
	}
}
