package timestamp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// parseNode reads _:t from statements such as "t hasEnd _:e; e inXSDDate 2026-01-01".
func parseNode(p Parser, statements string) (Reading, error) {
	var about []rdf.Triple
	for statement := range strings.SplitSeq(statements, ";") {
		words := strings.Fields(statement)
		t := rdf.Triple{Subject: rdf.Blank(words[0]), Predicate: rdf.IRI(owlTime + words[1]), Object: rdf.Literal(words[2], "")}
		if words[1] == "a" {
			t.Predicate = term.Type.Term()
		}
		if label, ok := strings.CutPrefix(words[2], "_:"); ok {
			t.Object = rdf.Blank(label)
		} else if name, ok := strings.CutPrefix(words[2], "time:"); ok {
			t.Object = rdf.IRI(owlTime + name)
		}
		about = append(about, t)
	}
	return p.Parse(rdf.Blank("t"), about)
}

const (
	begins = "t hasBeginning 2026-01-31T00:00:00Z; "
	start  = "2026-01-31T00:00:00Z"
)

func TestInstantNodes(t *testing.T) {
	for _, statements := range []string{
		"t inXSDDateTimeStamp " + start,
		"t a time:Instant; t inXSDDateTime 2026-01-31T00:00:00; other inXSDDateTime 1999-01-01T00:00:00",
		"t inXSDDate 2026-01-31",
		"t inXSDDate 2026-01-30; t inXSDDateTime 2026-01-30T19:00:00-05:00; t inXSDDateTimeStamp " + start,
		begins + "t hasXSDDuration PT0S",
	} {
		got, err := parseNode(Parser{}, statements)
		require.NoError(t, err, statements)
		assert.Equal(t, start, got.String(), statements)
	}
}

func TestIntervals(t *testing.T) {
	for _, c := range []struct{ statements, end, slip string }{
		{"t hasEnd 2026-02-01", "2026-02-01T00:00:00Z", ""},
		{"t hasEnd _:e; e inXSDDateTime 2026-02-01T00:00", "2026-02-01T00:00:00Z", slipNoSeconds},
		{"t hasEnd 2026-02-01; t hasXSDDuration PT24H", "2026-02-01T00:00:00Z", ""},
		{"t hasXSDDuration PT1.S", "2026-01-31T00:00:01Z", ""},
		{"t hasXSDDuration P1M", "2026-02-28T00:00:00Z", ""},
		{"t hasXSDDuration P2Y1M1DT1H1M1.5S", "2028-03-01T01:01:01.5Z", ""},
		{"t hasXSDDuration P2W", "2026-02-14T00:00:00Z", slipWeeks},
		{"t durationDescriptionDataType P2H", "2026-01-31T02:00:00Z", slipNoT},
		{"t hasDuration P1D2H30M", "2026-02-01T02:30:00Z", slipNoT},
		{"t hasDuration P30S", "2026-01-31T00:00:30Z", slipNoT},
		{"t hasDuration _:d; d numericDuration 1.5E0; d unitType time:unitDay", "2026-02-01T12:00:00Z", ""},
		{"t hasDuration _:d; d numericDuration 0.5; d unitType time:unitYear", "2026-07-31T00:00:00Z", ""},
		{"t hasDurationDescription _:d; d hours 010; d minutes 5", "2026-01-31T10:05:00Z", ""},
	} {
		got, err := parseNode(Parser{}, begins+c.statements)
		require.NoError(t, err, c.statements)
		assert.Equal(t, []string{start + "/" + c.end, c.slip}, []string{got.String(), got.Slip}, c.statements)
	}
}

func TestDaysFollowTheCalendarOfTheBeginning(t *testing.T) {
	berlin := Parser{Zone: zone(t, "Europe/Berlin")}
	for statements, end := range map[string]string{
		"t hasBeginning 2026-03-28T12:00:00; t hasXSDDuration P1D":       "2026-03-29T10:00:00Z",
		"t hasBeginning 2026-03-28T12:00:00; t hasXSDDuration PT24H":     "2026-03-29T11:00:00Z",
		"t hasBeginning 2026-03-28T12:00:00+01:00; t hasXSDDuration P1D": "2026-03-29T11:00:00Z",
		"t hasBeginning 2026-03-01T00:00:00+02:00; t hasXSDDuration P1M": "2026-03-31T22:00:00Z",
	} {
		got, err := parseNode(berlin, statements)
		require.NoError(t, err)
		assert.Equal(t, end, got.End.String(), statements)
	}
}

func TestMalformedNodes(t *testing.T) {
	for statements, cause := range map[string]string{
		"t a time:Instant":                                 "neither a date-time nor a beginning",
		"t hasEnd 2026-01-01":                              "neither a date-time nor a beginning",
		"t inXSDDateTime hello":                            `"hello" is not a time`,
		"t inXSDDateTime _:t":                              "not a literal",
		"t inXSDDate 2026-01-01; t inXSDDate 2026-01-02":   "two positions",
		"t hasBeginning _:t; t hasEnd _:t":                 "has no date-time",
		begins + "t a time:Interval":                       "has no end",
		begins + "t hasEnd 2026-01-30":                     "ends before it begins",
		begins + "t hasEnd 2026-02-01; t hasDuration P2D":  "its duration ends at 2026-02-02",
		begins + "t hasDuration -PT1H":                     "negative",
		begins + "t hasDuration P5M30S":                    "not a valid duration",
		begins + "t hasDuration P":                         "not a valid duration",
		begins + "t hasDuration P1DT":                      "not a valid duration",
		begins + "t hasDuration P280Y":                     "limit",
		begins + "t hasDuration P99999999999999999999Y":    "limit",
		begins + "t hasDuration PT2000000H120000000M":      "limit",
		begins + "t hasDuration _:d":                       "no length",
		begins + "t hasDuration _:d; d hours -1":           "not a valid number of hours",
		begins + "t hasDuration _:d; d hours 1; d hours 2": "two values",
		begins + "t hasDuration _:d; d months 0.5":         "whole number of months",
		begins + "t hasDuration _:d; d numericDuration 1":  "no unit",

		begins + "t hasDuration _:d; d numericDuration 1; d unitType time:unitAge": "not a known unit",
	} {
		_, err := parseNode(Parser{}, statements)
		assertRefused(t, err, cause, false)
	}
}
