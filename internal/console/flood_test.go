package console_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/stretchr/testify/assert"
)

var flood = flag.Duration("flood", 2*time.Minute, "how long BenchmarkFlood runs")

// openFlooded returns the results of a query that has a row for each record.
func openFlooded(t testing.TB) *page {
	server := serve(t)
	server.Do("PUT /streams/s", `{"timestamp": "?t"}`)
	server.Do("PUT /queries/q", "FROM <s> |> MAP ?sensor ?value ?n")
	p := open(t, server, "queries/q/results")
	p.shows("main", "No results yet. The query waits")
	return p
}

// post sends the n-th thousand records, which take a tenth of a second.
func (p *page) post(n int) {
	var text strings.Builder
	for i := 1000 * n; i < 1000*(n+1); i++ {
		fmt.Fprintf(&text, `{"t": %q, "sensor": "sensor %d", "value": %.2f, "n": %d}`+"\n",
			time.UnixMicro(1767225600e6+100*int64(i)).UTC().Format(time.RFC3339Nano), i%8, float64(10*(i%8))+5*math.Sin(float64(i)/3e4+float64(i%8))+float64(i%7)/3, i)
	}
	p.server.Do("POST /streams/s", text.String())
}

// heap returns the MiB of JavaScript's objects and of the document that are in use.
func (p *page) heap() float64 {
	call(p, heapprofiler.CollectGarbage, cdp.Empty{})
	usage := call(p, runtime.GetHeapUsage, cdp.Empty{})
	return (usage.UsedSize + usage.EmbedderHeapUsedSize + usage.BackingStorageSize) / (1 << 20)
}

func TestMemoryDoesNotGrowWithTheResults(t *testing.T) {
	p := openFlooded(t)
	var heaps []float64
	for n := range 150 {
		if p.post(n); n%30 == 29 {
			p.shows(".rows", fmt.Sprint(" ", 1000*n+999))
			heaps = append(heaps, p.heap())
		}
	}
	p.shows(".tally", "150K rows")
	assert.Less(t, heaps[4], heaps[0]+4, heaps)
	assert.Less(t, p.count("main *"), 1000)
	assert.Equal(t, 8, p.count(".plot polyline"))
	p.view("flood")
}

// BenchmarkFlood shows 10,000 rows a second. It reports the gaps between frames, how far the table is behind at the end, and the heap.
func BenchmarkFlood(b *testing.B) {
	for b.Loop() {
		p := openFlooded(b)
		var first float64
		posts := int(*flood / (100 * time.Millisecond))
		for n, began := 0, time.Now(); n < posts; n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * 100 * time.Millisecond)))
			if p.post(n); n == posts/6 {
				first = p.heap()
				eval[int](p, `window.gaps = []; { let last; const frame = now => { if (last) gaps.push(now - last); last = now; requestAnimationFrame(frame) }; requestAnimationFrame(frame) }`)
			}
		}
		ended := time.Now()
		gaps := eval[[]float64](p, `gaps.toSorted((a, b) => a - b)`)
		p.shows(".rows", fmt.Sprint(" ", 1000*posts-1))
		b.ReportMetric(time.Since(ended).Seconds()*1000, "behind-ms")
		assert.NotContains(b, p.text(".tally"), "passed over")
		for name, value := range map[string]float64{
			"frame-p50-ms": gaps[len(gaps)/2], "frame-p99-ms": gaps[len(gaps)*99/100], "frame-max-ms": gaps[len(gaps)-1], "early-MiB": first, "late-MiB": p.heap(),
		} {
			b.ReportMetric(value, name)
		}
	}
}
