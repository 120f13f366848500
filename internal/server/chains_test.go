package server_test

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	copies = "REGISTER STREAM <mid> AS CONSTRUCT { ?o :by ?s } FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { WINDOW :w { ?o :by ?s } }"
	rooms  = "SELECT DISTINCT ?room FROM NAMED WINDOW :m ON <mid> [RANGE 10s STEP 10s] { WINDOW :m { ?o :by ?s } ?s :in ?room }"
)

func TestAChainTakesStaticDataWhereOneProgramWould(t *testing.T) {
	r := start(t)
	r.Do("PUT /graphs?default", prologue+":sensor :in 0 .")
	r.Do("PUT /queries/up?budget=1K", prologue+copies) // so that it falls behind the changes
	r.Do("PUT /queries/live", prologue+rooms)
	r.Do("PUT /queries/whole", prologue+copies+";"+rooms)
	for n := 1; n <= 6; n++ {
		r.Do("POST /streams/s", elements(10*n-5, 10*n+1))
		r.Do("PUT /graphs?default", fmt.Sprint(prologue, ":sensor :in ", n, " ."))
		switch n {
		case 3:
			r.eventually(func() bool { return strings.Contains(r.Do("GET /queries/live", ""), "resume that query") })
			r.Do("PUT /queries/up", prologue+copies)
		case 5:
			r.crash()
		}
	}
	r.Do("PUT /queries/late", prologue+rooms)
	for _, name := range []string{"whole", "live", "late"} {
		r.expect(name, "#1 @10 0", "#2 @20 1", "#3 @30 2", "#4 @40 3", "#5 @50 4", "#6 @60 5")
	}
}

func TestAStreamThatAppearsLaterComesAfterTheChangesSoFar(t *testing.T) {
	r := start(t)
	r.Do("PUT /graphs?default", prologue+":sensor :in :hall .")
	r.Do("PUT /queries/down", prologue+strings.Replace(rooms, "SELECT", "SELECT ISTREAM", 1))
	r.Do("POST /streams/s", elements(5, 11))
	r.Do("PUT /graphs?default", prologue+":sensor :in :attic .")
	r.expect("down")
	r.Do("PUT /queries/up", prologue+copies)
	r.expect("down", "#1 @10 attic")
	r.crash()
	r.Do("POST /streams/s", elements(21))
	r.expect("down", "#1 @10 attic")
}

func TestAPostedStreamHidesNoCycle(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/x", `{"v": 1}`)
	r.Do("PUT /queries/a", "FROM <x> |> INTO <y>")
	r.refused(409, "would depend on itself", "PUT /queries/b", "FROM <y> |> INTO <x>")
}

func TestAReplacedQueryKeepsItsPromiseToItsReaders(t *testing.T) {
	r := start(t)
	sums := func(window string) string {
		return strings.Replace(sum(window), "SELECT", "REGISTER QUERY <sums> AS SELECT", 1)
	}
	r.Do("PUT /queries/up", sums("[RANGE 10s STEP 10s]"))
	r.Do("PUT /queries/down", "FROM <sums> |> MAP ?sum")
	r.Do("POST /streams/s", elements(1, 12, 17))
	r.expect("down", "#1 @10 1")
	assert.Contains(t, r.Do("PUT /queries/up", sums("[RANGE 5s STEP 5s]")), `"resumes_after": "`+at(10))
	r.Do("POST /streams/s", elements(21))
	r.expect("up", "#1 @10 1", "#2 @20 17")
	r.expect("down", "#1 @10 1", "#2 @20 17")
	assert.EqualValues(t, 0, r.Object("/queries/down")["skipped"])
}

func TestAStreamMadeAnewMayHaveEarlierTimes(t *testing.T) {
	r := start(t)
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	r.Do("POST /streams/s", elements(101, 110))
	r.expect("q", "#1 @110 101")
	r.Do("DELETE /streams/s", "")
	r.Do("POST /streams/s", elements(1, 10))
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 10s]"))
	r.expect("q", "#1 @110 101", "#2 @10 1")
	r.crash()
	r.Do("PUT /queries/q", sum("[RANGE 20s STEP 10s]"))
	r.Do("POST /streams/s", elements(20))
	r.expect("q", "#1 @110 101", "#2 @10 1", "#3 @20 11")
}

