package temporal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A step is a row of key k, or with no x a move of the frontier, and what must come out then.
type step struct {
	time, k, x int
	out        []string
}

func lines(out ...string) []string { return out }

// The input stays open through all the steps, and only then ends.
func TestWhenResultsBecomeVisible(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		steps []step
		flush []string
	}{
		"projection and filter": {"FILTER (?x > 1) |> MAP (2 * ?x AS ?y)",
			[]step{{1, 0, 1, nil}, {1, 0, 2, lines("1: 4")}, {2, 0, 3, lines("2: 6")}}, nil},
		"unwindowed aggregate": {"WINDOW [ALL] (SUM(?x) AS ?sum)",
			[]step{{1, 0, 1, nil}, {2, 0, 2, nil}, {1000, 0, 0, nil}}, lines("2: 3")},
		"aggregate window": {"WINDOW [RANGE 10 STEP 10] (SUM(?x) AS ?sum) GROUP BY ?k",
			[]step{{1, 7, 1, nil}, {9, 7, 2, nil}, {10, 8, 5, lines("10: 7 3")}, {19, 0, 0, nil}, {20, 0, 0, lines("20: 8 5")}, {21, 7, 1, nil}}, lines("30: 7 1 ?")},
		"session": {"WINDOW [SESSION 5 MAX 8] (SUM(?x) AS ?sum) GROUP BY ?k",
			[]step{{0, 7, 1, nil}, {1, 8, 1, nil}, {4, 8, 1, nil}, {5, 8, 1, lines("5: 7 1")}, {8, 0, 0, nil}, {9, 8, 6, lines("9: 8 3")}}, lines("14: 8 6 ?")},
		"window compute": {"COMPUTE (SUM(?x) AS ?sum) OVER [RANGE 5] |> MAP ?sum",
			[]step{{1, 0, 1, lines("1: 1")}, {1, 0, 1, lines("1: 2")}, {6, 0, 4, lines("6: 4")}}, nil},
		"model": {"MODEL (FORECAST(?x, 2, 1) AS ?next) PARTITION BY ?k |> MAP ?k ?next",
			[]step{{1, 7, 1, nil}, {2, 8, 9, nil}, {3, 7, 5, lines("3: 7 7")}}, nil},

		"a window over stepped rows is closed on the right, as soon as they are": {
			"WINDOW [RANGE 5 STEP 5] (SUM(?x) AS ?x) |> FILTER (?x > 0) |> WINDOW [RANGE 10 STEP 10] (SUM(?x) AS ?sum)",
			[]step{{1, 0, 1, nil}, {9, 0, 2, nil}, {10, 0, 4, lines("10: 3")}, {20, 0, 0, lines("20: 4")}}, nil},
		"unless it says otherwise": {"WINDOW [RANGE 5 STEP 5] (SUM(?x) AS ?x) |> WINDOW [RANGE 10 STEP 10 CLOSED LEFT] (SUM(?x) AS ?sum)",
			[]step{{1, 0, 1, nil}, {9, 0, 2, nil}}, lines("10: 1 ?", "20: 2 ?")},
		"empty windows are reported through a gap": {"WINDOW [RANGE 5 STEP 5 REPORT EMPTY] (COUNT(*) AS ?n) (MAX(?x) AS ?max)",
			[]step{{0, 0, 0, nil}, {11, 0, 3, nil}, {26, 0, 0, lines("15: 1 3", "20: 0 _", "25: 0 _")}}, nil},
		"for each group from its first row on": {"WINDOW [RANGE 10 STEP 5 REPORT EMPTY] (COUNT(*) AS ?n) GROUP BY ?k",
			[]step{{1, 7, 1, nil}, {11, 8, 1, lines("5: 7 1", "10: 7 1")}}, lines("15: 7 0 ?", "15: 8 1 ?", "20: 7 0 ?", "20: 8 1 ?")},
		"a gap of fifty years costs nothing": {"WINDOW [RANGE 2 STEP 1] (COUNT(*) AS ?n)",
			[]step{{0, 0, 1, nil}, {16e11, 0, 1, lines("1: 1", "2: 1")}}, lines("1600000000001: 1 ?", "1600000000002: 1 ?")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.text, box.Box{})
			for _, s := range c.steps {
				if r.advance(ms(s.time)); s.x != 0 {
					require.NoError(t, r.send(ms(s.time), s.k, integer(s.x)))
				}
				require.Equal(t, s.out, r.take(), "at %d", s.time)
			}
			r.advance(timestamp.Max)
			assert.Equal(t, c.flush, r.take())
		})
	}
}

