//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

var mishaps = flag.Int("mishaps", 1, "how many rounds of them TestAClusterThroughMishaps has")

const (
	sosaPrologue = prologue + "PREFIX sosa: <http://www.w3.org/ns/sosa/>\n"
	keyed        = sosaPrologue + `FROM :readings TIMESTAMP BY ?at |> FILTER (?value > 15) |> MODEL (EWMA(?value, 0.25) AS ?smooth) PARTITION BY ?sensor
		|> WINDOW [RANGE 4s STEP 2s] (MAX(?smooth) AS ?peak) (COUNT(*) AS ?n) GROUP BY ?sensor |> FILTER (?n > 2)`
	tagged = sosaPrologue + `SELECT ?tag (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :humidity [RANGE 2s STEP 1s] FROM :tags
		{ WINDOW :w { ?o sosa:madeBySensor ?s } ?s :tag ?tag } GROUP BY ?tag ORDER BY ?tag`
	sensors = 30
)

// measured has the settings of each stream that is partitioned. Another whose name ends in "-whole" gets the same posts.
var measured = map[string]string{
	"temperature": `{"partitions": {"count": 4, "by": "sosa:madeBySensor"}}`,
	"humidity":    `{"partitions": {"count": 4, "by": "sosa:madeBySensor"}}`,
	"readings":    `{"timestamp": "?at", "partitions": {"count": 3, "by": "?sensor"}}`,
}

func pathOf(stream string) string { return "/streams/http:%2F%2Fexample.org%2F" + stream }

// measurements returns the n-th post to a stream, which covers 2.1 s. Now and then few sensors speak, which leaves partitions empty.
func measurements(stream string, n int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(uint64(n), uint64(stream[0])))
	for i := range 20 {
		at := time.Date(2026, 1, 1, 0, 0, 0, 3e6, time.UTC).Add(time.Duration(n*2100+i*105) * time.Millisecond).Format(time.RFC3339Nano)
		sensor, value := random.IntN([]int{sensors, 1, 8}[n/8%3]), 10+random.Float64()*20
		if stream == "humidity" {
			value += 30
		}
		if stream == "readings" {
			fmt.Fprintf(&text, `{"at":%q,"sensor":"s%d","value":%.2f}`+"\n", at, sensor, value)
			continue
		}
		fmt.Fprintf(&text, `:%s%d_%d prov:generatedAtTime %q^^xsd:dateTime . :%[1]s%[2]d_%[3]d { :%[1]s-obs%[2]d_%[3]d a sosa:Observation ; sosa:madeBySensor :s%[5]d ;
			sosa:observedProperty :airTemperature ; sosa:hasSimpleResult "%.3[6]f"^^xsd:double ; sosa:resultTime %[4]q^^xsd:dateTime }`+"\n", stream, n, i, at, sensor, value)
	}
	return text.String()
}

func headOf(stream string) string {
	if stream == "readings" {
		return ""
	}
	return sosaPrologue
}

// A fleet is workers on a cluster, under siege.
type fleet struct {
	siege
	cluster *servertest.Cluster
	workers []*servertest.Process
	gone    []*servertest.Process
}

func (f *fleet) add() { f.addTogether(1) }

func (f *fleet) addTogether(count int) {
	urls := map[*servertest.Process]<-chan string{}
	for range count {
		worker, url := servertest.Launch(f.t, "rsp", "--nats", f.cluster.URL, "--upkeep", "500ms")
		f.workers, urls[worker] = append(f.workers, worker), url
	}
	for worker, url := range urls {
		worker.URL = <-url
		require.NotEmpty(f.t, worker.URL, worker.Log())
	}
	f.aim(f.workers...)
}

// remove stops the oldest worker with a signal.
func (f *fleet) remove(signal os.Signal) int {
	worker := f.workers[0]
	f.workers, f.gone = f.workers[1:], append(f.gone, worker)
	defer f.aim(f.workers...)
	return worker.Stop(signal)
}

type queryStatus struct {
	Name, Worker string
	Results      int
	Parts        []queryStatus
}

