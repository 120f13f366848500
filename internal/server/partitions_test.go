package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const byThree = `{"lateness": "2s", "partitions": {"count": 3, "by": "http://example.org/by"}}`

// readings returns TriG with an element for each second from one to before another, from seven sensors in turn.
func readings(from, to int) string {
	text := prologue
	for s := from; s < to; s++ {
		text += fmt.Sprintf(":g%d prov:generatedAtTime %q^^xsd:dateTime . :g%[1]d { :o%[1]d :v %[1]d ; :by :s%[3]d }\n", s, at(s), s%7)
	}
	return text
}

var divisible = map[string]string{
	"rooms": `SELECT ?room (SUM(?v) AS ?sum) FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 5s]
		{ WINDOW :w { ?o :v ?v ; :by ?s OPTIONAL { ?o :note ?n } BIND (1 / (?v - 3) AS ?x) FILTER (!BOUND(?x) || ?x < 5) } ?s :in ?room } GROUP BY ?room ORDER BY ?room`,
	"pipeline": `FROM <s> MATCH { ?o :v ?v ; :by ?s } |> FILTER (?v != 4) |> COMPUTE (SUM(?v) AS ?ever) OVER [ALL] PARTITION BY ?s
		|> WINDOW [RANGE 10s STEP 10s] (MAX(?ever) AS ?most)`,
	"chain": `REGISTER RSTREAM :sums AS CONSTRUCT { ?s :sum ?sum } FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { SELECT ?s (SUM(?v) AS ?sum) { WINDOW :w { ?o :v ?v ; :by ?s } } GROUP BY ?s } ;
		SELECT ?room (MAX(?sum) AS ?most) FROM NAMED WINDOW :x ON :sums [RANGE 20s STEP 10s] { WINDOW :x { ?s :sum ?sum } ?s :in ?room } GROUP BY ?room ORDER BY ?room`,
}

// twins has each program run divided on the stream s, and whole on w, which gets the same posts.
type twins struct{ *rig }

func startTwins(t *testing.T, adjust ...func(*rig)) twins {
	r := twins{start(t, adjust...)}
	r.Do("PUT /graphs?default", prologue+":s1 :in :hall . :s2 :in :hall . :s3 :in :attic .")
	r.Do("PUT /streams/s", byThree)
	r.Do("PUT /streams/w", `{"lateness": "2s"}`)
	return r
}

func (r twins) register(change ...string) {
	for name, text := range divisible {
		text = prologue + strings.NewReplacer(change...).Replace(text)
		r.Do("PUT /queries/"+name, text)
		r.Do("PUT /queries/whole-"+name, strings.ReplaceAll(strings.ReplaceAll(text, "<s>", "<w>"), ":sums", ":tots"))
	}
}

func (r twins) post(from, to int) {
	r.Do("POST /streams/s", readings(from, to))
	r.Do("POST /streams/w", readings(from, to))
}

func (r twins) agree(parts int) {
	r.T.Helper()
	for name := range divisible {
		want := r.Results("whole-" + name)
		require.NotEmpty(r.T, want, name)
		require.Equal(r.T, want, r.Results(name), name)
		status, _ := r.Object("/queries/" + name)["parts"].([]any)
		require.Len(r.T, status, parts, name)
	}
}

func TestADividedQueryGivesTheSameThroughCrashesAndChanges(t *testing.T) {
	r := startTwins(t, func(r *rig) { r.service.Upkeep = 10 * time.Millisecond })
	r.register()
	for round := range 6 {
		r.post(round*13, round*13+13)
		r.Do("POST /graphs?default", fmt.Sprintf("%s:s%d :in :room%[2]d .", prologue, round))
		switch round {
		case 1:
			r.crash()
		case 2:
			r.agree(3)
			r.register("SUM(?v)", "SUM(2 * ?v)")
		case 4:
			r.restart()
		}
	}
	r.agree(3)
}

