package temporal_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/timestamp"
)

// everyBox checks a property of each box, with random settings and input.
func everyBox(t *testing.T, property func(t *rapid.T, text string, events []event, reached int)) {
	for _, name := range append(slices.Sorted(maps.Keys(windowKinds)), "compute", "model", "chain") {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			var text string
			switch name {
			case "compute":
				extent, _ := drawFrame(t)
				text = "COMPUTE" + columns + "(MEDIAN(?x) AS ?median) (LAG(?x, 2) AS ?lag) OVER [" + extent + "] PARTITION BY ?k"
			case "model":
				text = modelBox(drawFormula(t), drawFormula(t))
			case "chain":
				first, _ := drawSession(t)
				text = fmt.Sprintf("WINDOW [%s] (SUM(?x) AS ?x) GROUP BY ?k |> WINDOW [RANGE 4 STEP 2] (SUM(?x) AS ?x) GROUP BY ?k "+
					"|> WINDOW [RANGE 6 STEP 6] (SUM(?x) AS ?x) GROUP BY ?k", first)
			default:
				extent, _ := windowKinds[name](t)
				text = windowBox(extent)
			}
			events, reached := drawEvents(t)
			property(t, text, events, reached)
		}))
	}
}

func TestInterleavedKeysEqualEachKeyAlone(t *testing.T) {
	everyBox(t, func(t *rapid.T, text string, events []event, reached int) {
		if strings.HasPrefix(text, "WINDOW [ALL") || strings.Contains(text, "1970") {
			// These last until the last row of any key, so each key gets one then.
			events = append(events, event{reached, 0, 1, 41}, event{reached, 1, 1, 42}, event{reached, 2, 1, 43})
		}
		together := newRig(t, text, box.Box{}).play(t, events, reached).take()
		for k := range 3 {
			alone := newRig(t, text, box.Box{}).play(t, where(events, func(e event) bool { return e.k == k }), reached).take()
			require.Equal(t, alone, where(together, func(l string) bool { return strings.Fields(l)[1] == fmt.Sprint(k) }), text)
		}
	})
}

func TestMovesOfTheFrontierChangeNothing(t *testing.T) {
	everyBox(t, func(t *rapid.T, text string, events []event, reached int) {
		split, late := newRig(t, text, box.Box{}).play(t, events, reached), newRig(t, text, box.Box{})
		// The other run gets the times in reverse, and no frontier until all rows have come.
		for _, at := range slices.Backward(times(events)) {
			for _, e := range where(events, func(e event) bool { return e.time == at }) {
				require.NoError(t, late.in.Push(e.row()))
			}
		}
		late.advance(ms(reached))
		late.advance(timestamp.Max)
		require.Len(t, late.out, len(split.out), text)
		for i, o := range split.out {
			require.Equal(t, []any{o.String(), o.frontier}, []any{late.out[i].String(), late.out[i].frontier}, text)
		}
	})
}

func TestStoppingAtTheEndLeavesOutJustThePartialRows(t *testing.T) {
	everyBox(t, func(t *rapid.T, text string, events []event, reached int) {
		flushed := newRig(t, text, box.Box{}).play(t, events, reached).take()
		stopped := newRig(t, text, box.Box{StopAtEnd: true}).play(t, events, reached).take()
		require.Equal(t, where(flushed, func(l string) bool { return !strings.HasSuffix(l, "?") }), stopped, text)
	})
}
