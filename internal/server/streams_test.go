package server_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

func TestAPostIsAllOrNone(t *testing.T) {
	r := start(t)
	r.refused(422, "body:3:26: the element at "+at(1)+" is late", "POST /streams/s", elements(2, 1))
	r.refused(400, "body:3:", "POST /streams/s", elements(1)+"oops")
	r.refused(404, `there is no stream "s"`, "GET /streams/s", "")
	assert.JSONEq(t, `{"accepted": 2, "rejected": 0, "frontier": "`+at(5)+`"}`, r.Do("POST /streams/s", elements(1, 5)))
	r.refused(422, `"lateness": "2s"`, "POST /streams/s", elements(6, 4))
	r.refused(422, "ahead of the server's clock", "POST /streams/s", strings.ReplaceAll(elements(7), "2026", "2200"))
	r.refused(400, `leave it out with the stream's "untimed": "skip"`, "POST /streams/s", elements(7)+":a :b :c .")
	r.Do("POST /streams/s", elements(5))
	assert.Equal(t, 3, r.accepted("s"))
	assert.Empty(t, r.Do("GET /streams/s/rejects", ""))
	assert.Contains(t, r.Do("POST /streams/s", "# "+strings.ReplaceAll(elements(9), "\n", "")), "no element and no record")
}

func TestRejectsAreKeptWithReasons(t *testing.T) {
	r := start(t)
	r.Expect(201, "PUT /streams/s", `{"on_late": "drop", "on_error": "skip", "max_jump": "1m"}`)
	assert.Contains(t, r.Do("POST /streams/s", elements(5, 1, 500, 6)), `"rejected": 2`)
	r.Do("POST /streams/s", elements(7))
	r.Do("POST /streams/s", "no quad\n", "Content-Type: application/n-quads")
	r.crash()
	lines := servertest.Lines(r.Do("GET /streams/s/rejects", ""))
	require.Len(t, lines, 3)
	assert.Regexp(t, `is late.*"line":3.*example.org/o1>`, lines[0])
	assert.Contains(t, lines[1], "more than 1m0s ahead of the newest")
	assert.Contains(t, lines[2], `"text":"no quad"`)
	assert.Equal(t, 3, r.accepted("s"))
}

func TestIdempotencyKeys(t *testing.T) {
	r := start(t)
	const posts = 200 // several times what an entry carries
	var racing sync.WaitGroup
	for range 3 {
		racing.Go(func() {
			for i := range posts {
				answer, err := r.Try("POST /streams/s", elements(i), fmt.Sprint("Idempotency-Key: ", i))
				assert.NoError(t, err)
				assert.Equal(t, 200, answer.Status, answer.Body)
			}
		})
	}
	racing.Wait()
	r.crash()
	for i := range posts {
		require.Contains(t, r.Do("POST /streams/s", elements(i), fmt.Sprint("Idempotency-Key: ", i)), `"repeated": true`)
	}
	assert.Contains(t, r.Do("POST /streams/s", elements(900), "Idempotency-Key: 1"), "with another body")
	r.refused(422, "late", "POST /streams/s", elements(0), "Idempotency-Key: new")
	r.Do("POST /streams/s", elements(900), "Idempotency-Key: new")
	r.Do("POST /streams/other", elements(1), "Idempotency-Key: 1")
	assert.Equal(t, []int{posts + 1, 1}, []int{r.accepted("s"), r.accepted("other")})
}

