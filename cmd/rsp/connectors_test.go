package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
)

const (
	readings = "../../examples/readings.trig"
	alerts   = "../../examples/alerts.rq"
	// values is a pipeline with a row for each value of :v.
	values = "PREFIX : <http://example.org/> FROM :s MATCH { ?s :v ?v }"
)

var noCredentials brokertest.Options

// A job is the program at work.
type job struct {
	t        *testing.T
	cmd      *exec.Cmd
	out, err *bufio.Reader
}

func startJob(t *testing.T, args ...string) *job {
	j := &job{t: t, cmd: exec.CommandContext(brokertest.Context(t), "rsp", args...)}
	j.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "SECRET=opensesame")
	out, err := j.cmd.StdoutPipe()
	require.NoError(t, err)
	errs, err := j.cmd.StderrPipe()
	require.NoError(t, err)
	j.out, j.err = bufio.NewReader(out), bufio.NewReader(errs)
	require.NoError(t, j.cmd.Start())
	return j
}

// subscribed starts a run, and returns once it is connected.
func subscribed(t *testing.T, args ...string) *job {
	j := startJob(t, append([]string{"run"}, args...)...)
	require.Contains(t, j.line(j.err), "rsp: reading ")
	return j
}

func (j *job) line(from *bufio.Reader) string {
	line, err := from.ReadString('\n')
	require.NoError(j.t, err)
	return strings.TrimRight(line, "\r\n")
}

// end returns the rest of what the job prints, which must exit with the status.
func (j *job) end(status int) (stdout, stderr string) {
	j.t.Helper()
	out, _ := io.ReadAll(j.out)
	errs, _ := io.ReadAll(j.err)
	_ = j.cmd.Wait()
	require.Equal(j.t, status, j.cmd.ProcessState.ExitCode(), "%v: %s", j.cmd.Args, errs)
	return string(out), string(errs)
}

func (j *job) interrupt() (stdout, stderr string) {
	require.NoError(j.t, j.cmd.Process.Signal(os.Interrupt))
	return j.end(130)
}

func printed(t *testing.T, args ...string) string {
	t.Helper()
	out, _ := startJob(t, args...).end(0)
	return out
}

func complaint(t *testing.T, status int, args ...string) string {
	t.Helper()
	_, errs := startJob(t, args...).end(status)
	return errs
}

func tempFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// logs returns what makes the URL of a new topic, for each broker that keeps its messages.
func logs(t *testing.T) map[string]func(topic string) string {
	kafka, nats := brokertest.Kafka(t, noCredentials), brokertest.NATS(t, noCredentials)
	return map[string]func(string) string{
		"kafka": func(topic string) string { kafka.AddTopic(t, topic, 3); return kafka.URL(topic) },
		"nats":  func(topic string) string { nats.AddStream(t, topic, topic); return nats.URL(topic) },
	}
}

// valueAt returns a message without a graph.
func valueAt(second int, value string) string {
	return fmt.Sprintf("PREFIX : <http://example.org/>\n_:x :v %s ;\n  :at \"2026-01-01T00:00:%02dZ\"^^<http://www.w3.org/2001/XMLSchema#dateTime> .", value, second)
}

func TestARunOnABrokerEqualsTheRunOnTheFile(t *testing.T) {
	t.Parallel()
	averages := []string{"run", "../../examples/averages.rq", "--data", "../../examples/rooms.ttl"}
	want, wantAlerts := printed(t, append(averages, readings)...), printed(t, "run", alerts, readings)
	overheated := tempFile(t, "q.rq", "PREFIX : <http://example.org/> FROM :alerts MATCH { [] :sensor ?sensor ; :celsius ?celsius }")
	wantRows := printed(t, "run", overheated, tempFile(t, "alerts.trig", wantAlerts))
	require.Contains(t, wantRows, "server1")
	for _, topic := range logs(t) {
		var url string
		for _, format := range []string{"trig", "nquads", "jsonld", "ndjsonld"} {
			url = topic(format)
			assert.Equal(t, "rsp: 15 elements\n", complaint(t, 0, "replay", readings, "--speed", "max", "--format", format, "--to", url))
			assert.Equal(t, want, printed(t, append(averages, "--stream", "readings="+url+"?until=end")...), url)
		}
		for _, format := range []string{"trig", "json"} {
			out := topic("alerts" + format)
			assert.Empty(t, printed(t, "run", alerts, url+"?until=end", "--output", "alerts="+out, "--format", format))
			assert.Equal(t, wantRows, printed(t, "run", overheated, out+"?until=end"))
		}
		records := topic("records")
		printed(t, "replay", "../../examples/traffic.csv", "--rate", "1000", "--to", records)
		assert.Equal(t, printed(t, "run", "../../examples/lift.rq", "../../examples/traffic.csv"), printed(t, "run", "../../examples/lift.rq", records+"?until=end"))
	}
}

