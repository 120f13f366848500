package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
)

const samplingTime = "http://www.w3.org/2005/Incubator/ssn/ssnx/ssn#observationSamplingTime"

// A publicStream is a file that others wrote, with what it takes to run it.
type publicStream struct {
	elements int
	// flags are those that validate must suggest, and sort is set if it must suggest nothing but sorting.
	flags string
	sort  bool
	// fault is part of the message that validate fails with, if it does.
	fault string
	// context is a remote context that has to be supplied.
	context string
}

func publicStreams() map[string]publicStream {
	const noComma, noStamp = "JSON allows no comma before a closing bracket or brace; remove the comma", "no named graph with a timestamp"
	bare := func(n int) publicStream {
		return publicStream{elements: n, flags: "--timestamp <" + samplingTime + ">", fault: noStamp}
	}
	const inside = "--timestamp sosa:resultTime --untimed static"
	return map[string]publicStream{
		"assist-iot/weather-graphs.trig":                      {elements: 6, flags: inside, fault: "has no timestamp"},
		"assist-iot/weather-quads.nq":                         {elements: 6, flags: inside, fault: "has no timestamp", sort: true},
		"citybench/AarhusParkingDataKALKVAERKSVEJ.trig":       {elements: 267},
		"citybench/AarhusParkingDataSKOLEBAKKEN.trig":         {elements: 267},
		"citybench/AarhusTrafficData158505.trig":              {elements: 2000},
		"citybench/AarhusTrafficData182955.trig":              {elements: 2000},
		"citybench/AarhusTrafficData182955-disorder.trig":     {elements: 50, flags: "--lateness 9980m", fault: "is late"},
		"citybench/AarhusTrafficData186979.trig":              {elements: 2000},
		"citybench/AarhusWeatherData0.trig":                   {elements: 642},
		"citybench/sensors.ttl":                               {fault: noStamp},
		"csrbench/weather.trig":                               {elements: 34},
		"dahcc/testdata.nt":                                   {elements: 2, flags: "--timestamp saref:hasTimestamp", fault: noStamp},
		"ldes-ghent/page5.ttl":                                {elements: 16, flags: "--timestamp dcterms:modified --untimed static --lateness 1206s", fault: noStamp},
		"ldes-marineregions/ldes-dump.ttl":                    {elements: 4, flags: "--untimed static --lateness 3801947s", fault: "belongs to no element"},
		"nanopub/wikipathways-complexes-20170510-1.trig":      {elements: 1, flags: "--timestamp dcterms:created --element document", fault: "has no timestamp"},
		"rsp-cg/BGN_Location_TempC_Minute_Berlin.json":        {elements: 9},
		"rsp-cg/BGN_Location_TempC_Minute_Madrid.json":        {elements: 10},
		"rsp-cg/BGN_Location_TempC_Minute_Merged.json":        {elements: 29},
		"rsp-cg/BGN_Location_TempC_Minute_Paris.json":         {elements: 10},
		"rsp-cg/BGN_Location_TempC_Minute_Unioned.json":       {elements: 10},
		"rsp-cg/Location_Schedule_Harris.json":                {elements: 5},
		"rsp-cg/Location_Schedule_Harris_1023.json":           {fault: noComma},
		"rsp-cg/Location_Schedule_Harris_1024.json":           {fault: noComma},
		"rsp-cg/Location_Schedule_Harris_w_rank.json":         {elements: 5},
		"rsp-cg/Location_Subject.json":                        {fault: noComma},
		"rsp-cg/RGN_Location_TempC_Minute_Berlin.json":        bare(3),
		"rsp-cg/RGN_Location_TempC_Minute_Madrid.json":        bare(3),
		"rsp-cg/RGN_Location_TempC_Minute_Merged.json":        bare(9),
		"rsp-cg/RGN_Location_TempC_Minute_Merged_b.json":      bare(9),
		"rsp-cg/RGN_Location_TempC_Minute_Merged_w_rank.json": bare(9),
		"rsp-cg/RGN_Location_TempC_Minute_Paris.json":         bare(3),
		"rsp4j/example-stream.trig":                           {elements: 9},
		"sosa/apartment-134.ttl":                              {elements: 2, flags: inside, fault: noStamp},
		"triplewave/stream.1.jsonld":                          {elements: 2, context: "http://www.ldbc.eu/ldbc_socialnet/1.0/vocabulary/"},
		"triplewave/stream.jsonld":                            {elements: 100, fault: "is given to two different graphs"},
	}
}

// rsp runs the command in a folder.
func rsp(t *testing.T, dir string, args ...string) (stdout, stderr string, status int) {
	var out, diagnostics bytes.Buffer
	c := exec.Command("rsp", args...)
	c.Dir, c.Stdout, c.Stderr, c.Env = dir, &out, &diagnostics, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	require.NoError(t, c.Start())
	_ = c.Wait() // the status says how it went
	return out.String(), diagnostics.String(), c.ProcessState.ExitCode()
}

// produce runs a tool that must succeed, and returns the flags with which it says to read its output.
func produce(t *testing.T, dir string, args ...string) []string {
	_, stderr, status := rsp(t, dir, args...)
	require.Zero(t, status, stderr)
	_, flags, _ := strings.Cut(stderr, "read the output with")
	return strings.Fields(strings.ReplaceAll(flags, "'", ""))
}

