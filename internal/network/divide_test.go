package network_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// exampleLayouts has :s and :t by :by, :g by graph, :three with another count, and the records :r by ?k.
func exampleLayouts() map[string]network.Layout {
	all := layouts(2, "<"+namespace+"by>", generatedAt, "s", "t")
	all[namespace+"g"] = network.Layout{Scheme: partition.Scheme{Count: 2, By: partition.ByGraph}}
	all[namespace+"three"] = network.Layout{Scheme: partition.Scheme{Count: 3, By: partition.ByGraph}}
	all[namespace+"r"] = network.Layout{Scheme: partition.Scheme{Count: 2, By: "?k"}, Timestamp: "?t"}
	return all
}

// example spells out @s as a window :s on that stream.
func example(text string) teamwork {
	for _, stream := range []string{"three", "s", "t", "g", "r", "whole"} {
		text = strings.ReplaceAll(text, "@"+stream, fmt.Sprintf("FROM NAMED WINDOW :%s ON :%[1]s [RANGE 4s STEP 2s]", stream))
	}
	return teamwork{text: text, layouts: exampleLayouts(), interleaved: true}
}

func TestWhatTheLastStageIsLeftToDo(t *testing.T) {
	const obs = "{ WINDOW :s { ?o :by ?k ; :v ?v } ?k :in ?room }"
	for text, want := range map[string]string{
		"SELECT ?k (MEDIAN(?v) AS ?m) @s " + obs + " GROUP BY ?k":                        "collects the rows",
		"SELECT ?room (MEDIAN(?v) AS ?m) @s " + obs + " GROUP BY ?room":                  "collects the rows",
		"SELECT ?room (STDDEV(?v) AS ?m) @s " + obs + " GROUP BY ?room":                  "merges partial aggregates",
		"SELECT (COUNT(DISTINCT ?k) AS ?n) @s " + obs:                                    "merges partial aggregates",
		"SELECT DISTINCT ?room @s " + obs:                                                "merges the distinct rows",
		"SELECT ?o @s " + obs + " ORDER BY ?v LIMIT 3 OFFSET 2":                          "picks the top rows from each part's own",
		"SELECT ?k (SUM(?v) AS ?n) @g { WINDOW :g { ?k :v ?v } } GROUP BY ?k":            "merges partial aggregates",
		"SELECT * @g { WINDOW :g { GRAPH ?g { ?o :result [ :v ?v ] ; :next+ ?p } } }":    "collects the rows",
		"SELECT * @s { WINDOW :s { ?a :by ?k ; :v ?v . ?b :v ?v ; :w ?k2 ; :by ?k } }":   "collects the rows",
		"SELECT * @s @g { WINDOW :s { ?o :by ?k } WINDOW :g { GRAPH ?k { ?a :v ?v } } }": "collects the rows",
		"FROM :r |> MAP (?k AS ?id) ?v |> COMPUTE (LAG(?v) AS ?a) PARTITION BY ?id |> WINDOW [SESSION 1s] (COUNT(*) AS ?n) GROUP BY ?id ?a |> MAP ?n |> BSORT ASSUMING ORDER(SLACK 1)": "through MAP on line 2, and the last stage puts the rows in order",
	} {
		division, err := example(text).division()
		require.NoError(t, err, text)
		require.Nil(t, division.Reason, text)
		assert.Equal(t, 2, division.Count, text)
		assert.True(t, strings.HasSuffix(division.Summary, want), "%s: %s", text, division.Summary)
	}
}

