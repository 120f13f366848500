package rdfstream

import (
	"cmp"
	"time"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A Profile is a kind of stream. Each is a special case of the one before, so they compare with >=.
type Profile uint8

// The profiles.
const (
	General    Profile = iota
	TimeSeries         // one predicate, instants with a zone, no name twice
	Distinct           // and no time twice
	Regular            // and every gap a multiple of the least
)

// String returns the profile's name, such as "regular time series".
func (p Profile) String() string { return stream.Profile(p).String() }

// A Report says what a sequence of elements holds.
type Report struct {
	Elements int
	// Predicates are the timestamp predicates, in order of first use.
	Predicates []rdf.Term
	// Span runs from the earliest beginning to the latest end.
	Span timestamp.Interval
	// Late counts the elements that are less than an earlier one with the same predicate.
	Late int
	// Reused counts the elements whose name first stood for a different graph.
	Reused int
	// Profile is the narrowest that fits. Spacing is the least gap of a Regular stream, or 0.
	Profile Profile
	Spacing time.Duration
}

// Validate reads s to its end and reports on it. The error is nil if s is a
// stream that gives no name to two graphs. Otherwise it is the failure of s, or an
// [*Error] about a late element or a reused name, and the report covers all that was read.
// Orders may be nil, which leaves every predicate chronological. Memory grows with the number of names.
func Validate(orders *partialorder.Bindings, s Stream) (Report, error) {
	census := stream.Census{Orders: orders}
	var failure error
	for element, err := range s {
		if failure = err; err != nil {
			break
		}
		e := framing.Decoded(element).Encode()
		reading, err := timestamp.Parser{Unit: time.Nanosecond}.Parse(element.Stamp().Object, element.Annotations)
		e.Zoned = err == nil && (reading.Zoned || reading.Integer)
		census.Add(&e)
	}
	profile, spacing, _ := census.Profile()
	r := Report{Elements: census.Elements, Reused: census.Reused, Profile: Profile(profile), Spacing: spacing}
	var late *Error
	for i, t := range census.Tallies {
		if i == 0 {
			r.Span = t.Span
		}
		r.Span = timestamp.Interval{Begin: min(r.Span.Begin, t.Span.Begin), End: max(r.Span.End, t.Span.End)}
		r.Predicates, r.Late, late = append(r.Predicates, t.Predicate.Term()), r.Late+t.Late, cmp.Or(late, t.FirstLate)
	}
	if fault := cmp.Or(late, census.FirstReused); failure == nil && fault != nil {
		failure = fault
	}
	return r, failure
}
