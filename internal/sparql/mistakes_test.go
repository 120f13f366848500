package sparql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// here marks, in the text of a mistake, where the message must point.
const here = "▸"

// mistakeCases pairs one-line queries with a part of their message.
var mistakeCases = [][2]string{
	{"▸", "expected a query"},
	{"▸SELCT * {}", "did you mean SELECT?"},
	{"▸INSERT DATA {}", "SPARQL Update"},
	{"ASK {} ▸|> INTO :t", "pipelines"},
	{"▸@prefix a: <urn:a> .", "write PREFIX"},
	{"PREFIX a: <urn:a> ▸. ASK {}", "nothing ends a PREFIX"},
	{"ASK {} ▸ASK {}", `";" between statements`},
	{"REGISTER QUERY a AS ASK {} ; ▸REGISTER QUERY a AS ASK {}", "already registered"},
	{"REGISTER RSTREAM ▸AS ASK {}", "has no name"},

	{"ASK { ?a ▸sosa:p ?b }", "add PREFIX sosa: <http://www.w3.org/ns/sosa/>"},
	{"ASK { ?a ▸porv:p ?b }", "did you mean prov:?"},
	{"ASK { ?a ▸<p> ?b }", "there is no base"},
	{"ASK { ?a ▸http://a/b ?b }", "no angle brackets"},
	{"ASK { ?a <urn:a▸ b> ?b }", "%20"},
	{"ASK { ?a ▸<urn:a ?b . ?a <urn:b> ?c }", "never closed"},
	{`ASK { ?a <urn:▸\u0020> ?b }`, "percent-encode"},
	{"ASK { ▸<< ?a ?b ?c >> ?d ?e }", "quoted triples"},
	{"ASK { ?a :p ▸“b” }", "typographic quote"},
	{"ASK {▸\u00a0}", "invisible character U+00A0"},
	{"ASK { ?a :p \"▸\xe9\" }", "not valid UTF-8"},
	{`ASK { ?a :p ▸"b }`, "never closed"},
	{`ASK { FILTER REGEX(?a, "▸\d") }`, `\\d`},
	{`ASK { ?a :p "▸\uD800" }`, "no Unicode character"},

	{"ASK ▸{ { ?a :p ?b }", `this "{" is never closed`},
	{"ASK { ?a :p ?b ▸GROUP BY ?a", `close the "{" at line 2, column 5`},
	{"ASK { FILTER (?a ▸}", `close the "(" at line 2, column 14`},
	{"ASK {} ▸}", "closes nothing"},
	{"ASK { ?a :p ?b ▸?a :q ?c }", `a "." is missing`},
	{"ASK { ?a :p ?b ; ?c :q ▸?d }", `change the ";" at line 2, column 16`},
	{"ASK { ?a :p ?b . :q ?c ▸}", "expected an object"},
	{"ASK { ?a :p ?my▸-name }", `use "_"`},
	{"ASK { ?a :p ?b ▸FLITER (?b) }", "did you mean FILTER?"},
	{"ASK { _:x :p 1 { ▸_:x :q 2 } }", "another basic graph pattern"},
	{"ASK { OPTIONAL { ?a :p ?b } BIND(1 AS ▸?b) }", "already in use"},
	{"ASK { VALUES (?a ?b) { ▸(1) } }", "1 value, but VALUES lists 2 variables"},
	{"ASK { VALUES (?a ▸?a) {} }", "twice"},
	{"CONSTRUCT { ?a ▸:p/:q ?b } {}", "property path"},

	{"ASK { FILTER (▸STRLNE(?a)) }", "did you mean STRLEN?"},
	{"ASK { FILTER ▸SUBSTR(?a) }", "takes 2 or 3 arguments, not 1"},
	{"ASK { FILTER BOUND(▸1) }", "takes a variable"},
	{"ASK { FILTER ▸:a }", "not a condition"},
	{"ASK { FILTER (?a ▸== 1) }", "compare with ="},
	{"ASK { FILTER (?a ▸<> 1) }", "!="},
	{"ASK { FILTER (?a ▸AND ?b) }", "write &&"},
	{"ASK { FILTER (1 < ?a ▸< 3) }", "cannot be chained"},
	{"ASK { FILTER (?a ▸2) }", "expected an operator"},
	{"ASK { FILTER (▸SUM(?a)) }", "is an aggregate"},
	{"ASK {} GROUP BY (▸SUM(?a))", "is an aggregate"},
	{"ASK {} HAVING (MAX(▸SUM(?a)))", "is an aggregate"},
	{"ASK {} HAVING EXISTS { FILTER (▸SUM(?a)) }", "is an aggregate"},
	{"ASK {} HAVING (PERCENTILE(?a, ▸95))", "from 0 to 1"},
	{"ASK {} HAVING (:f(▸DISTINCT ?a))", "built-in aggregate"},

	{"SELECT ?a▸, ?b {}", "delete the comma"},
	{"SELECT ▸COUNT(*) {}", "(expression AS ?name)"},
	{"SELECT ?a (1 AS ▸?a) {}", "already in use"},
	{"SELECT (1 AS ▸?a) {} VALUES ?a {}", "already in use"},
	{"SELECT (▸?a + SUM(?a) AS ?b) { ?a :p 1 }", "neither grouped nor aggregated"},
	{"SELECT ▸* {} ORDER BY COUNT(*)", "SELECT *"},
	{"ASK { ?a :p ?b } GROUP BY (1 AS ▸?b)", "already in use"},
	{"ASK {} LIMIT 1 ▸LIMIT 2", "twice"},
	{"ASK {} LIMIT ▸-1", "no sign"},

	{"ASK FROM NAMED WINDOW :w ON :s [NOW] FROM NAMED WINDOW <v> ON :s [NOW] { WINDOW ▸:x {} }", "use one of: :w, <v>"},
	{"ASK { FILTER EXISTS { WINDOW ▸:w {} } }", "add FROM NAMED WINDOW :w ON"},
	{"ASK FROM STREAM :s [NOW] { WINDOW ▸?w {} }", "no named window"},
	{"ASK FROM NAMED WINDOW :w ON :s [NOW] FROM NAMED WINDOW ▸:w ON :t [NOW] {}", "already declared"},
	{"ASK FROM NAMED WINDOW ▸<.w> ON :s [NOW] {}", "not a name"},
	{"ASK FROM ▸:s [NOW] {}", "static graph"},
	{"ASK { SELECT * ▸FROM STREAM :s [NOW] {} }", "outermost"},
	{"ASK { SELECT ▸ISTREAM * {} }", "outermost"},
	{"SELECT ▸ISTREAM * {}", "no window"},
	{"REGISTER RSTREAM a AS SELECT ▸ISTREAM *" + named, "contradicts"},
	{"CONSTRUCT { ▸GRAPH :g {} } {}", "only a continuous query"},
	{"CONSTRUCT { GRAPH :g {} ▸GRAPH :h {} }" + named, "second graph"},
	{"CONSTRUCT { :g ▸:p 1 GRAPH :g {} }" + named, "inside the GRAPH"},
	{"CONSTRUCT { :g ▸prov:generatedAtTime ?t GRAPH :g {} } FROM STREAM :s [NOW] { ?a :at ?t }", "time of its evaluation"},
	{overWindow("RANGE ▸0s"), "longer than zero"},
	{overWindow("RANGE 1s SLIDE ▸PT0S"), "longer than zero"},
	{overWindow("RANGE ▸P1M"), "PT1M"},
	{overWindow("RANGE ▸P999999D"), "limit"},
	{overWindow("RANGE 10 ▸s"), "one word"},
	{overWindow("RANGE 1s ▸STPE 1s"), "did you mean STEP?"},
	{overWindow("RANGE 1s STEP 1s ▸TUMBLING"), "twice"},
	{overWindow("RANGE 1s ▸OFFSET 1s"), "steps through time"},
	{overWindow("NOW ▸STEP 1s"), "takes no STEP"},
	{overWindow("ELEMENTS ▸0"), "1 or more"},
	{overWindow("ELEMENTS 5 STEP ▸1s"), "not a count"},
	{overWindow("TIMESTAMPS ▸99999999999999999999"), "limit"},
	{overWindow("FROM ▸NOW-1s TO NOW-1s STEP 1s"), "does not begin before it ends"},
	{overWindow("FROM NOW-1s TO NOW▸+1s STEP 1s"), "future"},
	{overWindow("▸FROM NOW-2s TO NOW-1s"), "needs a STEP"},
	{overWindow(`FROM ▸"2026-01-01T00:00:00" STEP 1s`), "time zone"},
	{overWindow(`FROM ▸"9999-01-01T00:00:00Z" STEP 1s`), "limit"},
}