func TestRetentionGoesByTheTimesThatAQueryFollows(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Upkeep, r.service.Retention.Size = 10*time.Millisecond, 1 })
	r.Do("PUT /streams/s", `{"timestamp": "prov:generatedAtTime"}`)
	r.Do("PUT /streams/r", `{"lateness": "5s"}`)
	r.Do("PUT /queries/q", prologue+"SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { WINDOW :w { ?o :v ?v } }")
	r.Do("PUT /queries/p", "FROM <r> TIMESTAMP BY ?t |> WINDOW [RANGE 10s STEP 10s] (COUNT(*) AS ?n)")
	for s := range 41 {
		r.Do("POST /streams/s", strings.Replace(elements(s), "dateTime .", `dateTime ; :expires "2200-01-01T00:00:00Z"^^xsd:dateTime .`, 1))
		r.Do("POST /streams/r", `{"t": "`+at(s)+`"}`)
		if s == 35 {
			r.restart()
		}
	}
	count := func(stream, mark string) int {
		answer, err := r.Try("GET /streams/"+stream, "")
		if err != nil || answer.Status != 200 { // retention has overtaken it
			return math.MaxInt
		}
		return strings.Count(answer.Body, mark)
	}
	r.eventually(func() bool { return count("s", "sensor") == 11 })
	assert.Equal(t, "n 10", r.ask("at=q", "SELECT (COUNT(*) AS ?n) { WINDOW :w { ?o :v ?v } }"))
	r.eventually(func() bool { return count("r", "\n") < 8 })
}

func TestIdleHeartbeatsGoOnFromAnExplicitOne(t *testing.T) {
	r := start(t)
	r.Do("POST /streams/s", elements(1))
	r.Do("POST /streams/s/heartbeat?time="+at(3600), "")
	r.Do("PUT /streams/s", `{"idle": "10ms"}`)
	r.eventually(func() bool { return r.Object("/streams/s/status")["frontier"] != at(3600) })
	require.Contains(t, r.Object("/streams/s/status")["frontier"], "T01:0")
}

func TestAStreamWithNoElementKeepsUpWithItsNeighbours(t *testing.T) {
	r := start(t)
	r.Do("PUT /streams/never", `{"idle": "10ms"}`)
	r.Do("PUT /queries/q", prologue+`SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON <s> [RANGE 1h STEP 1h] FROM NAMED WINDOW :q ON <never> [RANGE 1h STEP 1h] { WINDOW ?any { ?o :v ?v } }`)
	r.Do("POST /streams/s", elements(1))
	r.eventually(func() bool { return r.Object("/streams/never/status")["frontier"] != nil })
	r.Do("POST /streams/s", elements(3601))
	r.eventually(func() bool { return len(r.Results("q")) == 1 })
}

func TestAFullDiskLetsThingsBeDeleted(t *testing.T) {
	var full atomic.Bool
	r := start(t, func(r *rig) {
		r.journal.Space = func() (uint64, uint64, error) { return map[bool]uint64{false: 1 << 40}[full.Load()], 1 << 40, nil }
	})
	r.Do("POST /streams/s", elements(1))
	r.Do("PUT /queries/q", sum("[NOW]"))
	full.Store(true)
	r.Expect(204, "DELETE /queries/q", "")
	r.Expect(204, "DELETE /streams/s", "")
	full.Store(false)
	r.restart()
	assert.Equal(t, "[]\n[]\n", r.Do("GET /streams", "")+r.Do("GET /queries", ""))
}

func TestPostsThatAreTurnedAwayKeepAStreamFromIdling(t *testing.T) {
	var tight atomic.Bool
	r := start(t, func(r *rig) { // with room for heartbeats, but not for posts
		r.journal.Space = func() (uint64, uint64, error) {
			return map[bool]uint64{false: 1 << 40, true: 100 << 20}[tight.Load()], 1 << 40, nil
		}
	})
	r.Do("POST /streams/s", elements(1))
	tight.Store(true)
	time.Sleep(1100 * time.Millisecond)
	r.refused(507, "disk is full", "POST /streams/s", elements(2))
	r.Do("PUT /streams/s", `{"idle": "10ms"}`)
	knocked := time.Now()
	r.refused(507, "disk is full", "POST /streams/s", elements(2))
	r.eventually(func() bool { return r.Object("/streams/s/status")["frontier"] != at(1) })
	frontier, err := time.Parse(time.RFC3339, r.Object("/streams/s/status")["frontier"].(string))
	require.NoError(t, err)
	assert.Less(t, frontier.Sub(time.Date(2026, 1, 1, 0, 0, 1, 0, time.UTC)), time.Since(knocked)+time.Second, "the time before the refusal is no silence")
}
