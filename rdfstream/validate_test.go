package rdfstream_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/streamtest"
	"github.com/rdfstream/rsp/rdfstream"
)

// short reads TriG in which @12 stands for a time with that many seconds.
func short(t *testing.T, text string) []rdfstream.Element {
	text = regexp.MustCompile(`@(\d\d)`).ReplaceAllString(text, `"2026-01-01T00:00:${1}Z"`)
	return streamtest.Read(t, "PREFIX : <http://example.org/> PREFIX time: <http://www.w3.org/2006/time#>\n"+text, rdfstream.ReadOptions{})
}

func TestValidateAgreesWithTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		orders, elements := streamtest.Orders(t), slices.Concat(streamtest.Graphs(t, "g")...)
		report, err := rdfstream.Validate(orders, rdfstream.Of(elements...))
		require.Equal(t, streamtest.IsStream(orders, elements), err == nil)
		require.Equal(t, err == nil, report.Late == 0)
		require.Equal(t, len(elements), report.Elements)
	})
}

func TestProfiles(t *testing.T) {
	for text, want := range map[string]rdfstream.Report{
		`:a :t @01 . :a {} :b :t @03 . :b {} :c :t @09 . :c {}`:                {Profile: rdfstream.Regular, Spacing: 2 * time.Second},
		`:a :t @01 . :a {} :b :t @03 . :b {} :c :t @06 . :c {}`:                {Profile: rdfstream.Distinct},
		`:a :t @01 . :a {} :b :t @01 . :b {}`:                                  {Profile: rdfstream.TimeSeries},
		`:a :t @01 . :a {} :b :t @02 . :b {} :a :t @03 . :a {}`:                {},
		`:a :t @01 ; :u @00 . :a { :s :p :o }`:                                 {},
		`:a :t "2026-01-01T00:00:00" . :a {}`:                                  {},
		`:a :t [ time:hasBeginning @01 ; time:hasEnd @02 ] . :a { :s :p :o } `: {},
	} {
		report, err := rdfstream.Validate(nil, rdfstream.Of(short(t, text)...))
		require.NoError(t, err, text)
		assert.Equal(t, want, rdfstream.Report{Profile: report.Profile, Spacing: report.Spacing}, text)
	}
}

func TestOneNameOnDifferentGraphsIsReported(t *testing.T) {
	report, err := rdfstream.Validate(nil, rdfstream.Of(short(t, `:a :t @01 . :a { :s :p 1, 2 } :a :t @02 . :a { :s :p 2, 1, 2 } :a :t @03 . :a { :s :p 3 }`)...))
	require.ErrorContains(t, err, "the name <http://example.org/a> is given to two different graphs")
	require.Equal(t, 1, report.Reused)
}

func TestIsomorphismIsOneRenamingAcrossTheStream(t *testing.T) {
	const original = `_:g :t @01 ; :by :me . _:g { _:x :p 1 } :h :t @01 . :h { _:x :p 2 }`
	for text, want := range map[string]bool{
		`:h :t @01 . :h { _:g :p 2 } _:x :t @01 ; :by :me . _:x { _:g :p 1 }`: true,
		original + ` :h :t @01 . :h { _:x :p 2 }`:                             true,
		`_:g :t @01 ; :by :me . _:g { _:x :p 1 } :h :t @01 . :h { _:y :p 2 }`: false,
		`_:g :t @01 ; :by :me . _:g { _:x :p 2 } :h :t @01 . :h { _:x :p 1 }`: false,
		`_:g :t @01 ; :by :me . _:g { _:x :p 1 } :h :t @02 . :h { _:x :p 2 }`: false,
		`_:g :t @01 ; :by :me . _:g { _:x :p 1 } :h :u @01 . :h { _:x :p 2 }`: false,
		`_:g :t @01 . _:g { _:x :p 1 } :h :t @01 . :h { _:x :p 2 }`:           false,
		original + ` :i :t @01 . :i { }`:                                      false,
	} {
		assert.Equal(t, want, rdfstream.Isomorphic(short(t, original), short(t, text)), text)
	}
	assert.False(t, rdfstream.Isomorphic( // the same quads, shared out differently
		short(t, `:g :t @01 . :g { :s :p 1 } :g :t @02 . :g { :s :p 2 }`),
		short(t, `:g :t @01 . :g { :s :p 2 } :g :t @02 . :g { :s :p 1 }`)))
}
