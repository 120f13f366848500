package benchmark

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/feed"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/results"
)

const (
	prefixes = `PREFIX : <http://example.org/> PREFIX sosa: <http://www.w3.org/ns/sosa/>
PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
`
	sensors = 1000
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// appendElement appends the i-th element of a stream with one after each gap.
// It has six triples, a fresh IRI, a fresh blank node and a value that is seldom repeated.
func appendElement(text []byte, i int, gap time.Duration, random *rand.Rand) []byte {
	at := start.Add(time.Duration(i) * gap).Format("2006-01-02T15:04:05.000000Z")
	return fmt.Appendf(text, `:g%[1]d prov:generatedAtTime "%[2]s"^^xsd:dateTime .
:g%[1]d { :obs%[1]d a sosa:Observation ; sosa:madeBySensor :sensor%[3]d ; sosa:resultTime "%[2]s"^^xsd:dateTime ; sosa:hasResult [ :value %.4[4]fe0 ] }
`, i, at, random.IntN(sensors), 100*random.Float64())
}

func stream(elements int) []byte {
	text, random := []byte(prefixes), rand.New(rand.NewPCG(1, 2))
	for i := range elements {
		text = appendElement(text, i, time.Millisecond, random)
	}
	return text
}

// rooms returns static data that puts so many sensors in rooms.
func rooms(triples int) []byte {
	text := []byte(prefixes)
	for i := range triples {
		text = fmt.Appendf(text, ":sensor%d :inRoom :room%d .\n", i, i/10)
	}
	return text
}

// compile returns a network that has loaded the static data, and writes JSON to nowhere.
func compile(b *testing.B, program string, static []byte) *network.Network {
	b.Helper()
	parsed, err := sparql.Parse("benchmark", prefixes+program, "")
	require.NoError(b, err)
	n, err := network.New(parsed, network.Options{Unsaved: true})
	require.NoError(b, err)
	writer := results.NewJSON(io.Discard)
	for _, s := range n.Statements {
		s.Output = func(r *network.Result) error { return writer.WriteTable(r.Table) }
	}
	require.NoError(b, read.Format{}.Read(bytes.NewReader(static), syntax.Document{Scope: "d"}, n.Loader("")))
	return n
}

// run feeds the network's one input, and calls rest, which may be nil, after each batch.
func run(b *testing.B, n *network.Network, input io.Reader, rest func() error) {
	b.Helper()
	source := &feed.Source{
		Input: n.Inputs[0], Open: func() (io.ReadCloser, error) { return io.NopCloser(input), nil },
		Document: syntax.Document{Scope: "s"}, Framing: framing.Options{Tracks: n.Inputs[0].Tracks},
	}
	require.NoError(b, feed.Run(b.Context(), []*feed.Source{source}, feed.Hooks{Rest: rest}))
	for _, s := range n.Statements {
		require.Positive(b, s.Emitted)
	}
}

// measure reports the time that a program takes over a stream, without that of loading static data.
func measure(b *testing.B, program string, text, static []byte) {
	b.Helper()
	var elements int
	for b.Loop() {
		b.StopTimer()
		n := compile(b, program, static)
		runtime.GC()
		b.StartTimer()
		run(b, n, bytes.NewReader(text), nil)
		elements += n.Inputs[0].Elements
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(elements), "ns/element")
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}
