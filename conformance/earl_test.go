package conformance_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/conformance"
	"github.com/rdfstream/rsp/rdfstream"
)

func TestEARLIsTurtleWhateverTheMessages(t *testing.T) {
	var text bytes.Buffer
	require.NoError(t, conformance.Report{
		Engine: `"my engine" 100%`, Version: "v1", Date: time.Unix(60, 0),
		Outcomes: []conformance.Outcome{
			{Test: conformance.Test{IRI: "x:good"}},
			{Test: conformance.Test{IRI: "x:bad"}, Err: errors.New("two\nlines \"\\ \x00 \xff")},
			{Test: conformance.Test{Name: "no IRI"}, Err: conformance.ErrNotApplicable},
		},
	}.WriteEARL(&text))

	values := map[string][]string{}
	for q, err := range rdfstream.Quads(&text, rdfstream.ReadOptions{Format: "turtle"}) {
		require.NoError(t, err)
		name := q.Predicate.Value()[strings.LastIndexAny(q.Predicate.Value(), "#/")+1:]
		values[name] = append(values[name], strings.TrimPrefix(q.Object.Value(), "http://www.w3.org/ns/earl#"))
	}
	assert.Equal(t, []string{"passed", "failed", "inapplicable"}, values["outcome"])
	assert.Equal(t, []string{"x:good", "x:bad"}, values["test"][:2])
	assert.Equal(t, []string{"no IRI"}, values["title"])
	assert.Equal(t, []string{"two\nlines \"\\ \x00 \uFFFD", "not applicable"}, values["info"])
	assert.Equal(t, []string{"rsp conformance", `"my engine" 100%`}, values["name"])
	assert.Equal(t, []string{"v1"}, values["revision"])
	assert.Equal(t, "1970-01-01T00:01:00Z", values["date"][0])
}
