package order_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

func element(line int, begin, end timestamp.Instant) *framing.Element {
	return &framing.Element{Predicate: term.GeneratedAtTime, Time: timestamp.Interval{Begin: begin, End: end}, Pos: diag.Pos{Line: line}}
}

// refused is the definition for instants.
func refused(policy order.Policy, accepted []*framing.Element, t timestamp.Instant) bool {
	newest, later := timestamp.Min, 0
	for _, e := range accepted {
		if newest = max(newest, e.Time.End); e.Time.End > t {
			later++
		}
	}
	jumps := policy.MaxJump > 0 && len(accepted) > 0 && t > newest.Add(policy.MaxJump)
	return jumps || t < newest.Add(-policy.Lateness) && later > policy.Slack
}

func TestInstantsAreRefusedAndSortedByTheDefinition(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		policy := order.Policy{Lateness: time.Duration(r.IntN(2) * r.IntN(6)), Slack: r.IntN(2) * r.IntN(4), MaxJump: time.Duration(r.IntN(2) * r.IntN(9))}
		var accepted, released []*framing.Element
		promised := timestamp.Min
		s := order.New(policy, func(e *framing.Element) {
			require.GreaterOrEqual(t, e.Time.End, promised, "seed %d: released below the frontier", seed)
			released = append(released, new(*e))
		})
		for i := range 30 {
			at := timestamp.Instant(i + r.IntN(8))
			e := element(i, at, at)
			if r.IntN(2) == 0 {
				s.Expect(e)
			}
			want := refused(policy, accepted, at)
			require.Equal(t, want, s.Push(e) != nil, "seed %d, element %d", seed, i)
			if promised = s.Frontier(); !want {
				accepted = append(accepted, e)
			}
		}
		s.Advance(timestamp.Max)
		slices.SortStableFunc(accepted, func(a, b *framing.Element) int { return cmp.Compare(a.Time.End, b.Time.End) })
		require.Equal(t, accepted, released, "seed %d", seed)
	}
}

func TestIntervalsAreLateOnlyBelowAnEarlierOne(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		o := []partialorder.Order{partialorder.Chronological, partialorder.Bounds, partialorder.Unordered}[seed%3]
		var orders partialorder.Bindings
		require.NoError(t, orders.Bind(term.GeneratedAtTime.Value(), o))
		var accepted []timestamp.Interval
		var ends []timestamp.Instant
		s := order.New(order.Policy{Orders: &orders}, func(e *framing.Element) { ends = append(ends, e.Time.End) })
		for i := range 20 {
			begin := timestamp.Instant(i + r.IntN(5))
			e := element(i, begin, begin+timestamp.Instant(r.IntN(5)))
			late := slices.ContainsFunc(accepted, func(earlier timestamp.Interval) bool { return e.Time != earlier && o.LessEq(e.Time, earlier) })
			require.Equal(t, late, s.Push(e) != nil, "seed %d, element %d", seed, i)
			if !late {
				accepted = append(accepted, e.Time)
			}
		}
		s.Advance(timestamp.Max)
		require.Len(t, ends, len(accepted))
		require.True(t, slices.IsSorted(ends), "seed %d", seed)
	}
}

func TestAJumpCountsFromTheLatestHeartbeat(t *testing.T) {
	s := order.New(order.Policy{MaxJump: 10}, func(*framing.Element) {})
	require.Nil(t, s.Push(element(1, 0, 0)))
	s.Advance(100)
	require.Nil(t, s.Push(element(2, 105, 105)))
	require.ErrorContains(t, s.Push(element(3, 116, 116)), "ahead of the newest")
}
