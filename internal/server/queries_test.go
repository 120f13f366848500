package server_test

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/servertest"
)

func TestAQueryStartsAtTheOldestOrNow(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/s", elements(1, 12))
	r.Expect(201, "PUT /queries/old", sum("[RANGE 10s STEP 10s]"))
	r.Expect(201, "PUT /queries/new?from=now", sum("[RANGE 10s STEP 10s]"))
	r.crash()
	r.Do("POST /streams/s", elements(13, 20))
	r.expect("old", "#1 @10 1", "#2 @20 25")
	r.expect("new", "#1 @20 13")
	r.refused(400, "old:2:", "PUT /queries/old", prologue+"SELECT nothing")
	r.refused(400, "declares no window", "PUT /queries/plain", "ASK {}")
	r.refused(400, `no parameter "form"`, "PUT /queries/x?form=now", sum("[NOW]"))
	r.Expect(204, "DELETE /queries/new", "")
	r.restart()
	r.refused(404, "no query", "GET /queries/new/results", "")
	assert.Equal(t, 1, strings.Count(r.Do("GET /queries", ""), `"name"`))
}

func TestSubscribersResumeByID(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[NOW]"))
	r.Do("POST /streams/s", elements(1, 2, 3))
	r.Do("POST /streams/s", elements(4, 5))
	all := r.Results("q")
	require.Len(t, all, 4)
	r.restart()
	for after := range 5 {
		assert.Equal(t, all[after:], servertest.Lines(r.Do(fmt.Sprint("GET /queries/q/results?follow=false&after=", after), "")))
	}
	r.refused(409, "the newest is 4", "GET /queries/q/results?after=5", "")
	r.refused(400, "not the ID", "GET /queries/q/results?after=x", "")

	lines, err := r.Open("GET /queries/q/results?after=now", "")
	require.NoError(t, err)
	events, err := r.Open("GET /queries/q/results?after=1", "", "Accept: text/event-stream", "Last-Event-ID: 3")
	require.NoError(t, err)
	socket, _, err := websocket.Dial(t.Context(), r.URL+"/queries/q/results?after=4", nil)
	require.NoError(t, err)
	r.Do("POST /streams/s", elements(6))
	all = r.Results("q")
	line, err := bufio.NewReader(lines.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, all[4]+"\n", line)
	_, message, err := socket.Read(t.Context())
	require.NoError(t, err)
	assert.Equal(t, all[4], string(message))
	want := "id: 4\ndata: " + all[3] + "\n\nid: 5\ndata: " + all[4] + "\n\n"
	got := make([]byte, len(want))
	_, err = io.ReadFull(events.Body, got)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))

	r.Do("DELETE /queries/q", "")
	_, _, err = socket.Read(t.Context())
	assert.Equal(t, websocket.StatusNormalClosure, websocket.CloseStatus(err))
	for _, body := range []io.ReadCloser{lines.Body, events.Body} {
		rest, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Empty(t, rest)
	}
}

func TestASlowSubscriberDelaysNobody(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", "FROM <r> |> MAP ?text")
	stuck, err := r.Open("GET /queries/q/results", "")
	require.NoError(t, err)
	const posts = 24 // far more than a socket holds
	for range posts {
		r.Do("POST /streams/r", `{"text": "`+strings.Repeat("a", 1<<20)+`"}`)
	}
	require.Len(t, r.Results("q"), posts)
	text := bufio.NewReader(stuck.Body)
	for i := range posts {
		line, err := text.ReadString('\n')
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(line, fmt.Sprintf(`{"id":%d,`, i+1)))
	}
	require.NoError(t, stuck.Body.Close())
}

func TestExpiredResultsAreNoSilentGap(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Upkeep, r.service.Retention.Age = 10*time.Millisecond, time.Millisecond })
	r.Do("PUT /queries/q", sum("[NOW]"))
	for s := 1; s <= 4; s++ {
		r.Do("POST /streams/s", elements(s))
		r.Results("q")
	}
	r.eventually(func() bool { return len(r.Results("q")) == 1 })
	r.refused(410, "removed the results after 1", "GET /queries/q/results?after=1", "")
	assert.Equal(t, []string{"#3 @3 3"}, brief(t, servertest.Lines(r.Do("GET /queries/q/results?after=2&follow=false", ""))))
}