func TestPartitionsAreMergedByEventTime(t *testing.T) {
	t.Parallel()
	b := brokertest.Kafka(t, noCredentials)
	for topic, c := range map[string]struct {
		query   string
		payload func(int) string
		flags   []string
	}{
		"elements": {values + " |> MAP ?v", func(i int) string { return valueAt(i, fmt.Sprint(i)) }, nil},
		"records":  {"FROM s TIMESTAMP BY (?v * 1000) |> MAP ?v", func(i int) string { return fmt.Sprintf(`{"v":%d}`, i) }, nil},
		"keyed":    {"FROM s |> MAP ?v", func(i int) string { return fmt.Sprintf(`{"v":%d,"t":%[1]d}`, i) }, []string{"--timestamp", "?t"}},
	} {
		b.AddTopic(t, topic, 4)
		for key := range 2 { // one after the other, so that the broker's times mislead
			var messages []connector.Message
			for i := key; i < 20; i += 2 {
				messages = append(messages, connector.Message{Key: fmt.Sprint(key + 1), Payload: []byte(c.payload(i))})
			}
			brokertest.Send(t, b.URL(topic), messages...)
		}
		rows := strings.Fields(printed(t, append([]string{"run", tempFile(t, "q.rq", c.query), b.URL(topic + "?until=end"), "--format", "csv"}, c.flags...)...))[1:]
		require.Len(t, rows, 20)
		for i, row := range rows {
			assert.True(t, strings.HasSuffix(row, fmt.Sprint(",", i)), row)
		}
	}
}

func TestALiveRunOnMQTT(t *testing.T) {
	t.Parallel()
	b := brokertest.Mosquitto(t, noCredentials)
	results, err := connector.OpenSource(t.Context(), connector.Endpoint{URL: b.URL("out")}, connector.SourceOptions{})
	require.NoError(t, err)
	defer func() { require.NoError(t, results.Close()) }()
	query, url := tempFile(t, "q.rq", "FROM s |> MAP ?v (TOPIC() AS ?topic) (KEY() AS ?key) (YEAR(NOW()) > 2000 AS ?arrived)"), b.URL("in/#?client_id=c")
	j := subscribed(t, query, url, "--format", "csv", "--output", b.URL("out?client_id=d"))
	next := func() string {
		_, row, _ := strings.Cut(string(brokertest.Collect(t, results, 1)[0].Payload), "Z,")
		return strings.TrimSpace(row)
	}
	brokertest.Send(t, b.URL("in/a"), connector.Message{Key: "k", ContentType: "text/csv; charset=utf-8", Payload: []byte("v,w\n1,2\n")})
	assert.Equal(t, "1,in/a,k,true", next())
	brokertest.Publish(t, b.URL("in/b"), `{"v": 2}`)
	assert.Equal(t, "2,in/b,,true", next())
	_, summary := j.interrupt()
	assert.Equal(t, "rsp: 2 records, 2 rows\n", summary)

	brokertest.Publish(t, b.URL("in/c"), `{"v": 3}`)
	j = subscribed(t, query, url, "--format", "csv")
	assert.Equal(t, "time,v,topic,key,arrived", j.line(j.out))
	assert.Contains(t, j.line(j.out), "Z,3,in/c,,true")
	b.Restart()
	brokertest.Publish(t, b.URL("in/d"), `{"v": 4}`)
	for !strings.Contains(j.line(j.out), "Z,4,in/d,,true") {
		t.Log("the acknowledgement was lost in the restart")
	}
	_, warnings := j.interrupt()
	assert.Regexp(t, `/in/#: warning: .*; trying again`, warnings)
}

