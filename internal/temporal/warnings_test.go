package temporal_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

func (r *rig) warnings() string {
	var causes []string
	for _, node := range r.nodes {
		for _, warning := range node.Warnings() {
			causes = append(causes, warning.Cause)
		}
	}
	return strings.Join(causes, "\n")
}

// warming has programs that are right for numbers, with what they warn of if no key has a second row.
var warming = map[string]string{
	"COMPUTE (?x - LAG(?x, 2) AS ?d) PARTITION BY ?k":                                            "?d has been unbound",
	"COMPUTE (STDDEV(?x) AS ?s) OVER [ALL] PARTITION BY ?k":                                      "?s has been unbound",
	"COMPUTE (LAG(?x) AS ?p) PARTITION BY ?k |> MAP * (1 AS ?one) |> FILTER (?x > ?p)":           "the condition",
	"COMPUTE (LAG(?x) AS ?p) PARTITION BY ?k |> MODEL (EWMA(?p, 0.5) AS ?m)":                     "EWMA has had nothing",
	"WINDOW [RANGE 1h] (VARIANCE(?x) AS ?v) GROUP BY ?k HAVING (?v > 1)":                         "the condition",
	"AGGREGATE (STDDEV(?x) AS ?s) ASSUMING ORDER(GROUP BY ?k) SIZE 9 ADVANCE 1":                  "?s has been unbound",
	"MODEL (ZSCORE(?x, 3) AS ?z) PARTITION BY ?k":                                                "MODEL has emitted nothing",
	"MATCH_RECOGNIZE (PARTITION BY ?k PATTERN (A) DEFINE A AS (?x > PREV(?x)))":                  "the condition",
	"MATCH_RECOGNIZE (PARTITION BY ?k MEASURES (PREV(?x) AS ?p) PATTERN (A)) |> FILTER (?p > 0)": "the condition",
}

func TestWarmingUpGetsNoWarningUnlessItNeverEnds(t *testing.T) {
	for boxes, want := range warming {
		right, lonely := newRig(t, boxes, box.Box{}), newRig(t, boxes, box.Box{})
		for i := range 20 {
			require.NoError(t, right.send(ms(i), i%3, integer(i+1)))
			require.NoError(t, lonely.send(ms(i), i, integer(i+1)))
			require.Empty(t, right.warnings()+lonely.warnings(), "%s at %d", boxes, i)
		}
		right.advance(timestamp.Max)
		require.Empty(t, right.warnings(), boxes)
		lonely.advance(timestamp.Max)
		require.Contains(t, lonely.warnings(), want, boxes)
	}
}

func TestAWarmUpThatGoesOnGetsItsWarningOnAnOpenInput(t *testing.T) {
	r, _ := compile(t, "COMPUTE (LAG(?x, 1000000) AS ?p)", box.Box{})
	for i := range 100_000 {
		require.NoError(t, r.send(ms(i), 0, integer(1)))
	}
	require.Empty(t, r.warnings())
	require.NoError(t, r.send(ms(100_000), 0, integer(1)))
	require.Contains(t, r.warnings(), "?p has been unbound")
}

func TestAFaultGetsItsWarningOnAnOpenInput(t *testing.T) {
	for boxes, want := range map[string]string{
		"COMPUTE (?x - LAG(?x) AS ?d)":                                                  "?d has been unbound",
		"COMPUTE (LAG(2 * ?x) AS ?d)":                                                   "?d has been unbound",
		"COMPUTE (STDDEV(2 * ?x) AS ?s) OVER [ALL]":                                     "?s has been unbound",
		"COMPUTE (LAG(?x) AS ?p) |> FILTER (?x - ?p > 0)":                               "the condition",
		"MODEL (ZSCORE(2 * ?x, 50) AS ?z)":                                              "ZSCORE has had nothing",
		"MATCH_RECOGNIZE (PATTERN (A) DEFINE A AS (1 > PREV(2 * ?x)))":                  "the condition",
		"MATCH_RECOGNIZE (PATTERN (A B) DEFINE A AS (?x > 1), B AS (?x > PREV(?x, 9)))": "the condition",
	} {
		r := newRig(t, boxes, box.Box{})
		require.NoError(t, r.send(ms(1), 0, xsd.String("7")))
		require.NoError(t, r.send(ms(2), 0, xsd.String("8")))
		require.Contains(t, r.warnings(), want, boxes)
	}
}

func TestAValueThatBlanksAnAggregateGetsOneWarning(t *testing.T) {
	const rest = ", and is unbound wherever it includes that"
	text, minute := xsd.String("7"), xsd.Parse(term.Make(term.DayTimeDuration, "PT1M"))
	for _, c := range []struct {
		boxes string
		odd   xsd.Value
		want  string
	}{
		{"WINDOW [NOW] (SUM(?x) AS ?s)", text, `SUM(?x) has been given "7", which is no number` + rest},
		{"AGGREGATE (AVG(?x) AS ?s) SIZE 1 ADVANCE 1", text, `AVG(?x) has been given "7", which is no number` + rest},
		{"COMPUTE (MEDIAN(?x) AS ?s) OVER [ALL]", text, `MEDIAN(?x) has been given "7", which is no number` + rest},
		{"MATCH_RECOGNIZE (MEASURES (SUM(A.?x) AS ?s) PATTERN (A))", text, `SUM(?x) has been given "7", which is no number` + rest},
		{"COMPUTE (SUM(?x) AS ?s) OVER [ALL]", minute, "SUM(?x) has been given a mix of numbers and durations" + rest},
		{"COMPUTE (GROUP_CONCAT(?x) AS ?s) OVER [ALL]", xsd.Parse(term.Make(term.Blank, "b")), "GROUP_CONCAT(?x) has been given a blank node, which has no text" + rest},
		{"COMPUTE (MAX(?x) AS ?s) (COUNT(?x) AS ?n) OVER [ALL]", text, ""},
		{"COMPUTE (SUM(?x) AS ?s) OVER [ALL]", xsd.Value{}, ""},
	} {
		r := newRig(t, c.boxes, box.Box{})
		for i, x := range []xsd.Value{integer(1), c.odd, c.odd, integer(2)} {
			require.NoError(t, r.send(ms(i), 0, x))
		}
		require.Equal(t, c.want, r.warnings(), c.boxes)
	}
}
