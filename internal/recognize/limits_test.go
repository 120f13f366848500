package recognize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/recognize"
)

func TestRefusesPatternsPastALimit(t *testing.T) {
	readings := func(n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, " + FIRST(A.?x, %d)", i)
		}
		return "PATTERN (A+ B) DEFINE B AS (?x > 0" + text.String() + ")"
	}
	start(t, "PATTERN (A{10000})")
	start(t, readings(recognize.MaxRemembered))
	for clauses, want := range map[string]string{
		"PATTERN (A{10001})":                          "limit of 10000 symbols",
		"PATTERN (((A{1000}){1000}){1000})":           "limit of 10000 symbols",
		"PATTERN ((A?){5000})":                        "1000000 steps",
		readings(recognize.MaxRemembered + 1):         "limit of 64 references",
		"PATTERN (A) DEFINE A AS (SUM(RAND()) < 0.5)": "RAND cannot stand in DEFINE",
	} {
		_, err := compileWith(&pipeline.Compiler{}, clauses)
		require.ErrorContains(t, err, want, clauses)
	}
}

func TestStopsASearchPastALimit(t *testing.T) {
	events := make([]event, 2*recognize.MaxPartial)
	for i := range events {
		events[i] = event{i, i, i}
	}
	for _, c := range []struct {
		clauses, want string
		limit         int64
	}{
		{"PATTERN ((A | B)* C) DEFINE C AS (SUM(A.?x) < 0)", "10000 partial matches", 0},
		{"AFTER MATCH SKIP TO NEXT ROW PATTERN (A+)", "10000 matches that overlap", 0},
		{"PATTERN (A+ B) DEFINE B AS (?x < MEDIAN(A.?x))", "100000 for one partition", 0},
		{"PARTITION BY ?k PATTERN (A B)", "limit of 100 rows, windows and groups in memory; add or shorten WITHIN", 100},
		{"PATTERN (A+ B) DEFINE B AS (?x < 0)", "limit of 100 rows, windows and groups in memory; add or shorten WITHIN", 100},
	} {
		r, err := compileWith(&pipeline.Compiler{Template: box.Box{Limit: c.limit}}, c.clauses)
		require.NoError(t, err)
		require.ErrorContains(t, r.send(events...), c.want, c.clauses)
		require.Zero(t, r.Box.Out.Rows)
	}
}

// Each of the readings keeps every value, so the one partial match passes its limit on the 501st.
func TestStopsOnePartialMatchThatKeepsTooMuch(t *testing.T) {
	sum := "0"
	for i := range 20 {
		sum += fmt.Sprintf(" + LAST(A.?x, %d)", 1000+i)
	}
	r := start(t, "PATTERN (S A+ B) DEFINE S AS (?x = 1), B AS ("+sum+" < 0)")
	events := series(append([]int{1}, make([]int, 501)...)...)
	require.NoError(t, r.send(events[:501]...))
	require.ErrorContains(t, r.send(events[501]), "10000 values kept for one partial match")
}
