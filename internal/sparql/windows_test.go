package sparql_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/window"
)

const second = time.Second

var windowCases = map[string]window.Spec{
	`RANGE PT10S STEP PT5S`:               {Range: 10 * second, Step: 5 * second},
	`range 10s slide 500ms`:               {Range: 10 * second, Step: second / 2},
	`RANGE 10 STEP 2`:                     {Range: 10 * time.Millisecond, Step: 2 * time.Millisecond},
	`RANGE PT0.5S`:                        {Range: second / 2},
	`RANGE 5s TUMBLING`:                   {Range: 5 * second, Step: 5 * second},
	`FROM NOW-PT6S TO NOW-PT2S STEP PT2S`: {Range: 6 * second, Lag: 2 * second, Step: 2 * second},
	`FROM NOW-6s TO NOW - 2s STEP 1s`:     {Range: 6 * second, Lag: 2 * second, Step: second},
	`FROM NOW-6s TO NOW STEP 1s`:          {Range: 6 * second, Step: second},
	`NOW`:                                 {Kind: window.Now},
	`ALL`:                                 {Kind: window.All},
	`TIMESTAMPS 2`:                        {Kind: window.Timestamps, Count: 2},
	`ELEMENTS 3`:                          {Kind: window.Elements, Count: 3},
	`ELEMENTS 3 STEP 4`:                   {Kind: window.Elements, Count: 3, Stride: 4},
	`ELEMENTS 3 TUMBLING`:                 {Kind: window.Elements, Count: 3, Stride: 3},
	`RANGE TRIPLES 7`:                     {Kind: window.Triples, Count: 7},
	`TRIPLES 7`:                           {Kind: window.Triples, Count: 7},

	`FROM "1970-01-01T01:00:04+01:00" STEP 3s`:                 {Kind: window.Landmark, Start: 4e9, Step: 3 * second},
	`FROM "1970-01-01T00:00:04Z"^^xsd:dateTime TO NOW STEP 3s`: {Kind: window.Landmark, Start: 4e9, Step: 3 * second},
	`RANGE 4s CLOSED LEFT STEP 4s`:                             {Range: 4 * second, Step: 4 * second, Closed: window.Left},
	`RANGE 4s STEP 4s REPORT EMPTY CLOSED RIGHT OFFSET 1s`:     {Range: 4 * second, Step: 4 * second, Offset: second, Closed: window.Right, ReportEmpty: true},
}

func overWindow(spec string) string { return "ASK FROM NAMED WINDOW :w ON :s [" + spec + "] {}" }

func TestWindowSpecs(t *testing.T) {
	for text, want := range windowCases {
		assert.Equal(t, want, parse(t, overWindow(text)).Windows[0].Spec, text)
	}
	assert.Equal(t, ex+"seenAt", parse(t, overWindow("NOW BY :seenAt")).Windows[0].By)
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "250": 250 * time.Millisecond, "500ms": second / 2, "1.5s": 3 * second / 2, "5m": 5 * time.Minute,
		"2H": 2 * time.Hour, "1d": 24 * time.Hour, "PT010S": 10 * second, "PT1h": time.Hour, "PT0.000000001S": 1,
		"P1DT2H3M4.5S": 26*time.Hour + 3*time.Minute + 9*second/2,
	} {
		got, err := sparql.ParseDuration(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]string{
		"": "not a duration", "P": "not a duration", "PT": "not a duration", "P1DT": "not a duration", "1e3": "not a duration",
		"P1M": "PT1M", "P1Y2DT1S": "no fixed length", "P2H": "write PT2H", "-1s": "negative",
		"P999999D": "limit of 292 years", "99999999999999999999": "limit of 292 years", "PT0.0000000001S": "limit of one nanosecond",
	} {
		_, err := sparql.ParseDuration(text)
		assert.ErrorContains(t, err, want, text)
	}
}

const (
	named  = " FROM NAMED WINDOW :w ON STREAM :s [NOW] { WINDOW :w {} }"
	inline = " { STREAM :s [NOW] {} }"
)

var operatorCases = map[string]sparql.Operator{
	"SELECT *" + named:                                sparql.RStream,
	"REGISTER DStream :out AS SELECT *" + named:       sparql.DStream,
	"REGISTER STREAM out AS SELECT ISTREAM *" + named: sparql.IStream,
	"SELECT DISTINCT DSTREAM ?a" + named:              sparql.DStream,
	"CONSTRUCT ISTREAM {}" + named:                    sparql.IStream,
	"SELECT * FROM STREAM :s [NOW] {}":                sparql.RStream,
	"SELECT *" + inline:                               sparql.IStream,
	"REGISTER QUERY out AS SELECT *" + inline:         sparql.IStream,
	"REGISTER RSTREAM out AS SELECT *" + inline:       sparql.RStream,
}

