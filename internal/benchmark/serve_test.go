package benchmark

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

var (
	soak    = flag.Duration("soak", 10*time.Minute, "how long BenchmarkServeSoak runs")
	latency = flag.Duration("latency", time.Minute, "how long BenchmarkServeLatency runs")
)

const (
	temperature     = "/streams/http:%2F%2Fexample.org%2Ftemperature"
	triplesEach     = 6
	thirdOfTheLoad  = 100_000 // triples a second
	elementsPerStep = 1000
)

// observations returns a post of the race's shape: a thousand elements to a second of event time.
func observations(from, count int) string {
	text, random := []byte(prefixes), rand.New(rand.NewPCG(1, uint64(from)))
	for i := from; i < from+count; i++ {
		text = fmt.Appendf(text, `:temperature-event-%[1]d prov:generatedAtTime "%[2]s"^^xsd:dateTime .
:temperature-event-%[1]d {
  :temperature-obs-%[1]d a sosa:Observation ;
    sosa:madeBySensor :sensor%[3]d ;
    sosa:observedProperty :airTemperature ;
    sosa:hasSimpleResult "%[4]v"^^xsd:double ;
    sosa:resultTime "%[2]s"^^xsd:dateTime .
}
`, i, start.Add(time.Duration(i)*time.Millisecond).Format("2006-01-02T15:04:05.000Z"), random.IntN(sensors), float64(random.IntN(320))/8)
	}
	return string(text)
}

func binary(b *testing.B) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "rsp")
	out, err := exec.Command("go", "build", "-o", path, "../../cmd/rsp").CombinedOutput()
	require.NoError(b, err, "%s", out)
	return path
}

// serve starts the real server, with the race's aggregate query.
func serve(b *testing.B, binary, dir string, flags ...string) *servertest.Process {
	b.Helper()
	query := shared(b, "bench/queries/aggregate.rq")
	server := servertest.Start(b, binary, append(flags, "--dir", dir)...)
	server.Do("PUT /graphs?default", string(rooms(sensors)))
	server.Do("PUT /queries/q", query)
	return server
}

func metric(server *servertest.Process, name string) float64 {
	value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + `\S* (\S+)`).FindStringSubmatch(server.Do("GET /metrics", ""))[1], 64)
	require.NoError(server.T, err)
	return value
}

// BenchmarkServeThroughput has one client send each post when the one before is on disk. The time ends with the last result.
func BenchmarkServeThroughput(b *testing.B) {
	rsp := binary(b)
	for _, size := range []int{1, 100, 1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			elements := min(500_000, 10_000*size)
			var posts []string
			for from := 0; from < elements; from += size {
				posts = append(posts, observations(from, size))
			}
			var cpu float64
			for b.Loop() {
				b.StopTimer()
				server := serve(b, rsp, b.TempDir())
				b.StartTimer()
				for i, post := range posts {
					server.Do("POST "+temperature, post, fmt.Sprint("Idempotency-Key: ", i))
				}
				last := elements/elementsPerStep - 1
				require.NotEmpty(b, server.Do("GET /queries/q/results?follow=false&after="+strconv.Itoa(last-1), ""))
				b.StopTimer()
				cpu += metric(server, "process_cpu_seconds_total")
				b.ReportMetric(metric(server, "rsp_stream_bytes")/float64(elements*triplesEach), "logged-B/triple")
				server.Stop(os.Kill)
				b.StartTimer()
			}
			triples := float64(b.N * elements * triplesEach)
			b.ReportMetric(triples/b.Elapsed().Seconds(), "triples/s")
			b.ReportMetric(cpu/triples*1e9, "CPU-ns/triple")
		})
	}
}

// paced posts a hundred elements at a time, at a load in triples a second, and tells of each when it was due.
func paced(server *servertest.Process, load int, length time.Duration, due func(from int, at time.Time)) {
	const size = 100
	gap := time.Second * size * triplesEach / time.Duration(load)
	for i, began := 0, time.Now(); i < int(length/gap); i++ {
		post, at := observations(i*size, size), began.Add(time.Duration(i)*gap)
		time.Sleep(time.Until(at))
		due(i*size, at)
		server.Do("POST "+temperature, post, fmt.Sprint("Idempotency-Key: ", i))
	}
}

