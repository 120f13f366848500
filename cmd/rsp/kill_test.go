package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

var kills = flag.Int("kills", 20, "how often TestKilledAtRandom kills the server")

const prologue = "PREFIX : <http://example.org/> PREFIX prov: <http://www.w3.org/ns/prov#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"

const lifted = `FROM <quotes> TIMESTAMP BY ?at |> FILTER (?price > 20) |> CONSTRUCT { [] :stock ?stock ; :price ?price } |> INTO <lifted>`

const overLifted = `SELECT ?stock (MAX(?p) AS ?max) (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <lifted> [RANGE 2s STEP 1s] { WINDOW :w { ?q :stock ?stock ; :price ?p } } GROUP BY ?stock`

// survivors are the queries that run while the server is killed.
var survivors = map[string]string{
	"aggregate": `SELECT ?room (AVG(?v) AS ?mean) (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <heat> [RANGE 5s STEP 500ms]
		{ WINDOW :w { ?o :by ?s ; :value ?v } ?s :in ?room } GROUP BY ?room`,
	"join": `SELECT ISTREAM ?s ?a ?b FROM NAMED WINDOW :h ON <heat> [RANGE 2s STEP 1s] FROM NAMED WINDOW :d ON <damp> [ELEMENTS 40 STEP 20]
		{ WINDOW :h { ?x :by ?s ; :value ?a FILTER (?a > 90) } WINDOW :d { ?y :by ?s ; :value ?b FILTER (?b > 60) } }`,
	"sessions": `FROM <heat> MATCH { ?o :by ?s ; :value ?v } |> WINDOW [SESSION 300ms] (SUM(?v) AS ?sum) GROUP BY ?s |> COMPUTE (SUM(?sum) AS ?ever) OVER [ALL] PARTITION BY ?s`,
	"dips": `FROM <quotes> TIMESTAMP BY ?at |> MODEL (EWMA(?price, 0.5) AS ?p) PARTITION BY ?stock
		|> MATCH_RECOGNIZE (PARTITION BY ?stock MEASURES (A.?p AS ?from) (COUNT(D.*) AS ?falls) PATTERN (A D{2,} U) WITHIN 5s DEFINE D AS (?p < PREV(?p)), U AS (?p > PREV(?p)))`,
	"squal":  `FROM <quotes> TIMESTAMP BY ?at |> BSORT ASSUMING ORDER(ON ?price, SLACK 3, GROUP BY ?stock) |> AGGREGATE (MEDIAN(?price) AS ?m) ASSUMING ORDER(SLACK 50, GROUP BY ?stock) SIZE 7 ROWS ADVANCE 5 ROWS`,
	"lift":   lifted,
	"reader": overLifted,
	"moving": `SELECT ISTREAM ?s ?tag FROM NAMED WINDOW :w ON <damp> [RANGE 1s STEP 500ms] FROM <http://example.org/tags> { WINDOW :w { ?o :by ?s } ?s :tag ?tag }`,
}

// batchOf returns the n-th post to a stream, which covers 200 ms. That of damp is out of order within its lateness.
func batchOf(stream string, n int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(uint64(n), uint64(len(stream)+int(stream[0]))))
	for i := range 20 {
		at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n*200+i*10) * time.Millisecond)
		if stream == "damp" {
			at = at.Add(-time.Duration(random.IntN(300)) * time.Millisecond)
		}
		if when := at.Format(time.RFC3339Nano); stream == "quotes" {
			fmt.Fprintf(&text, `{"at":%q,"stock":"s%d","price":%d}`+"\n", when, random.IntN(5), random.IntN(100))
		} else {
			fmt.Fprintf(&text, `:%s%d_%d prov:generatedAtTime %q^^xsd:dateTime . :%[1]s%[2]d_%[3]d { [] :by :s%[5]d ; :value %d }`+"\n", stream, n, i, when, random.IntN(20), random.IntN(100))
		}
	}
	return text.String()
}