func TestAMessageIsWholeAndTimeGoesOn(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, noCredentials)
	const count = `PREFIX : <http://example.org/> SELECT (COUNT(DISTINCT ?s) AS ?n) FROM NAMED WINDOW :w ON :s [%s] WHERE { WINDOW :w { ?s :v ?v } }`
	j := subscribed(t, tempFile(t, "q.rq", fmt.Sprintf(count, "RANGE PT0.01S STEP PT0.01S")), b.URL("idle"), "--format", "csv", "--idle", "0.3s")
	jsonLD := `{"@id": "_:x", "http://example.org/v": 1, "http://example.org/at": {"@value": "2026-01-01T00:00:01Z", "@type": "http://www.w3.org/2001/XMLSchema#dateTime"}}`
	graph := `PREFIX : <http://example.org/> :g :at "2026-01-01T00:00:01Z"^^<http://www.w3.org/2001/XMLSchema#dateTime> . :g { _:x :v 1 }`
	brokertest.Publish(t, b.URL("idle"), graph, valueAt(1, "1"), "", valueAt(1, "1"), jsonLD)
	assert.Equal(t, []string{"time,n", "2026-01-01T00:00:01.01Z,4"}, []string{j.line(j.out), j.line(j.out)})
	j.interrupt()

	j = subscribed(t, tempFile(t, "q.rq", values+" |> MAP ?v"), b.URL("untimed"), "--format", "csv", "--timestamp", "arrival", "--idle", "0.01s")
	brokertest.Publish(t, b.URL("untimed"), "[] <http://example.org/v> 7 .")
	assert.Regexp(t, `^time,v 2\d\d\d-.*Z,7$`, j.line(j.out)+" "+j.line(j.out))
	j.interrupt()
}

func TestErrorsNameTheMessage(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, noCredentials)
	b.AddStream(t, "S", "*")
	halfGood := `PREFIX : <http://example.org/> :g :at "2026-01-01T00:00:09Z"^^<http://www.w3.org/2001/XMLSchema#dateTime> . :g { :x :v 9 }` + "\n:h :at 1 . :h { oops }"
	brokertest.Publish(t, b.URL("t"), valueAt(2, "1"), halfGood, "<a:a> <a:b> 1 .", valueAt(3, "2"), valueAt(1, "3"), valueAt(4, "4"))
	run := []string{"run", tempFile(t, "q.rq", values+" |> MAP ?v"), b.URL("t?until=end&durable=d"), "--format", "csv", "-q"}
	assert.Contains(t, complaint(t, 1, run...), b.URL("t")+" (sequence 2):2:")
	run[2] = b.URL("t?until=end&durable=e")
	assert.Regexp(t, `\(sequence 5\):3:7: .*late`, complaint(t, 1, append(run, "--on-error", "skip")...))

	run[2] = b.URL("t?until=end")
	rejects := filepath.Join(t.TempDir(), "rejects.trig")
	out, errs := startJob(t, append(run, "--on-error", "skip", "--on-late", "drop", "--rejects", rejects)...).end(0)
	assert.Equal(t, []string{"time,v", "2026-01-01T00:00:02Z,1", "2026-01-01T00:00:03Z,2", "2026-01-01T00:00:04Z,4"}, strings.Fields(out))
	assert.Contains(t, errs, "skipped 2 malformed parts")
	kept, err := os.ReadFile(rejects)
	require.NoError(t, err)
	assert.Contains(t, string(kept), "{ oops }")

	run[2] = b.URL("t?until=end&durable=d")
	assert.Contains(t, complaint(t, 1, run...), "(sequence 2)", "a message that stops the run is not acknowledged")

	brokertest.Publish(t, b.URL("r"), `{"t": 5}`, "{\"t\": 6}\n{\"t\": 7}", "{\"t\": 8}\n {\"u\": 9}")
	assert.Contains(t, complaint(t, 1, "run", tempFile(t, "q.rq", "FROM s TIMESTAMP BY ?t |> MAP ?t"), b.URL("r?until=end")), "(sequence 9):2:2: this record has no timestamp")
}

