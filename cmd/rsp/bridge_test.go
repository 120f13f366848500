package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/servertest"
)

// A bridged server has a file of connectors, and keeps its directory when it is started again.
type bridged struct {
	*servertest.Process
	t   *testing.T
	dir string
}

func startBridged(t *testing.T, file string, args ...any) *bridged {
	b := &bridged{t: t, dir: t.TempDir()}
	b.restart(file, args...)
	return b
}

func (b *bridged) restart(file string, args ...any) {
	if b.Process != nil {
		b.Stop(os.Kill)
	}
	b.Process = servertest.Start(b.t, "rsp", "--dir", b.dir, "--log-level", "debug", "--connectors", writeFile(b.t, "c.json", fmt.Sprintf(file, args...)))
}

type linkState struct {
	Name, Stream, Query, Trouble string
	Up                           bool
	Messages, Lag                int
}

// await returns the state of a connector once it meets a condition.
func (b *bridged) await(name string, condition func(linkState) bool) (state linkState) {
	b.t.Helper()
	until(b.t, func() bool {
		var all []linkState
		require.NoError(b.t, json.Unmarshal([]byte(b.Do("GET /connectors", "")), &all))
		state = all[slices.IndexFunc(all, func(l linkState) bool { return l.Name == name })]
		return condition(state)
	})
	return state
}

func up(l linkState) bool { return l.Up }

func passed(n int) func(linkState) bool {
	return func(l linkState) bool { return l.Up && l.Messages >= n }
}

func troubled(words string) func(linkState) bool {
	return func(l linkState) bool { return !l.Up && strings.Contains(l.Trouble, words) }
}

func TestASourceSetsItsStreamUpAgainWhenThatIsDeleted(t *testing.T) {
	t.Parallel()
	for _, topic := range logs(t) {
		url := topic("in")
		brokertest.Publish(t, url, `{"t": 5}`, `{"t": 7}`)
		server := startBridged(t, `{"sources": [{"name": "a", "url": %q, "stream": "r", "settings": {"timestamp": "?t", "time_unit": "s"}}]}`, url)
		for round := 1; round <= 2; round++ {
			assert.Equal(t, linkState{Name: "a", Stream: "r", Up: true, Messages: 2 * round}, server.await("a", passed(2*round)))
			status := server.Object("/streams/r/status")
			assert.Equal(t, []any{[]any{"?t"}, "7", 2.0}, []any{status["timestamps"], status["newest"], status["accepted"]}, url)
			server.Do("DELETE /streams/r", "")
		}
	}
}

func TestTheSettingsOfASourceAreCheckedAtTheStart(t *testing.T) {
	t.Parallel()
	source := `{"name": %q, "url": "mqtt://` + brokertest.FreeAddr(t) + `/t", "stream": "r", "settings": %s}`
	for words, second := range map[string]string{
		`source 2: there is no key "idel"`:                              `{"idel": "5s"}`,
		`source 2: an earlier source gives its stream other "settings"`: `{"idle": "6s"}`,
	} {
		file := fmt.Sprintf(`{"sources": [`+source+", "+source+"]}", "a", `{"idle": "5s"}`, "b", second)
		assert.Contains(t, refusal(t, 2, "--dir", t.TempDir(), "--connectors", writeFile(t, "c.json", file)), words)
	}
}

func TestFromNowIsFixedAtTheFirstConnection(t *testing.T) {
	t.Parallel()
	const file = `{"sources": [{"name": "a", "url": "%s?from=now", "stream": "r"}]}`
	for _, topic := range logs(t) {
		for name, before := range map[string][]string{"empty": nil, "used": {`{"v": 1}`}} {
			url := topic(name)
			brokertest.Publish(t, url, before...)
			server := startBridged(t, file, url)
			server.await("a", up)
			server.Stop(os.Kill)
			brokertest.Publish(t, url, `{"v": 2}`)
			server.restart(file, url)
			server.await("a", passed(1))
			assert.JSONEq(t, `{"v": 2}`, server.Do("GET /streams/r", ""), url)
		}
	}
}

func TestTheServerMergesPartitionsByItsReadersTimes(t *testing.T) {
	t.Parallel()
	broker := brokertest.Kafka(t, noCredentials)
	broker.AddTopic(t, "in", 4)
	for key := range 2 { // one after the other, so that the broker's times mislead
		var messages []connector.Message
		for i := key; i < 20; i += 2 {
			messages = append(messages, connector.Message{Key: fmt.Sprint(key + 1), Payload: fmt.Appendf(nil, `{"v":%d}`, i)})
		}
		brokertest.Send(t, broker.URL("in"), messages...)
	}
	server := startBridged(t, "{}")
	server.Do("PUT /queries/q", "FROM <r> TIMESTAMP BY (?v * 1000) |> MAP ?v")
	server.restart(`{"sources": [{"name": "a", "url": "%s?idle=PT0.1S", "stream": "r"}]}`, broker.URL("in"))
	server.await("a", passed(20))
	for i, line := range servertest.Lines(server.Do("GET /streams/r", "")) {
		assert.JSONEq(t, fmt.Sprintf(`{"v":%d}`, i), line)
	}
}