// delays reports how long each result took to reach each subscriber, from when the post that closes its window was due.
func delays(b *testing.B, server *servertest.Process, subscribers, load int, length time.Duration, every func(from int)) {
	b.Helper()
	var closed []time.Time
	arrivals := make([][]time.Time, subscribers)
	want := int(length.Seconds()*float64(load)/triplesEach)/elementsPerStep - 1
	var reading sync.WaitGroup
	for i := range arrivals {
		response, err := server.Open("GET /queries/q/results", "")
		require.NoError(b, err)
		reading.Go(func() {
			for lines := bufio.NewScanner(response.Body); len(arrivals[i]) < want && assert.True(b, lines.Scan()); {
				arrivals[i] = append(arrivals[i], time.Now())
				assert.True(b, strings.HasPrefix(string(lines.Bytes()[:16]), fmt.Sprintf(`{"id":%d,`, len(arrivals[i]))))
			}
			assert.NoError(b, response.Body.Close())
		})
	}
	paced(server, load, length, func(from int, at time.Time) {
		if every(from); from > 0 && from%elementsPerStep == 0 {
			closed = append(closed, at)
		}
	})
	reading.Wait()
	var all []time.Duration
	for _, times := range arrivals {
		for id, at := range times {
			all = append(all, at.Sub(closed[id]))
		}
	}
	slices.Sort(all)
	for name, at := range map[string]int{"p50-ms": len(all) / 2, "p99-ms": len(all) * 99 / 100, "max-ms": len(all) - 1} {
		b.ReportMetric(all[at].Seconds()*1000, name)
	}
}

func BenchmarkServeLatency(b *testing.B) {
	rsp := binary(b)
	for _, c := range []struct{ subscribers, load int }{{1, thirdOfTheLoad}, {1000, thirdOfTheLoad / 2}, {1000, thirdOfTheLoad}} {
		b.Run(fmt.Sprintf("%d-at-%d", c.subscribers, c.load), func(b *testing.B) {
			for b.Loop() {
				server := serve(b, rsp, b.TempDir())
				delays(b, server, c.subscribers, c.load, *latency, func(int) {})
				b.ReportMetric(metric(server, "process_resident_memory_bytes")/(1<<20), "RSS-MiB")
				b.ReportMetric(metric(server, "process_cpu_seconds_total")/latency.Seconds(), "cores")
			}
		})
	}
}

// BenchmarkServeSoak logs the server's mean resident memory in each tenth of a long run. Then it kills it, and times its way back to the next result.
func BenchmarkServeSoak(b *testing.B) {
	rsp := binary(b)
	for b.Loop() {
		dir, next := b.TempDir(), 0
		server := serve(b, rsp, dir)
		var resident []float64
		delays(b, server, 1, thirdOfTheLoad, *soak, func(from int) {
			if next = from + elementsPerStep; from%(10*elementsPerStep) == 500 {
				resident = append(resident, metric(server, "process_resident_memory_bytes")/(1<<20))
			}
		})
		var means []string
		for part := range slices.Chunk(resident, max(1, len(resident)/10)) {
			var sum float64
			for _, value := range part {
				sum += value
			}
			means = append(means, fmt.Sprintf("%.0f", sum/float64(len(part))))
		}
		b.Log("resident MiB:", means, "most:", int(slices.Max(resident)), "log MiB:", int(metric(server, "rsp_stream_bytes"))>>20)
		after := fmt.Sprint(server.Object("/queries/q")["results"])
		server.Stop(os.Kill)
		killed := time.Now()
		server = servertest.Start(b, rsp, "--dir", dir)
		server.Do("POST "+temperature, observations(next, 1))
		require.NotEmpty(b, server.Do("GET /queries/q/results?follow=false&after="+after, ""))
		b.ReportMetric(time.Since(killed).Seconds()*1000, "restart-ms")
	}
}