func TestStreamOperators(t *testing.T) {
	for text, want := range operatorCases {
		assert.Equal(t, want, parse(t, text).Operator, text)
	}
}

func TestWindowsWrittenAlikeAreOne(t *testing.T) {
	q := parse(t, `ASK FROM STREAM :s [RANGE 1s] FROM STREAM :s [RANGE 1000]
		{ STREAM :s [RANGE 1s] {} STREAM :s [RANGE 2s] {} STREAM :s [RANGE PT1S] {} }`)
	require.Len(t, q.Windows, 3)
	for i, w := range q.Windows {
		assert.True(t, sparql.Hidden(w.Name))
		assert.Equal(t, i == 0, w.Default)
	}
	assert.Equal(t, "Project([], Join(Join(InWindow(.window2, {}), InWindow(.window3, {})), InWindow(.window2, {})))", show(q.Body))
}

func TestWindowInsideOtherPatterns(t *testing.T) {
	q := parse(t, `SELECT ?w (EXISTS { WINDOW :w {} } AS ?e) FROM NAMED WINDOW :w ON :s [NOW]
		{ OPTIONAL { SELECT * { WINDOW ?w {} } } }`)
	assert.Equal(t, "Project([w e], Extend(e=EXISTS { … }, LeftJoin({}, Project([w], InWindow(?w, {})))))", show(q.Body))
}

func TestRelativeNamesStayWordsUnlessBaseIsWritten(t *testing.T) {
	const text = "REGISTER RSTREAM <out> AS ASK FROM NAMED WINDOW <w> ON <s> [NOW] { WINDOW <w> { <a> ?p ?o } }"
	for head, want := range map[string][]string{
		"":            {"out", "w", "s", "Project([p o], InWindow(w, {:a ?p ?o}))"},
		"BASE <b/>\n": {ex + "b/out", ex + "b/w", ex + "b/s", "Project([p o], InWindow(:b/w, {:b/a ?p ?o}))"},
	} {
		program, err := sparql.Parse("q.rq", head+text, ex)
		require.NoError(t, err)
		q := program.Statements[0]
		assert.Equal(t, want, []string{q.Name, q.Windows[0].Name, q.Windows[0].Stream, show(q.Body)})
	}
}

func TestStatements(t *testing.T) {
	program, err := sparql.Parse("q.rq", `REGISTER STREAM a:first AS PREFIX a: <urn:a:> ASK { _:x ?p 1 } ;
		BASE <urn:b> PREFIX b: <urn:b:> REGISTER QUERY my-2nd AS DESCRIBE b:x { _:x ?p 1 } ;`, "")
	require.NoError(t, err)
	require.Len(t, program.Statements, 2)
	first, last := program.Statements[0], program.Statements[1]
	assert.Equal(t, []any{"urn:a:first", sparql.Ask, ""}, []any{first.Name, first.Form, first.Base})
	assert.Equal(t, []any{"my-2nd", sparql.Describe, "urn:b"}, []any{last.Name, last.Form, last.Base})
	assert.Equal(t, map[string]string{"a": "urn:a:", "b": "urn:b:"}, program.Prefixes)
	assert.Equal(t, "urn:b", program.Base)
}

func TestGraphInTemplateMeansItsContent(t *testing.T) {
	for _, template := range []string{
		`GRAPH :g { ?a :p ?b }`,
		`GRAPH [] { ?a :p ?b . } .`,
		`_:g prov:generatedAtTime ?now . GRAPH _:g { ?a :p ?b }`,
		`GRAPH ?g { ?a :p ?b } ?g prov:generatedAtTime ?unbound`,
	} {
		q := parse(t, "CONSTRUCT {"+template+"} FROM STREAM :s [NOW] { ?a :q ?b BIND(NOW() AS ?now) }")
		assert.Equal(t, "{?a :p ?b}", showTriples(q.Template), template)
	}
}

func TestALandmarkLiesWithinTheYearsOfTimestamps(t *testing.T) {
	for start, valid := range map[string]bool{
		"1677-12-31T23:59:59Z": false, "1678-01-01T00:00:00Z": true, "2261-12-31T23:59:59Z": true, "2262-01-01T00:00:00Z": false,
	} {
		_, err := sparql.Parse("q", `SELECT * FROM NAMED WINDOW w ON s [FROM "`+start+`" STEP 1s] WHERE {}`, "")
		if valid {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "use a time from 1678 to 2261")
		}
	}
}
