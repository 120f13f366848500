package benchmark

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// BenchmarkState reports the live heap for each element in a window, and for each key of a box that has had twenty rows of it.
func BenchmarkState(b *testing.B) {
	const count = 200_000
	b.Run("element", func(b *testing.B) {
		text, static := stream(count+count/10), rooms(sensors)
		for b.Loop() {
			n, before, held := compile(b, perRoom("1h"), static), liveHeap(), 0
			run(b, n, bytes.NewReader(text), func() error {
				if held < count && n.Inputs[0].Elements >= count {
					held = n.Inputs[0].Elements
					b.ReportMetric((liveHeap()-before)*(1<<20)/float64(held), "B/element")
				}
				return nil
			})
		}
	})
	var records []byte
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 21 * count {
		records = fmt.Appendf(records, `{"time":%d,"sensor":"sensor%d","celsius":%.2f}`+"\n", start.UnixMilli()+int64(i/1000), i%count, 40*random.Float64())
	}
	for _, box := range []struct{ name, text string }{
		{"WINDOW", "WINDOW [RANGE 1h STEP 1h] (AVG(?celsius) AS ?mean) (MAX(?celsius) AS ?max) GROUP BY ?sensor"},
		{"EWMA", "MODEL (EWMA(?celsius, 0.25) AS ?smooth) PARTITION BY ?sensor"},
		{"ZSCORE", "MODEL (ZSCORE(?celsius, 20) AS ?score) PARTITION BY ?sensor"},
	} {
		b.Run("key/"+box.name, func(b *testing.B) {
			for b.Loop() {
				before, measured := liveHeap(), false
				runLines(b, timedReadings+"|> "+box.text, records, func(rows int) {
					if !measured && rows >= 20*count {
						measured = true
						b.ReportMetric((liveHeap()-before)*(1<<20)/count, "B/key")
					}
				})
			}
		})
	}
}
