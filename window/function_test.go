package window_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
	"github.com/rdfstream/rsp/window"
)

// A function is a window function, with its definition for one element of a stream.
type function struct {
	apply func(rdfstream.Stream) rdfstream.Stream
	holds func(stream []rdfstream.Element, e rdfstream.Element) bool
}

func chosen(t *rapid.T) []rdf.Term {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(streamtest.Predicates), 1, 3, rdf.Term.Value).Draw(t, "chosen")
}

func timeBased(t *rapid.T, orders *partialorder.Bindings) function {
	var spans []window.Span
	for _, p := range chosen(t) {
		bound := rapid.Ptr(rapid.Custom(streamtest.Time), true)
		spans = append(spans, window.Span{Predicate: p, From: bound.Draw(t, "from"), To: bound.Draw(t, "to"), OpenFrom: rapid.Bool().Draw(t, "open"), OpenTo: rapid.Bool().Draw(t, "open")})
	}
	return function{
		func(s rdfstream.Stream) rdfstream.Stream { return window.Between(orders, s, spans...) },
		func(_ []rdfstream.Element, e rdfstream.Element) bool {
			order := orders.Of(e.Predicate.Value())
			return slices.ContainsFunc(spans, func(s window.Span) bool {
				return s.Predicate == e.Predicate &&
					(s.From == nil || partialorder.Less(order, *s.From, e.Time) || *s.From == e.Time && !s.OpenFrom) &&
					(s.To == nil || partialorder.Less(order, e.Time, *s.To) || *s.To == e.Time && !s.OpenTo)
			})
		},
	}
}

func countBased(t *rapid.T, orders *partialorder.Bindings) function {
	var anchors []window.Anchor
	for _, p := range chosen(t) {
		anchors = append(anchors, window.Anchor{Predicate: p, Time: streamtest.Time(t), Count: rapid.IntRange(0, 3).Draw(t, "count"), After: rapid.Bool().Draw(t, "after")})
	}
	return function{
		func(s rdfstream.Stream) rdfstream.Stream { return window.Nearest(orders, s, anchors...) },
		func(stream []rdfstream.Element, e rdfstream.Element) bool {
			return slices.ContainsFunc(anchors, func(a window.Anchor) bool {
				order, low, high := orders.Of(a.Predicate.Value()), e.Time, a.Time
				if a.After {
					low, high = high, low
				}
				between := map[timestamp.Interval]bool{}
				for _, other := range stream {
					if other.Predicate == a.Predicate && other.Time != e.Time && order.LessEq(low, other.Time) && order.LessEq(other.Time, high) {
						between[other.Time] = true
					}
				}
				return a.Predicate == e.Predicate && order.LessEq(low, high) && len(between) < a.Count
			})
		},
	}
}

func (f function) of(t *rapid.T, elements []rdfstream.Element) []rdfstream.Element {
	got, err := rdfstream.Collect(f.apply(rdfstream.Of(elements...)))
	require.NoError(t, err)
	return got
}

func forAll(t *testing.T, property func(*rapid.T, *partialorder.Bindings, function, []rdfstream.Element)) {
	for name, draw := range map[string]func(*rapid.T, *partialorder.Bindings) function{"Between": timeBased, "Nearest": countBased} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			orders := streamtest.Orders(t)
			elements := slices.Concat(slices.Concat(streamtest.Graphs(t, "a"), streamtest.Graphs(t, "b"), streamtest.Graphs(t, "c"))...)
			property(t, orders, draw(t, orders), streamtest.Arrange(t, orders, elements))
		}))
	}
}

func TestTheResultIsTheDefinedSubstream(t *testing.T) {
	forAll(t, func(t *rapid.T, _ *partialorder.Bindings, f function, stream []rdfstream.Element) {
		var want []rdfstream.Element
		for _, e := range stream {
			if f.holds(stream, e) {
				want = append(want, e)
			}
		}
		require.Equal(t, want, f.of(t, stream))
	})
}

func TestTheResultIsAStreamWithoutGaps(t *testing.T) {
	forAll(t, func(t *rapid.T, orders *partialorder.Bindings, f function, stream []rdfstream.Element) {
		got := f.of(t, stream)
		require.True(t, streamtest.IsStream(orders, got))
		for _, e := range stream {
			order, in, above, below := orders.Of(e.Predicate.Value()), false, false, false
			for _, held := range got {
				if held.Predicate == e.Predicate {
					in, above, below = in || held.Name == e.Name, above || order.LessEq(held.Time, e.Time), below || order.LessEq(e.Time, held.Time)
				}
			}
			require.Equal(t, above && below, in, e.Stamp())
		}
	})
}

func TestIsomorphicStreamsGiveIsomorphicWindows(t *testing.T) {
	forAll(t, func(t *rapid.T, orders *partialorder.Bindings, f function, stream []rdfstream.Element) {
		other := streamtest.Arrange(t, orders, streamtest.Rename(stream, "other"))
		require.True(t, rdfstream.Isomorphic(stream, other))
		require.True(t, rdfstream.Isomorphic(f.of(t, stream), f.of(t, other)))
	})
}

func TestAPredicateIsChosenOnce(t *testing.T) {
	_, err := rdfstream.Collect(window.Between(nil, readings(), window.Span{}, window.Span{Predicate: streamtest.Predicates[0]}))
	require.ErrorContains(t, err, "chosen twice")
	_, err = rdfstream.Collect(window.Nearest(nil, readings(), window.Anchor{}, window.Anchor{After: true}))
	require.ErrorContains(t, err, "chosen twice")
}