func (f *fleet) statuses() (all []queryStatus) {
	until(f.t, func() bool {
		answer, _ := f.client().Try("GET /queries", "")
		return answer.Status == 200 && assert.NoError(f.t, json.Unmarshal([]byte(answer.Body), &all))
	})
	return all
}

// advance returns once every query has had results that it could not have had at the call.
func (f *fleet) advance(after string) {
	began := time.Now()
	for range 2 { // the first may have been on its way
		before := f.statuses()
		until(f.t, func() bool {
			time.Sleep(100 * time.Millisecond)
			return slices.EqualFunc(before, f.statuses(), func(a, b queryStatus) bool { return b.Results > a.Results })
		})
	}
	f.t.Logf("every query had gone on %.1f s after %s", time.Since(began).Seconds(), after)
}

// spread returns once every worker has a task, and every task a worker.
func (f *fleet) spread() {
	until(f.t, func() bool {
		time.Sleep(100 * time.Millisecond)
		busy := map[string]bool{}
		for _, q := range f.statuses() {
			for _, task := range append(q.Parts, q) {
				busy[task.Worker] = true
			}
		}
		return len(busy) == len(f.workers) && !busy[""]
	})
}

// feed posts to all the streams in step until the siege is over, and returns how many times.
func (f *fleet) feed() (rounds int) {
	for ; !f.over.Load(); rounds++ {
		var posting sync.WaitGroup
		for stream := range measured {
			for _, suffix := range []string{"", "-whole"} {
				posting.Go(func() {
					f.insist("POST "+pathOf(stream+suffix), headOf(stream)+measurements(stream, rounds), fmt.Sprint("Idempotency-Key: ", rounds))
				})
			}
		}
		for i := range 3 { // which several workers append to at once
			posting.Go(func() { f.insist("POST /streams/clicks", `{"n": 1}`, fmt.Sprint("Idempotency-Key: ", rounds, "/", i)) })
		}
		if rounds%4 == 0 {
			posting.Go(func() {
				f.insist("PUT /graphs?graph=http://example.org/tags", fmt.Sprintf("%s:s0 :tag %d . :s%d :tag 0 .", prologue, rounds, rounds%8))
			})
		}
		posting.Wait()
		time.Sleep(150 * time.Millisecond)
	}
	return rounds
}

func (f *fleet) suffer(server int) {
	t := f.t
	require.Equal(t, -1, f.remove(os.Kill))
	f.advance("a worker's death")
	f.add()
	f.spread()

	sleeper := f.workers[0]
	require.NoError(t, sleeper.Process.Signal(syscall.SIGSTOP))
	said := len(sleeper.Log())
	f.aim(f.workers[1:]...)
	f.advance("a worker's pause")
	require.NoError(t, sleeper.Process.Signal(syscall.SIGCONT))
	f.aim(f.workers...)
	until(t, func() bool { return strings.Contains(sleeper.Log()[said:], "fenced off") })
	f.spread()

	f.cluster.Kill(server)
	f.advance("a NATS server's death")
	f.insist(fmt.Sprint("POST /streams/made-without-", len(f.gone)), `{"n": 1}`)
	f.cluster.Start(server)
	f.add()
	require.Equal(t, 0, f.remove(syscall.SIGTERM))
	f.advance("a worker's leaving")
}