func TestReplacingAQuery(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	subscriber, err := r.Open("GET /queries/q/results", "")
	require.NoError(t, err)
	r.Do("POST /streams/s", elements(1, 4, 12, 17))
	r.expect("q", "#1 @10 5")
	r.Expect(200, "PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	assert.EqualValues(t, 1, r.Object("/queries/q")["generation"])
	r.Expect(200, "PUT /queries/q", sum("[RANGE 20s STEP 5s]"))
	r.expect("q", "#1 @10 5", "#2 @15 17")
	text := bufio.NewScanner(subscriber.Body)
	for range 2 {
		require.True(t, text.Scan())
	}
	assert.Equal(t, []string{"#2 @15 17"}, brief(t, []string{text.Text()}))
	require.NoError(t, subscriber.Body.Close())
	r.crash()
	r.Do("PUT /queries/q", sum("[RANGE 1s STEP 1h]"))
	r.Do("PUT /queries/q", sum("[RANGE 30s STEP 5s]"))
	r.crash()
	r.Do("POST /streams/s", elements(20))
	r.expect("q", "#1 @10 5", "#2 @15 17", "#3 @20 34")
}

func TestReplacingAPipelineLosesNoRowOfTheSameTime(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", "FROM <r> TIMESTAMP BY ?t |> MAP ?v")
	r.Do("POST /streams/r", `[{"t": 1, "v": 1}, {"t": 2, "v": 2}]`)
	r.expect("q", "#1 @1 1", "#2 @2 2")
	r.Do("PUT /queries/q", "FROM <r> TIMESTAMP BY ?t |> COMPUTE (SUM(?v) AS ?sum) OVER [ALL] |> MAP ?sum")
	r.crash()
	r.Do("POST /streams/r", `{"t": 2, "v": 4}`)
	r.expect("q", "#1 @1 1", "#2 @2 2", "#3 @2 7")
}

func TestOutputsAreStreams(t *testing.T) {
	r := start(t)
	tens := "REGISTER STREAM <tens> AS CONSTRUCT { [] :v ?sum } FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { SELECT (SUM(?v) AS ?sum) { WINDOW :w { ?o :v ?v } } }"
	over := strings.ReplaceAll(sum("[RANGE 20s STEP 20s]"), "<s>", "<tens>")
	r.Do("PUT /queries/early", over)
	r.Do("PUT /queries/tens", prologue+tens)
	r.Do("PUT /queries/rows", prologue+"FROM <s> MATCH { ?o :v ?v } |> INTO <all> |> FILTER (?v > 20) |> MAP ?v |> INTO <big>")
	r.Do("POST /streams/s", elements(1, 11, 12, 25))
	r.crash()
	r.Do("POST /streams/s/heartbeat?time="+at(40), "")
	r.Do("PUT /queries/late", over)
	r.Do("PUT /queries/inside", over+";"+tens)
	r.Do("PUT /queries/counted", "FROM <all> |> WINDOW [RANGE 20s STEP 20s] (COUNT(*) AS ?n)")
	for _, name := range []string{"early", "late", "inside"} {
		r.expect(name, "#1 @20 24", "#2 @40 25")
	}
	r.expect("rows", "#1 @25 25")
	r.expect("counted", "#1 @20 3", "#2 @40 1")
	assert.Equal(t, 4, strings.Count(r.Do("GET /streams/tens", ""), "generatedAtTime"))
	assert.Equal(t, "{\"v\":25}\n", r.Do("GET /streams/big", ""))
	assert.Contains(t, r.Do("GET /queries/inside", ""), "another stream already has the name")

	// A subscriber's lines are a stream too.
	assert.NotContains(t, r.Do("POST /streams/copy", strings.Join(r.Results("tens"), "\n")), "warnings")
	assert.Equal(t, 4, r.accepted("copy"))
	r.refused(409, `is made by the query "tens"`, "POST /streams/tens", elements(50))
	r.Do("PUT /queries/a", "FROM <x> |> INTO <y>")
	r.refused(409, "would depend on itself", "PUT /queries/b", "FROM <y> |> INTO <x>")
	r.Do("DELETE /queries/rows", "")
	r.eventually(func() bool { return r.Object("/queries/counted")["state"] == "paused" })
}

func TestBlankNodesOfTwoQueriesStayApart(t *testing.T) {
	r := start(t)
	for _, name := range []string{"a", "b"} {
		r.Do("PUT /queries/"+name, prologue+"FROM <s> MATCH { ?o :v ?v } |> CONSTRUCT { [] :v ?v } |> INTO <"+name+">")
	}
	r.Do("PUT /queries/q", prologue+`SELECT (COUNT(DISTINCT ?o) AS ?n) FROM NAMED WINDOW :a ON <a> [RANGE 5s STEP 5s] FROM NAMED WINDOW :b ON <b> [RANGE 5s STEP 5s]
		{ WINDOW ?w { ?o :v ?v } }`)
	r.Do("POST /streams/s", elements(1, 6))
	r.expect("q", "#1 @5 2")
}

func TestAQueryOverItsBudgetIsPausedAlone(t *testing.T) {
	r := start(t)
	var seconds []int
	for s := range 300 {
		seconds = append(seconds, s)
	}
	cross := prologue + "SELECT (COUNT(DISTINCT *) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 300s STEP 300s] { WINDOW :w { ?a :v ?x . ?b :v ?y } }"
	r.Do("PUT /queries/greedy?budget=512K", cross)
	r.Do("PUT /queries/modest", sum("[RANGE 300s STEP 300s]"))
	r.Do("POST /streams/s", elements(append(seconds, 300)...))
	r.expect("modest", "#1 @300 44850")
	r.expect("greedy")
	assert.Regexp(t, `"state": "paused",\s+"reason": {\s+"detail": "the query's state has passed the limit of its budget, 512 KiB`, r.Do("GET /queries/greedy", ""))
	assert.Contains(t, r.Do("GET /metrics", ""), `rsp_query_paused{query="greedy"} 1`)
	r.refused(409, "is paused", "GET /sparql?at=greedy&query=ASK{}", "")
	r.refused(400, "server's limit of 64 MiB", "PUT /queries/greedy?budget=1G", cross)
	r.Do("PUT /queries/greedy", cross)
	r.expect("greedy", "#1 @300 90000")
}

func TestInputAheadOfASilentStreamStaysOnDisk(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q?budget=400K", prologue+`SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 100s STEP 100s] FROM NAMED WINDOW :q ON <quiet> [RANGE 100s STEP 100s]
		{ WINDOW ?any { ?o :v ?v } }`)
	for batch := range 50 {
		var seconds []int
		for s := range 100 {
			seconds = append(seconds, batch*100+s)
		}
		r.Do("POST /streams/s", elements(seconds...))
	}
	r.expect("q")
	assert.Contains(t, r.Do("GET /queries/q", ""), `reads no further ahead of stream \"quiet\"`)
	r.Do("POST /streams/quiet/heartbeat?time="+at(9000), "")
	r.eventually(func() bool { return len(r.Results("q")) == 49 })
}

func TestAStepWithManyResultsIsCommittedInParts(t *testing.T) {
	var writes atomic.Int64 // that may still be made
	writes.Store(1 << 30)
	r := start(t, func(r *rig) {
		r.journal.Space = func() (uint64, uint64, error) { return uint64(max(writes.Add(-1), 0)) << 30, 1 << 40, nil }
	})
	r.Do("PUT /queries/q", sum("[RANGE 1s STEP 1s REPORT EMPTY]"))
	r.Do("POST /streams/s", elements(0))
	r.Results("q")
	writes.Store(3) // for the heartbeat, and one commit
	r.Do("POST /streams/s/heartbeat?time="+at(40000), "")
	r.eventually(func() bool { return strings.Contains(r.Do("GET /queries", ""), "the disk is full") })
	part := len(r.Results("q"))
	require.True(t, 0 < part && part < 40000, part)
	r.refused(507, "disk is full", "POST /streams/s", elements(50000))
	r.refused(507, "disk is full", "PUT /graphs?default", prologue+":a :b :c .")
	r.abort()
	writes.Store(1 << 30)
	r.crash()
	r.eventually(func() bool { return r.Object("/queries/q")["results"].(float64) >= 40000 })
	for i, result := range brief(t, r.Results("q")) {
		require.Equal(t, fmt.Sprintf("#%d @%[1]d 0", i+1), result)
	}
}

func TestAQuerySaysWhatIsAmiss(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/s", elements(0, 1, 2))
	r.Do("PUT /queries/q", prologue+"SELECT (1 / ?v AS ?x) FROM NAMED WINDOW :w ON <s> [NOW] { WINDOW :w { ?o :v ?v OPTIONAL { ?o :typo ?t } } }")
	assert.Regexp(t, `(?s)"never_matched": \[[^]]*\?o :typo \?t.*"expression_errors": \[[^]]*"count": \d`, r.Do("GET /queries/q", ""))
	assert.Contains(t, r.Do("PUT /queries/misnamed", strings.ReplaceAll(sum("[NOW]"), "<s>", ":s")), `there is no stream \"http://example.org/s\" yet, but there is \"s\"`)
}
