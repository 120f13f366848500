package network_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/rdf"
)

func changed(weight int64, text string) event {
	return event{kind: change, triples: triples(text), weight: weight}
}

func played(t *testing.T, program string, events ...event) outcome {
	t.Helper()
	o, err := trial{program: program, events: events}.play()
	require.NoError(t, err)
	return o
}

func TestClosingEvaluationSurvivesAHeartbeat(t *testing.T) {
	for _, window := range []string{"ALL", "ELEMENTS 5 STEP 5"} {
		program := "SELECT ?x FROM NAMED WINDOW :v ON :s [" + window + "] FROM NAMED WINDOW :w ON :t [NOW] { WINDOW :v { ?a :v ?x } }"
		got := results(t, program, pushed("s", 2, "a v 7"), advanced("s", 10), pushed("t", 5, ""), ended("t"), ended("s"))
		assert.Equal(t, []string{"2: 7", "5: 7"}, got, window)
	}
}

func TestReaderWaitsForAClosingEvaluation(t *testing.T) {
	const program = `REGISTER RSTREAM :d AS CONSTRUCT { ?a :v ?x } FROM NAMED WINDOW :w ON :s [ALL] { WINDOW :w { ?a :v ?x } };
		SELECT ?x FROM NAMED WINDOW :v ON :d [RANGE 9s] FROM NAMED WINDOW :w ON :s [RANGE 9s STEP 5s] { WINDOW :v { ?a :v ?x } }`
	assert.Equal(t, []string{"2: 7", "5: 7", "10: 7"}, results(t, program, pushed("s", 2, "a v 7"), advanced("s", 10), ended("s")))
}

func TestWindowOverSteppedResultsIsClosedOnTheRight(t *testing.T) {
	const program = `REGISTER RSTREAM :d AS CONSTRUCT { ?a :v ?x } FROM NAMED WINDOW :w ON :s [%s] { WINDOW :w { ?a :v ?x } };
		SELECT ?x FROM NAMED WINDOW :w ON :d [RANGE 10s STEP 10s %s] { WINDOW :w { ?a :v ?x } }`
	for windows, want := range map[[2]string][]string{
		{"RANGE 5s STEP 5s", ""}:            {"10: 1", "20 partial: 2"},
		{"RANGE 5s STEP 5s", "CLOSED LEFT"}: {"20 partial: 1, 2"},
		{"NOW", ""}:                         {"10: 1", "20 partial: 2"},
	} {
		got := results(t, fmt.Sprintf(program, windows[0], windows[1]), pushed("s", 9, "a v 1"), pushed("s", 10, "a v 2"), ended("s"))
		assert.Equal(t, want, got, windows)
	}
}

func TestWindowsOnOneStreamFollowTheirOwnPredicates(t *testing.T) {
	const program = `SELECT ?w ?x FROM NAMED WINDOW :v ON :s [NOW] FROM NAMED WINDOW :w ON :s [NOW BY :seen] { WINDOW ?w { ?a :v ?x } }`
	seen := pushed("s", 1, "a v 8")
	seen.track = 1
	assert.Equal(t, []string{"1: :w 8", "5 partial: :v 7"}, results(t, program, pushed("s", 5, "a v 7"), seen, ended("s")))
}

const countStatic = "SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :s [RANGE 1s STEP 1s] { ?a :p ?b }"

func TestStaticChangeInAGapIsSeenAfterTheFrontier(t *testing.T) {
	got := results(t, countStatic, pushed("s", 0, ""), advanced("s", 50), changed(1, "a p b"), advanced("s", 60))
	assert.Equal(t, []string{"1: 0", "2: 0", "51: 1"}, got)
}

func TestUnreadStaticChangeCountsAsAChange(t *testing.T) {
	got := results(t, countStatic, pushed("s", 0, ""), advanced("s", 50), changed(1, "a q b"), advanced("s", 60))
	assert.Equal(t, []string{"1: 0", "2: 0", "51: 0"}, got)
}

func TestLastElementsAreFreedInAGap(t *testing.T) {
	o := played(t, "SELECT * FROM NAMED WINDOW :w ON :s [RANGE 1s STEP 1s] { WINDOW :w { ?a :p ?b } }", pushed("s", 0, "a p b"), advanced("s", 9))
	assert.Equal(t, o.constants, o.Terms())
}