// TestKilledAtRandom kills the real process under load. What subscribers got, piece by piece, must be
// what the log holds, what a new query finds there, and what rsp run gives for the acknowledged posts.
func TestKilledAtRandom(t *testing.T) {
	dir := t.TempDir()
	file := func(name string) string { return filepath.Join(dir, name) }
	flags := []string{"--dir", file("data"), "--upkeep", "60ms"}
	server, rooms := servertest.Start(t, "rsp", flags...), prologue
	for i := range 20 {
		rooms += fmt.Sprintf(":s%d :in :room%d .\n", i, i%4)
	}
	require.NoError(t, os.WriteFile(file("rooms.ttl"), []byte(rooms), 0o600))
	server.Do("PUT /graphs?default", rooms)
	server.Do("PUT /streams/damp", `{"lateness": "300ms"}`)
	s, got := &siege{t: t}, map[string]*[]string{}
	s.aim(server)
	var subscribers sync.WaitGroup
	for name, text := range survivors {
		server.Do("PUT /queries/"+name, prologue+text)
		lines := new([]string)
		got[name] = lines
		subscribers.Go(func() { s.subscribe(name, lines) })
	}
	files := map[string]string{"heat": file("heat.trig"), "damp": file("damp.trig"), "quotes": file("quotes.jsonl")}
	for stream, path := range files {
		s.Go(func() { s.produce(stream, path) })
	}
	s.Go(func() {
		for n := 0; !s.over.Load(); n++ {
			s.insist("PUT /graphs?graph=http://example.org/tags", fmt.Sprintf("%s:s%d :tag %d . :s%d :tag 0 .", prologue, n%20, n, n*7%20))
			time.Sleep(15 * time.Millisecond)
		}
	})

	random := rand.New(rand.NewPCG(1, uint64(*kills)))
	for n := range *kills {
		if n == *kills/2 { // On a slow machine no life so far may have been long enough for every query.
			assert.Eventually(t, func() bool { return s.served.Load() == int64(len(survivors)) }, 2*time.Minute, 10*time.Millisecond)
		}
		if n%5 == 4 { // while it starts, or recovers
			var url <-chan string
			server.Stop(os.Kill)
			server, url = servertest.Launch(t, "rsp", flags...)
			select {
			case <-url:
			case <-time.After(time.Duration(random.IntN(150)) * time.Millisecond):
			}
		} else {
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		require.Equal(t, -1, server.Stop(os.Kill), server.Log())
		require.NotRegexp(t, "paused|level=ERROR", server.Log())
		server = servertest.Start(t, "rsp", flags...)
		s.aim(server)
	}
	s.over.Store(true)
	s.Wait()
	server.Stop(os.Kill)
	subscribers.Wait()
	server = servertest.Start(t, "rsp", flags...)

	for stream, path := range files {
		sent, err := os.ReadFile(path)
		require.NoError(t, err)
		count := strings.Count(string(sent), "\n") / 20 * 20
		assert.EqualValues(t, count, server.Object("/streams/" + stream + "/status")["accepted"], stream)
		t.Logf("%s: %d acknowledged", stream, count)
		require.NoError(t, os.WriteFile(file("exported-"+filepath.Base(path)), []byte(server.Do("GET /streams/"+stream, "")), 0o600))
	}
	for name, text := range survivors {
		server.Do("PUT /queries/again-"+name, prologue+text)
		logged := settled(server.Client, name)
		t.Logf("%s: %d results, of which a subscriber had %d", name, len(logged), len(*got[name]))
		require.NotEmpty(t, *got[name], name)
		requireSame(t, *got[name], logged[:min(len(logged), len(*got[name]))], name+", as it was received")
		for i, line := range logged {
			require.True(t, strings.HasPrefix(line, fmt.Sprintf(`{"id":%d,`, i+1)), line)
		}
		requireSame(t, logged, settled(server.Client, "again-"+name), name+", replayed")
		if name == "moving" || name == "lift" {
			continue
		}
		if name == "reader" {
			text = lifted + ";\n" + text
		}
		require.NoError(t, os.WriteFile(file("query.rq"), []byte(prologue+text), 0o600))
		for _, prefix := range []string{"", "exported-"} {
			args := []string{"run", file("query.rq"), "--data", file("rooms.ttl"), "--at-end", "stop"}
			for stream, path := range files {
				if strings.Contains(text, "<"+stream+">") {
					args = append(args, "--stream", stream+"="+file(prefix+filepath.Base(path)))
				}
			}
			if strings.Contains(text, "<damp>") && prefix == "" {
				args = append(args, "--lateness", "damp=300ms")
			}
			printed, err := exec.Command("rsp", args...).Output()
			require.NoError(t, err)
			// The end of a file releases what a live stream still holds back.
			lines := servertest.Lines(string(printed))
			requireSame(t, lines[:min(len(lines), len(logged))], servertest.WithoutIDs(logged), name+", by rsp run on the "+prefix+"posts")
			if name != "join" { // whose inputs end at different times
				assert.Less(t, len(lines)-len(logged), 25, name)
			}
		}
	}
}

// settled returns a query's results once it has read all there is, however long that takes.
func settled(c servertest.Client, query string) []string {
	for busy := regexp.MustCompile(`"state": "starting"|"lag": [1-9]`); busy.MatchString(c.Do("GET /queries", "")); {
		require.NotContains(c.T, c.Do("GET /queries", ""), "paused")
		time.Sleep(10 * time.Millisecond)
	}
	return c.Results(query)
}

// requireSame reports the first difference alone, since the lists are long.
func requireSame(t *testing.T, want, got []string, what string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		require.Equal(t, want[i], got[i], "%s: line %d", what, i+1)
	}
	require.Equal(t, len(want), len(got), what)
}
