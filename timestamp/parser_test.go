package timestamp

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/testenv"
	"github.com/rdfstream/rsp/rdf"
)

func init() { testenv.Seed() }

func xsd(text, datatype string) rdf.Term { return rdf.Literal(text, term.XSD+datatype) }

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	require.NoError(t, err)
	return location
}

func assertRefused(t *testing.T, err error, cause string, isNotTime bool) {
	t.Helper()
	var d *diag.Error
	require.ErrorAs(t, err, &d, cause)
	assert.Contains(t, d.Cause, cause)
	assert.NotEmpty(t, d.Remedy)
	assert.Equal(t, isNotTime, errors.Is(err, ErrNotTime), d.Cause)
}

func TestLiterals(t *testing.T) {
	const noon, midnight = "2026-01-01T12:00:00Z", "2026-01-01T00:00:00Z"
	for _, c := range []struct {
		text, datatype, want string
		zoned                bool
		slip                 string
	}{
		{noon, "dateTime", noon, true, ""},
		{noon, "dateTimeStamp", noon, true, ""},
		{noon, "string", noon, true, ""},
		{"2026-01-01T12:00:00", "dateTime", noon, false, ""},
		{"2026-01-01T08:30:00-03:30", "dateTime", noon, true, ""},
		{"2025-12-31T24:00:00.0Z", "dateTime", midnight, true, ""},
		{"2026-01-01T12:00:00.000000000000Z", "dateTime", noon, true, ""},
		{"2026-01-01", "date", midnight, false, ""},
		{"2026-01-01Z", "string", midnight, true, ""},
		{"2026-01-01-12:00", "date", noon, true, ""},
		{"2024-02-29", "date", "2024-02-29T00:00:00Z", false, ""},
		{"2026-01-01T12:00:00.1234567899Z", "dateTime", "2026-01-01T12:00:00.123456789Z", true, slipPrecision},
		{"2026-01-01T12:00:00,25Z", "dateTime", "2026-01-01T12:00:00.25Z", true, slipComma},
		{"2026-01-01 12:00:00", "string", noon, false, slipSpaceForT},
		{"2026-01-01t12:00:00Z", "dateTime", noon, true, slipLowerCase},
		{"2026-01-01T12:00:00z", "dateTime", noon, true, slipLowerCase},
		{"2026-01-01T14:00:00+02", "dateTime", noon, true, slipOffset},
		{"2026-01-01T14:30:00+0230", "dateTime", noon, true, slipOffset},
		{"2026-01-01T14:00:00 +02:00", "dateTime", noon, true, slipOffset},
		{"2026-01-01T12:00:00 UTC", "dateTime", noon, true, slipOffset},
		{"2026-01-01T13:00+01:00", "dateTime", noon, true, slipNoSeconds},
		{" " + noon + "\n", "string", noon, true, slipSpaces},
		{"2026-01-01T12:00:00", "dateTimeStamp", noon, false, slipNoZone},
		{"2026-01-01", "dateTime", midnight, false, slipNoClock},
		{noon, "datetime", noon, true, slipDatatype},
	} {
		got, err := Parser{}.Parse(xsd(c.text, c.datatype), nil)
		require.NoError(t, err, c.text)
		assert.Equal(t, []any{c.want, c.zoned, false, c.slip}, []any{got.String(), got.Zoned, got.Integer, got.Slip}, c.text)
	}
}

func TestMalformedLiterals(t *testing.T) {
	for text, cause := range map[string]string{
		"2026-13-01T00:00:00Z":      "no month 13",
		"2026-02-29":                "February 2026 has no day 29",
		"2026-01-00":                "no day 0",
		"2026-01-01T24:00:00.1Z":    "ends at 24:00:00",
		"2026-01-01T00:60:00Z":      "no minute 60",
		"2016-12-31T23:59:60Z":      "no second 60",
		"2026-01-01T00:00:00+14:01": "at most 14 hours",
		"2026-01-01T00:00:00+01:60": "not a valid date",
		"2026-01-01T00:00:00.Z":     "not a valid date",
		"2026-01-01T00:00:00 CST":   "not a valid date",
		"2026-01-01T":               "not a valid date",
		"2026-01-01-05":             "not a valid date",
		"2026-1-1":                  "not a valid date",
		"2026/01/02":                "not a valid date",
		"20260101T000000Z":          "not a valid date",
		"03/04/2026":                "ambiguous",
		"3.4.2026 10:00":            "ambiguous",
		"0001-01-01T00:00:00Z":      "limit",
		"9999-12-31":                "limit",
		"12026-01-01T00:00:00Z":     "limit",
	} {
		for _, datatype := range []string{"string", "dateTime"} {
			_, err := Parser{}.Parse(xsd(text, datatype), nil)
			assertRefused(t, err, cause, false)
			assert.ErrorContains(t, err, text)
		}
	}
	for object, cause := range map[rdf.Term]string{
		xsd("hello", "dateTime"):           "not a valid date",
		xsd("", "date"):                    "not a valid date",
		xsd("2026-01-01T10:00:00", "date"): "has a time of day",
	} {
		_, err := Parser{}.Parse(object, nil)
		assertRefused(t, err, cause, false)
	}
}

