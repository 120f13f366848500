package benchmark

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/results"
)

const (
	timedReadings = "FROM :s TIMESTAMP BY ?time "
	filterMapMean = timedReadings + `|> FILTER (?celsius > 10) |> MAP ?sensor (?celsius * 1.8 + 32 AS ?f)
|> AGGREGATE (AVG(?f) AS ?mean) (COUNT(*) AS ?n) ASSUMING ORDER(GROUP BY ?sensor) SIZE PT1M ADVANCE PT1M`
)

// readingLines returns JSON Lines with a reading of one of the sensors for each millisecond.
func readingLines(rows int) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		text = fmt.Appendf(text, `{"time":%q,"sensor":"sensor%d","celsius":%.2f,"humidity":%d,"status":"ok"}`+"\n",
			start.Add(time.Duration(i)*time.Millisecond).Format("2006-01-02T15:04:05.000Z"), random.IntN(sensors), 40*random.Float64(), random.IntN(100))
	}
	return text
}

// runLines runs a pipeline, writes its rows as JSON to nowhere, and calls rest with the number of records so far.
func runLines(b *testing.B, program string, text []byte, rest func(records int)) {
	b.Helper()
	n, writer := compile(b, program, nil), results.NewJSON(io.Discard)
	last := n.Products[len(n.Products)-1]
	last.Output = func(r *network.Result) error { return writer.WriteTable(r.Table) }
	format, _ := read.Named("jsonl")
	source := &feed.Source{
		Input: n.Inputs[0], Format: format, Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil },
	}
	require.NoError(b, feed.Run(b.Context(), []*feed.Source{source}, feed.Hooks{Rest: func() error {
		rest(source.Input.Elements)
		return nil
	}}))
	require.Positive(b, last.Emitted)
}

// BenchmarkSQuAlRows reads JSON Lines through FILTER, MAP and AGGREGATE.
func BenchmarkSQuAlRows(b *testing.B) {
	const rows = 1_000_000
	text := readingLines(rows)
	for b.Loop() {
		runLines(b, filterMapMean, text, func(int) {})
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

// BenchmarkSQuAlAgainstJQ times the command on that pipeline, and jq on its filter alone.
func BenchmarkSQuAlAgainstJQ(b *testing.B) {
	if _, err := exec.LookPath("jq"); err != nil {
		b.Skip("jq is not installed")
	}
	dir := b.TempDir()
	binary, query, input := filepath.Join(dir, "rsp"), filepath.Join(dir, "q.rq"), filepath.Join(dir, "readings.jsonl")
	require.NoError(b, exec.Command("go", "build", "-o", binary, "../../cmd/rsp").Run())
	require.NoError(b, os.WriteFile(query, []byte(prefixes+filterMapMean), 0o600))
	require.NoError(b, os.WriteFile(input, readingLines(1_000_000), 0o600))
	seconds := func(command string, args ...string) float64 {
		began := time.Now()
		require.NoError(b, exec.Command(command, args...).Run())
		return time.Since(began).Seconds()
	}
	var ours, theirs float64
	for b.Loop() {
		ours, theirs = ours+seconds(binary, "run", query, input), theirs+seconds("jq", "-c", "select(.celsius > 10)", input)
	}
	b.ReportMetric(ours/float64(b.N), "rsp-s")
	b.ReportMetric(theirs/float64(b.N), "jq-s")
	b.ReportMetric(theirs/ours, "times-faster")
}

// BenchmarkSQuAlMemory shows that the state of each box does not grow with the stream.
func BenchmarkSQuAlMemory(b *testing.B) {
	const others = timedReadings + "|> MAP ?sensor (?celsius AS ?other) |> INTO :others ; "
	for _, box := range []struct{ name, program string }{
		{"aggregate", timedReadings + "|> AGGREGATE (AVG(?celsius) AS ?mean) ASSUMING ORDER(GROUP BY ?sensor) SIZE 20s ADVANCE 5s"},
		{"bsort", timedReadings + "|> BSORT ASSUMING ORDER(ON ?time, SLACK 10, GROUP BY ?sensor)"},
		{"join", others + timedReadings + "|> JOIN :others ON (?other - ?celsius > 30) SIZE 2s LEFT ASSUMING ORDER(GROUP BY ?sensor)"},
		{"resample", others + "FROM HEARTBEAT 5s |> RESAMPLE :others (AVG(?other) AS ?mean) SIZE 5s RIGHT ASSUMING ORDER(GROUP BY ?sensor)"},
	} {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(box.name, "/", rows), func(b *testing.B) {
				text := readingLines(rows)
				before, peak := liveHeap(), 0.0
				for b.Loop() {
					next := 0
					runLines(b, box.program, text, func(records int) {
						if records >= next {
							peak, next = max(peak, liveHeap()-before), next+rows/50
						}
					})
				}
				b.ReportMetric(peak, "peak-MiB")
			})
		}
	}
}
