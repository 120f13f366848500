//go:build linux

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	everything = "SELECT * FROM NAMED WINDOW <w> ON <s> [RANGE 1s STEP 1s] { WINDOW <w> { ?s ?p ?o } }"
	everyRow   = "FROM s |> MAP *"
	stamp      = `<x:g> <http://www.w3.org/ns/prov#generatedAtTime> "2026-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime> .` + "\n"
	jsonStamp  = `{"@id":"x:g","http://www.w3.org/ns/prov#generatedAtTime":{"@value":"2026-01-01T00:00:00Z","@type":"http://www.w3.org/2001/XMLSchema#dateTime"},`
)

// around returns a text with so many bytes of a unit, repeated, in its middle.
func around(before, unit string, size int, after string) io.Reader {
	block := strings.Repeat(unit, max(1, 100_000/len(unit)))
	parts := []io.Reader{strings.NewReader(before)}
	for range size / len(block) {
		parts = append(parts, strings.NewReader(block))
	}
	return io.MultiReader(append(parts, strings.NewReader(after))...)
}

// pipe runs a query over an input, and returns its messages, its exit status and the most bytes that it had in memory.
func pipe(t *testing.T, query string, input io.Reader, flags ...string) (said string, status int, resident int64) {
	var stderr bytes.Buffer
	c := exec.Command("rsp", append([]string{"run", writeFile(t, "q.rq", query)}, flags...)...)
	c.Stdin, c.Stderr = input, &stderr
	_ = c.Run() // the status says how it went
	return stderr.String(), c.ProcessState.ExitCode(), c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
}

func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	const huge, deep = 400e6, 2e6
	for _, c := range []struct {
		flag, query, format string
		input               io.Reader
	}{
		{"nesting", everything, "trig", around(stamp+"<x:g> { <x:s> <x:p> ", "[<x:p>", 6*deep, "")},
		{"nesting", everything, "turtle", around("<x:s> <x:p> ", "(", deep, "")},
		{"nesting", everything, "jsonld", around("", "[", deep, "")},
		{"nesting", everything, "ndjsonld", around("", `{"x:p":`, 7*deep, "")},
		{"nesting", everyRow, "jsonl", around("", `{"":`, 4*deep, "")},
		{"nesting", everyRow, "jsonl", around("", "[", deep, "")},
		{"nesting", "SELECT * " + strings.Repeat("{", deep), "trig", nil},
		{"nesting", "FROM s |> FILTER " + strings.Repeat("(", deep), "jsonl", nil},
		{"term", everything, "trig", around(stamp+`<x:g> { <x:s> <x:p> "`, "a b", huge, `" }`)},
		{"term", everything, "nquads", around(stamp+`<x:s> <x:p> "`, "a", huge, `" <x:g> .`)},
		{"term", everything, "jsonld", around(jsonStamp+`"@graph":[{"x:p":"`, "a", huge, `"}]}`)},
		{"record", everyRow, "jsonl", around(`{"a":"`, "a", huge, `"}`)},
		{"record", everyRow, "csv", around("a,b\n1,", "a", huge, "\n")},
		{"element", everything, "trig", around(stamp+"<x:g> { ", "[] <x:p> 1 .\n", huge, "}")},
		{"element", everything, "jsonld", around(jsonStamp+`"@graph":[`, `{"x:p":1},`, huge, "{}]}")},
		{"element", everything, "ndjsonld --on-error skip", around(jsonStamp+`"@graph":[{"x:p":"`, "a", huge, `"}]}`)},
	} {
		said, status, resident := pipe(t, c.query, c.input, strings.Fields("--input-format "+c.format)...)
		assert.Regexp(t, `^\S+:\d+:\d+: [^\n]{0,100}the limit of [^\n]*\(--max-`+c.flag+`\); [^\n]{0,150}\n$`, said, c.format)
		assert.Contains(t, []int{1, 2}, status, said)
		assert.Less(t, resident, int64(1<<30), said)
		t.Logf("%s in %s: %d MiB", c.flag, c.format, resident>>20)
	}
}

func TestLimitsCanBeRaised(t *testing.T) {
	t.Parallel()
	nested := stamp + "<x:g> { <x:s> <x:p> " + strings.Repeat("[<x:p> ", 5000) + "1" + strings.Repeat("]", 5000) + " }"
	long := strings.Repeat("a", 5000)
	for _, c := range []struct{ flag, low, high, query, input string }{
		{"--max-nesting", "4999", "5000", everything, nested},
		{"--max-nesting", "4999", "5000", "FROM s |> FILTER " + strings.Repeat("(", 5000) + "true" + strings.Repeat(")", 5000), `{"a":1}`},
		{"--max-term", "4K", "1G", everything, stamp + `<x:g> { <x:s> <x:p> "` + long + `" }`},
		{"--max-element", "4K", "1G", everything, stamp + `<x:g> { <x:s> <x:p> "` + long + `" }`},
		{"--max-record", "4K", "1G", everyRow, `{"a":"` + long + `"}`},
	} {
		said, _, _ := pipe(t, c.query, strings.NewReader(c.input), c.flag, c.low)
		assert.Contains(t, said, "("+c.flag+")")
		said, status, _ := pipe(t, c.query, strings.NewReader(c.input), c.flag, c.high)
		assert.Zero(t, status, said)
	}
	said, status, _ := pipe(t, everyRow, nil, "--max-nesting", "5001")
	assert.Equal(t, 2, status)
	assert.Contains(t, said, "at most 5000")
}