func TestSettings(t *testing.T) {
	r := start(t)
	for body, words := range map[string]string{
		"{\n \"latenes\": \"5s\"}":          `body:2:2: there is no key "latenes"; use one of: base, element,`,
		`{"retention": {"days": 1}}`:        `there is no key "days"; use one of: age, size`,
		`{"lateness": "soon"}`:              `"lateness": "soon"`,
		`{"lateness": true}`:                `"lateness": this is the wrong kind of value`,
		`{"on_late": "keep"}`:               "use one of: error, drop",
		`{"timestamp": "time"}`:             "the key of a record as ?key",
		`{"timestamp": ["?a", "?b"]}`:       "a record has one time",
		`{"order": {"x:y": "bounds"}}`:      "is no IRI",
		`{"order": {"sosa:p": "sideways"}}`: "there is no order called",
		`{"idle": 5}`:                       "give it a unit",
		`{"idle": "1s", "idle": "2s"}`:      "duplicate",
		`[]`:                                "write an object",
		`lateness=5s`:                       "this is not JSON",
	} {
		r.refused(400, words, "PUT /streams/s", body)
	}
	assert.Equal(t, "[]\n", r.Do("GET /streams", ""))
	r.Expect(201, "PUT /streams/s", "\uFEFF{\"timestamp\": \"sosa:resultTime\",\r\n\"time_unit\": \"S\", \"lateness\": 2000}")
	r.Do("PUT /queries/q", sum("[NOW]"))
	plain := func(s int) string {
		return fmt.Sprintf("%s:o%d <http://www.w3.org/ns/sosa/resultTime> %[2]d ; :v %[2]d .", prologue, s)
	}
	for _, s := range []int{3, 1, 10} {
		r.Do("POST /streams/s", plain(s))
	}
	r.refused(409, "already timed by", "PUT /streams/s", `{"timestamp": "arrival"}`)
	r.Expect(200, "PUT /streams/s", `{"time_unit": "s", "lateness": "1m"}`)
	r.restart()
	r.refused(422, "late", "POST /streams/s", plain(7))
	for _, s := range []int{30, 9} {
		r.Do("POST /streams/s", plain(s))
	}
	r.Do("POST /streams/s/heartbeat?time=11", "")
	r.expect("q", "#1 @1 1", "#2 @3 3", "#3 @9 9", "#4 @10 10")
	assert.Regexp(t, `(?s)o1>.*o3>.*o9>.*o10>.*o30>`, r.Do("GET /streams/s?format=nq", ""))
}

func TestEverySyntaxGoesOutAndIn(t *testing.T) {
	r := start(t)
	name := "/streams/http:%2F%2Fexample.org%2Fa%23b"
	r.Do("POST "+name, elements(1, 2, 3))
	want := r.Do("GET "+name, "", "Accept: application/n-quads")
	assert.Len(t, servertest.Lines(want), 9)
	for i, kind := range []string{"application/trig", "application/n-quads", "application/ld+json", "application/x-ndjson", "application/json"} {
		body := r.Do("GET "+name, "", "Accept: text/html, "+kind+";q=0.5")
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, _ = zipper.Write([]byte(body))
		require.NoError(t, zipper.Close())
		r.Do(fmt.Sprint("POST /streams/typed", i), zipped.String(), "Content-Type: "+strings.ToUpper(kind)+"; charset=utf-8", "Content-Encoding: gzip")
		assert.Equal(t, want, r.Do(fmt.Sprint("GET /streams/typed", i, "?format=nquads"), ""), kind)
		if kind == "application/n-quads" {
			r.refused(400, "read it with Content-Type: application/n-quads", "POST /streams/untyped", body)
			continue
		}
		r.Do(fmt.Sprint("POST /streams/untyped", i), body)
		assert.Equal(t, want, r.Do(fmt.Sprint("GET /streams/untyped", i, "?format=nquads"), ""), kind)
	}
	r.refused(406, "application/trig", "GET "+name, "", "Accept: text/csv")
	r.refused(415, "application/rdf+xml", "POST "+name, "", "Content-Type: application/rdf+xml")
	r.refused(400, "is not a name", "POST /streams/%3Cs%3E", elements(1))
}

