package recognize_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/timestamp"
)

const counted = "PARTITION BY ?k MEASURES (COUNT(*) AS ?n) "

func TestAnOpenInputEmitsWhenTheMatchIsCertain(t *testing.T) {
	const defined = " DEFINE A AS (?x = 1), B AS (?x = 2)"
	// A step sends a row of key 0 at a time, or of key 9 if x is 0, and lists what that releases.
	type step struct {
		t, x int
		want []string
	}
	for pattern, steps := range map[string][]step{
		"(A B)":                           {{1, 1, nil}, {2, 2, []string{"2: 0 2"}}},
		"(A B+?)":                         {{1, 1, nil}, {2, 2, []string{"2: 0 2"}}, {3, 2, nil}},
		"(A B{1,2})":                      {{1, 1, nil}, {2, 2, nil}, {3, 2, []string{"3: 0 3"}}},
		"(A B+)":                          {{1, 1, nil}, {2, 2, nil}, {99, 0, nil}, {100, 3, []string{"2: 0 2"}}},
		"(A B+) WITHIN 10":                {{1, 1, nil}, {2, 2, nil}, {10, 0, nil}, {11, 0, []string{"2: 0 2"}}},
		"(A) NOT FOLLOWED BY B WITHIN 10": {{1, 1, nil}, {10, 2, nil}, {12, 1, nil}, {21, 0, nil}, {22, 0, []string{"22: 0 1"}}},
	} {
		r := start(t, counted+"PATTERN "+pattern+defined)
		for _, s := range steps {
			e := event{x: s.x, t: s.t}
			if s.x == 0 {
				e.k = 9
			}
			require.NoError(t, r.send(e))
			require.Equal(t, s.want, r.take(), "%s at %d", pattern, s.t)
		}
	}
}

func TestTheEndOfInputFlushesByFirstRowAndThenByKey(t *testing.T) {
	events := []event{{7, 0, 1}, {5, 1, 2}, {6, 1, 3}, {7, 1, 3}, {5, 1, 4}}
	require.Equal(t, []string{"4: 5 2", "3: 7 1", "3: 6 1"}, run(t, counted+"PATTERN (A+) DEFINE A AS (?x = 1)", events).rows)
}

func TestTimeFreesTheStateOfQuietKeys(t *testing.T) {
	for _, pattern := range []string{
		"PATTERN (A B+ C) WITHIN 10 DEFINE B AS (?x >= PREV(?x)), C AS (?x > 5)",
		"PATTERN (A) NOT FOLLOWED BY B WITHIN 10 DEFINE B AS (?x > A.?x)",
		"PATTERN (A) NOT FOLLOWED BY B WITHIN 10 DEFINE B AS (?x > PREV(?x))",
		"PATTERN (A B) WITHIN 5 NOT FOLLOWED BY C WITHIN 8 DEFINE C AS (?x > PREV(?x, 2))",
		"(PREV(?x) AS ?p) PATTERN (A B) WITHIN 10",
		"(PREV(A.?x, 2) AS ?p) (PREV(FIRST(?x, 1)) AS ?q) (PREV(LAST(?x, 1), 2) AS ?r) PATTERN (A{3} B) WITHIN 10",
		"PATTERN (A{2,} B) WITHIN 10 DEFINE B AS (?x > PREV(A.?x))",
	} {
		r := start(t, counted+pattern)
		for i := range 3000 {
			require.NoError(t, r.send(event{i / 3, 1, i}))
		}
		require.Positive(t, r.Held)
		require.Less(t, r.MostHeld, int64(50), pattern)
		require.NoError(t, r.in.Advance(instant(3010)))
		require.Zero(t, r.Held, pattern)
	}
}

func TestAmbiguousPatternsKeepFewThreads(t *testing.T) {
	const rows = 20_000
	for _, clauses := range []string{"PATTERN ((A | B)* C)", "PATTERN ((A+ B*)+ C)", "AFTER MATCH SKIP TO NEXT ROW PATTERN ((A | B)* C) WITHIN 1h"} {
		r := start(t, clauses+" DEFINE C AS (?x > 0)")
		require.NoError(t, r.send(series(make([]int, rows)...)...))
		require.NoError(t, r.in.Advance(timestamp.Max))
		require.Empty(t, r.rows)
		require.Less(t, r.MostHeld, int64(rows+10), clauses)
	}
}
