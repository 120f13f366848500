package connector

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/timestamp"
)

// A producer writes in the order of time, to any partition. However fetches are cut, delayed and
// interleaved with that, all must leave in that order, even if a drained partition is idle at once.
func TestAMergeRestoresTheOrderOfOneProducer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type answer struct {
			times   []int
			drained time.Time
		}
		var m merge
		for range rapid.IntRange(1, 4).Draw(t, "lanes") {
			m.lanes = append(m.lanes, &lane{frontier: timestamp.Min})
		}
		backlogs, underWay, clock := make([][]int, len(m.lanes)), make([]*answer, len(m.lanes)), time.Unix(1, 0)
		var written, left []int
		fetch := func(i, most int) {
			if clock = clock.Add(1); underWay[i] == nil {
				n := min(most, len(backlogs[i]))
				if underWay[i], backlogs[i] = (&answer{times: backlogs[i][:n]}), backlogs[i][n:]; len(backlogs[i]) == 0 {
					underWay[i].drained = clock
				}
				return
			}
			for _, at := range underWay[i].times {
				m.push(m.lanes[i], entry{Message: Message{Time: time.Unix(int64(at), 0)}, at: timestamp.Instant(at), timed: true, came: clock})
			}
			m.lanes[i].drained, underWay[i] = underWay[i].drained, nil
			for next, ok := m.pop(); ok; next, ok = m.pop() {
				left = append(left, int(next.Time.Unix()))
			}
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 1000), 20, 200).Draw(t, "steps") {
			if i := step % len(m.lanes); step/4%3 == 0 {
				backlogs[i], written = append(backlogs[i], len(written)/2), append(written, len(written)/2)
			} else {
				fetch(i, step/12%4)
			}
		}
		for i := range 8 * len(m.lanes) {
			fetch(i%len(m.lanes), len(written))
		}
		require.True(t, slices.Equal(written, left), "%v", left)
	})
}
