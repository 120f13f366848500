package recognize_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

func measure(b *testing.B, clauses string, rows []row.Row) {
	var matches int64
	for b.Loop() {
		r, err := compileWith(&pipeline.Compiler{}, clauses)
		require.NoError(b, err)
		for _, next := range rows {
			if err := r.in.Emit(next.Time, next); err != nil {
				b.Fatal(err)
			}
		}
		require.NoError(b, r.in.Advance(timestamp.Max))
		matches = r.Box.Out.Rows
	}
	b.ReportMetric(float64(b.N*len(rows))/b.Elapsed().Seconds(), "rows/s")
	b.ReportMetric(float64(matches), "matches")
}

// BenchmarkKeys has a million rows, one each millisecond, with random values and 100,000 keys in random order.
func BenchmarkKeys(b *testing.B) {
	random, rows := rand.New(rand.NewPCG(1, 1)), make([]row.Row, 1_000_000)
	for i := range rows {
		rows[i] = event{random.IntN(100_000), random.IntN(100), i}.row()
	}
	const dip = "PARTITION BY ?k MEASURES (Start.?x AS ?from) (LAST(Down.?x) AS ?bottom) (COUNT(Down.*) AS ?falls) "
	const slopes = " DEFINE Down AS (?x < PREV(?x)), Up AS (?x > PREV(?x))"
	for _, c := range [][2]string{
		{"dip", dip + "PATTERN (Start Down+ Up) WITHIN PT10M" + slopes},
		{"overlapping", dip + "AFTER MATCH SKIP TO NEXT ROW PATTERN (Start Down{2,} Up+) WITHIN PT10M" + slopes},
		{"running", "PARTITION BY ?k MEASURES (AVG(A.?x) AS ?mean) PATTERN (A+ B) DEFINE A AS (SUM(A.?x) < 150), B AS (?x > AVG(A.?x))"},
		{"absence", "PARTITION BY ?k MEASURES (A.?x AS ?a) PATTERN (A) NOT FOLLOWED BY B WITHIN PT2M DEFINE A AS (?x < 50), B AS (?x > A.?x + 30)"},
	} {
		b.Run(c[0], func(b *testing.B) { measure(b, c[1], rows) })
	}
}

// BenchmarkNeverMatches gives one key rows that are all both A and B.
func BenchmarkNeverMatches(b *testing.B) {
	for _, c := range [][2]string{{"past", "PATTERN ((A | B)* C)"}, {"overlapping", "AFTER MATCH SKIP TO NEXT ROW PATTERN ((A | B)* C) WITHIN PT10S"}} {
		for n := 1000; n <= 1_000_000; n *= 10 {
			rows := make([]row.Row, n)
			for i := range rows {
				rows[i] = event{0, i % 7, i}.row()
			}
			b.Run(fmt.Sprint(c[0], "/", n), func(b *testing.B) { measure(b, c[1]+" DEFINE A AS (?x >= 0), B AS (?x < 9), C AS (?x > 9)", rows) })
		}
	}
}
