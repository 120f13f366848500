package window_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
	"github.com/rdfstream/rsp/window"
)

func TestSlideHoldsWhatAQuerySees(t *testing.T) {
	const s = time.Second
	for text, spec := range map[string]window.Spec{
		"RANGE 4s STEP 2s":                        {Range: 4 * s, Step: 2 * s},
		"RANGE 1s STEP 3s OFFSET 1s CLOSED RIGHT": {Range: s, Step: 3 * s, Offset: s, Closed: window.Right},
		"FROM NOW-5s TO NOW-2s STEP 1s":           {Range: 5 * s, Lag: 2 * s, Step: s},
		"RANGE 1s STEP 1s REPORT EMPTY":           {Range: s, Step: s, ReportEmpty: true},
		`FROM "1970-01-01T00:00:03Z" STEP 2s`:     {Kind: window.Landmark, Start: streamtest.Second(3), Step: 2 * s},
		"RANGE 3s":                                {Range: 3 * s},
		"NOW":                                     {Kind: window.Now},
		"TIMESTAMPS 2":                            {Kind: window.Timestamps, Count: 2},
		"ELEMENTS 3 STEP 2":                       {Kind: window.Elements, Count: 3, Stride: 2},
		"RANGE TRIPLES 3":                         {Kind: window.Triples, Count: 3},
		"ALL":                                     {Kind: window.All},
	} {
		t.Run(text, rapid.MakeCheck(func(t *rapid.T) {
			var stream []rdfstream.Element
			for i := range rapid.IntRange(0, 8).Draw(t, "elements") {
				e := rdfstream.Element{Name: streamtest.IRI(fmt.Sprint(i)), Predicate: streamtest.Predicates[0], Time: streamtest.Time(t)}
				for j := range rapid.IntRange(0, 2).Draw(t, "triples") {
					e.Graph = append(e.Graph, rdf.Triple{Subject: streamtest.IRI(fmt.Sprint(i, "-", j)), Predicate: e.Name, Object: e.Name})
				}
				stream = append(stream, e)
			}
			stream = streamtest.Arrange(t, &partialorder.Bindings{}, stream)
			var got []string
			for evaluation, err := range window.Slide(nil, rdfstream.Of(stream...), spec, rdf.Term{}) {
				require.NoError(t, err)
				var subjects []string
				for _, e := range evaluation.Elements {
					for _, triple := range append(slices.Clone(e.Graph), e.Stamp()) {
						subjects = append(subjects, triple.Subject.Value())
					}
				}
				slices.Sort(subjects)
				got = append(got, fmt.Sprint(evaluation.Time, evaluation.Partial, subjects))
			}
			require.Equal(t, query(t, text, stream), got)
		}))
	}
}

func query(t *rapid.T, spec string, stream []rdfstream.Element) (evaluations []string) {
	text := `SELECT (GROUP_CONCAT(STR(?s)) AS ?all) FROM NAMED WINDOW <urn:w> ON <urn:s> [` + spec + `] { WINDOW <urn:w> { ?s ?p ?o } }`
	engine, err := rsp.Compile(text, func(r rsp.Result) error {
		evaluations = append(evaluations, fmt.Sprint(r.Time, r.Partial, " [", r.Rows[0][0].Value(), "]"))
		return nil
	}, nil)
	require.NoError(t, err)
	for _, e := range stream {
		require.NoError(t, engine.Push("urn:s", e))
	}
	require.NoError(t, engine.Close())
	return evaluations
}

func TestSlideFollowsOnePredicateAndRefusesLateElements(t *testing.T) {
	at := func(predicate, second int) rdfstream.Element {
		return rdfstream.Element{Name: rdf.Blank("g"), Predicate: streamtest.Predicates[predicate], Time: timestamp.At(streamtest.Second(second))}
	}
	var times []timestamp.Instant
	var failure error
	for evaluation, err := range window.Slide(nil, rdfstream.Of(at(0, 9), at(1, 2), at(0, 1), at(1, 4), at(1, 3)), window.Spec{Kind: window.Now}, streamtest.Predicates[1]) {
		if failure = err; err == nil {
			times = append(times, evaluation.Time)
		}
	}
	require.Equal(t, []timestamp.Instant{streamtest.Second(2)}, times)
	require.ErrorContains(t, failure, "the element at 1970-01-01T00:00:03Z is late")
}

func TestSlideRefusesSpecsThatNoQueryCanHave(t *testing.T) {
	for _, spec := range []window.Spec{{}, {Kind: 99}, {Kind: window.Elements}, {Range: 1, Step: -1}, {Kind: window.Now, Step: 1}, {Kind: window.Landmark}, {Kind: window.Landmark, Step: 1, Lag: 1}} {
		var failure error
		for _, failure = range window.Slide(nil, readings(), spec, rdf.Term{}) {
			break
		}
		require.ErrorContains(t, failure, "correct its Spec", spec)
	}
}

func TestKindsAndSidesAreThoseOfTheEngine(t *testing.T) {
	for public, own := range map[window.Kind]slide.Kind{
		window.Range: slide.Range, window.Now: slide.Now, window.Landmark: slide.Landmark, window.Timestamps: slide.Timestamps,
		window.Elements: slide.Elements, window.Triples: slide.Triples, window.All: slide.All,
	} {
		require.Equal(t, own, slide.SpecOf(window.Spec{Kind: public}).Kind)
	}
	for public, own := range map[window.Side]slide.Side{0: slide.Unspecified, window.Left: slide.Left, window.Right: slide.Right} {
		require.Equal(t, own, slide.SpecOf(window.Spec{Closed: public}).Closed)
	}
}