func TestTermsThatAreNoTime(t *testing.T) {
	for _, object := range []rdf.Term{
		xsd("hello", "string"), xsd("", "string"), xsd("1700000000000", "string"), xsd("10.0.12.1", "string"),
		xsd("0123-456789", "string"), xsd("5", "integer"), xsd("5.5", "decimal"), xsd("12:00:00", "time"),
		rdf.LangString("2026-01-01", "en"), rdf.IRI("http://example.org/a"), rdf.Blank("b"), {},
	} {
		_, err := Parser{}.Parse(object, nil)
		assertRefused(t, err, "is not a time", true)
	}
}

func TestErrorsOutliveTheBuffer(t *testing.T) {
	for _, text := range []string{"hello", "2026-13-01"} {
		buffer := term.Bytes(term.Make(term.String, text))
		_, err := Parser{}.Parse(buffer.View().Term(), nil)
		clear(buffer)
		assert.ErrorContains(t, err, text)
	}
}

func TestIntegers(t *testing.T) {
	millis := Parser{Unit: time.Millisecond}
	for object, want := range map[rdf.Term]Instant{
		xsd("1767225600000", "long"): 1767225600e9,
		xsd("-2", "integer"):         -2e6,
		xsd("+07", "unsignedByte"):   7e6,
	} {
		got, err := millis.Parse(object, nil)
		require.NoError(t, err)
		assert.Equal(t, Reading{Interval: At(want), Integer: true}, got)
	}
	for object, cause := range map[rdf.Term]string{
		xsd("1767225600000000", "integer"):      "limit",
		xsd("18446744073710", "integer"):        "limit", // wraps round to a time in 1970
		xsd(strings.Repeat("9", 40), "integer"): "limit",
		xsd("1x", "int"):                        "not a valid integer",
		xsd("1.5", "decimal"):                   "not an xsd:integer",
	} {
		_, err := millis.Parse(object, nil)
		assertRefused(t, err, cause, false)
	}
}

func TestLocalTimes(t *testing.T) {
	for _, c := range []struct{ zone, text, want, slip string }{
		{"Europe/Berlin", "2026-07-01", "2026-06-30T22:00:00Z", ""},
		{"Europe/Berlin", "2026-07-01T00:00:00Z", "2026-07-01T00:00:00Z", ""},
		{"Europe/Berlin", "2026-03-29T01:59:59", "2026-03-29T00:59:59Z", ""},
		{"Europe/Berlin", "2026-03-29T02:30:00", "2026-03-29T01:30:00Z", slipSkipped},
		{"Europe/Berlin", "2026-03-29T03:00:00", "2026-03-29T01:00:00Z", ""},
		{"Europe/Berlin", "2026-10-25T02:30:00", "2026-10-25T00:30:00Z", slipRepeated},
		{"America/New_York", "2026-03-08T02:30:00", "2026-03-08T07:30:00Z", slipSkipped},
		{"America/New_York", "2026-11-01T01:30:00", "2026-11-01T05:30:00Z", slipRepeated},
	} {
		got, err := Parser{Zone: zone(t, c.zone)}.Parse(xsd(c.text, "string"), nil)
		require.NoError(t, err)
		assert.Equal(t, []string{c.want, c.slip}, []string{got.String(), got.Slip}, c.text)
	}
}

func TestReadsWhatPackageTimeWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Instant(rapid.Int64Range(firstSecond*1e9, lastSecond*1e9).Draw(t, "instant"))
		offset := rapid.IntRange(-14*60, 14*60).Draw(t, "minutes") * 60
		text := want.Time().In(time.FixedZone("", offset)).Format(time.RFC3339Nano)
		got, err := Parser{}.Parse(xsd(text, "dateTime"), nil)
		require.NoError(t, err)
		require.Equal(t, Reading{Interval: At(want), Zoned: true}, got)
	})
}

// Package time is the judge of every text that is one edit away from a date-time.
func TestDamagedTimesAreNotMisread(t *testing.T) {
	const whole = "2026-01-31T14:30:59.25+01:00"
	for i := range len(whole) {
		for _, edit := range append(strings.Split("0139:-+.TZ x\xff", ""), "") {
			for _, text := range []string{whole[:i] + edit, whole[:i] + edit + whole[i:], whole[:i] + edit + whole[i+1:]} {
				got, err := Parser{}.Parse(xsd(text, "dateTimeStamp"), nil)
				if err != nil || got.Slip != "" || strings.Contains(text, "T24") {
					continue
				}
				want, err := time.Parse(time.RFC3339, text)
				require.NoError(t, err)
				assert.Equal(t, want.UTC(), got.Begin.Time(), text)
			}
		}
	}
}

var ordinary = xsd("2026-01-31T14:30:59.250Z", "dateTime")

func TestOrdinaryTimeDoesNotAllocate(t *testing.T) {
	for _, object := range []rdf.Term{ordinary, xsd("2026-01-31T14:30:59", "string"), xsd("17", "long")} {
		p := Parser{Zone: zone(t, "Europe/Berlin"), Unit: time.Second}
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = p.Parse(object, nil) }), object)
	}
}

func BenchmarkParse(b *testing.B) {
	for name, object := range map[string]rdf.Term{"fraction": ordinary, "seconds": xsd("2026-01-15T14:30:59Z", "dateTime"), "notTime": rdf.IRI("http://example.org/sensor/17")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parser{}.Parse(object, nil)
			}
		})
	}
}