func TestTimeFreesState(t *testing.T) {
	const median = " (MEDIAN(?x) AS ?m) (COUNT(DISTINCT ?x) AS ?n) "
	for _, text := range []string{
		"WINDOW [RANGE 5 STEP 5]" + median + "GROUP", "WINDOW [RANGE 9 STEP 2]" + median + "GROUP", "WINDOW [FROM NOW-9 TO NOW-4 STEP 2]" + median + "GROUP",
		"WINDOW [RANGE 9]" + median + "GROUP", "WINDOW [NOW]" + median + "GROUP", "WINDOW [TIMESTAMPS 1]" + median + "GROUP", "WINDOW [ELEMENTS 1]" + median + "GROUP",
		"WINDOW [SESSION 9]" + median + "GROUP", "COMPUTE" + median + "OVER [RANGE 9] PARTITION", "COMPUTE" + median + "OVER [ELEMENTS 1] PARTITION",
	} {
		r := newRig(t, text+" BY ?k", box.Box{Limit: 60})
		for i := range 1000 {
			require.NoError(t, r.send(ms(i), i/2, xsd.Integer(int64(i))), text)
		}
		r.advance(ms(1020))
		assert.Positive(t, r.nodes[0].MostHeld, text)
		assert.Zero(t, r.nodes[0].Held, text)
	}
}

func TestPassingTheLimitIsAnError(t *testing.T) {
	for _, text := range []string{
		"WINDOW [ALL] (MEDIAN(?x) AS ?m)", "WINDOW [ALL] (COUNT(*) AS ?n) GROUP BY ?k", "WINDOW [SESSION 5] (COUNT(DISTINCT ?x) AS ?n)",
		"WINDOW [RANGE 500 STEP 1] (COUNT(*) AS ?n)", "WINDOW [FROM NOW-501 TO NOW-500 STEP 1] (COUNT(*) AS ?n)",
		"WINDOW [RANGE 50 STEP 50 REPORT EMPTY] (COUNT(*) AS ?n) GROUP BY ?k", "WINDOW [TIMESTAMPS 500] (COUNT(*) AS ?n)", "WINDOW [ELEMENTS 500] (COUNT(*) AS ?n)",
		"COMPUTE (COUNT(*) AS ?n) OVER [RANGE 500]", "COMPUTE (GROUP_CONCAT(?x) AS ?all) OVER [ALL]", "COMPUTE (LAG(?x, 500) AS ?lag)",
		"MODEL (EWMA(?x, 0.5) AS ?m) PARTITION BY ?k", "MODEL (ZSCORE(?x, 500) AS ?m)", "MODEL (HOLT_WINTERS(?x, 0, 0, 0, 500) AS ?m)",
	} {
		r := newRig(t, text, box.Box{Limit: 100})
		var err error
		for i := 0; i <= 100 && err == nil; i++ {
			err = r.send(ms(i), i, xsd.Integer(int64(i)))
		}
		assert.ErrorContains(t, err, "passes the limit of 100", text)
	}
}

func TestAWindowCannotEndAfterTheLastTimestamp(t *testing.T) {
	for _, extent := range []string{"SESSION P100000D", "RANGE P100000D STEP P1D", "RANGE P1D STEP P100000D OFFSET P10000D"} {
		err := newRig(t, "WINDOW ["+extent+"] (COUNT(*) AS ?n)", box.Box{}).send(ms(18e11), 0, xsd.Integer(1))
		assert.ErrorContains(t, err, "limit of timestamps", extent)
	}
}

func TestDurationsWithUnitsAreNoted(t *testing.T) {
	for text, column := range map[string]int{
		"WINDOW [RANGE 5 STEP 1s] (COUNT(*) AS ?n)": 32, "WINDOW [SESSION 5 MAX 1s] (COUNT(*) AS ?n)": 33, "WINDOW [SESSION 5] (COUNT(*) AS ?n)": 0,
		"COMPUTE (COUNT(*) AS ?n) OVER [RANGE 1s]": 48, "MODEL (FORECAST(?x, 2, 1s) AS ?f)": 34, "MODEL (FORECAST(?x, 2, 1) AS ?f)": 0,
	} {
		assert.Equal(t, column, newRig(t, text, box.Box{}).nodes[0].Unit.Column, text)
	}
}

func TestWarningsExplainEmptyResults(t *testing.T) {
	for text, warning := range map[string]string{
		"MODEL (EWMA(?x, 0.5) AS ?m)": "EWMA has had nothing to work on", "COMPUTE (AVG(?x) AS ?m) OVER [ALL]": "AVG had no values",
	} {
		r := newRig(t, text, box.Box{})
		require.NoError(t, r.send(0, 0, xsd.Value{}))
		require.Len(t, r.nodes[0].Warnings(), 1)
		assert.ErrorContains(t, r.nodes[0].Warnings()[0], warning)
	}

	r := newRig(t, "MODEL (EWMA(?x, 0.5) AS ?m) (FORECAST(?x, 2, 1) AS ?f)", box.Box{})
	require.NoError(t, r.send(0, 0, xsd.Integer(1)))
	r.advance(timestamp.Max)
	require.Len(t, r.nodes[0].Warnings(), 1)
	assert.ErrorContains(t, r.nodes[0].Warnings()[0], "no partition has had the 2 values")
}
