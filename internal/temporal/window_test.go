package temporal_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/timestamp"
)

// An evaluation is one row of WINDOW, by its definition.
type evaluation struct {
	time, start, end int
	rows             []event
	// It is due when the frontier comes to due, or else at once after the row prompt.
	due    timestamp.Instant
	prompt int
	k      int
	// appeared is the group's first row that counts, if that may be before its first window.
	appeared int
}

// A definition lists the evaluations of one group, given its rows, the time of the last row of all, and the time reached.
type definition func(rows []event, last, reached int) []evaluation

var windowKinds = map[string]func(t *rapid.T) (string, definition){
	"stepped": drawStepped, "range": drawRange, "timestamps": drawTimestamps, "elements": drawElements, "session": drawSession,
	"all": func(*rapid.T) (string, definition) {
		return "ALL", func(rows []event, last, _ int) []evaluation {
			return []evaluation{{time: last, start: rows[0].time, end: last, rows: rows, due: timestamp.Max}}
		}
	},
}

func small(t *rapid.T, label string) int { return rapid.IntRange(1, 7).Draw(t, label) }

func drawStepped(t *rapid.T) (string, definition) {
	size, step, lag, offset := small(t, "size"), small(t, "step"), rapid.SampledFrom([]int{0, 0, 1, 9}).Draw(t, "lag"), small(t, "offset")-1
	right, landmark := rapid.Bool().Draw(t, "right"), small(t, "landmark") == 7
	text := fmt.Sprintf("FROM NOW-%d TO NOW-%d", size+lag, lag)
	if landmark {
		text, lag = `FROM "1970-01-01T00:00:00.002Z"`, 0
	}
	text += fmt.Sprintf(" STEP %d OFFSET %d CLOSED %s", step, offset, map[bool]string{true: "RIGHT", false: "LEFT"}[right])
	return text, func(rows []event, last, reached int) (all []evaluation) {
		shift := map[bool]int{true: 1}[right]
		for at := offset - 40*step; at < reached+40; at += step {
			e := evaluation{time: at, start: at - size - lag, end: at - lag, due: ms(at) + timestamp.Instant(shift)}
			from := e.start + shift
			if landmark {
				if e.start, from = 2, 2; at > reached && at-step+shift > last {
					break
				}
			}
			if e.rows = where(rows, func(r event) bool { return from <= r.time && r.time < e.end+shift }); len(e.rows) > 0 {
				all = append(all, e)
			}
		}
		return all
	}
}

func times(rows []event) (distinct []int) {
	for _, r := range rows {
		distinct = append(distinct, r.time)
	}
	return slices.Compact(distinct)
}

func drawRange(t *rapid.T) (string, definition) {
	size, text := small(t, "size")-1, "NOW"
	if size > 0 {
		text = fmt.Sprint("RANGE ", size)
	}
	return text, func(rows []event, _, _ int) (all []evaluation) {
		for _, at := range times(rows) {
			held := where(rows, func(r event) bool { return r.time == at || at-size < r.time && r.time < at })
			all = append(all, evaluation{time: at, start: at - size, end: at, rows: held, due: ms(at) + 1})
		}
		return all
	}
}

func drawTimestamps(t *rapid.T) (string, definition) {
	n := small(t, "n")
	return fmt.Sprint("TIMESTAMPS ", n), func(rows []event, _, _ int) (all []evaluation) {
		for i, at := range times(rows) {
			start := times(rows)[max(0, i+1-n)]
			held := where(rows, func(r event) bool { return start <= r.time && r.time <= at })
			all = append(all, evaluation{time: at, start: start, end: at, rows: held, due: ms(at) + 1})
		}
		return all
	}
}

func drawElements(t *rapid.T) (string, definition) {
	n, m := small(t, "n"), small(t, "m")
	return fmt.Sprintf("ELEMENTS %d STEP %d", n, m), func(rows []event, _, _ int) (all []evaluation) {
		for i, r := range rows {
			held := rows[max(0, i+1-n) : i+1]
			e := evaluation{time: r.time, start: held[0].time, end: r.time, rows: held, appeared: rows[0].i}
			if (i+1)%m == 0 {
				e.prompt = r.i
			} else if e.due = timestamp.Max; i < len(rows)-1 {
				continue
			}
			all = append(all, e)
		}
		return all
	}
}

func drawSession(t *rapid.T) (string, definition) {
	gap, longest := small(t, "gap"), 1000
	text := fmt.Sprint("SESSION ", gap)
	if rapid.Bool().Draw(t, "max") {
		longest = small(t, "longest")
		text += fmt.Sprint(" MAX ", longest)
	}
	return text, func(rows []event, _, _ int) (all []evaluation) {
		for _, r := range rows {
			if len(all) == 0 || r.time >= all[len(all)-1].end {
				all = append(all, evaluation{start: r.time})
			}
			e := &all[len(all)-1]
			e.end = min(r.time+gap, e.start+longest)
			e.time, e.due, e.rows = e.end, ms(e.end), append(e.rows, r)
		}
		return all
	}
}

func windowBox(extent string) string {
	return "WINDOW [" + extent + "] (WINDOW_START() AS ?start) (WINDOW_END() AS ?end)" + columns + "GROUP BY ?k HAVING (?n != 3 || MIN(?i) = 1)"
}

// evaluations returns those of all groups that pass HAVING, in the order of emission.
func evaluations(define definition, events []event, reached int) (all []evaluation) {
	rank := map[int]int{}
	for k := range 3 {
		if rows := where(events, func(e event) bool { return e.k == k }); len(rows) > 0 {
			for _, e := range define(rows, events[len(events)-1].time, reached) {
				e.k, rank[k] = k, cmp.Or(rank[k], e.appeared, e.rows[0].i)
				all = append(all, e)
			}
		}
	}
	slices.SortFunc(all, func(a, b evaluation) int {
		return cmp.Or(cmp.Compare(a.due, b.due), a.prompt-b.prompt, a.time-b.time, a.start-b.start, rank[a.k]-rank[b.k])
	})
	return where(all, func(e evaluation) bool { return len(e.rows) != 3 || e.rows[0].i == 1 })
}

func TestWindowsEmitWhatTheirDefinitionsSayAndWhen(t *testing.T) {
	for name, draw := range windowKinds {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			extent, define := draw(t)
			events, reached := drawEvents(t)
			stop := rapid.Bool().Draw(t, "stop")
			expected := where(evaluations(define, events, reached), func(e evaluation) bool { return !stop || e.time <= reached })
			var lines []string
			for _, e := range expected {
				lines = append(lines, line(e.time, e.time > reached, append([]any{e.k, e.start, e.end}, summed(e.rows)...)...))
			}
			r := newRig(t, windowBox(extent), box.Box{StopAtEnd: stop}).play(t, events, reached)
			out := r.out
			require.Equal(t, lines, r.take(), extent)
			for i, e := range expected {
				if o := out[i]; e.prompt > 0 {
					require.Equal(t, []any{e.prompt, ms(e.time)}, []any{o.pushed, o.after})
				} else {
					require.True(t, o.before < e.due && e.due <= o.after, "%v came between %d and %d", o, o.before, o.after)
				}
			}
		}))
	}
}
