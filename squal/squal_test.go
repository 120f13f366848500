package squal_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/squal"
	"github.com/rdfstream/rsp/timestamp"
)

const xsd = "http://www.w3.org/2001/XMLSchema#"

// column gathers the text of a variable from the rows of a stream.
func column(s *squal.Stream, name string) *[]string {
	var texts []string
	s.Each(func(r squal.Row) error {
		texts = append(texts, r.Values[name].Value())
		return nil
	})
	return &texts
}

func push(t *testing.T, in *squal.Input, at, a int) {
	t.Helper()
	require.NoError(t, in.Push(squal.Row{Time: minute(at), Values: squal.Values{"a": squal.Term(a)}}))
}

var list = squal.Whole(func(rows []squal.Row) squal.Values {
	var text strings.Builder
	for _, r := range rows {
		text.WriteString(r.Values["a"].Value())
	}
	return squal.Values{"list": squal.Term(text.String())}
})

func TestAggregateCutsInEachWay(t *testing.T) {
	for name, c := range map[string]struct {
		order     squal.Order
		windows   squal.Windows
		want      []string
		discarded int64
	}{
		"number":   {squal.Order{On: "a", Slack: 2}, squal.Windows{Size: squal.Number(2), Advance: squal.Number(2)}, []string{"11", "32", "4444", "8"}, 1},
		"duration": {windows: squal.Windows{Size: squal.Duration(6 * time.Minute), Advance: squal.Duration(5 * time.Minute)}, want: []string{"1", "131244", "48344"}},
		"rows":     {windows: squal.Windows{Size: squal.Rows(4), Advance: squal.Rows(4)}, want: []string{"1312", "4483"}},
		"when":     {windows: squal.Windows{When: func(r squal.Row) bool { return r.Number("a") == 3 }}, want: []string{"1", "312448", "344"}},
		"timeout":  {windows: squal.Windows{Size: squal.Rows(5), Advance: squal.Rows(5), Timeout: 3 * time.Minute}, want: []string{"131", "483"}, discarded: 4},
	} {
		t.Run(name, func(t *testing.T) {
			var in squal.Input
			out, err := in.Aggregate(list, c.order, c.windows)
			require.NoError(t, err)
			got := column(out, "list")
			for at, a := range []int{1, 3, 1, 2, 4, 4, 8, 3, 4, 4} {
				push(t, &in, at, a)
			}
			require.NoError(t, in.Close())
			assert.Equal(t, c.want, *got)
			assert.Equal(t, c.discarded, out.Discarded())
		})
	}
}

func TestFractionsOfANumberAreExact(t *testing.T) {
	var in squal.Input
	out, err := in.Aggregate(list, squal.Order{On: "a"}, squal.Windows{Size: squal.Number(0.1), Advance: squal.Number(0.1)})
	require.NoError(t, err)
	starts := column(out, "a")
	require.NoError(t, in.Push(squal.Row{Values: squal.Values{"a": squal.Term(0.3)}}))
	require.NoError(t, in.Close())
	assert.Equal(t, []string{"0.3"}, *starts)
}

func TestUnionSortsLateRowsOnceTimeHasPassedThem(t *testing.T) {
	first, second := squal.Input{Lateness: 5 * time.Minute}, squal.Input{}
	doubled := second.Map(func(r squal.Row) squal.Values { return squal.Values{"a": squal.Term(2 * int(r.Number("a")))} })
	got := column(first.Union(doubled), "a")
	push(t, &second, 3, 2)
	push(t, &first, 6, 5)
	push(t, &first, 3, 1)
	assert.Empty(t, *got)
	require.NoError(t, first.Advance(minute(6)))
	assert.Equal(t, []string{"1", "4"}, *got)
	require.NoError(t, second.Close())
	assert.Equal(t, []string{"1", "4", "5"}, *got)
}

func TestOnlyWindowsPastTheNewestRowArePartial(t *testing.T) {
	in, size := squal.Input{Lateness: time.Hour}, squal.Duration(5*time.Minute)
	out, err := in.Aggregate(list, squal.Order{}, squal.Windows{Size: size, Advance: size})
	require.NoError(t, err)
	var partial []bool
	out.Each(func(r squal.Row) error { partial = append(partial, r.Partial); return nil })
	push(t, &in, 5, 1)
	push(t, &in, 1, 2)
	require.NoError(t, in.Close())
	assert.Equal(t, []bool{false, true}, partial)
}