func TestASinkStallsAtARefusedResult(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var taken []string
	refusals, relent := 0, false
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if assert.Equal(t, "text/csv", r.Header.Get("Content-Type")); !relent && strings.Contains(string(body), "bad") {
			refusals++
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		taken = append(taken, strings.Join(strings.Fields(string(body)), " "))
	}))
	t.Cleanup(receiver.Close)
	server := startBridged(t, `{"sinks": [{"name": "to", "url": "%s/sesame", "query": "q", "format": "csv"}]}`, receiver.URL)
	server.await("to", troubled(`no query "q"`))
	server.Do("PUT /queries/q", "FROM <r> TIMESTAMP BY ?t |> MAP ?v")
	server.await("to", up)
	server.Do("POST /streams/r", "t,v\n1,a\n2,bad\n3,c\n4,d\n", "Content-Type: text/csv")
	results := len(server.Results("q"))
	until(t, func() bool { mu.Lock(); defer mu.Unlock(); return refusals >= 4 })
	stalled := server.await("to", troubled("400"))
	assert.Equal(t, []int{1, results - 1}, []int{stalled.Messages, stalled.Lag})
	metrics := server.Do("GET /metrics", "")
	for name, value := range map[string]int{"up": 0, "messages_total": 1, "lag": results - 1} {
		assert.Contains(t, metrics, fmt.Sprintf("rsp_connector_%s{connector=\"to\"} %d\n", name, value))
	}
	mu.Lock()
	relent = true
	mu.Unlock()
	assert.Equal(t, linkState{Name: "to", Query: "q", Up: true, Messages: results}, server.await("to", passed(results)))
	mu.Lock()
	defer mu.Unlock()
	assert.LessOrEqual(t, len(taken), results+1, "what came before is repeated once at most")
	assert.Equal(t, []string{"time,v 1,a", "time,v 2,bad", "time,v 3,c"}, slices.Compact(taken)[:3])
	assert.NotContains(t, server.Log()+stalled.Trouble, "sesame")
}

func TestASinkSendsOneOutputThatMustExist(t *testing.T) {
	t.Parallel()
	url := logs(t)["nats"]("out")
	server := startBridged(t, `{"sinks": [{"name": "a", "url": %q, "query": "q", "output": "yes", "format": "csv"}, {"name": "b", "url": %[1]q, "query": "q", "output": "typo"}]}`, url)
	const window = " FROM NAMED WINDOW <urn:w> ON <s> [RANGE 1 STEP 1] { WINDOW <urn:w> { ?s ?p ?o } }"
	server.Do("PUT /queries/q", "REGISTER RSTREAM <no> AS SELECT ?o"+window+"; REGISTER RSTREAM <yes> AS ASK"+window)
	server.Do("PUT /streams/s", `{"timestamp": "prov:generatedAtTime"}`)
	server.Do("POST /streams/s", "<urn:g> <http://www.w3.org/ns/prov#generatedAtTime> 1 . <urn:g> { <urn:a> <urn:b> 7 }")
	server.Do("POST /streams/s/heartbeat?time=2", "")
	server.await("b", troubled(`no output "typo"`))
	assert.Equal(t, 1, server.await("a", func(l linkState) bool { return l.Messages > 0 && l.Lag == 0 }).Messages)
	source, err := connector.OpenSource(t.Context(), connector.Endpoint{URL: url}, connector.SourceOptions{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, source.Close()) }()
	assert.Regexp(t, `^time,boolean\r?\n2,true\r?\n$`, string(brokertest.Collect(t, source, 1)[0].Payload))
}

