//go:build unix

package temporal_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad first argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure sends a row each millisecond, with a random key and a random price. Rows are made in
// batches, as a parser makes them, and that is left out. The first row of each key and the final
// flush are counted. rows/cpu-s adds up the time of all threads, and suffers less on a busy machine.
func measure(b *testing.B, text string, keys int, kind term.Tag) {
	r, _ := compile(b, text, box.Box{})
	random, batch := rand.New(rand.NewPCG(1, 2)), make([]row.Row, 0, 1024)
	var spent, elapsed time.Duration
	for i := 0; i < b.N; {
		for batch = batch[:0]; len(batch) < cap(batch) && i < b.N; i++ {
			name := term.Make(term.IRI, "http://example.org/sensor/"+strconv.Itoa(random.IntN(keys)))
			price := term.Make(kind, strconv.FormatFloat(100*random.Float64(), 'f', 2, 64))
			cells := []xsd.Value{xsd.Parse(name), xsd.Parse(price), xsd.Integer(int64(i))}
			batch = append(batch, row.Row{Shape: shape, Cells: cells, Stamp: row.Stamp{Time: ms(i)}})
		}
		start, began := cpuTime(), time.Now()
		for _, next := range batch {
			if err := r.in.Emit(next.Time, next); err != nil {
				b.Fatal(err)
			}
		}
		if i == b.N {
			require.NoError(b, r.in.End(ms(i)))
		}
		spent, elapsed = spent+cpuTime()-start, elapsed+time.Since(began)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N)/elapsed.Seconds(), "rows/s")
	b.ReportMetric(float64(b.N)/spent.Seconds(), "rows/cpu-s")
}

func BenchmarkBoxes(b *testing.B) {
	const summary, grouped, partitioned = " (COUNT(*) AS ?n) (AVG(?x) AS ?mean) (MAX(?x) AS ?max) ", "GROUP BY ?k", " PARTITION BY ?k"
	for _, c := range [][2]string{
		{"tumbling", "WINDOW [RANGE 10m STEP 10m]" + summary + grouped},
		{"hopping", "WINDOW [RANGE 20m STEP 5m]" + summary + grouped},
		{"range", "WINDOW [RANGE 10m]" + summary + grouped},
		{"elements", "WINDOW [ELEMENTS 10 STEP 5]" + summary + grouped},
		{"session", "WINDOW [SESSION 2m MAX 20m]" + summary + grouped},
		{"all", "WINDOW [ALL]" + summary + grouped},
		{"compute-range", "COMPUTE" + summary + "OVER [RANGE 10m]" + partitioned},
		{"compute-elements", "COMPUTE" + summary + "OVER [ELEMENTS 10]" + partitioned},
		{"compute-mean", "COMPUTE (AVG(?x) AS ?mean) OVER [RANGE 10m]" + partitioned},
		{"compute-stddev", "COMPUTE (STDDEV(?x) AS ?s) OVER [ELEMENTS 10]" + partitioned},
		{"compute-percentile", "COMPUTE (PERCENTILE(?x, 0.95) AS ?p) OVER [ELEMENTS 10]" + partitioned},
		{"compute-lag", "COMPUTE (?x - LAG(?x) AS ?change) (ROW_NUMBER() AS ?n)" + partitioned},
		{"ewma", "MODEL (EWMA(?x, 0.3) AS ?m)" + partitioned},
		{"zscore", "MODEL (ZSCORE(?x, 10) AS ?m)" + partitioned},
		{"forecast", "MODEL (FORECAST(?x, 10, 1m) AS ?m)" + partitioned},
		{"holt-winters", "MODEL (HOLT_WINTERS(?x, 0.5, 0.1, 0.3, 4) AS ?m)" + partitioned},
		{"cusum", "MODEL (CUSUM(?x, 10, 0.5) AS ?m)" + partitioned},
	} {
		b.Run(c[0]+"/decimal", func(b *testing.B) { measure(b, c[1], 100_000, term.Decimal) })
		b.Run(c[0]+"/double", func(b *testing.B) { measure(b, c[1], 100_000, term.Double) })
	}
}

func BenchmarkFrameLength(b *testing.B) {
	for _, c := range [][2]string{
		{"hopping", "WINDOW [RANGE %d STEP 10] (AVG(?x) AS ?mean) (MAX(?x) AS ?max)"},
		{"compute", "COMPUTE (AVG(?x) AS ?mean) (STDDEV(?x) AS ?s) (MAX(?x) AS ?max) OVER [RANGE %d]"},
		{"percentile", "COMPUTE (PERCENTILE(?x, 0.95) AS ?p) OVER [ELEMENTS %d]"},
		{"models", "MODEL (ZSCORE(?x, %[1]d) AS ?z) (FORECAST(?x, %[1]d, 1m) AS ?f)"},
	} {
		for _, n := range []int{20, 1000, 100_000} {
			b.Run(fmt.Sprint(c[0], "/decimal/", n), func(b *testing.B) { measure(b, fmt.Sprintf(c[1], n), 1, term.Decimal) })
			b.Run(fmt.Sprint(c[0], "/double/", n), func(b *testing.B) { measure(b, fmt.Sprintf(c[1], n), 1, term.Double) })
		}
	}
}
