package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/cli"
	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

const repository = "../.."

// manual returns the text of every page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "spec/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern))
		require.NotEmpty(t, paths)
		for _, path := range paths {
			pages[path] = contents(t, path)
		}
	}
	return pages
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// captured returns the first group of each match.
func captured(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func blocks(language, page string) []string { return captured("(?s)```"+language+"\n(.*?)```", page) }

// newClone returns a folder with the examples, both in it and in its folder "examples".
func newClone(t *testing.T) string {
	t.Helper()
	clone := t.TempDir()
	for to, from := range map[string]string{".": "examples", "examples": "examples", "conformance/suite": "conformance/suite"} {
		require.NoError(t, os.CopyFS(filepath.Join(clone, to), os.DirFS(filepath.Join(repository, from))))
	}
	return clone
}

// shell runs a line. Those commands that answer a question may say no.
func shell(t *testing.T, dir, variables, line string) string {
	t.Helper()
	if strings.HasPrefix(line, "rsp diff") || strings.HasPrefix(line, "rsp validate") {
		line += " || test $? = 1"
	}
	command := exec.Command("sh", "-ec", variables+line)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	assert.NoError(t, err, "%s: %s", line, printed)
	return strings.TrimSpace(strings.ReplaceAll(string(printed), "\r", ""))
}

// Each command in a console block must print what is shown, where … stands for anything. The server is killed before each block.
func TestTheSessionsInTheManual(t *testing.T) {
	t.Parallel()
	for path, page := range manual(t) {
		if blocks("console", page) == nil {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, "curl")
			clone, variables := newClone(t), ""
			for _, program := range blocks("sparql", page) {
				for _, name := range captured(`^# (\w+\.rq)\n`, program) {
					require.NoError(t, os.WriteFile(filepath.Join(clone, name), []byte(program), 0o600))
				}
			}
			for _, block := range blocks("console", page) {
				server := servertest.Start(t, "rsp", "--dir", filepath.Join(clone, "rsp-data"))
				here := strings.NewReplacer("http://127.0.0.1:7878", server.URL).Replace
				for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
					line, shown, _ := strings.Cut(step, "\n")
					if regexp.MustCompile(`^\w+=`).MatchString(line) {
						variables += line + "\n"
						continue
					}
					pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*") + "$"
					require.Regexp(t, pattern, shell(t, clone, here(variables), here(line)), line)
				}
				server.Stop(os.Kill)
			}
		})
	}
}

// needsMore matches a command that takes a server, a broker, another program or data that is not in the repository.
var needsMore = regexp.MustCompile(`://|^rsp serve|^tail -|\$|\| dot|--engine|\.\./shared`)

// tryCommands runs each line that calls rsp. Of those that need more than the examples, it checks the flags and counts the arguments.
func tryCommands(t *testing.T, lines []string) {
	t.Helper()
	testenv.Program(t, "sh")
	clone := newClone(t)
	for _, line := range lines {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		line = strings.Replace(line, "go run ./cmd/rsp ", "rsp ", 1)
		calls := captured(`(?:^|\| )rsp ([^|>]*)`, line)
		if calls != nil && !needsMore.MatchString(line) {
			shell(t, clone, "", line)
			continue
		}
		for _, call := range calls {
			command, args, err := cli.Command().Find(captured(`('[^']*'|\S+)`, call))
			require.NoError(t, err, line)
			require.NoError(t, command.ParseFlags(args), line)
			require.NoError(t, command.ValidateArgs(command.Flags().Args()), line)
		}
	}
}

func TestTheCommandsInTheManualRun(t *testing.T) {
	t.Parallel()
	for path, page := range manual(t) {
		lines := strings.Split(strings.Join(blocks("sh", page), ""), "\n")
		t.Run(filepath.Base(path), func(t *testing.T) { tryCommands(t, append(lines, captured("`(rsp run \\S+\\.rq[^`]*)`", page)...)) })
	}
	examples, _ := filepath.Glob(repository + "/examples/*.rq")
	var lines []string
	for _, path := range examples {
		lines = append(lines, captured(`(?m)^# +(rsp .*)`, contents(t, path))...)
	}
	require.NotEmpty(t, lines)
	tryCommands(t, lines)
}

// everyCommand returns a command and all below it.
func everyCommand(c *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{c}
	for _, below := range c.Commands() {
		all = append(all, everyCommand(below)...)
	}
	return all
}

func TestEveryCommandHasExamplesThatRun(t *testing.T) {
	t.Parallel()
	var lines []string
	for _, c := range everyCommand(cli.Command()) {
		assert.Contains(t, c.Example, c.CommandPath())
		if !strings.HasPrefix(c.CommandPath(), "rsp completion") {
			lines = append(lines, strings.Split(c.Example, "\n")...)
		}
	}
	tryCommands(t, lines)
}

func TestTheQueriesInTheManualCompile(t *testing.T) {
	t.Parallel()
	dir, tried := t.TempDir(), 0
	for _, page := range manual(t) {
		for _, program := range blocks("sparql", page) {
			switch {
			case strings.HasPrefix(program, "|>"):
				program = "FROM :s " + program
			case strings.HasPrefix(program, "WINDOW"):
				program = "SELECT * FROM NAMED WINDOW :w ON :s [RANGE PT1M STEP PT1M] { " + program + " }"
			}
			prologue := "PREFIX : <http://example.org/> PREFIX sosa: <http://www.w3.org/ns/sosa/> PREFIX prov: <http://www.w3.org/ns/prov#>\n"
			require.NoError(t, os.WriteFile(filepath.Join(dir, "q.rq"), []byte(prologue+program), 0o600))
			assert.NotContains(t, shell(t, dir, "", "rsp explain q.rq"), "warning", program)
			tried++
		}
	}
	assert.Greater(t, tried, 10)
}

func TestTheManualsLinksAndBenchmarksExist(t *testing.T) {
	pages := manual(t)
	for path, page := range pages {
		for _, link := range captured(`\]\(([^): ]+)\)`, page) {
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, path) && anchor != "" {
				headings := strings.ToLower(strings.Join(captured(`(?m)^#+ (.*)`, pages[target]), "\n"))
				anchors := strings.ReplaceAll(regexp.MustCompile(`[^\w \n-]`).ReplaceAllString(headings, ""), " ", "-")
				assert.Contains(t, append(strings.Fields(anchors), captured(`<a id="(.*?)"`, pages[target])...), anchor, "%s links to %s", path, link)
			}
		}
		for _, call := range regexp.MustCompile(`go test (\./\S+) (?:-run '\^\$' -bench|-run) '?([A-Z]\w*[a-z][\w|$]*)`).FindAllStringSubmatch(page, -1) {
			files, _ := filepath.Glob(filepath.Join(repository, call[1], "*_test.go"))
			var names []string
			for _, file := range files {
				names = append(names, captured(`(?m)^func (\w+)`, contents(t, file))...)
			}
			for name := range strings.SplitSeq(call[2], "|") {
				assert.Regexp(t, "(?m)"+name, strings.Join(names, "\n"), "%s: %s", path, call[0])
			}
		}
	}
}
