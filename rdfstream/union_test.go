package rdfstream_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

func collect(t require.TestingT, s rdfstream.Stream) []rdfstream.Element {
	elements, err := rdfstream.Collect(s)
	require.NoError(t, err)
	return elements
}

func TestUnionIsAStreamOfEachElementOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		orders, common := streamtest.Orders(t), streamtest.Graphs(t, "common")
		var streams []rdfstream.Stream
		var all []rdfstream.Element
		stamps := map[string]bool{}
		for i := range rapid.IntRange(0, 3).Draw(t, "streams") {
			elements := slices.Concat(streamtest.InOrder(t, orders, append(streamtest.Graphs(t, fmt.Sprint("s", i, "g")), common...))...)
			streams, all = append(streams, rdfstream.Of(elements...)), append(all, elements...)
			for _, e := range elements {
				stamps[e.Stamp().String()] = true
			}
		}
		union := collect(t, rdfstream.Union(orders, streams...))
		require.True(t, streamtest.IsStream(orders, union))
		require.Len(t, union, len(stamps))
		require.True(t, rdfstream.Isomorphic(all, union))

		var text strings.Builder
		writer := rdfstream.NewTriGWriter(&text, nil)
		for _, e := range union {
			require.NoError(t, writer.Write(e))
		}
		back := streamtest.Read(t, text.String(), rdfstream.ReadOptions{})
		require.True(t, streamtest.IsStream(orders, back), text.String())
		require.True(t, rdfstream.Isomorphic(union, back), text.String())
	})
}

func TestMergeIsTheUnionOfStreamsRenamedApart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		orders := streamtest.Orders(t)
		a := streamtest.Arrange(t, orders, slices.Concat(streamtest.Graphs(t, "a")...))
		b := streamtest.Arrange(t, orders, slices.Concat(streamtest.Graphs(t, "b")...))
		merged := collect(t, rdfstream.Merge(orders, rdfstream.Of(a...), rdfstream.Of(b...)))
		require.True(t, streamtest.IsStream(orders, merged))
		require.Len(t, merged, len(a)+len(b))
		require.True(t, rdfstream.Isomorphic(append(streamtest.Rename(a, "other"), b...), merged))
	})
}

func at(name string, second int) rdfstream.Element {
	return rdfstream.Element{Name: streamtest.IRI(name), Time: timestamp.At(streamtest.Second(second))}
}

func TestUnionOfEndlessStreamsReadsOnlyWhatItNeeds(t *testing.T) {
	read := 0
	endless := func(from int) rdfstream.Stream {
		return func(yield func(rdfstream.Element, error) bool) {
			for second := from; yield(at("g", second), nil); second += 2 {
				read++
			}
		}
	}
	next := 0
	for e, err := range rdfstream.Union(nil, endless(0), endless(1)) {
		require.NoError(t, err)
		require.Equal(t, streamtest.Second(next), e.Time.End)
		if next++; next == 100 {
			break
		}
	}
	require.LessOrEqual(t, read, 100)
}

func TestUnionFailsWithItsInputs(t *testing.T) {
	elements, err := rdfstream.Collect(rdfstream.Union(nil, rdfstream.Of(at("a", 1)), rdfstream.Of(at("b", 3), at("c", 2))))
	require.Len(t, elements, 2)
	require.ErrorContains(t, err, "stream 2: the element at 1970-01-01T00:00:02Z is late")

	broken := errors.New("broken")
	_, err = rdfstream.Collect(rdfstream.Merge(nil, rdfstream.Of(at("a", 1)), func(yield func(rdfstream.Element, error) bool) { yield(rdfstream.Element{}, broken) }))
	require.ErrorIs(t, err, broken)
}

func TestSharedLabelsMeanOneNodeInEverySyntax(t *testing.T) {
	documents := map[string]string{
		"trig":   `_:g <http://www.w3.org/ns/prov#generatedAtTime> "2026-01-01T00:00:00Z" . _:g { }`,
		"jsonld": `{"@id": "_:g", "http://www.w3.org/ns/prov#generatedAtTime": "2026-01-01T00:00:00Z", "@graph": []}`,
	}
	for share, want := range map[bool]int{true: 1, false: 2} {
		var streams []rdfstream.Stream
		for format, text := range documents {
			streams = append(streams, rdfstream.Of(streamtest.Read(t, text, rdfstream.ReadOptions{Format: format, ShareLabels: share})...))
		}
		require.Len(t, collect(t, rdfstream.Union(nil, streams...)), want)
		require.Len(t, collect(t, rdfstream.Merge(nil, streams...)), 2)
	}
}