func TestADividedQuerySaysWhatAWholeOneDoes(t *testing.T) {
	r := startTwins(t)
	r.register()
	r.post(0, 28)
	r.agree(3)
	for name := range divisible {
		divided, whole := r.Object("/queries/"+name), r.Object("/queries/whole-"+name)
		assert.NotEmpty(t, divided["division"])
		whole["waits_for"] = whole["waits_for"].([]any)[:1] // the last stage waits for its parts, and not for a stream
		for _, key := range []string{"state", "results", "lag", "waits_for", "inputs", "windows", "boxes", "never_matched", "expression_errors", "warnings"} {
			same := strings.NewReplacer("stream:w", "stream:s", "<w>", "<s>", "tots", "sums", "whole-", "")
			assert.Equal(t, same.Replace(fmt.Sprint(whole[key])), fmt.Sprint(divided[key]), "%s of %s", key, name)
		}
	}
	ask := func(query string) string {
		return r.Do("POST /sparql?format=csv&at="+query, "SELECT ?o ?v { WINDOW ?w { ?o <http://example.org/v> ?v } } ORDER BY ?v", "Content-Type: application/sparql-query")
	}
	assert.Equal(t, 11, strings.Count(ask("rooms"), "\n"))
	assert.Equal(t, ask("whole-rooms"), ask("rooms"))
	r.restart() // so that the stream is put together from its sections
	assert.Equal(t, r.Do("GET /streams/w", ""), r.Do("GET /streams/s", ""))
	assert.Equal(t, "[12 4 12]", fmt.Sprint(r.Object("/streams/s/status")["partitions"]))
}

func TestPartitionsMayChange(t *testing.T) {
	r := startTwins(t)
	r.Do("PUT /streams/s", `{"lateness": "2s"}`)
	r.register()
	r.post(0, 5)
	assert.Contains(t, fmt.Sprint(r.Object("/queries/rooms")["undivided"]), "is not partitioned")
	r.Do("PUT /streams/s", byThree) // they have had no results, and so are divided at once
	r.post(5, 30)
	r.agree(3)

	r.Do("PUT /streams/s", strings.Replace(byThree, "3", "2", 1))
	r.post(30, 50)
	r.restart()
	r.agree(3)
	assert.Contains(t, fmt.Sprint(r.Object("/queries/rooms")["warnings"]), "PUT it again")
	r.register()
	r.post(50, 70)
	r.agree(2)

	r.Do("PUT /streams/s", `{"lateness": "2s"}`)
	r.register()
	r.post(70, 90)
	r.agree(0)
	r.Do("PUT /streams/s", byThree)
	assert.Contains(t, fmt.Sprint(r.Object("/queries/rooms")["undivided"]), "have changed since")
}

func TestAQueryThatCannotBeDividedSaysWhy(t *testing.T) {
	r := startTwins(t)
	r.Do("PUT /queries/q", prologue+"SELECT * FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] {\n WINDOW :w { ?a :v ?v . ?b :v ?v } }")
	r.post(0, 13)
	status := r.Object("/queries/q")
	assert.Nil(t, status["parts"])
	assert.Regexp(t, `^q:3:\d+: .*join.*; `, status["undivided"].(map[string]any)["detail"])
	assert.Len(t, r.Results("q"), 1)
}

func TestWhatPartitionsRefuse(t *testing.T) {
	r := startTwins(t)
	for settings, words := range map[string]string{
		`{"count": 65, "by": "graph"}`:                           "limit of 64",
		`{"count": 1.5, "by": "graph"}`:                          "whole number",
		`{"count": 2}`:                                           `both a "count" and a "by"`,
		`{"count": 2, "by": "sensor"}`:                           "is no IRI",
		`{"count": 2, "by": "sosa:hasResult/sosa:madeBySensor"}`: "is a path",
		`{"count": 2, "by": "?a b"}`:                             "is no variable",
	} {
		r.refused(400, words, "PUT /streams/s", `{"partitions": `+settings+"}")
	}
	assert.Contains(t, r.Do("GET /streams/s/status", ""), `"count": 3,`)
	r.refused(422, "two keys", "POST /streams/s", strings.Replace(readings(0, 1), ":s0", ":s0, :s1", 1))
	r.refused(400, "records cannot be partitioned by <http://example.org/by>", "POST /streams/s", `{"v": 1}`)
	r.post(0, 1)
	r.refused(409, "RDF cannot be partitioned by ?by", "PUT /streams/s", `{"partitions": {"count": 2, "by": "?by"}}`)
}

func TestAPausedPartPausesItsQuery(t *testing.T) {
	r := startTwins(t)
	text := prologue + "SELECT (COUNT(?o) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 1h STEP 10m] { WINDOW :w { ?o :v ?v ; :by ?s } }"
	r.Do("PUT /queries/q?budget=100K", text)
	r.post(0, 3000)
	r.eventually(func() bool { return r.Object("/queries/q")["state"] == "paused" })
	assert.Contains(t, fmt.Sprint(r.Object("/queries/q")["reason"]), "budget")
	r.Do("PUT /queries/q", text)
	r.expect("q", "#1 @600 600", "#2 @1200 1200", "#3 @1800 1800", "#4 @2400 2400")
	r.Do("DELETE /queries/q", "")
	r.restart()
	assert.Equal(t, "[]\n", r.Do("GET /queries", ""))
}
