package server_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/server"
	"github.com/rdfstream/rsp/internal/servertest"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

const prologue = "PREFIX : <http://example.org/> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"

var workers = flag.Int("workers", 1, "if more than one, how many servers share an outside JetStream and take the requests in turn")

// A rig is a whole server in this process.
type rig struct {
	servertest.Client
	journal journal.Options
	service service.Options
	server  server.Options
	stop    func()
	abort   func()
}

func start(t *testing.T, adjust ...func(*rig)) *rig {
	t.Parallel()
	return startIn(t, adjust...)
}

func startIn(t *testing.T, adjust ...func(*rig)) *rig {
	log := slog.New(slog.DiscardHandler)
	r := &rig{
		Client: servertest.Client{T: t}, journal: journal.Options{Dir: t.TempDir(), Log: log},
		service: service.Options{Log: log, Budget: 64 << 20, MaxTerms: 64 << 20},
		server:  server.Options{Log: log, Loopback: true, MaxBody: 8 << 20, MaxPending: 32 << 20, QueryTime: time.Minute},
		stop:    func() {},
	}
	for _, change := range adjust {
		change(r)
	}
	if *workers > 1 && r.journal.Space == nil {
		r.journal.URL = brokertest.NATS(t, brokertest.Options{}).Addr
	}
	r.restart()
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) restart() { r.reopen(false) }

// crash restarts it with no last checkpoints.
func (r *rig) crash() { r.reopen(true) }

func (r *rig) reopen(abruptly bool) {
	r.T.Helper()
	if abruptly {
		r.abort()
	}
	r.stop()
	var urls []string
	var aborts, stops []func()
	for len(urls) == 0 || r.journal.URL != "" && len(urls) < *workers {
		url, abort, stop := r.launch()
		urls, aborts, stops = append(urls, url), append(aborts, abort), append(stops, stop)
	}
	var requests atomic.Int64
	r.URL, r.abort, r.stop = urls[0], all(aborts), all(stops)
	r.Choose = func() string { return urls[int(requests.Add(1))%len(urls)] }
}

func all(each []func()) func() {
	return func() {
		for _, do := range each {
			do()
		}
	}
}

func (r *rig) launch() (url string, abort, stop func()) {
	store, err := journal.Open(r.T.Context(), r.journal)
	require.NoError(r.T, err)
	core, err := service.Open(r.T.Context(), store, r.service)
	require.NoError(r.T, err)
	ctx, cancel := context.WithCancel(r.T.Context())
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(r.T, err)
	var serving sync.WaitGroup
	web := server.New(ctx, core, r.server)
	serving.Go(func() { assert.NoError(r.T, web.Serve(listener, nil)) })
	return "http://" + listener.Addr().String(), store.Close, sync.OnceFunc(func() { cancel(); serving.Wait(); core.Close(); store.Close() })
}

// at returns the time so many seconds into 2026.
func at(seconds int) string {
	return time.Date(2026, 1, 1, 0, 0, seconds, 0, time.UTC).Format(time.RFC3339)
}

// elements returns TriG with one for each second given, in which :o has that number as its :v.
func elements(seconds ...int) string {
	text := prologue
	for _, s := range seconds {
		text += fmt.Sprintf(":g%d prov:generatedAtTime %q^^xsd:dateTime . :g%[1]d { :o%[1]d :v %[1]d ; :by :sensor }\n", s, at(s))
	}
	return text
}

func sum(window string) string {
	return prologue + "SELECT (SUM(?v) AS ?sum) FROM NAMED WINDOW :w ON <s> " + window + " { WINDOW :w { ?o :v ?v } }"
}

// brief returns each result as its ID, its second or number, and its rows.
func brief(t testing.TB, lines []string) (briefs []string) {
	t.Helper()
	for _, line := range lines {
		var r struct {
			ID      int
			Time    string
			Head    struct{ Vars []string }
			Results struct {
				Bindings []map[string]struct{ Value string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(line), &r), line)
		if when, err := time.Parse(time.RFC3339, r.Time); err == nil {
			r.Time = fmt.Sprint(when.Sub(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds())
		}
		var rows []string
		for _, binding := range r.Results.Bindings {
			var cells []string
			for _, name := range r.Head.Vars {
				cells = append(cells, cmp.Or(strings.TrimPrefix(binding[name].Value, "http://example.org/"), "-"))
			}
			rows = append(rows, strings.Join(cells, ","))
		}
		slices.Sort(rows)
		briefs = append(briefs, fmt.Sprintf("#%d @%s %s", r.ID, r.Time, strings.Join(rows, " ")))
	}
	return briefs
}

func (r *rig) expect(query string, want ...string) {
	r.T.Helper()
	require.Equal(r.T, want, brief(r.T, r.Results(query)))
}

// refused checks that a request gets a problem document with a status and some words.
func (r *rig) refused(status int, words, request, body string, headers ...string) {
	r.T.Helper()
	answer, err := r.Try(request, body, headers...)
	require.NoError(r.T, err)
	var problem struct {
		Status int
		Detail string
	}
	require.Equal(r.T, status, answer.Status, "%s: %s", request, answer.Body)
	require.Equal(r.T, "application/problem+json", answer.Header.Get("Content-Type"))
	require.NoError(r.T, json.Unmarshal([]byte(answer.Body), &problem))
	require.Equal(r.T, status, problem.Status)
	require.Contains(r.T, problem.Detail, words)
}

func (r *rig) eventually(condition func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		require.True(r.T, time.Now().Before(deadline), "it never happened")
	}
}

func (r *rig) accepted(stream string) int {
	return int(r.Object("/streams/" + stream + "/status")["accepted"].(float64))
}

// retained counts the elements of a stream, and asks again if retention overtakes it.
func (r *rig) retained(stream string) (count int) {
	r.eventually(func() bool {
		answer, err := r.Try("GET /streams/"+stream, "")
		count = strings.Count(answer.Body, "generatedAtTime")
		return err == nil && answer.Status == 200
	})
	return count
}
