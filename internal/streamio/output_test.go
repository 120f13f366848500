package streamio_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
)

func TestAStreamSurvivesAnyChainOfSyntaxes(t *testing.T) {
	syntaxes := rapid.SampledFrom([]string{streamio.TriG, streamio.NQuads, streamio.JSONLD, streamio.JSONLDLines})
	rapid.Check(t, func(t *rapid.T) {
		graphs := streamtest.InOrder(t, &partialorder.Bindings{}, streamtest.Graphs(t, "g"))
		original := slices.Concat(graphs...)
		var text strings.Builder
		syntax := streamio.TriG
		out := streamio.NewOutput(&text, syntax, nil)
		for _, g := range graphs {
			require.NoError(t, out.Write(streamtest.Encode(g)))
		}
		for _, next := range rapid.SliceOfN(syntaxes, 3, 3).Draw(t, "syntaxes") {
			require.NoError(t, out.Close())
			if slices.ContainsFunc(out.Doubts(), func(d *diag.Error) bool { return strings.HasPrefix(d.Cause, "N-Quads cannot") }) {
				return
			}
			source := streamtest.Source(text.String(), syntax)
			for _, flag := range out.Flags(nil) {
				at := slices.IndexFunc(streamtest.Predicates, func(p rdf.Term) bool { return framing.Show(term.Encode(p)) == flag.Value })
				source.Framing.Tracks = append(source.Framing.Tracks, framing.Track{term.Encode(streamtest.Predicates[at])})
			}
			var back []rdfstream.Element
			_, err := source.Read(streamtest.Into(&back))
			require.NoError(t, err, text.String())
			require.Len(t, back, len(original), text.String())
			require.True(t, rdfstream.Isomorphic(original, back), text.String())

			text.Reset()
			syntax, out = next, streamio.NewOutput(&text, next, nil)
			if _, err := source.Read(out.Write); err != nil {
				require.Equal(t, streamio.JSONLDLines, next)
				require.ErrorContains(t, err, "occurs in two elements")
				return
			}
		}
	})
}

func TestUnitsAreNamedAsTheFlagTakesThem(t *testing.T) {
	for unit, want := range map[time.Duration]string{1: "ns", time.Microsecond: "us", time.Millisecond: "ms", time.Second: "s", time.Minute: "m", time.Hour: "h"} {
		assert.Equal(t, want, streamio.UnitName(unit))
	}
}
