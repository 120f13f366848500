package sparql_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/sparql"
)

func init() {
	const count = "AGGREGATE (COUNT(*) AS ?n) "
	mistakeCases = append(mistakeCases, [][2]string{
		{"FROM :s ▸FILTER (?a)", `put "|>" before each box`},
		{"FROM :s ▸[RANGE 1s]", "put a window in a box"},
		{"FROM ▸NAMED WINDOW :w ON :s [NOW]", "comes after its SELECT"},
		{"FROM :s TIMESTAMP ▸?t", "TIMESTAMP BY ?time"},
		{"FROM HEARTBEAT ▸0s", "longer than zero"},
		{"FROM :s MATCH { ?a ?b ?c } ▸TIMESTAMP BY ?c", "its element's time"},
		{"FROM :s MATCH ▸{ WINDOW :w { ?a ?b ?c } }", "cannot have a window"},
	}...)
	for _, c := range [][2]string{
		{"▸SELECT ?a", "with MAP"},
		{"▸SORT", "BSORT"},
		{"FILTER (?a) INTO :a ▸|> MAP ?a", "no box can follow"},
		{"FILTER (?a) ▸ELSE INTO :b", "has no INTO"},
		{"CONSTRUCT { ?a :p 1 } |> ▸MAP ?a", "only INTO"},
		{"MAP ?a ▸?a", "given twice"},
		{"MAP ?a▸, ?b", "delete the comma"},
		{"MAP ▸STR(?a)", "not a column on its own"},
		{"MAP (▸SUM(?a) AS ?b)", "SUM"},
		{"BSORT ▸ORDER(ON ?a)", "expected ASSUMING"},
		{"BSORT ASSUMING ORDER(▸?a)", "ON, SLACK or GROUP BY"},
		{"BSORT ASSUMING ORDER(ON ?a, ▸ON ?b)", "given twice"},
		{"BSORT ASSUMING ORDER(SLACK ▸-1)", "as in SLACK 2"},
		{"BSORT ASSUMING ORDER(GROUP BY ▸STR(?a))", "give it a name with MAP"},
		{"AGGREGATE ▸SIZE 1 ADVANCE 1", "expected an aggregate"},
		{"AGGREGATE ▸?k (COUNT(*) AS ?n)", "without being listed"},
		{count + "▸GROUP BY ?k", "groups in its order"},
		{count + "▸ADVANCE 1", "no SIZE"},
		{count + "SIZE 1 ▸TIMEOUT 1s", `expected "ADVANCE"`},
		{count + "SIZE ▸1 ADVANCE WHEN (?a)", "delete SIZE"},
		{count + "SIZE ▸-1 ADVANCE 1", "greater than zero"},
		{count + "SIZE ▸1e999 ADVANCE 1", "finite"},
		{count + "SIZE ▸1.5 ROWS ADVANCE 1 ROWS", "not a count of rows"},
		{count + "SIZE 1 ▸hour ADVANCE 1", "one word"},
		{count + "SIZE 2 ADVANCE ▸1 ROWS", "different kinds"},
		{"JOIN :r ▸LEFT ASSUMING ORDER()", `expected "SIZE"`},
		{"JOIN :r SIZE ▸2 ROWS", "cannot count rows"},
		{"JOIN :r SIZE 2 ▸ASSUMING ORDER()", "write LEFT ASSUMING"},
		{"JOIN :r SIZE 2 LEFT ASSUMING ORDER() ▸LEFT ASSUMING ORDER()", "each input has one order"},
		{"RESAMPLE :r ▸SIZE 2", "expected an aggregate"},
	} {
		mistakeCases = append(mistakeCases, [2]string{"FROM :s |> " + c[0], c[1]})
	}
}

// lastBox parses a pipeline that ends in a box.
func lastBox[B sparql.Box](t *testing.T, text string) B {
	t.Helper()
	program, err := sparql.Parse("q.rq", prologue+"FROM :s |> "+text, "")
	require.NoError(t, err)
	require.Len(t, program.Pipelines, 1)
	boxes := program.Pipelines[0].Boxes
	box, ok := boxes[len(boxes)-1].(B)
	require.True(t, ok, text)
	return box
}

func TestPartsOfAnOrderComeInAnySequence(t *testing.T) {
	for _, parts := range []string{"ON ?a, SLACK 2, GROUP BY ?b ?c", "group by ?b, ?c, slack 2, on ?a", "SLACK 2 GROUP BY ?b ?c ?b ON ?a"} {
		order := lastBox[*sparql.BSort](t, "BSORT ASSUMING ORDER("+parts+")").Order
		require.Len(t, order.GroupBy, 2, parts)
		assert.Equal(t, []any{"?a", 2, "b", "c"}, []any{showExpr(order.On), order.Slack, order.GroupBy[0].Name, order.GroupBy[1].Name}, parts)
	}
	for _, text := range []string{"BSORT", "BSORT ASSUMING ORDER()", "BSORT ASSUMING ORDER(ON TIMESTAMP())"} {
		assert.Zero(t, lastBox[*sparql.BSort](t, text).Order, text)
	}
}

func TestLengths(t *testing.T) {
	for text, want := range map[string][]any{
		"PT1H": {0, "", time.Hour}, "90s": {0, "", 90 * time.Second}, "3 ROWS": {3, "", time.Duration(0)},
		"20": {0, "20", 20 * time.Millisecond}, "0.0000001": {0, "0.0000001", time.Duration(0)},
	} {
		size := lastBox[*sparql.Summarize](t, "AGGREGATE (COUNT(*) AS ?n) SIZE "+text+" ADVANCE "+text).Size
		assert.Equal(t, want, []any{size.Rows, size.Number.Value(), size.Duration}, text)
	}
}

func TestRoutesKeepTheirOrder(t *testing.T) {
	var got []string
	for _, route := range lastBox[*sparql.Split](t, "FILTER (?a) INTO high, BOUND(?b) INTO middle ELSE INTO low").Routes {
		if got = append(got, route.Stream.Name); route.Condition != nil {
			got = append(got, showExpr(route.Condition))
		}
	}
	assert.Equal(t, []string{"high", "?a", "middle", "BOUND(?b)", "low"}, got)
}

func TestBoxKeepsItsTextOnOneLine(t *testing.T) {
	join := lastBox[*sparql.BandJoin](t, "MAP * |> join r # near\n  SIZE 2 RIGHT ASSUMING ORDER(SLACK 1)\n LEFT ASSUMING ORDER(SLACK 2)")
	assert.Equal(t, "JOIN", join.Keyword)
	assert.Equal(t, "join r SIZE 2 RIGHT ASSUMING ORDER(SLACK 1) LEFT ASSUMING ORDER(SLACK 2)", join.Text)
	assert.Equal(t, []int{2, 1}, []int{join.Left.Slack, join.Right.Slack})
}
