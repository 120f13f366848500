package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func warnings(t *testing.T, program string) []string {
	t.Helper()
	o := played(t, strings.ReplaceAll(program, "FROM?", "FROM NAMED WINDOW :w ON :s [RANGE 5s STEP 5s]"),
		changed(1, "a in room"), pushed("s", 1, "a v 1, b v 2, a p b"), pushed("s", 2, "a v 1"), pushed("s", 20, "a v 3"), ended("s"))
	var causes []string
	for _, w := range slices.Concat(o.Doubts(), o.Warnings()) {
		causes = append(causes, w.Cause)
	}
	return causes
}

func TestWarnings(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT ?X FROM? { WINDOW :w { ?a :v ?x } }":                                            "nothing binds ?X",
		"CONSTRUCT { ?a :v ?y } FROM? { WINDOW :w { ?a :v ?x } }":                               "nothing binds ?y",
		"SELECT ?x FROM? { WINDOW :w { SELECT ?a { ?a :v ?x } } }":                              "?x is unbound here, because what binds it is out of scope",
		"SELECT * FROM :g FROM? { WINDOW :w { ?a :v ?x } }":                                     "FROM replaces the default graph",
		"SELECT * FROM? { WINDOW :w { ?a :p ?a } }":                                             "nothing in stream :s has matched the pattern ?a :p ?a",
		"SELECT * FROM? { WINDOW :w { ?a :p/:typo+ ?b } }":                                      "nothing in stream :s has matched the pattern [] :typo []",
		"SELECT * FROM? { GRAPH ?g { ?a :in ?room } }":                                          "nothing in the static data has matched the pattern ?a :in ?room",
		"SELECT * FROM STREAM :s [NOW] { ?a :typo ?x }":                                         "nothing in the streams or the static data has matched",
		"SELECT * FROM? { WINDOW :w { ?a :v ?x ; :p ?b } FILTER (?x < ?b) }":                    "the condition ?x < ?b has been an error for every row",
		"SELECT * FROM? { WINDOW :w { ?a :v ?x OPTIONAL { ?a :p ?b FILTER (?x < ?b) } } }":      "the condition ?x < ?b has been an error for every row",
		"SELECT (SUM(?x) AS ?y) FROM STREAM :s [RANGE 5s STEP 5s] { ?a :v ?x ; :in ?room }":     "SUM counted a triple once",
		"SELECT * FROM? { WINDOW :w { GRAPH :typo { ?a :v ?x } } }":                             "nothing in graph :typo of stream :s has matched",
		"SELECT * FROM? { WINDOW :w { ?a :p ?b } BIND (?b * 2 AS ?c) }":                         "the expression ?b * 2 has been an error for every row",
		"SELECT (SUM(?b) AS ?c) FROM? { WINDOW :w { ?a :p ?b } }":                               "SUM has been an error for every group",
		"CONSTRUCT { ?x :of ?a } FROM? { WINDOW :w { ?a :v ?x } }":                              "every triple made from ?x :of ?a has been left out",
		"SELECT * FROM? FROM NAMED WINDOW :u ON :s [NOW] { WINDOW :w { ?a :v ?x } }":            "nothing is matched in this window",
		"SELECT (MAX(?x) AS ?y) FROM? { WINDOW :w { ?a :v ?x } } HAVING (?y > 1)":               "?y is unbound here",
		"SELECT (SUM(?x) AS ?y) FROM? { WINDOW :w { ?a :v ?x } }":                               "SUM counted a triple once",
		"SELECT (AVG(?x) AS ?y) FROM? { WINDOW :w { GRAPH ?g { ?a :v ?x } } }":                  "AVG had no values",
		"SELECT * FROM? { WINDOW :w { ?a :v ?x FILTER EXISTS { ?a :p ?b FILTER (?x < ?b) } } }": "the condition ?x < ?b has been an error for every row",
	} {
		if got := warnings(t, query); assert.Len(t, got, 1, query) {
			assert.Contains(t, got[0], want, query)
		}
	}
}

func TestNoWarningForASoundQuery(t *testing.T) {
	for _, query := range []string{
		"SELECT * FROM? { WINDOW :w { ?a :v ?x FILTER NOT EXISTS { ?a :v ?y FILTER (?y > ?x) } } ?a :in ?room }",
		"SELECT * FROM? { WINDOW :w { ?a ?p ?x } FILTER (?x > 5) }",
		"SELECT (MAX(?x) AS ?y) (COUNT(DISTINCT ?x) AS ?n) FROM? { WINDOW :w { ?a :v ?x } } ORDER BY ?y",
		"SELECT (SUM(?x) AS ?y) FROM? { WINDOW :w { ?a :v ?x ; :p ?b } }",
		"SELECT (SUM(?x) AS ?y) FROM STREAM :s [RANGE 5s STEP 5s] { ?a :v ?x ; :p ?b }",
		"SELECT ?a (AVG(?x) AS ?y) FROM? { WINDOW :w { GRAPH ?g { ?a :v ?x } } } GROUP BY ?a",
	} {
		assert.Empty(t, warnings(t, query), query)
	}
}

func TestBusyStopsALongRunOfEvaluations(t *testing.T) {
	o := played(t, "SELECT ISTREAM * FROM NAMED WINDOW :w ON :s [RANGE 1000d STEP 1ms] { WINDOW :w { ?a :v ?x } }", pushed("s", 1, "a v 1"))
	o.Busy = func() error { return assert.AnError }
	assert.ErrorIs(t, o.Inputs[0].End(), assert.AnError)
}

func TestWarningsOfAStatementDoNotDependOnOthers(t *testing.T) {
	const other = "SELECT * FROM? { WINDOW :w { ?a :v ?x } };\n"
	for filter, want := range map[string]int{"?x = 1": 1, "?x = 2": 0} {
		query := fmt.Sprintf("SELECT (SUM(?x) AS ?y) FROM? { WINDOW :w { ?a :v ?x } FILTER (%s) }", filter)
		assert.Len(t, warnings(t, query), want, filter)
		assert.Len(t, warnings(t, other+query), want, filter)
	}
}
