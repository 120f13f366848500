package recognize_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// measure sends a row each millisecond. They are made in batches, as a parser makes them, and that is not timed. The final flush is.
func measure(b *testing.B, clauses string, cells func(i int) (key, value xsd.Value)) {
	r, err := compileWith(&pipeline.Compiler{}, clauses)
	require.NoError(b, err)
	var batch []row.Row
	for i := 0; i < b.N; {
		b.StopTimer()
		for batch = batch[:0]; i < b.N && len(batch) < 4096; i++ {
			key, value := cells(i)
			batch = append(batch, row.Row{Shape: shape, Cells: []xsd.Value{key, value}, Stamp: row.Stamp{Time: instant(i)}})
		}
		b.StartTimer()
		for _, next := range batch {
			if err := r.in.Emit(next.Time, next); err != nil {
				b.Fatal(err)
			}
		}
	}
	require.NoError(b, r.in.Advance(timestamp.Max))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "rows/s")
	b.ReportMetric(float64(r.Box.Out.Rows), "matches")
}

// BenchmarkKeys has random values and 100,000 IRIs in random order. It needs -benchtime 2000000x to fill the box.
func BenchmarkKeys(b *testing.B) {
	const dip = "PARTITION BY ?k MEASURES (Start.?x AS ?from) (LAST(Down.?x) AS ?bottom) (COUNT(Down.*) AS ?falls) "
	const slopes = " DEFINE Down AS (?x < PREV(?x)), Up AS (?x > PREV(?x))"
	for _, c := range [][2]string{
		{"dip", dip + "PATTERN (Start Down+ Up) WITHIN PT10M" + slopes},
		{"overlapping", dip + "AFTER MATCH SKIP TO NEXT ROW PATTERN (Start Down{2,} Up+) WITHIN PT10M" + slopes},
		{"running", "PARTITION BY ?k MEASURES (AVG(A.?x) AS ?mean) PATTERN (A+ B) DEFINE A AS (SUM(A.?x) < 150), B AS (?x > AVG(A.?x))"},
		{"absence", "PARTITION BY ?k MEASURES (A.?x AS ?a) PATTERN (A) NOT FOLLOWED BY B WITHIN PT2M DEFINE A AS (?x < 50), B AS (?x > A.?x + 30)"},
	} {
		b.Run(c[0], func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 1))
			measure(b, c[1], func(int) (key, value xsd.Value) {
				return xsd.Parse(term.Make(term.IRI, fmt.Sprint("http://example.org/sensor/", random.IntN(100_000)))), xsd.Integer(random.Int64N(100))
			})
		})
	}
}

// BenchmarkNeverMatches gives one key rows that are all both A and B. The cost of a row should not depend on -benchtime.
func BenchmarkNeverMatches(b *testing.B) {
	for _, c := range [][2]string{{"past", "PATTERN ((A | B)* C)"}, {"overlapping", "AFTER MATCH SKIP TO NEXT ROW PATTERN ((A | B)* C) WITHIN PT10S"}} {
		b.Run(c[0], func(b *testing.B) {
			measure(b, c[1]+" DEFINE A AS (?x >= 0), B AS (?x < 9), C AS (?x > 9)", func(i int) (key, value xsd.Value) { return key, xsd.Integer(int64(i % 7)) })
		})
	}
}
