package xsd

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/term"
)

// ascending lists values in order. Those of one row are equal in value.
func ascending() [][]Value {
	huge := "1" + strings.Repeat("0", 400)
	return [][]Value{
		{{}},
		{Parse(term.Make(term.Blank, "z"))},
		{Parse(term.Make(term.IRI, "a:a"))},
		{Parse(term.Make(term.IRI, "a:b"))},
		{literal("-INF", "double"), literal("-INF", "float")},
		{literal("-"+huge, "integer")},
		{literal("-0", "double"), literal("0.0", "decimal"), Integer(0), literal("0", "byte")},
		{literal("0.1", "decimal")},
		{literal("0.100000000000000001", "decimal")},
		{literal("0.1", "double")},
		{literal("0.1", "float")},
		{literal("01", "integer"), literal("1", "integer"), Integer(1), literal("1.0", "decimal"), Double(1)},
		{Integer(1 << 53), Double(1 << 53)},
		{Integer(1<<53 + 1)},
		{literal(huge, "decimal")},
		{literal("INF", "double")},
		{literal("NaN", "double"), literal("NaN", "float")},
		{literal("2026-01-01T01:00:00+02:00", "dateTime")},
		{literal("2026-01-01T00:00:00", "dateTime"), literal("2025-12-31T24:00:00Z", "dateTimeStamp")},
		{literal("2026-01-01T00:00:00.000000001Z", "dateTime")},
		{literal("2000-01-01+01:00", "date")},
		{literal("2000-01-01", "date")},
		{literal("00:30:00+01:00", "time")},
		{literal("00:00:00", "time"), literal("24:00:00Z", "time")},
		{literal("-PT0.5S", "dayTimeDuration")},
		{literal("P0M", "yearMonthDuration"), literal("PT0S", "dayTimeDuration"), literal("P0D", "duration")},
		{literal("P30D", "dayTimeDuration")},
		{literal("P1M", "yearMonthDuration"), literal("P1M", "duration")},
		{literal("P31D", "duration")},
		{literal("P1M5D", "duration")},
		{Boolean(false), literal("0", "boolean")},
		{Boolean(true)},
		{String("a"), literal("a", "string")},
		{Parse(term.InLanguage("a", "en"))},
		{Parse(term.InLanguage("a", "fr"))},
		{Parse(term.InLanguage("ab", "en"))},
		{String("\uFFFD")},
		{String("\U00010000")},
		{Parse(term.Literal("1", "a:type"))},
		{literal("one", "integer")},
	}
}

func TestOrderByValueRanksEveryPair(t *testing.T) {
	rows := ascending()
	for i, row := range rows {
		for j, other := range rows {
			for _, a := range row {
				for _, b := range other {
					require.Equal(t, cmp.Compare(i, j), OrderByValue(a, b), "%s and %s", a.Key(), b.Key())
					if i <= j {
						require.LessOrEqual(t, a.Rank(), b.Rank(), "%s and %s", a.Key(), b.Key())
					}
					if found := Compare(a, b); found == Less || found == Greater {
						require.Equal(t, relation(cmp.Compare(i, j)), found, "%s and %s", a.Key(), b.Key())
					}
				}
			}
		}
	}
}

func TestOrderIsTotal(t *testing.T) {
	values := slices.Concat(ascending()...)
	slices.SortFunc(values, Order)
	require.True(t, slices.IsSortedFunc(values, OrderByValue))
	for i, a := range values {
		for j, b := range values {
			want := cmp.Compare(i, j)
			if a.Key() == b.Key() {
				want = 0
			}
			require.Equal(t, want, Order(a, b), "%s and %s", a.Key(), b.Key())
		}
	}
}
