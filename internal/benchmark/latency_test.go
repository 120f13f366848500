package benchmark

import (
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/network"
)

// BenchmarkLatency writes 100,000 triples a second to a pipe for 20 seconds. It
// reports the time from writing the element that closes a window to the window's result.
func BenchmarkLatency(b *testing.B) {
	const (
		perSecond = 100_000 / 6
		elements  = 20 * perSecond
		step      = 1000 // elements
	)
	var delays []time.Duration
	for b.Loop() {
		reader, writer, err := os.Pipe()
		require.NoError(b, err)
		began, written := time.Now(), make([]atomic.Int64, elements/step+1)
		go func() {
			text, random := []byte(prefixes), rand.New(rand.NewPCG(1, 2))
			for i := range elements {
				text = appendElement(text, i, random)
				if wait := time.Duration(i+1)*time.Second/perSecond - time.Since(began); wait > 0 || i%step == 0 {
					if i%step == 0 {
						written[i/step].Store(int64(time.Since(began)))
					}
					if _, err := writer.Write(text); err != nil {
						b.Error(err)
					}
					text = text[:0]
					time.Sleep(wait)
				}
			}
			if err := writer.Close(); err != nil {
				b.Error(err)
			}
		}()
		n := compile(b, perRoom("60s"), rooms(sensors))
		write := n.Statements[0].Output
		n.Statements[0].Output = func(r *network.Result) error {
			err := write(r)
			if !r.Partial {
				delays = append(delays, time.Since(began)-time.Duration(written[r.Time.Time().Sub(start)/time.Second].Load()))
			}
			return err
		}
		run(b, n, reader, nil)
		require.NoError(b, reader.Close())
	}
	slices.Sort(delays)
	for name, share := range map[string]int{"p50-ms": 50, "p99-ms": 99} {
		b.ReportMetric(delays[len(delays)*share/100].Seconds()*1000, name)
	}
}
