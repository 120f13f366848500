package benchmark

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/network"
)

const (
	liveSeconds = 100
	liveGap     = 60 * time.Microsecond // six triples each make 100,000 a second
)

// BenchmarkLatency writes a stream to a pipe in real time. It reports the time
// from writing the element that closes a window to the window's result.
func BenchmarkLatency(b *testing.B) {
	var delays []time.Duration
	for b.Loop() {
		reader, writer, err := os.Pipe()
		require.NoError(b, err)
		began, closed := time.Now(), make([]atomic.Int64, liveSeconds+1)
		go func() { assert.NoError(b, errors.Join(play(writer, began, closed), writer.Close())) }()

		n := compile(b, perRoom("10s"), rooms(sensors))
		write := n.Statements[0].Output
		n.Statements[0].Output = func(r *network.Result) error {
			err := write(r)
			if !r.Partial {
				delays = append(delays, time.Since(began)-time.Duration(closed[r.Time.Time().Sub(start)/time.Second].Load()))
			}
			return err
		}
		run(b, n, reader, nil)
		require.NoError(b, reader.Close())
	}
	slices.Sort(delays)
	for name, share := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(delays[(len(delays)*share+99)/100-1].Seconds()*1000, name)
	}
}

// play writes each element when it is due, and notes when it wrote the first of each second.
func play(w io.Writer, began time.Time, closed []atomic.Int64) error {
	text, random := []byte(prefixes), rand.New(rand.NewPCG(1, 2))
	for i, second := 0, 0; second < liveSeconds; i++ {
		text = appendElement(text, i, liveGap, random)
		at := time.Duration(i) * liveGap
		closes, early := int(at/time.Second) > second, at+liveGap-time.Since(began)
		if closes {
			second++
			closed[second].Store(int64(time.Since(began)))
		}
		if closes || early > 0 {
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
			time.Sleep(early)
		}
	}
	return nil
}
