package temporal_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
)

// drawFrame returns a frame, and its rows given those of the partition so far.
func drawFrame(t *rapid.T) (string, func(rows []event) []event) {
	switch n := small(t, "n"); rapid.IntRange(0, 2).Draw(t, "frame") {
	case 0:
		return fmt.Sprint("RANGE ", n), func(rows []event) []event {
			return where(rows, func(e event) bool { return e.time > rows[len(rows)-1].time-n })
		}
	case 1:
		return fmt.Sprint("ELEMENTS ", n), func(rows []event) []event { return rows[max(0, len(rows)-n):] }
	default:
		return "ALL", func(rows []event) []event { return rows }
	}
}

func TestComputeExtendsEachRowAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		extent, frame := drawFrame(t)
		text, back := columns, small(t, "back")-3
		if back > 0 {
			text += fmt.Sprintf("(LAG(?i) AS ?previous) (LAG(?x, %d) AS ?earlier) (ROW_NUMBER() AS ?number)", back)
		}
		events, reached := drawEvents(t)
		r := newRig(t, "COMPUTE"+text+" OVER ["+extent+"] PARTITION BY ?k", box.Box{}).play(t, events, reached)
		require.Len(t, r.out, len(events))
		for i, e := range events {
			rows := where(events[:i+1], func(other event) bool { return other.k == e.k })
			values := append([]any{e.k, integer(e.x), e.i}, summed(frame(rows))...)
			if padded := append(make([]event, 4), rows...); back > 0 {
				values = append(values, integer(padded[len(padded)-2].i), integer(padded[len(padded)-1-back].x), len(rows))
			}
			require.Equal(t, line(e.time, false, values...), r.out[i].String())
			require.Equal(t, []any{e.i, ms(e.time)}, []any{r.out[i].pushed, r.out[i].after})
		}
	})
}
