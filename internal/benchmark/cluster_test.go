package benchmark

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

const (
	inFour      = `{"partitions": {"count": 4, "by": "sosa:madeBySensor"}}`
	raceSeconds = 480
	raceTriples = raceSeconds * elementsPerStep * triplesEach
	keyedModel  = prefixes + `FROM :temperature MATCH { ?obs sosa:madeBySensor ?sensor ; sosa:hasSimpleResult ?value }
		|> MODEL (ZSCORE(?value, 20) AS ?score) PARTITION BY ?sensor |> FILTER (ABS(?score) > 4)`
)

// raceData has the race's static data, and a post for each second of its streams, by their routes.
type raceData struct {
	static string
	posts  map[string][]string
}

func generate(b *testing.B) raceData {
	dir := b.TempDir()
	require.NoError(b, exec.Command("python3", testenv.Shared(b, "bench", "generate.py"), dir, "--seconds", fmt.Sprint(raceSeconds)).Run())
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(b, err)
		return string(text)
	}
	data := raceData{read("static.ttl"), map[string][]string{}}
	for _, name := range []string{"temperature", "humidity"} {
		path, elements := strings.Replace(temperature, "temperature", name, 1), strings.SplitAfter(read(name+".trig"), "}\n")
		for post := range slices.Chunk(elements[:len(elements)-1], elementsPerStep) {
			data.posts[path] = append(data.posts[path], prefixes+strings.Join(post, ""))
		}
	}
	return data
}

// hire starts workers, and returns once each knows the others.
func hire(b *testing.B, rsp string, cluster *servertest.Cluster, count int) (workers []*servertest.Process) {
	for range count {
		workers = append(workers, servertest.Start(b, rsp, "--nats", cluster.URL))
	}
	for _, worker := range workers {
		require.Eventually(b, func() bool { return len(worker.Object("/healthz")["workers"].([]any)) == count }, time.Minute, 100*time.Millisecond)
	}
	return workers
}

// catchUp returns the number of a query's results once it has read all there is. It asks seldom, since that costs the worker too.
func catchUp(worker *servertest.Process, query string) float64 {
	for {
		time.Sleep(200 * time.Millisecond)
		if all := worker.Do("GET /queries", ""); !strings.Contains(all, `"starting"`) && strings.Count(all, `"lag": `) == strings.Count(all, `"lag": 0`) {
			return worker.Object("/queries/" + query)["results"].(float64)
		}
	}
}

func cpuOf(workers []*servertest.Process) (seconds []float64) {
	for _, worker := range workers {
		seconds = append(seconds, metric(worker, "process_cpu_seconds_total"))
	}
	return seconds
}

// evaluate returns the CPU that each worker's process takes over a query, from its registration to its last result, and the number of results.
func evaluate(workers []*servertest.Process, text string) (seconds []float64, results float64) {
	before := cpuOf(workers)
	workers[0].Do("PUT /queries/q", text)
	results, seconds = catchUp(workers[0], "q"), cpuOf(workers)
	for i := range seconds {
		seconds[i] -= before[i]
	}
	workers[0].Do("DELETE /queries/q", "")
	return seconds, results
}

func total(numbers []float64) (sum float64) {
	for _, n := range numbers {
		sum += n
	}
	return sum
}

// BenchmarkClusterDivision runs each query on streams that are already stored: whole on one worker, and in four partitions on four.
func BenchmarkClusterDivision(b *testing.B) {
	rsp, data := binary(b), generate(b)
	var sides [2][]*servertest.Process
	for i, settings := range []string{"{}", inFour} {
		cluster := servertest.NewCluster(b)
		loader := hire(b, rsp, cluster, 1)[0]
		loader.Do("PUT /graphs?default", data.static)
		for path, posts := range data.posts {
			loader.Do("PUT "+path, settings)
			for _, post := range posts {
				loader.Do("POST "+path, post)
			}
			loader.Do("GET "+path+"/digests", "") // so that no worker has any left to make
		}
		loader.Stop(syscall.SIGTERM)
		sides[i] = hire(b, rsp, cluster, 1+3*i)
	}
	for _, name := range []string{"filter", "aggregate", "join", "absence", "topk", "keyed"} {
		text := keyedModel
		if name != "keyed" {
			text = shared(b, "bench/queries/"+name+".rq")
		}
		b.Run(name, func(b *testing.B) {
			whole, each := 0.0, make([]float64, 4)
			for b.Loop() {
				one, want := evaluate(sides[0], text)
				four, got := evaluate(sides[1], text)
				require.Positive(b, want)
				require.Equal(b, want, got)
				whole += one[0]
				for i := range each {
					each[i] += four[i]
				}
			}
			b.ReportMetric(whole/float64(b.N), "one-CPU-s")
			b.ReportMetric(total(each)/float64(b.N), "four-CPU-s")
			b.ReportMetric(total(each)/whole, "four/one")
			b.ReportMetric(100*slices.Max(each)/total(each), "busiest-%")
			assert.LessOrEqual(b, slices.Max(each)/total(each), 0.35)
			assert.LessOrEqual(b, total(each)/whole, 1.5)
		})
	}
}

