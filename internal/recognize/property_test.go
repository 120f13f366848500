package recognize_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/timestamp"
)

func drawEvents(t *rapid.T) []event {
	events, now := make([]event, 20-rapid.IntRange(0, 19).Draw(t, "fewer")), 0
	keys := rapid.IntRange(1, 3).Draw(t, "keys")
	if keys == 1 {
		events = events[:min(len(events), 12)]
	}
	for i := range events {
		now += rapid.SampledFrom([]int{1, 0, 1, 1, 3}).Draw(t, "gap")
		events[i] = event{rapid.IntRange(1, keys).Draw(t, "k"), rapid.SampledFrom([]int{1, 0, 2, 3, 1, -1}).Draw(t, "x"), now}
	}
	return events
}

// A model says what the naive matcher would emit at each moment.
type model struct {
	*query
	keys []int
	rows map[int][]event
	told map[[2]int]bool
}

func (m *model) add(e event) {
	if m.rows[e.k] == nil {
		m.keys = append(m.keys, e.k)
	}
	m.rows[e.k] = append(m.rows[e.k], e)
}

func (m *model) news(now int, ended bool) (texts []string) {
	var all []found
	for _, k := range m.keys {
		results := slices.DeleteFunc(m.certain(m.rows[k], now, ended), func(f found) bool { return m.told[[2]int{k, f.start}] })
		slices.SortStableFunc(results, func(a, b found) int { return cmp.Compare(a.ready, b.ready) })
		for _, f := range results {
			all, m.told[[2]int{k, f.start}] = append(all, f), true
		}
	}
	if ended {
		slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.first, b.first) })
	}
	for _, f := range all {
		texts = append(texts, f.text)
	}
	return texts
}

// check gives each of rapid's cases several queries, since one is so quick.
func check(t *testing.T, property func(*rapid.T, *query, []event)) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			property(t, drawQuery(t), drawEvents(t))
		}
	})
}

func TestEmitsWhatBacktrackingFindsAsSoonAsItIsCertain(t *testing.T) {
	check(t, func(t *rapid.T, q *query, events []event) {
		r, m, now := start(t, q.String()), &model{query: q, rows: map[int][]event{}, told: map[[2]int]bool{}}, 0
		tick := func(until int) {
			for now < until {
				now++
				require.NoError(t, r.in.Advance(instant(now)))
				require.Equal(t, m.news(now, false), r.take(), "%v over %v at %d", q, events, now)
			}
		}
		for _, e := range events {
			tick(e.t)
			m.add(e)
			require.NoError(t, r.send(e))
			require.Equal(t, m.news(now, false), r.take(), "%v over %v after %v", q, events, e)
		}
		tick(now + rapid.SampledFrom([]int{0, 2, 11}).Draw(t, "wait"))
		if q.within > 0 && now >= events[len(events)-1].t+q.within {
			require.Equal(t, instant(now), r.Box.Out.Frontier(), "%v over %v holds time back for nothing", q, events)
		}
		require.NoError(t, r.in.Advance(timestamp.Max))
		require.Equal(t, m.news(now, true), r.take(), "%v over %v at the end", q, events)
		require.Zero(t, r.Held)
	})
}

func TestMovesOfTheFrontierChangeNothing(t *testing.T) {
	check(t, func(t *rapid.T, q *query, events []event) {
		fine := start(t, q.String())
		for _, e := range events {
			for back := 4; back > 0; back-- {
				require.NoError(t, fine.in.Advance(instant(e.t-back)+1))
			}
			require.NoError(t, fine.send(e))
		}
		require.NoError(t, fine.in.Advance(timestamp.Max))
		coarse := run(t, q.String(), events)
		require.Equal(t, coarse.rows, fine.rows, "%v over %v", q, events)
		require.Equal(t, coarse.frontiers, fine.frontiers, "%v over %v", q, events)
	})
}

func TestInterleavedKeysEqualEachKeyAlone(t *testing.T) {
	check(t, func(t *rapid.T, q *query, events []event) {
		together := run(t, q.String(), events).rows
		for k := 1; k <= 3; k++ {
			alone := start(t, q.String())
			require.NoError(t, alone.send(slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.k != k })...))
			require.NoError(t, alone.in.End(instant(events[len(events)-1].t)))
			own := slices.DeleteFunc(slices.Clone(together), func(text string) bool { return strings.Fields(text)[1] != strconv.Itoa(k) })
			require.Equal(t, strings.Join(alone.rows, "\n"), strings.Join(own, "\n"), "%v over %v", q, events)
		}
	})
}