func refusalOf(t *testing.T, text string) *diag.Error {
	t.Helper()
	_, err := sparql.Parse("q.rq", text, "")
	var refusal *diag.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "q.rq", refusal.File)
	assert.NotEmpty(t, refusal.Remedy)
	return refusal
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakeCases {
		t.Run(c[0], func(t *testing.T) {
			before, after, _ := strings.Cut(c[0], here)
			err := refusalOf(t, prologue+before+after)
			assert.Equal(t, diag.Pos{Line: 2, Column: len([]rune(before)) + 1}, err.Pos, err)
			assert.ErrorContains(t, err, c[1])
		})
	}
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const million = 1_000_000
	r := strings.Repeat
	for name, text := range map[string]string{
		"size":             r(" ", 9<<20),
		"braces":           "ASK " + r("{", million),
		"parentheses":      "ASK { FILTER " + r("(", million),
		"calls":            "ASK { FILTER " + r("STR(", million),
		"blank nodes":      "ASK { " + r("[ :p ", million),
		"lists":            "ASK { " + r("(", million),
		"nested paths":     "ASK { ?a " + r("(", million),
		"sum":              "ASK { FILTER (" + r("1+", million) + "1) }",
		"words":            "ASK { FILTER (" + r("true-", million) + "1) }",
		"unions":           "ASK { " + r("{} UNION", million) + "{} }",
		"optionals":        "ASK { " + r("OPTIONAL{}", 20_000) + "}",
		"filters":          "ASK { OPTIONAL {" + r("FILTER(1)", 20_000) + "}}",
		"triples":          "ASK { ?a :p " + r("1,", million) + "1 }",
		"path":             "ASK { ?a (" + r(":p/", million) + ":p)* 1 }",
		"columns":          "SELECT " + numbered("(1 AS ?v%d)", 20_000) + "{}",
		"chains of chains": "ASK { FILTER " + r("(", 5) + "1" + r(r("+1", 4000)+")", 5) + "}",
		"expansion":        "PREFIX a: <urn:" + r("a", million) + "> ASK { VALUES ?a {" + r("a: ", 1000) + "} }",
		"scopes":           "ASK " + r("{", 400) + r("{"+r("{?a :p ?b}", 100)+"}", 100) + numbered(" BIND(1 AS ?v%d)}", 400),
	} {
		t.Run(name, func(t *testing.T) { assert.Contains(t, refusalOf(t, prologue+text).Cause, "limit") })
	}
}

func TestLongQueriesWithinTheLimits(t *testing.T) {
	alternatives := "FILTER (" + numbered("?a = %d || ", 5000) + "false)"
	for _, pattern := range []string{
		"{" + alternatives + "} UNION {" + alternatives + "} UNION {" + alternatives + "}",
		numbered("{ ?a :p %d OPTIONAL { ?a :q ?b } FILTER (?b + 1 > 2) BIND(1 AS ?c) } UNION", 5000) + "{}",
		"VALUES ?a {" + numbered(" %d", 50_000) + "} FILTER (?a IN (" + numbered("%d,", 50_000) + "0))",
		numbered("BIND(1 AS ?v%d)", 5000),
	} {
		assert.Equal(t, sparql.Ask, parse(t, "ASK {"+pattern+"}").Form)
	}
}