func TestJoinOfAStreamWithItselfAsksItsPredicate(t *testing.T) {
	var in squal.Input
	renamed := in.Map(func(r squal.Row) squal.Values { return squal.Values{"b": r.Values["a"]} })
	ascending := func(r squal.Row) bool { return r.Number("a") < r.Number("b") }
	out, err := in.Join(renamed, ascending, squal.Band{Size: squal.Number(3), Left: squal.Order{On: "a"}, Right: squal.Order{On: "b"}})
	require.NoError(t, err)
	as, bs := column(out, "a"), column(out, "b")
	for at, a := range []int{1, 3, 2, 4} {
		push(t, &in, at, a)
	}
	require.NoError(t, in.Close())
	assert.Equal(t, [][]string{{"1", "3"}, {"3", "4"}}, [][]string{*as, *bs})
	assert.EqualValues(t, 2, out.Discarded())
}

func TestEachReaderGetsTheTermsAsTheyWerePushed(t *testing.T) {
	values := squal.Values{"n": rdf.Literal("007", xsd+"int"), "iri": rdf.IRI("urn:x"), "word": rdf.LangString("elm", "en"), "none": {}}
	var in squal.Input
	var got squal.Row
	in.Each(func(r squal.Row) error { clear(r.Values); return nil })
	in.Each(func(r squal.Row) error { got = r; return nil })
	require.NoError(t, in.Push(squal.Row{Time: 1, Values: values, Partial: true}))
	delete(values, "none")
	assert.Equal(t, squal.Row{Time: 1, Values: values, Partial: true}, got)
	assert.Equal(t, 7.0, got.Number("n"))
	assert.True(t, math.IsNaN(got.Number("word")) && math.IsNaN(got.Number("none")))
}

func TestTerm(t *testing.T) {
	assert.Equal(t, rdf.Literal("-3", xsd+"integer"), squal.Term(int64(-3)))
	assert.Equal(t, rdf.Literal("true", xsd+"boolean"), squal.Term(true))
	assert.Equal(t, rdf.Literal("1970-01-01T00:01:00Z", xsd+"dateTime"), squal.Term(time.Unix(60, 0)))
	assert.Equal(t, xsd+"double", squal.Term(1.5).Datatype())
}

func TestInputGoesOnAfterARefusedRow(t *testing.T) {
	in := squal.Input{Lateness: time.Minute}
	got := column(&in.Stream, "a")
	push(t, &in, 5, 1)
	require.ErrorContains(t, in.Push(squal.Row{Time: minute(3)}), "is late, since the input has reached 1970-01-01T00:04:00Z")
	require.ErrorContains(t, in.Push(squal.Row{Time: timestamp.Max}), "lacks a real time")
	push(t, &in, 4, 2)
	require.NoError(t, in.Close())
	require.ErrorContains(t, in.Push(squal.Row{Time: minute(9)}), "has ended")
	assert.Equal(t, []string{"1", "2"}, *got)
}

func TestErrorsOfOperatorsAndReadersStopTheInput(t *testing.T) {
	var in, other squal.Input
	_, err := in.BSort(squal.Order{On: "a"})
	require.NoError(t, err)
	err = in.Push(squal.Row{Values: squal.Values{"a": squal.Term("soon")}})
	require.ErrorContains(t, err, `BSort orders rows on ?a, but "soon" is neither a number nor a time`)
	assert.Equal(t, err, in.Close())

	full := errors.New("disk full")
	other.Each(func(squal.Row) error { return full })
	require.ErrorIs(t, other.Push(squal.Row{}), full)
	assert.ErrorIs(t, other.Advance(1), full)
}