func TestRemovedStaticDataIsFreedAfterItIsEmitted(t *testing.T) {
	o := played(t, "REGISTER DSTREAM :d AS SELECT * FROM NAMED WINDOW :w ON :s [RANGE 1s STEP 1s] { ?a :p ?b }",
		changed(1, "a p b"), pushed("s", 0, ""), advanced("s", 9), changed(-1, "a p b"), advanced("s", 9), advanced("s", 20))
	assert.Equal(t, []string{"10: :a :b"}, o.transcripts[0].strings())
	assert.Equal(t, o.constants, o.Terms())
}

func TestSubtreeIsRecomputedOnlyWhenItsInputsChange(t *testing.T) {
	calls := 0
	count := func(args []rdf.Term) (rdf.Term, error) {
		calls++
		return args[0], nil
	}
	tr := trial{
		program: "SELECT * FROM NAMED WINDOW :w ON :s [RANGE 99s] { WINDOW :w { ?a :v ?x } { ?a :p ?b FILTER (:f(true) && :f(EXISTS { ?b :q+ ?a })) } }",
		options: network.Options{Functions: map[string]expr.Function{namespace + "f": count}},
	}
	callsAfter := func(events ...event) int {
		calls, tr.events = 0, slices.Concat([]event{changed(1, "a p b"), pushed("s", 1, "a v 1"), advanced("s", 2)}, events, []event{pushed("s", 3, "a v 2"), ended("s")})
		_, err := tr.play()
		require.NoError(t, err)
		return calls
	}
	assert.Equal(t, 2, callsAfter(), "only the window changes")
	assert.Equal(t, 2, callsAfter(changed(1, "a v 3, a r b")), "triples that it does not read")
	assert.Equal(t, 3, callsAfter(changed(1, "b q a")), "what the second condition reads")
	assert.Equal(t, 6, callsAfter(changed(1, "c p d")), "the input of both")
}

// Other engines answer these differently. Each names the section of SPARQL 1.1 Query that decides.
func TestDisputedAnswers(t *testing.T) {
	for _, c := range []struct{ section, query, want string }{
		{"18.4: an alternative is a union of bags", "SELECT ?b %s { WINDOW :w { :a :p|:q ?b } }", ":b, :b"},
		{"18.4: a path of no steps needs no node of the graph", "SELECT ?b %s { WINDOW :w { :absent :p* ?b } }", ":absent"},
		{"18.6: a subquery is matched in each graph", "SELECT ?g ?n %s { WINDOW :w { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?a :p ?b } } } }", ":s1 1"},
		{"18.6: MINUS does not see the variable of GRAPH", "SELECT ?g %s { WINDOW :w { GRAPH ?g { ?a :p ?b MINUS { ?c :q ?d } } } }", ":s1"},
		{"18.2.1: a subquery hides what it does not project", "SELECT ?b %s { WINDOW :w { { SELECT ?b { ?a :p ?b } } FILTER EXISTS { ?a :v 1 } } }", ":b"},
		{"18.5.1.2: COUNT leaves out errors", "SELECT (COUNT(1 / 0) AS ?n) %s { WINDOW :w { ?a :p ?b } }", "0"},
		{"11.2: without GROUP BY there is one group", "SELECT (COUNT(*) AS ?n) %s { WINDOW :w { FILTER (false) } }", "0"},
	} {
		got := results(t, fmt.Sprintf(c.query, "FROM NAMED WINDOW :w ON :s [NOW]"), pushed("s", 1, "a p b, a q b, c v 1"), ended("s"))
		assert.Equal(t, []string{"1: " + c.want}, got, c.section)
	}
}

func TestVariableThatIsProjectedOrGroupedTwice(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT ?y ?y %s { WINDOW :w { ?a :v ?x } BIND (?x + 1 AS ?y) }":                              "2",
		"SELECT ?y (COUNT(*) AS ?n) %s { WINDOW :w { ?a :v ?x } BIND (?x + 1 AS ?y) } GROUP BY ?y ?y": "2 1",
	} {
		assert.Equal(t, []string{"1: " + want}, results(t, fmt.Sprintf(query, "FROM NAMED WINDOW :w ON :s [NOW]"), pushed("s", 1, "a v 1"), ended("s")), query)
	}
}