// TestAClusterThroughMishaps runs the race's queries and a keyed pipeline, each divided and whole, on three workers and three NATS servers.
func TestAClusterThroughMishaps(t *testing.T) {
	t.Parallel()
	programs, rooms := map[string]string{"keyed": keyed, "tagged": tagged}, sosaPrologue
	for _, name := range []string{"absence", "aggregate", "filter", "join", "topk"} {
		text, err := os.ReadFile(testenv.Shared(t, "bench", "queries", name+".rq"))
		require.NoError(t, err)
		programs[name] = string(text)
	}
	for i := range sensors + 1 {
		rooms += fmt.Sprintf(":s%d a sosa:Sensor ; :inRoom :room%d .\n", i, i%4)
	}
	f := &fleet{siege: siege{t: t, patience: 5 * time.Second}, cluster: servertest.NewCluster(t)}
	t.Cleanup(func() {
		f.over.Store(true)
		f.Wait()
	})
	defer func() {
		if t.Failed() {
			for _, worker := range slices.Concat(f.gone, f.workers) {
				worker.Patience = time.Second
				answer, _ := worker.Try("GET /queries", "")
				worker.Stop(syscall.SIGQUIT) // which lists its goroutines
				t.Log(worker.Log(), answer.Body)
			}
		}
	}()
	f.addTogether(3) // while the servers are still finding each other
	f.insist("PUT /graphs?default", rooms)
	for stream, settings := range measured {
		f.insist("PUT "+pathOf(stream), settings)
	}
	f.insist("PUT "+pathOf("readings-whole"), `{"timestamp": "?at"}`)
	whole, received := strings.NewReplacer(":temperature ", ":temperature-whole ", ":humidity ", ":humidity-whole ", ":readings ", ":readings-whole "), map[string]*[]string{}
	for name, text := range programs {
		f.insist("PUT /queries/"+name, text)
		f.insist("PUT /queries/"+name+"-whole", whole.Replace(text))
		lines := new([]string)
		received[name] = lines
		f.Go(func() { f.subscribe(name, lines) })
	}
	var rounds int
	f.Go(func() { rounds = f.feed() })
	f.spread()
	f.advance("the start")
	for round := range *mishaps {
		f.suffer(round % 3)
	}
	f.over.Store(true)
	f.Wait()
	f.spread()

	server, args := f.workers[0], []string{"--data", writeFile(t, "rooms.ttl", rooms), "--at-end", "stop"}
	assert.EqualValues(t, 3*rounds, server.Object("/streams/clicks/status")["accepted"])
	files := map[string]string{}
	for stream := range measured {
		text := headOf(stream)
		for n := range rounds {
			text += measurements(stream, n)
		}
		files[stream] = writeFile(t, stream+map[bool]string{true: ".jsonl", false: ".trig"}[stream == "readings"], text)
	}
	server.Do("PUT /queries/tagged-again", tagged)
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		assert.NotEmpty(t, server.Object("/queries/" + name)["parts"], name)
		assert.Contains(t, server.Object("/queries/" + name + "-whole")["undivided"], "cause", name)
		logged := settled(server.Client, name)
		t.Logf("%s: %d results from %d rounds, of which a subscriber had %d", name, len(logged), rounds, len(*received[name]))
		require.NotEmpty(t, *received[name], name)
		requireSame(t, *received[name], logged[:min(len(logged), len(*received[name]))], name+", as it was received")
		if name == "tagged" { // whose static data has changed all along
			requireSame(t, logged, settled(server.Client, "tagged-again"), name+", replayed")
			continue
		}
		run := append([]string{"run", writeFile(t, "query.rq", programs[name])}, args...)
		for stream, file := range files {
			if strings.Contains(programs[name], ":"+stream+" ") {
				run = append(run, "--stream", ":"+stream+"="+file)
			}
		}
		printed, err := exec.Command("rsp", run...).Output()
		require.NoError(t, err)
		requireSame(t, servertest.Lines(string(printed)), servertest.WithoutIDs(logged), name+", by rsp run")
		requireSame(t, logged, server.Results(name+"-whole"), name+", whole")
	}
	for _, worker := range slices.Concat(f.workers, f.gone) {
		assert.NotRegexp(t, "paused|level=ERROR", worker.Log())
	}
	requireReplicas(t, f.cluster.URL, 3)
}

func requireReplicas(t *testing.T, url string, want int) {
	t.Helper()
	conn, err := nats.Connect(url)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	streams, count := js.ListStreams(t.Context()), 0
	for info := range streams.Info() {
		count++
		assert.Equal(t, want, info.Config.Replicas, info.Config.Name)
	}
	require.NoError(t, streams.Err())
	require.Greater(t, count, 10)
}