// BenchmarkClusterCosts posts a stream to one worker while the race's aggregate query runs: whole on that one, and in four partitions on four.
func BenchmarkClusterCosts(b *testing.B) {
	rsp, data := binary(b), generate(b)
	for i, settings := range []string{"{}", inFour} {
		b.Run(fmt.Sprint(1+3*i), func(b *testing.B) {
			costs := map[string]float64{}
			for b.Loop() {
				cluster := servertest.NewCluster(b)
				addCosts(b, costs, cluster, hire(b, rsp, cluster, 1+3*i), data, settings)
			}
			for name, sum := range costs {
				b.ReportMetric(sum/float64(b.N*raceTriples), name+"/triple")
			}
		})
	}
}

func addCosts(b *testing.B, costs map[string]float64, cluster *servertest.Cluster, workers []*servertest.Process, data raceData, settings string) {
	workers[0].Do("PUT /graphs?default", data.static)
	workers[0].Do("PUT "+temperature, settings)
	workers[0].Do("PUT /queries/q", shared(b, "bench/queries/aggregate.rq"))
	began := time.Now()
	for i, post := range data.posts[temperature] {
		workers[0].Do("POST "+temperature, post, fmt.Sprint("Idempotency-Key: ", i))
		costs["posted-B"] += float64(len(post))
	}
	require.EqualValues(b, raceSeconds-1, catchUp(workers[0], "q"))
	costs["wall-ns"] += float64(time.Since(began))
	costs["workers-CPU-ns"] += 1e9 * total(cpuOf(workers))
	for i := range cluster.Servers {
		costs["from-workers-B"] += traffic(cluster.Monitor(i), "/connz", "connections", "in_bytes")
		costs["to-workers-B"] += traffic(cluster.Monitor(i), "/connz", "connections", "out_bytes")
		costs["between-servers-B"] += traffic(cluster.Monitor(i), "/routez", "routes", "out_bytes")
	}
	costs["NATS-CPU-ns"] += float64(disband(cluster, workers))
	costs["disks-B"] += sizeOf(b, cluster.Dir)
}

// disband kills all the processes, and returns the CPU that the NATS servers have used.
func disband(cluster *servertest.Cluster, workers []*servertest.Process) (cpu time.Duration) {
	for _, worker := range workers {
		worker.Stop(os.Kill)
	}
	for i, server := range cluster.Servers {
		cluster.Kill(i)
		cpu += server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	}
	return cpu
}

func traffic(monitor servertest.Client, path, list, member string) (bytes float64) {
	for _, connection := range monitor.Object(path)[list].([]any) {
		bytes += connection.(map[string]any)[member].(float64)
	}
	return bytes
}

func sizeOf(b *testing.B, dir string) (bytes float64) {
	require.NoError(b, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += float64(info.Size())
		}
		return err
	}))
	return bytes
}

// BenchmarkClusterFailover kills the worker that makes a query's results, or a NATS server, under a load of 50,000 triples a second.
// It reports the longest that a subscriber then goes without a result.
func BenchmarkClusterFailover(b *testing.B) {
	rsp := binary(b)
	for _, c := range []struct{ victim, name, settings string }{{"worker", "whole", "{}"}, {"worker", "divided", inFour}, {"nats", "divided", inFour}} {
		b.Run(c.victim+"/"+c.name, func(b *testing.B) {
			var gaps []float64
			for b.Loop() {
				cluster := servertest.NewCluster(b)
				workers := hire(b, rsp, cluster, 3)
				workers[0].Do("PUT /graphs?default", string(rooms(sensors)))
				workers[0].Do("PUT "+temperature, c.settings)
				workers[0].Do("PUT /queries/q", shared(b, "bench/queries/aggregate.rq"))
				catchUp(workers[0], "q")
				owner := slices.IndexFunc(workers, func(w *servertest.Process) bool {
					return w.Object("/healthz")["worker"] == w.Object("/queries/q")["worker"]
				})
				kill := func() { workers[owner].Stop(os.Kill) }
				if c.victim == "nats" {
					kill = func() { cluster.Kill(len(gaps) % 3) }
				}
				gaps = append(gaps, longestGap(b, workers[(owner+1)%3], kill).Seconds())
				disband(cluster, workers)
			}
			slices.Sort(gaps)
			b.ReportMetric(gaps[len(gaps)/2], "median-s")
			b.ReportMetric(gaps[len(gaps)-1], "worst-s")
			assert.LessOrEqual(b, gaps[len(gaps)-1], 10.0)
		})
	}
}

func longestGap(b *testing.B, worker *servertest.Process, kill func()) (longest time.Duration) {
	const load, length = thirdOfTheLoad / 2, 24 * time.Second
	response, err := worker.Open("GET /queries/q/results", "")
	require.NoError(b, err)
	defer func() { require.NoError(b, response.Body.Close()) }()
	posted := make(chan struct{})
	go func() {
		defer close(posted)
		paced(worker, load, length, func(int, time.Time) {})
	}()
	lines, last := bufio.NewScanner(response.Body), time.Now()
	for id := 1; id < int(length.Seconds())*load/triplesEach/elementsPerStep; id++ {
		require.True(b, lines.Scan())
		require.Contains(b, lines.Text()[:16], fmt.Sprintf(`{"id":%d,`, id))
		if longest, last = max(longest, time.Since(last)), time.Now(); id == 70 { // the window is full
			longest = 0
			kill()
		}
	}
	<-posted
	return longest
}
