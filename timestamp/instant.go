// Package timestamp holds the times of stream elements, instants and intervals,
// and reads them from RDF terms: XSD dates and times, strings in the same
// forms, integers and OWL-Time descriptions. How times compare is left to
// package partialorder.
package timestamp

import (
	"math"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

// An Instant is a number of nanoseconds since 1970-01-01T00:00:00Z, not counting leap
// seconds. Those that [FromTime] and [Parser.Parse] return lie in the years 1678 to 2261.
type Instant int64

// Min and Max stand for minus and plus infinity.
const (
	Min Instant = math.MinInt64
	Max Instant = math.MaxInt64
)

// The first second of 1678 and the last of 2261.
const (
	firstSecond = -9214560000
	lastSecond  = 9214646399
)

// FromTime returns t as an Instant, or an error if it is outside the years 1678 to 2261.
func FromTime(t time.Time) (Instant, error) {
	if i, ok := fromUnix(t.Unix(), t.Nanosecond()); ok {
		return i, nil
	}
	return 0, beyondLimit(t.Format(time.RFC3339Nano), "correct the year")
}

func fromUnix(seconds int64, nanos int) (i Instant, ok bool) {
	return Instant(seconds*1e9 + int64(nanos)), firstSecond <= seconds && seconds <= lastSecond
}

func beyondLimit(value, remedy string) error {
	return &diag.Error{
		Cause:  diag.Quote(value) + " gives a time beyond the limit of the years 1678 to 2261",
		Remedy: remedy,
	}
}

// Time returns i in UTC. [Min] and [Max] become ordinary times, in 1677 and 2262.
func (i Instant) Time() time.Time { return time.Unix(0, int64(i)).UTC() }

// String returns i as a canonical xsd:dateTime in UTC. [Min] is "-infinity" and [Max] is "+infinity".
func (i Instant) String() string {
	switch i {
	case Min:
		return "-infinity"
	case Max:
		return "+infinity"
	default:
		return i.Time().Format(time.RFC3339Nano)
	}
}

// Add returns i+d. A sum that overflows is [Min] or [Max], and those two stay themselves.
func (i Instant) Add(d time.Duration) Instant {
	sum := i + Instant(d)
	switch {
	case i == Min || i == Max:
		return i
	case d > 0 && sum < i:
		return Max
	case d < 0 && sum > i:
		return Min
	default:
		return sum
	}
}

// An Interval is the time from Begin to End, where Begin ≤ End. An instant is
// the interval that begins and ends with it.
type Interval struct {
	Begin, End Instant
}

// At returns the interval that is the instant i.
func At(i Instant) Interval { return Interval{i, i} }

// IsInstant reports whether v has no length.
func (v Interval) IsInstant() bool { return v.Begin == v.End }

// String returns an instant as [Instant.String] does, and any other interval as "begin/end".
func (v Interval) String() string {
	if v.IsInstant() {
		return v.Begin.String()
	}
	return v.Begin.String() + "/" + v.End.String()
}