func TestWhyAProgramIsNotDivided(t *testing.T) {
	const perKey = "FROM :r |> AGGREGATE (SUM(?v) AS ?v) ASSUMING ORDER(GROUP BY ?k) SIZE 2s ADVANCE 2s"
	// § marks the place of the reason.
	for text, cause := range map[string]string{
		"SELECT * FROM NAMED WINDOW :w ON §:whole [NOW] { WINDOW :w { ?a :v ?v } }":                                                                             "stream :whole is not partitioned",
		"SELECT * @s FROM NAMED WINDOW :w ON §:three [NOW] { WINDOW ?w { ?a :v ?v } }":                                                                          "stream :three has 3 partitions, and stream :s has 2",
		"SELECT * FROM NAMED WINDOW :w ON §:r [NOW] { WINDOW :w { ?a :v ?v } }":                                                                                 "is read as RDF",
		"SELECT * §FROM STREAM :s [NOW] { ?a :v ?v }":                                                                                                           "FROM STREAM mixes",
		"SELECT * §FROM NAMED WINDOW :w ON :s [RANGE TRIPLES 5] { WINDOW :w { ?a :v ?v } }":                                                                     "counts the triples",
		"SELECT * §FROM NAMED WINDOW :w ON :s [NOW BY :seen] { WINDOW :w { ?a :v ?v } }":                                                                        "follows :seen",
		"§DESCRIBE ?a @s { WINDOW :s { ?a :v ?v } }":                                                                                                            "DESCRIBE",
		"§SELECT * @s { ?a :v ?v }":                                                                                                                             "matches nothing in a window",
		"SELECT * @s { WINDOW :s { ?a :v ?v . ?b §:w ?v } }":                                                                                                    "may lie in another partition",
		"SELECT * @s { WINDOW :s { ?o :result ?r . ?r §:v ?v } }":                                                                                               "may lie in another partition",
		"SELECT * @s @t { WINDOW :s { ?o :v ?v } OPTIONAL { WINDOW :t { ?o §:w ?w } } }":                                                                        "may lie in another partition",
		"SELECT * @g { WINDOW :g { ?a :by ?k MINUS { ?b §:by ?k } } }":                                                                                          "may lie in another partition",
		"SELECT * @s { ?room a :Room FILTER NOT EXISTS { WINDOW :s { ?o §:by ?k } ?k :in ?room } }":                                                             "may lie in several partitions",
		"SELECT * @s { WINDOW :s { ?o §:v ?v { SELECT (MAX(?w) AS ?v) { ?p :v ?w } } } }":                                                                       "takes in all partitions",
		"SELECT * @s { WINDOW :s { ?a §:next+ ?b } }":                                                                                                           "over the whole window",
		"REGISTER RSTREAM :m AS CONSTRUCT { ?a :v 1 } @s { WINDOW :s { ?a :v ?v } } ; SELECT * @s FROM NAMED WINDOW :w ON §:m [NOW] { WINDOW ?w { ?a :v ?v } }": "only the last stage has",

		"FROM §:s |> FILTER (?v > 1)":                    "is read as records",
		"FROM :r TIMESTAMP BY §?seen |> FILTER (?v > 1)": "not the timestamp of stream :r",
		"§FROM :r": "passes the records on",
		"§FROM :s MATCH { ?o :v ?v BIND (RAND() AS ?r) }":                                               "calls RAND",
		"FROM :r |> §MAP ?k (BNODE() AS ?b) |> WINDOW [NOW] (COUNT(*) AS ?n)":                           "makes blank nodes",
		"FROM :r |> §INTO :x |> WINDOW [NOW] (COUNT(*) AS ?n) GROUP BY ?k":                              "runs in the last stage",
		"FROM :r |> §WINDOW [ALL] (COUNT(*) AS ?n) GROUP BY ?k":                                         "needs the rows of all partitions",
		"FROM :r |> §WINDOW [NOW] (COUNT(*) AS ?n) GROUP BY ?room":                                      "does not keep its rows apart",
		"FROM :r |> MAP (?v AS ?k) |> §WINDOW [NOW] (COUNT(*) AS ?n) GROUP BY ?k":                       "no variable holds",
		"FROM :s MATCH { ?o :v ?v OPTIONAL { ?o :by ?k } } |> §COMPUTE (LAG(?v) AS ?a) PARTITION BY ?k": "no variable holds",
		strings.Replace(perKey, "AGG", "§AGG", 1) + " TIMEOUT 5s":                                       "time out",
		perKey + " |> UNION §:r":         "UNION needs the rows of all partitions of :r",
		perKey + " ; §FROM HEARTBEAT 1s": "HEARTBEAT",
		perKey + " |> §AGGREGATE (SUM(?v) AS ?n) ASSUMING ORDER(SLACK 2) SIZE 4s ADVANCE 4s": "holds rows back",
	} {
		w := example(text)
		before, after, _ := strings.Cut(w.text, "§")
		w.text = before + after
		division, err := w.division()
		require.NoError(t, err, text)
		require.NotNil(t, division.Reason, text)
		assert.Zero(t, division.Count, text)
		assert.Contains(t, division.Reason.Cause, cause, text)
		assert.Equal(t, diag.Pos{Line: 2, Column: len(before) + 1}, division.Reason.Pos, text)
		assert.NotEmpty(t, division.Reason.Remedy, text)

		_, err = w.driver(&network.Role{Layouts: w.layouts})
		assert.Equal(t, division.Reason, err, text)
	}
}

func posted(events ...event) post {
	p := post{stream: "s", heartbeat: timestamp.Min}
	for _, e := range events {
		p.graphs = append(p.graphs, []framing.Element{*e.element()})
	}
	return p
}

// partOf returns a part that has had some posts, and its shares.
func partOf(t *testing.T, w teamwork, part int, posts ...post) *member {
	t.Helper()
	d, err := w.driver(&network.Role{Layouts: w.layouts, Part: part})
	require.NoError(t, err)
	m := &member{driver: d}
	for _, p := range posts {
		require.NoError(t, m.step(w, p, func(data []byte) { m.shares = append(m.shares, data) }))
	}
	return m
}

func lastOf(t *testing.T, w teamwork) *driver {
	t.Helper()
	d, err := w.driver(&network.Role{Layouts: w.layouts, Part: network.Last})
	require.NoError(t, err)
	return d
}

const counting = "SELECT (COUNT(*) AS ?n) (SUM(?v) AS ?sum) @s { WINDOW :s { ?o :by ?k ; :v ?v } }"