func TestBadEndpointsAreReportedWithoutSecrets(t *testing.T) {
	t.Parallel()
	b, nobody := brokertest.NATS(t, brokertest.Options{User: "ann", Password: "opensesame"}), brokertest.FreeAddr(t)
	wrong := "nats://ann:hunter2@" + b.Addr + "/t"
	printed(t, "replay", readings, "--speed", "max", "--to", "nats://ann@"+b.Addr+"/t?password_env=SECRET")
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, b.URL("t") + ": the server refuses the connection", []string{"run", alerts, wrong}},
		{1, "not authorized", []string{"run", alerts, readings, "--output", wrong}},
		{1, "cannot connect", []string{"run", alerts, "mqtt://ann:hunter2@" + nobody + "/t"}},
		{1, "cannot connect", []string{"replay", readings, "--to", "http://" + nobody + "/s?key=hunter2"}},
		{1, "no such topic", []string{"run", alerts, brokertest.Kafka(t, noCredentials).URL("t")}},
		{2, `no parameter "limit"`, []string{"run", alerts, wrong + "?limit=end"}},
		{2, "--stream", []string{"run", alerts, "--stream", wrong + "?until=end"}},
		{2, "--stream", []string{"run", alerts, "--stream", "typo=" + wrong}},
		{2, "--output", []string{"run", alerts, readings, "--output", "typo=" + wrong}},
		{2, "one too many", []string{"run", alerts, readings, wrong}},
		{2, "where a file is needed", []string{"run", wrong}},
		{2, "where a file is needed", []string{"run", alerts, readings, "--data", wrong}},
		{2, "where a file is needed", []string{"validate", wrong}},
		{2, "rsp replay --to", []string{"convert", readings, "-o", wrong}},
		{2, "--rate N or --speed max", []string{"replay", "../../examples/traffic.csv", "--to", wrong}},
	} {
		errs := complaint(t, c.status, c.args...)
		assert.Contains(t, errs, c.want)
		assert.NotContains(t, errs, "hunter2")
	}
}

func TestReplayHintsAtRecords(t *testing.T) {
	t.Parallel()
	replay := []string{"replay", "--speed", "max", "--to", brokertest.NATS(t, noCredentials).URL("t")}
	for _, name := range []string{"x.jsonl", "x.json"} {
		file := tempFile(t, name, `{"v": 1}`)
		assert.Contains(t, complaint(t, 0, append(replay, file)...), "rsp: 0 elements; to send JSON as records, add --records\n")
		assert.Equal(t, "rsp: 1 record\n", complaint(t, 0, append(replay, file, "--records")...))
	}
	assert.Equal(t, "rsp: 0 elements\n", complaint(t, 0, append(replay, tempFile(t, "x.trig", ""))...))
}

func TestReplayPostsWhatIsDueTogether(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var bodies []string
	keys := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		key := r.Header.Get("Idempotency-Key")
		switch keys[key]++; {
		case r.Header.Get("Authorization") != "Bearer opensesame" || r.Header.Get("Content-Type") != "application/trig":
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = io.WriteString(w, `{"detail": "a token is needed"}`)
		case keys[key] == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			bodies = append(bodies, string(body))
		}
	}))
	defer server.Close()
	taken := func() (got []string) {
		mu.Lock()
		defer mu.Unlock()
		got, bodies = bodies, nil
		return got
	}
	assert.Contains(t, complaint(t, 1, "replay", readings, "--speed", "max", "--to", server.URL), "401 Unauthorized: a token is needed")
	want := printed(t, "convert", readings)
	printed(t, "replay", readings, "--speed", "max", "--to", server.URL+"#token_env=SECRET")
	assert.Equal(t, []string{want}, taken())

	printed(t, "replay", readings, "--rate", "50", "--to", server.URL+"#token_env=SECRET")
	var joined bytes.Buffer
	for _, body := range taken() {
		joined.WriteString(printed(t, "convert", tempFile(t, "body.trig", body)))
	}
	assert.Equal(t, want, printed(t, "convert", tempFile(t, "all.trig", joined.String())))

	shared := tempFile(t, "s.trig", `PREFIX : <http://example.org/> :g :at 1 . :g { _:x :v 1 } :h :at 2 . :h { _:x :v 2 }`)
	assert.Contains(t, complaint(t, 0, "replay", shared, "--timestamp", "http://example.org/at", "--to", brokertest.NATS(t, noCredentials).URL("t")), "occurs in two messages")
}