// readOutput returns the elements of a tool's TriG, without its static data.
func readOutput(t *testing.T, path string) []rdfstream.Element {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	elements, err := rdfstream.Collect(rdfstream.Read(bytes.NewReader(text), rdfstream.ReadOptions{File: path, SkipUntimed: true}))
	require.NoError(t, err)
	return elements
}

func TestEveryPublicStreamRunsOrIsExplained(t *testing.T) {
	root, streams := testenv.Shared(t, "streams"), publicStreams()
	paths, err := filepath.Glob(filepath.Join(root, "*", "*.*"))
	require.NoError(t, err)
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) == ".csv" })
	require.Len(t, paths, len(streams))
	for name, want := range streams {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, path := t.TempDir(), filepath.Join(root, name)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "all.rq"), []byte("SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW <w> ON <s> [ALL] { WINDOW <w> { ?s ?p ?o } }"), 0o600))
			flags := want.checkAdvice(t, dir, path)
			if want.elements == 0 {
				return
			}
			if want.sort {
				path, flags = "sorted.trig", produce(t, dir, append([]string{"sort", path, "-o", "sorted.trig"}, flags...)...)
			}
			_, stderr, status := rsp(t, dir, append([]string{"run", "all.rq", path}, flags...)...)
			require.Zero(t, status, stderr)
			require.Contains(t, stderr, fmt.Sprintf("rsp: %d element", want.elements))
			checkRoundTrips(t, dir, path, flags, want.elements)
		})
	}
}

// checkAdvice returns the flags that validate suggests.
func (want publicStream) checkAdvice(t *testing.T, dir, path string) []string {
	args := []string{"validate", path}
	if want.context != "" {
		_, stderr, _ := rsp(t, dir, args...)
		require.Contains(t, stderr, "supply it with --context URL=FILE")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "context.json"), fmt.Appendf(nil, `{"@context": {"@vocab": %q}}`, want.context), 0o600))
		want.flags = "--context " + want.context + "=context.json"
		args = append(args, strings.Fields(want.flags)...)
	}
	stdout, stderr, status := rsp(t, dir, args...)
	require.Equal(t, min(len(want.fault), 1), status, stderr)
	require.Contains(t, stderr, want.fault)
	advice := regexp.MustCompile(`rsp (run QUERY|sort) \S+ ?(.*?)( -o sorted.trig)?\n`).FindStringSubmatch(strings.ReplaceAll(stdout, "'", ""))
	if want.elements == 0 {
		require.Nil(t, advice)
		return nil
	}
	require.Equal(t, want.sort, advice[1] == "sort")
	require.Equal(t, want.flags, advice[2])
	return strings.Fields(advice[2])
}

func checkRoundTrips(t *testing.T, dir, path string, flags []string, elements int) {
	convert := func(from, to string, flags []string) []string {
		return produce(t, dir, append([]string{"convert", from, "-o", to}, flags...)...)
	}
	flags = convert(path, "first.trig", flags)
	first := readOutput(t, filepath.Join(dir, "first.trig"))
	require.Len(t, first, elements)
	from := "first.trig"
	for _, to := range []string{"a.nq.gz", "b.jsonld", "c.ndjsonld.zst", "last.trig"} {
		from, flags = to, convert(from, to, flags)
	}
	require.True(t, rdfstream.Isomorphic(first, readOutput(t, filepath.Join(dir, "last.trig"))))

	flags = produce(t, dir, append([]string{"sort", from, "-o", "again.trig"}, flags...)...)
	stdout, _, _ := rsp(t, dir, append([]string{"validate", "again.trig"}, flags...)...)
	require.Regexp(t, fmt.Sprintf(`(?s)elements +%d,.*disorder +none`, elements), stdout)
}

func TestMergingTheCommunityGroupsCities(t *testing.T) {
	dir := t.TempDir()
	tool := func(command string, cities ...string) []rdfstream.Element {
		args := append(strings.Fields(command), "--base", "http://example.org/", "-o", "out.trig")
		for _, city := range cities {
			args = append(args, testenv.Shared(t, "streams", "rsp-cg", "BGN_Location_TempC_Minute_"+city+".json"))
		}
		produce(t, dir, args...)
		return readOutput(t, filepath.Join(dir, "out.trig"))
	}
	// Their merge has the same numbers, but as JSON numbers, which JSON-LD spells differently.
	byValue := func(elements []rdfstream.Element) []rdfstream.Element {
		for _, e := range elements {
			n, err := strconv.ParseFloat(e.Graph[0].Object.Value(), 64)
			require.NoError(t, err)
			e.Graph[0].Object = rdf.Literal(fmt.Sprint(n), e.Graph[0].Object.Datatype())
		}
		return elements
	}
	merged, theirs := tool("merge", "Berlin", "Madrid", "Paris"), tool("convert", "Merged")
	report, err := rdfstream.Validate(nil, rdfstream.Of(merged...))
	require.NoError(t, err)
	require.Equal(t, 29, report.Elements)
	require.False(t, rdfstream.Isomorphic(merged, theirs))
	require.True(t, rdfstream.Isomorphic(byValue(merged), byValue(theirs)))

	// Their union is one of datasets: graphs with one name become one graph.
	var united []rdfstream.Element
	for _, e := range tool("merge --union", "Berlin", "Madrid", "Paris") {
		if last := len(united) - 1; last >= 0 && united[last].Stamp() == e.Stamp() {
			united[last].Graph = append(united[last].Graph, e.Graph...)
		} else {
			united = append(united, e)
		}
	}
	require.True(t, rdfstream.Isomorphic(united, tool("convert", "Unioned")))
}