func TestBadSpecificationsAreRefused(t *testing.T) {
	var in squal.Input
	onA, second := squal.Order{On: "a"}, squal.Duration(time.Second)
	refusal := func(_ *squal.Stream, err error) error { return err }
	cut := func(order squal.Order, w squal.Windows) error { return refusal(in.Aggregate(list, order, w)) }
	for cause, err := range map[string]error{
		"slack -1 is negative": refusal(in.BSort(squal.Order{Slack: -1})),
		"a variable twice":     refusal(in.BSort(squal.Order{GroupBy: []string{"a", "b", "a"}})),
		"Advance is not a":     cut(onA, squal.Windows{Size: second}),
		"different kinds":      cut(onA, squal.Windows{Size: second, Advance: squal.Rows(1)}),
		"have no Size":         cut(onA, squal.Windows{Size: second, When: func(squal.Row) bool { return true }}),
		"Timeout is negative":  cut(onA, squal.Windows{Size: second, Advance: second, Timeout: -1}),
		"cannot count rows":    refusal(in.Join(&in.Stream, nil, squal.Band{Size: squal.Rows(2)})),
		"is on the timestamp":  refusal(in.Resample(&in.Stream, list, squal.Band{Size: squal.Number(2), Left: onA})),
	} {
		assert.ErrorContains(t, err, cause)
	}
	for _, size := range []squal.Length{{}, squal.Rows(-1), squal.Duration(-1), squal.Number(0), squal.Number(-1), squal.Number(math.NaN()), squal.Number(math.Inf(1))} {
		assert.ErrorContains(t, cut(onA, squal.Windows{Size: size, Advance: size}), "Size is not a finite length greater than zero")
	}
}

func TestNilArgumentsAreRefused(t *testing.T) {
	second := squal.Duration(time.Second)
	windows, band := squal.Windows{Size: second, Advance: second}, squal.Band{Size: second}
	refusal := func(_ *squal.Stream, err error) error { return err }
	for cause, try := range map[string]func(in *squal.Input) error{
		"Aggregate was given a nil window": func(in *squal.Input) error { return refusal(in.Aggregate(nil, squal.Order{}, windows)) },
		"Resample was given a nil window":  func(in *squal.Input) error { return refusal(in.Resample(&in.Stream, squal.Whole(nil), band)) },
		"Resample was given a nil stream":  func(in *squal.Input) error { return refusal(in.Resample(nil, list, band)) },
		"Join was given a nil stream":      func(in *squal.Input) error { return refusal(in.Join(nil, nil, band)) },
		"Map was given a nil function":     func(in *squal.Input) error { in.Map(nil); return in.Push(squal.Row{}) },
		"Union was given a nil stream":     func(in *squal.Input) error { in.Union(nil); return in.Close() },
		"Each was given a nil function":    func(in *squal.Input) error { in.Each(nil); return in.Push(squal.Row{}) },
		"returned a nil add or result": func(in *squal.Input) error {
			_, err := in.Aggregate(func() (func(squal.Row), func() squal.Values) { return nil, nil }, squal.Order{}, windows)
			return errors.Join(err, in.Push(squal.Row{}))
		},
	} {
		assert.ErrorContains(t, try(&squal.Input{}), cause)
	}
}

func TestJoinHoldsRightRowsWhileTheLeftMayTieWithThem(t *testing.T) {
	var left, right squal.Input
	out, err := left.Join(&right.Stream, nil, squal.Band{Size: squal.Number(1), Left: squal.Order{On: "a"}, Right: squal.Order{On: "a"}})
	require.NoError(t, err)
	got := column(out, "a")
	push(t, &left, 0, 7)
	push(t, &right, 0, 7)
	assert.Empty(t, *got)
	require.NoError(t, left.Advance(minute(1)))
	assert.Equal(t, []string{"7"}, *got)
}

func TestWindowsThatOneRowTimesOutLeaveByStart(t *testing.T) {
	var in squal.Input
	ten := squal.Number(10)
	out, err := in.Aggregate(list, squal.Order{On: "a", Slack: 5}, squal.Windows{Size: ten, Advance: ten, Timeout: 5 * time.Minute})
	require.NoError(t, err)
	starts := column(out, "a")
	push(t, &in, 0, 25)
	push(t, &in, 1, 5)
	push(t, &in, 100, 50)
	assert.Equal(t, []string{"0", "20"}, *starts)
}
