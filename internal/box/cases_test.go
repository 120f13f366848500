package box_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

var times = scale{times: true}

func watched(t *testing.T) (*box.Box, *recorder) {
	b, r := &box.Box{Name: "BOX"}, &recorder{t: t, frontier: timestamp.Min}
	b.Out.Connect(r)
	return b, r
}

// rowAt returns a row with pairs of a variable and a text.
func rowAt(ticks int, pairs ...string) row.Row {
	r := row.Row{Stamp: row.Stamp{Time: instant(ticks)}}
	var names []string
	for i := 0; i < len(pairs); i += 2 {
		names, r.Cells = append(names, pairs[i]), append(r.Cells, xsd.String(pairs[i+1]))
	}
	r.Shape = row.NewShape(names...)
	return r
}

func TestWindowOfAnOldRowTimesOutAtOnce(t *testing.T) {
	b, r := watched(t)
	constant := box.Order{On: func(row.Row) xsd.Value { return xsd.Integer(1) }, GroupBy: []string{"g"}}
	in := box.NewAggregate(b, constant, box.Windows{Rows: 9, Stride: 9, Timeout: 2 * tick}, newListing)
	require.NoError(t, in.Push(rowAt(5, "L", "new", "g", "a")))
	require.NoError(t, in.Push(rowAt(3, "L", "old", "g", "b")))
	assert.Equal(t, []emission{{time: 3, vars: map[string]string{"g": "b", "ids": "old"}}}, r.emissions)
}

func TestGroupOfARowBetweenWindowsIsFreed(t *testing.T) {
	b, _ := watched(t)
	in := box.NewAggregate(b, box.Order{Slack: 1, GroupBy: []string{"g"}}, box.Windows{Size: times.length(1), Advance: times.length(10)}, newListing)
	require.NoError(t, in.Push(rowAt(5, "g", "a")))
	require.NoError(t, in.Advance(instant(4)))
	assert.EqualValues(t, 1, b.Held)
	require.NoError(t, in.Advance(instant(5)))
	assert.Zero(t, b.Held)
}

func TestSampleThatTheRightInputFilledIsNotPartial(t *testing.T) {
	b, r := watched(t)
	left, right := box.NewResample(b, box.Band{Size: times.length(2), Left: box.Order{Slack: 1}}, newListing)
	require.NoError(t, left.Push(rowAt(0, "L", "l")))
	require.NoError(t, left.Push(rowAt(9, "L", "far")))
	require.NoError(t, right.Push(rowAt(1, "R", "r")))
	require.NoError(t, right.Advance(instant(2)))
	require.NoError(t, right.Advance(timestamp.Max))
	assert.Equal(t, []emission{{vars: map[string]string{"L": "l", "ids": "r"}}}, r.emissions)
}

func TestJoinIgnoresHiddenVariablesAndKeepsTheLeftOnes(t *testing.T) {
	b, r := watched(t)
	left, right := box.NewJoin(b, box.Band{Size: times.length(1)}, nil)
	require.NoError(t, left.Push(rowAt(0, ".topic", "left", "k", "a")))
	require.NoError(t, right.Push(rowAt(0, ".topic", "right", "k", "a")))
	require.NoError(t, left.Advance(timestamp.Max))
	require.NoError(t, right.Advance(timestamp.Max))
	assert.Equal(t, []emission{{vars: map[string]string{".topic": "left", "k": "a"}}}, r.emissions)
}

func TestOnlySoManyRestingGroupsKeepTheirRank(t *testing.T) {
	b := &box.Box{}
	groups, shape := box.NewGroups[int](b, []string{"g"}), row.NewShape("g")
	rank := func(key int) int64 {
		g, err := groups.Of(&row.Row{Shape: shape, Cells: []xsd.Value{xsd.Integer(int64(key))}})
		require.NoError(t, err)
		groups.Rest(g)
		return g.Rank
	}
	for key := range box.MaxResting + 1 {
		rank(key)
	}
	assert.EqualValues(t, 2, rank(1))
	assert.EqualValues(t, box.MaxResting+2, rank(0))
	assert.Zero(t, b.Held)
}

func TestBoxStopsAtItsLimit(t *testing.T) {
	in := box.NewBSort(&box.Box{Name: "BSORT", Limit: 4}, box.Order{Slack: 9})
	for i := range 3 { // the group counts too
		require.NoError(t, in.Push(rowAt(i, "L", strconv.Itoa(i))))
	}
	assert.ErrorContains(t, in.Push(rowAt(3)), "BSORT passes the limit of 4 ")
}