func TestAStreamIsNotIdleWhileItsSourceIsDown(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) *brokertest.Broker{
		"mqtt": func(t *testing.T) *brokertest.Broker { return brokertest.Mosquitto(t, noCredentials) },
		"nats": func(t *testing.T) *brokertest.Broker { return brokertest.NATS(t, noCredentials).Broker },
		"kafka": func(t *testing.T) *brokertest.Broker {
			b := brokertest.Kafka(t, noCredentials)
			b.AddTopic(t, "in", 1)
			return b.Broker
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const settings = `{"timestamp": "?t", "idle": "20ms"}`
			broker := open(t)
			server := startBridged(t, `{"sources": [{"name": "a", "url": %q, "stream": "r", "settings": %s}]}`, broker.URL("in"), settings)
			frontier := func(stream string) any { return server.Object("/streams/" + stream + "/status")["frontier"] }
			beats := func(stream string, n int) {
				for range n {
					before := frontier(stream)
					until(t, func() bool { return frontier(stream) != before })
				}
			}
			server.Do("PUT /streams/clock", settings)
			server.Do("POST /streams/clock", `{"t": 1}`, "Content-Type: application/json")
			server.await("a", up)
			brokertest.Publish(t, broker.URL("in"), `{"t": 1}`)
			server.await("a", passed(1))
			beats("r", 1)
			broker.Stop()
			server.await("a", troubled(""))
			server.Do("POST /streams/r/heartbeat?time=0", "") // which follows any that was under way
			before := frontier("r")
			beats("clock", 10)
			assert.Equal(t, before, frontier("r"))
			broker.Start()
			server.await("a", up)
			beats("r", 1)
			assert.NotContains(t, server.Log(), broker.URL("in"))
		})
	}
}

func TestAKafkaSinkSaysThatItsBrokersAreGone(t *testing.T) {
	t.Parallel()
	broker := brokertest.Kafka(t, noCredentials)
	broker.AddTopic(t, "out", 1)
	server := startBridged(t, `{"sinks": [{"name": "to", "url": %q, "query": "q"}]}`, broker.URL("out"))
	server.Do("PUT /queries/q", "FROM <r> |> MAP ?v")
	server.await("to", up)
	broker.Stop()
	server.Do("POST /streams/r", "v\n1\n", "Content-Type: text/csv")
	assert.Equal(t, 1, server.await("to", troubled("not taking messages")).Lag)
	broker.Start()
	assert.Zero(t, server.await("to", passed(1)).Lag)
}

func TestAnHTTPSourceIsReadToItsEndAtEachStart(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	sender := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/trig")
		_, _ = io.WriteString(w, "<urn:a> <urn:b> 1 .\n")
		w.(http.Flusher).Flush()
		select {
		case <-release:
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(sender.Close)
	const file = `{"sources": [{"name": "a", "url": "%s/sesame", "stream": "s", "settings": {"timestamp": "arrival"}}]}`
	server := startBridged(t, file, sender.URL)
	until(t, func() bool { return strings.Contains(server.Log(), "this one is still open") })
	assert.Equal(t, 0.0, server.Object("/streams/s/status")["accepted"])
	close(release)
	for _, accepted := range []float64{1, 2} {
		until(t, func() bool { return strings.Contains(server.Log(), "source has ended") })
		assert.Equal(t, accepted, server.Object("/streams/s/status")["accepted"])
		assert.NotContains(t, server.Log(), "sesame")
		server.restart(file, sender.URL)
	}
}

func TestAConnectorRunsOnOneWorkerAndOutlivesIt(t *testing.T) {
	t.Parallel()
	store, broker := brokertest.NATS(t, noCredentials), brokertest.NATS(t, noCredentials)
	broker.AddStream(t, "both", "in", "out")
	file := writeFile(t, "c.json", fmt.Sprintf(`{"sources": [{"name": "from", "url": %q, "stream": "r"}], "sinks": [{"name": "to", "url": %q, "query": "q"}]}`, broker.URL("in"), broker.URL("out")))
	first := &bridged{t: t, Process: servertest.Start(t, "rsp", "--nats", store.Addr, "--connectors", file)}
	first.Do("PUT /queries/q", "FROM <r> |> COMPUTE (SUM(?v) AS ?sum) OVER [ALL] |> MAP ?sum")
	first.await("from", up)
	first.await("to", up)
	second := &bridged{t: t, Process: servertest.Start(t, "rsp", "--nats", store.Addr, "--connectors", file)}
	brokertest.Publish(t, broker.URL("in"), `{"v": 1}`, `{"v": 2}`)
	second.await("to", passed(2))
	assert.NotContains(t, second.Log(), "source connected")

	first.Stop(os.Kill)
	brokertest.Publish(t, broker.URL("in"), `{"v": 4}`)
	results, err := connector.OpenSource(t.Context(), connector.Endpoint{URL: broker.URL("out")}, connector.SourceOptions{})
	require.NoError(t, err)
	defer func() { assert.NoError(t, results.Close()) }()
	sent := brokertest.Payloads(brokertest.Collect(t, results, 3))
	assert.Equal(t, second.Results("q"), sent)
	assert.Contains(t, sent[2], `"value":"7"`)
}