func requireWholeLines(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotEmpty(t, text, path)
	require.Equal(t, "}\n", string(text[len(text)-2:]), path)
}

const twoOutputs = "FROM s |> INTO kept |> MAP ?a"

func records() io.Reader { return around("", `{"a":"some words"}`+"\n", 1e10, "") }

func TestAClosedPipeEndsARunQuietly(t *testing.T) {
	t.Parallel()
	var stderr bytes.Buffer
	kept := filepath.Join(t.TempDir(), "kept.jsonl")
	c := exec.Command("rsp", "run", writeFile(t, "q.rq", twoOutputs), "--output", "kept="+kept)
	c.Stdin, c.Stderr = records(), &stderr
	stdout, err := c.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	_, err = io.CopyN(io.Discard, stdout, 1e6)
	require.NoError(t, err)
	require.NoError(t, stdout.Close())
	require.EqualError(t, c.Wait(), "exit status 141")
	assert.Empty(t, stderr.String())
	requireWholeLines(t, kept)
}

func TestAnInterruptLeavesWholeLines(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out.jsonl")
	c := exec.Command("rsp", "run", writeFile(t, "q.rq", everyRow), "--output", out)
	c.Stdin = records()
	require.NoError(t, c.Start())
	until(t, func() bool { info, err := os.Stat(out); return err == nil && info.Size() > 1e6 })
	require.NoError(t, c.Process.Signal(os.Interrupt))
	require.EqualError(t, c.Wait(), "exit status 130")
	requireWholeLines(t, out)
}

func TestAnInterruptFinishesTheDocumentAndItsCompression(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out.jsonld.gz")
	c := exec.Command("rsp", "convert", "-o", out)
	feed, err := c.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, c.Start())
	for i := 0; ; i++ {
		_, err := fmt.Fprintf(feed, "%s<x:g%d> { <x:s> <x:p> %[2]d }\n", strings.Replace(stamp, "x:g", fmt.Sprint("x:g", i), 1), i)
		require.NoError(t, err)
		if info, err := os.Stat(out); err == nil && info.Size() > 0 {
			break
		}
	}
	require.NoError(t, c.Process.Signal(os.Interrupt))
	require.EqualError(t, c.Wait(), "exit status 130")
	assert.Contains(t, printed(t, "validate", out), "out.jsonld.gz: a stream")
}

// A limit on the size of files cuts a write short, as a full disk does.
func TestAFullDiskLeavesWholeLines(t *testing.T) {
	t.Parallel()
	var elements strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&elements, "%s<x:g%d> { <x:s> <x:p> %[2]d }\n", strings.Replace(stamp, "x:g", fmt.Sprint("x:g", i), 1), i)
	}
	query, stream := writeFile(t, "q.rq", everyRow), writeFile(t, "s.trig", elements.String())
	for _, command := range []string{"run " + query + " >", "run " + query + " --output ", "convert " + stream + " --format ndjsonld >", "convert " + stream + " -o "} {
		out := filepath.Join(t.TempDir(), "out.ndjsonld")
		if strings.HasPrefix(command, "run") {
			out = strings.TrimSuffix(out, "ld")
		}
		c := exec.Command("sh", "-c", "trap '' XFSZ; ulimit -f 201; exec rsp "+command+out)
		c.Stdin = records()
		said, err := c.CombinedOutput()
		require.EqualError(t, err, "exit status 1", "%s", said)
		assert.Regexp(t, `^\S+: file too large; make room, or send the output elsewhere\n$`, string(said))
		requireWholeLines(t, out)
		if strings.HasPrefix(command, "convert") {
			assert.True(t, strings.HasPrefix(printed(t, "convert", stream, "--format", "ndjsonld"), contents(t, out)), command)
		}
	}
}

func TestAFullDiskLeavesWholeRowsOfCSV(t *testing.T) {
	t.Parallel()
	out := filepath.Join(t.TempDir(), "out.csv")
	c := exec.Command("sh", "-c", "trap '' XFSZ; ulimit -f 201; exec rsp run "+writeFile(t, "q.rq", everyRow)+" --output "+out)
	c.Stdin = around("", `{"a":"`+strings.Repeat(`\n`, 500)+`"}`+"\n", 1e10, "")
	require.EqualError(t, c.Run(), "exit status 1")
	rows, err := csv.NewReader(strings.NewReader(contents(t, out))).ReadAll()
	require.NoError(t, err)
	assert.Greater(t, len(rows), 1)
}
