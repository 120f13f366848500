package timestamp

import (
	"fmt"
	"regexp"
	"time"
)

const writeDateTime = "write a time such as 2026-01-31T14:30:00Z"

// A form is what a literal's datatype promises of its text.
type form uint8

const (
	formAny form = iota
	formDate
	formDateTime
	formStamp
)

const yearLastPattern = `\d\d?(/\d\d?/\d\d|-\d\d?-\d{4}|\.\d\d?\.\d{4})`

var (
	datelike = regexp.MustCompile(`^\s*(\d{4,6}-\d\d?-\d|\d{4}[/.]\d\d?[/.]\d|\d{8}T\d\d|` + yearLastPattern + `)`)
	yearLast = regexp.MustCompile(`^\s*` + yearLastPattern)
	farYear  = regexp.MustCompile(`^\s*(-\d{4,}|[1-9]\d{4,})-\d\d-\d\d`)
)

func (p Parser) dateTime(text string, f form) (point, error) {
	var c civil
	if !c.scan(text) {
		return point{}, unreadable(text)
	}
	return p.resolve(&c, text, f)
}

// unreadable explains why text does not have the shape of a date or a date-time.
func unreadable(text string) error {
	switch {
	case farYear.MatchString(text):
		return beyondLimit(text, "correct the year")
	case yearLast.MatchString(text):
		return malformed(text, "is ambiguous, since a date in that form may start with the day or the month", "put the year first: "+writeDateTime)
	default:
		return malformed(text, "is not a valid date or date-time", writeDateTime)
	}
}

// resolve checks c, which was scanned from text, and finds its instant.
func (p Parser) resolve(c *civil, text string, f form) (point, error) {
	if fault := c.fault(); fault != "" {
		return point{}, malformed(text, "is not a valid time: "+fault, writeDateTime)
	}
	switch {
	case f == formDate && c.hasClock:
		return point{}, malformed(text, "is an xsd:date but has a time of day", "give it the datatype xsd:dateTime")
	case (f == formDateTime || f == formStamp) && !c.hasClock:
		c.note(slipNoClock)
	case f == formStamp && !c.zoned:
		c.note(slipNoZone)
	}
	seconds := time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, 0, time.UTC).Unix() - int64(c.offset)
	if !c.zoned && p.Zone != nil {
		var slip string
		seconds, slip = fromWall(seconds, p.Zone)
		c.note(slip)
	}
	at, ok := fromUnix(seconds, c.nanos)
	if !ok {
		return point{}, beyondLimit(text, "correct the year")
	}
	t := point{at: at, slip: c.slip}
	if c.zoned {
		t.offset, t.spelling = int32(c.offset), asZoned
	}
	return t, nil
}

// fault names the field of c that is out of range, if one is.
func (c *civil) fault() string {
	const widestOffset = 14 * 3600
	switch {
	case c.month < 1 || c.month > 12:
		return fmt.Sprintf("there is no month %d", c.month)
	case c.day < 1 || c.day > 28 && c.day > daysIn(c.year, time.Month(c.month)):
		return fmt.Sprintf("%s %d has no day %d", time.Month(c.month), c.year, c.day)
	case c.hour > 24 || c.hour == 24 && c.minute|c.second|c.nanos != 0:
		return "a day ends at 24:00:00"
	case c.minute > 59:
		return fmt.Sprintf("there is no minute %d", c.minute)
	case c.second > 59:
		return fmt.Sprintf("there is no second %d", c.second)
	case c.offset > widestOffset || c.offset < -widestOffset:
		return "a time zone is at most 14 hours from UTC"
	default:
		return ""
	}
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// fromWall turns a reading of zone's clocks, in seconds since they showed 1970,
// into Unix time. Unlike time.Date, it fixes which offset holds around a change.
func fromWall(wall int64, zone *time.Location) (seconds int64, slip string) {
	offsetAt := func(seconds int64) int64 {
		_, offset := time.Unix(seconds, 0).In(zone).Zone()
		return int64(offset)
	}
	before, after := offsetAt(wall-secondsPerDay), offsetAt(wall+secondsPerDay)
	if before == after {
		return wall - before, ""
	}
	fitsBefore, fitsAfter := offsetAt(wall-before) == before, offsetAt(wall-after) == after
	switch {
	case fitsBefore && fitsAfter:
		return wall - before, slipRepeated
	case fitsBefore:
		return wall - before, ""
	case fitsAfter:
		return wall - after, ""
	default:
		return wall - before, slipSkipped
	}
}