// oneSensor has all its elements in one of two partitions.
var oneSensor = posted(pushed("s", 0, "a by k, a v 1"), pushed("s", 1, "b by k, b v 2"), pushed("s", 2, "c by k, c v 4"))

func TestAnEmptyPartitionKeepsUp(t *testing.T) {
	w, full := example(counting), partition.OfKey(iri("k"), 2)
	parts, last := []*member{partOf(t, w, 0, oneSensor), partOf(t, w, 1, oneSensor)}, lastOf(t, w)
	for part, m := range parts {
		assert.Equal(t, second(2), m.Inputs[0].Frontier())
		assert.Empty(t, m.Products)
		assert.True(t, last.Waiting(part))
		assert.Zero(t, last.results)
		require.NoError(t, last.Gather(part, m.shares[0]))
	}
	assert.Equal(t, 1, last.results)
	assert.Empty(t, last.Inputs)

	window, empty := parts[full].Windows()[0], parts[1-full].Windows()[0]
	assert.Equal(t, []int{2, 1, 0, 0}, []int{window.Elements, window.Waiting, empty.Elements, empty.Waiting})
}

func TestAStepWithoutNewsSharesNothing(t *testing.T) {
	w, stale := example(counting), post{stream: "s", heartbeat: second(1)}
	assert.Len(t, partOf(t, w, 0, oneSensor, stale).shares, 1)
	assert.Len(t, partOf(t, w, 1, oneSensor, posted(pushed("s", 3, "d by k"))).shares, 1, "only the first part tells of the frontier")
}

func TestALongStepIsCutIntoShares(t *testing.T) {
	w := example(strings.Replace(counting, "@s", "FROM NAMED WINDOW :s ON :s [RANGE 8s STEP 1ms]", 1))
	later := post{stream: "s", heartbeat: second(11)}
	assert.Greater(t, len(partOf(t, w, partition.OfKey(iri("k"), 2), oneSensor, later).shares), 2)

	w.eras = []era{{action{"nothing", func(*driver) error { return nil }}, [][]post{{oneSensor, later}}}}
	results, err := w.play(&generator{Rand: rand.New(rand.NewPCG(*seed, 0))}, 2)
	require.NoError(t, err)
	assert.Equal(t, 10001, results)
}

func TestPartsThatDisagreeAreFoundOut(t *testing.T) {
	w := example(counting)
	last := lastOf(t, w)
	require.NoError(t, last.Gather(0, partOf(t, w, 0, oneSensor).shares[0]))
	require.ErrorContains(t, last.Gather(1, partOf(t, w, 1, posted(pushed("s", 2, "a by k"), pushed("s", 4, "b by k"))).shares[0]), "have not had the same input")

	part, own := partOf(t, w, 0), oneSensor.portion(partition.Scheme{}, 0)
	own.positions = own.positions[1:]
	require.ErrorContains(t, own.give(part.Network, part.Inputs[0]), "does not agree with the outline")

	assert.ErrorIs(t, partOf(t, w, 1).Restore(partOf(t, w, 0, oneSensor).Save()), wire.ErrDamaged)
}

func TestAShareThatIsCutShortIsRefused(t *testing.T) {
	w := example(counting)
	share := partOf(t, w, 0, oneSensor).shares[0]
	for length := range len(share) {
		assert.ErrorIs(t, lastOf(t, w).Gather(0, share[:length]), wire.ErrDamaged)
	}
}

func TestTheGuardStopsTheLastStage(t *testing.T) {
	w, errFull := example("SELECT * @s { WINDOW :s { ?o :by ?k } }"), errors.New("full")
	var events []event
	for i := range 5000 {
		events = append(events, pushed("s", 2*(i/4999), fmt.Sprintf("o%d by k%[1]d", i)))
	}
	last := lastOf(t, w)
	empty := last.Bytes()
	last.options.Guard = func(bytes int64) error { return map[bool]error{true: errFull}[bytes > empty+50_000] }
	require.NoError(t, last.start())
	require.NoError(t, last.Gather(0, partOf(t, w, 0, posted(events...)).shares[0]))
	assert.ErrorIs(t, last.Gather(1, partOf(t, w, 1, posted(events...)).shares[0]), errFull)
}

func TestTheLastStageTellsOfMalformedRows(t *testing.T) {
	w := example("FROM :s MATCH { ?o :by ?k ; :v ?v } |> COMPUTE (LAG(?v) AS ?before) PARTITION BY ?k |> MODEL (EWMA(?k, 0.5) AS ?m)")
	last := lastOf(t, w)
	var streams []string
	last.Malformed = func(stream string, _ *diag.Error) error {
		streams = append(streams, stream)
		return nil
	}
	for part := range 2 {
		require.NoError(t, last.Gather(part, partOf(t, w, part, oneSensor).shares[0]))
	}
	assert.Equal(t, slices.Repeat([]string{namespace + "s"}, 3), streams)
}