func TestEachPostHasItsOwnBlankNodes(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", prologue+"SELECT (COUNT(DISTINCT ?o) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { WINDOW :w { ?o :v ?v } }")
	r.Do("POST /streams/s", strings.NewReplacer(":o1", "_:b", ":o2", "_:b").Replace(elements(1, 2)))
	r.restart()
	r.Do("POST /streams/s", strings.ReplaceAll(elements(3, 10), ":o3", "_:b"))
	r.expect("q", "#1 @10 2")
}

func TestRecords(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/own", "FROM <r> TIMESTAMP BY ?t |> WINDOW [RANGE 10s STEP 10s] (SUM(?v) AS ?sum)")
	r.Do("PUT /queries/arrival", "FROM <r> |> MAP ?v (YEAR(TIMESTAMP()) >= 2025 AS ?recent) (1 / ?v AS ?inverse)")
	r.Do("POST /streams/r", "t;v\r\n"+at(1)+";1\r\n"+at(2)+";2\r\n", "Content-Type: text/csv")
	r.Do("POST /streams/r", `{"t": "`+at(0)+`", "v": 100}`+"\n"+`{"t": "2200-01-01T00:00:00Z", "v": 0}`+"\n"+`{"v": 4}`, "Content-Type: application/x-ndjson")
	r.Do("POST /streams/r", `[{"t": "`+at(11)+`", "v": 8}]`, "Content-Type: application/json")
	r.expect("own", "#1 @10 3")
	assert.Regexp(t, `(?s)"skipped": 3.*is late.*clock.*no timestamp`, r.Do("GET /queries/own", ""))
	assert.Regexp(t, `#6 @\S+ 8,true,0.125`, brief(t, r.Results("arrival"))[5])
	assert.Regexp(t, `"count": 1,\s+"expression": "\(?1 / \?v`, r.Do("GET /queries/arrival", ""))
	assert.True(t, strings.HasPrefix(r.Do("GET /streams/r?format=csv&time=came", ""), "t,v,came\n"+at(1)+",1,20"))
	r.refused(400, "the stream is one of records", "POST /streams/r", elements(1))
	r.refused(409, "has records, but the query reads it as RDF", "PUT /queries/bad", strings.ReplaceAll(sum("[NOW]"), "<s>", "<r>"))

	r.Do("PUT /streams/keyed", `{"timestamp": "?t"}`)
	r.Do("POST /streams/keyed", `{"t": 5, "v": 1}`)
	r.refused(422, "the record at 4 is late", "POST /streams/keyed", `{"t": 4, "v": 1}`)
	r.refused(400, "has no timestamp", "POST /streams/keyed", `{"v": 1}`)
	r.Do("PUT /queries/keyed", "FROM <keyed> |> MAP ?v")
	r.expect("keyed", "#1 @5 1")
}

func TestAWindowFollowsAnotherPredicate(t *testing.T) {
	r := start(t)
	text := prologue
	for i, inner := range []int{100, 103, 101, 112} {
		text += fmt.Sprintf(":g%d prov:generatedAtTime %q^^xsd:dateTime ; :sent %q^^xsd:dateTime . :g%[1]d { :o%[1]d :v %[1]d ; :seen %[4]q^^xsd:dateTime }\n", i+1, at(i), at(50+4*i), at(inner))
	}
	r.Do("POST /streams/s", text)
	r.Do("PUT /queries/beside", sum("[RANGE 10s STEP 10s BY :sent]"))
	r.Do("PUT /queries/inside", sum("[RANGE 10s STEP 10s BY :seen]"))
	r.expect("beside", "#1 @60 6")
	r.expect("inside", "#1 @110 3")
	assert.EqualValues(t, 1, r.Object("/queries/inside")["skipped"])
}

func TestHeartbeats(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	r.Do("POST /streams/s", elements(1, 2))
	assert.Regexp(t, `"waits_for": \[[^]]*"stream": "s",\s+"until": "`+at(10), r.Do("GET /queries/q", ""))
	r.refused(400, "is not a time", "POST /streams/s/heartbeat?time=soon", "")
	r.refused(422, "ahead of the server's clock", "POST /streams/s/heartbeat?time=2200-01-01T00:00:00Z", "")
	r.Do("POST /streams/s/heartbeat?time="+at(10), "")
	r.Do("POST /streams/s/heartbeat?time="+at(3), "")
	r.expect("q", "#1 @10 3")
	r.crash()
	r.refused(422, "a heartbeat had promised", "POST /streams/s", elements(9))
}

func TestIdleStreamsHoldUpNoWindow(t *testing.T) {
	r := start(t)
	programs := map[string]string{
		"both": prologue + `SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 100ms STEP 100ms] FROM NAMED WINDOW :q ON <never> [RANGE 100ms STEP 100ms]
			{ { WINDOW :w { ?o :v ?v } } UNION { WINDOW :q { ?o :v ?v } } }`,
		"records": "FROM <r> TIMESTAMP BY ?t |> WINDOW [RANGE 100ms STEP 100ms] (SUM(?v) AS ?sum)",
	}
	for name, text := range programs {
		r.Do("PUT /queries/"+name, text)
	}
	for _, stream := range []string{"s", "never", "r"} {
		r.Do("PUT /streams/"+stream, `{"idle": "20ms"}`)
	}
	r.Do("POST /streams/s", elements(1))
	r.Do("POST /streams/r", `{"t": "`+at(1)+`", "v": 7}`)
	r.eventually(func() bool { return len(r.Results("both")) == 2 && len(r.Results("records")) == 1 })
	r.expect("both", "#1 @1.1 1", "#2 @1.2 0")
	r.expect("records", "#1 @1.1 7")
	r.Do("PUT /queries/again", programs["both"])
	assert.Equal(t, r.Results("both"), r.Results("again"))

	r.restart()
	before := r.Object("/streams/s/status")["frontier"]
	r.eventually(func() bool { return r.Object("/streams/s/status")["frontier"] != before })
}

func TestArrivalTimesAreInTheLog(t *testing.T) {
	r := start(t)
	r.Do("PUT /streams/s", `{"timestamp": "arrival"}`)
	r.Do("PUT /queries/q", sum("[ELEMENTS 1]"))
	var posting sync.WaitGroup
	for i := range 20 {
		posting.Go(func() {
			answer, err := r.Try("POST /streams/s", fmt.Sprint(prologue, ":o :v ", i, " ."))
			assert.NoError(t, err)
			assert.Contains(t, answer.Body, `"accepted": 1`)
		})
	}
	posting.Wait()
	r.Do("POST /streams/s/heartbeat?time="+time.Now().UTC().Add(time.Minute).Format(time.RFC3339), "")
	r.Do("POST /streams/s", prologue+":o :v 0 .")
	r.Do("PUT /queries/again", sum("[ELEMENTS 1]"))
	require.GreaterOrEqual(t, len(r.Results("q")), 1)
	assert.Equal(t, r.Results("q"), r.Results("again"))
}

func TestRetentionSparesWhatQueriesNeed(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Upkeep = 10 * time.Millisecond })
	count := r.retained
	r.Do("PUT /streams/aged", `{"retention": {"age": "1ms"}}`)
	r.Do("POST /streams/aged", elements(1))
	r.Do("PUT /streams/s", `{"retention": {"size": "1K"}}`)
	r.Do("PUT /queries/q", sum("[RANGE 30s STEP 10s]"))
	r.Do("PUT /queries/paused?budget=1K", sum("[RANGE 30s STEP 10s]"))
	for s := range 101 {
		r.Do("POST /streams/s", elements(s))
	}
	r.eventually(func() bool { return count("aged") == 0 })
	r.refused(422, "late", "POST /streams/aged", elements(0))
	assert.Equal(t, 101, count("s"))

	r.Do("PUT /queries/paused", sum("[RANGE 30s STEP 10s]"))
	assert.Equal(t, r.Results("q"), r.Results("paused"))
	r.eventually(func() bool { return count("s") == 31 })
	r.crash()
	r.Do("PUT /queries/q", sum("[RANGE 30s STEP 10s]")+" # rebuilt from what is left")
	r.Do("POST /streams/s", elements(110))
	assert.Equal(t, "#11 @110 1890", brief(t, r.Results("q"))[10])
	r.Do("DELETE /queries/q", "")
	r.Do("DELETE /queries/paused", "")
	r.eventually(func() bool { return count("s") < 5 })
}

func TestDeletingAStreamPausesItsReaders(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	r.Do("POST /streams/s", elements(1, 10), "Idempotency-Key: k")
	r.expect("q", "#1 @10 1")
	r.Expect(204, "DELETE /streams/s", "")
	r.refused(404, "no stream", "DELETE /streams/s", "")
	r.Do("POST /streams/s", elements(12, 20), "Idempotency-Key: k")
	for range 2 {
		r.eventually(func() bool { return strings.Contains(r.Do("GET /queries/q", ""), `stream \"s\" has been deleted`) })
		r.restart()
	}
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	r.expect("q", "#1 @10 1", "#2 @20 12")
}
