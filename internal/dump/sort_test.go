package dump_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/dump"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
)

func sorted(t require.TestingT, space dump.Space, source streamio.Source) (elements []rdfstream.Element, static int) {
	sorter := dump.NewSorter(space)
	defer sorter.Close()
	_, err := sorter.Add(source)
	require.NoError(t, err)
	require.NoError(t, sorter.Each(func(triples []term.Triple) error {
		static += len(triples)
		return nil
	}, streamtest.Into(&elements)))
	return elements, static
}

func TestAnyOrderOfQuadsGivesTheStream(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var want []rdfstream.Element
		var lines []string
		for _, g := range streamtest.Graphs(t, "g") {
			if len(g[0].Graph) == 0 {
				continue // N-Quads has no empty graphs
			}
			want = append(want, g...)
			for _, triple := range append(slices.Clone(g[0].Annotations), g[0].Stamp()) {
				lines = append(lines, triple.String())
			}
			for _, triple := range g[0].Graph {
				lines = append(lines, rdf.Quad{Triple: triple, Graph: g[0].Name}.String())
			}
		}
		static := rapid.IntRange(0, 2).Draw(t, "static") * min(1, len(want))
		for i := range static {
			lines = append(lines, fmt.Sprintf("_:static%d <urn:p> _:static0 .", i))
		}
		if lines = rapid.Permutation(lines).Draw(t, "lines"); rapid.Bool().Draw(t, "by subject") {
			slices.Sort(lines)
		}
		source := streamtest.Source(strings.Join(lines, "\n"), "nquads")
		if static > 0 {
			source.Framing.Static = func([]term.Triple) error { return nil }
		}
		split := rapid.Bool().Draw(t, "every predicate named")
		for _, p := range streamtest.Predicates {
			if split {
				source.Framing.Tracks = append(source.Framing.Tracks, framing.Track{term.Encode(p)})
			}
		}
		got, gotStatic := sorted(t, dump.Space{Memory: rapid.SampledFrom([]int{1 << 10, 1 << 20}).Draw(t, "memory"), Dir: dir}, source)
		require.Len(t, got, len(want))
		require.Equal(t, static, gotStatic)
		require.True(t, rdfstream.Isomorphic(want, got))
		if !split {
			got = slices.CompactFunc(got, func(a, b rdfstream.Element) bool { return a.Name == b.Name })
		}
		require.True(t, streamtest.IsStream(&partialorder.Bindings{}, got))
	})
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestTiesKeepTheOrderOfTheirTimestamps(t *testing.T) {
	type stamped struct{ name, day int }
	var want []stamped
	var stamps, graphs string
	for i := range 60 {
		s := stamped{i * 7 % 60, 1 + i*i%3}
		want = append(want, s)
		stamps += fmt.Sprintf("<urn:%d> <urn:at> \"1970-01-0%d\" .\n", s.name, s.day)
		graphs += fmt.Sprintf("<urn:%d> { <urn:s> <urn:p> %d }\n", i, i)
	}
	slices.SortStableFunc(want, func(a, b stamped) int { return cmp.Compare(a.day, b.day) })
	elements, _ := sorted(t, dump.Space{Memory: 2 << 10, Dir: t.TempDir()}, streamtest.Source(graphs+stamps, "trig"))
	require.Len(t, elements, len(want))
	for i, e := range elements {
		require.Equal(t, fmt.Sprint("urn:", want[i].name), e.Name.Value())
		require.Equal(t, fmt.Sprint(want[i].name), e.Graph[0].Object.Value())
	}
}

func TestSubjectsTakeTheirBlankNodesEvenInCycles(t *testing.T) {
	source := streamtest.Source(`
		_:y <urn:p> _:x .
		<urn:b> <urn:at> "2026-01-01" .
		<urn:a> <urn:at> "2026-01-02" .
		<urn:b> <urn:p> 1 .
		_:x <urn:p> _:y .
		<urn:a> <urn:p> _:x .
		<urn:b> <urn:p> _:y .`, "turtle")
	source.Framing.Tracks = []framing.Track{{term.Make(term.IRI, "urn:at")}}
	got, _ := sorted(t, dump.Space{Memory: 1 << 20, Dir: t.TempDir()}, source)
	require.True(t, rdfstream.Isomorphic(streamtest.Read(t, `
		<urn:b> <urn:at> "2026-01-01" . <urn:b> { <urn:b> <urn:at> "2026-01-01" ; <urn:p> 1, _:y . _:x <urn:p> _:y . _:y <urn:p> _:x }
		<urn:a> <urn:at> "2026-01-02" . <urn:a> { <urn:a> <urn:at> "2026-01-02" ; <urn:p> _:x . _:x <urn:p> _:y . _:y <urn:p> _:x }`,
		rdfstream.ReadOptions{}), got))
}
