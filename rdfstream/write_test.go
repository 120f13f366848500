package rdfstream_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

func TestATimeThatWouldBeLostIsRefused(t *testing.T) {
	for want, e := range map[string]rdfstream.Element{
		"interval, which nothing describes": {Time: timestamp.Interval{Begin: 1e9, End: 5e9}},
		"clear Object":                      {Time: timestamp.At(5e9), Object: rdf.Literal("1970-01-01T00:00:01Z", "http://www.w3.org/2001/XMLSchema#dateTime")},
	} {
		var text strings.Builder
		e.Name = rdf.IRI("x:g")
		require.ErrorContains(t, rdfstream.NewNQuadsWriter(&text).Write(e), want)
		assert.Empty(t, text.String())
	}
}
