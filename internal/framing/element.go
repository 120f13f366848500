// Package framing finds the elements in a document: it takes statements in the
// order in which a reader finds them, and yields timestamped graphs. It makes
// one pass and keeps one element at a time. It does not judge their order.
package framing

import (
	"strconv"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An Element is a timestamped graph. Its terms and slices never change, so it may be copied and kept.
type Element struct {
	syntax.Element
	// AboutInGraph is set if the graph has all of About too, as when an element is a subject's statements.
	AboutInGraph bool
	// Track is the index in [Options.Tracks] of what times it, or −1.
	Track     int
	Predicate term.Key
	Time      timestamp.Interval
	// Unit is what its timestamp counts if that is an integer, and else 0.
	Unit  time.Duration
	Zoned bool
	Pos   diag.Pos // of the timestamp
}

// Format writes a time in the way of the element's own: as a date and time, or as digits.
func (e *Element) Format(t timestamp.Interval) string {
	if t.IsInstant() {
		return Format(t.Begin, e.Unit)
	}
	return Format(t.Begin, e.Unit) + "/" + Format(t.End, e.Unit)
}

// Format writes an instant as a number of units or, if unit is 0, as a date and time.
func Format(t timestamp.Instant, unit time.Duration) string {
	switch {
	case unit == 0:
		return t.String()
	case time.Duration(t)%unit == 0:
		return strconv.FormatInt(int64(time.Duration(t)/unit), 10)
	default:
		return strconv.FormatFloat(float64(t)/float64(unit), 'f', -1, 64)
	}
}

// A Track is one way to time a stream's elements: a predicate, or a path of
// them. The empty Track takes prov:generatedAtTime if the first element has it,
// and else that element's only timestamp predicate.
type Track []term.Key

// Arrival stamps each message or graph with the time at which it came. It is a track's only step.
const Arrival term.Key = "arrival"

// Options say how to find elements.
type Options struct {
	// File names the input in errors.
	File string
	// Scope is that of the document's blank nodes. It starts the names that messages are given.
	Scope string
	// Whole makes one element of each message, or of the document, and unites its graphs.
	Whole  bool
	Tracks []Track
	// Named are predicates, followed or not, under which integers are times.
	Named []term.Key
	// Zone applies to times without one. Unit is what integers count, on tracks that are not empty; 0 means milliseconds.
	Zone *time.Location
	Unit time.Duration
	// Keep says whether triples with a predicate are wanted. If it is nil, all are.
	Keep func(predicate term.Key) bool
	// AllPredicates also yields an element, on no track, for each other predicate that times a graph.
	AllPredicates bool
	// SkipUntimed counts what belongs to no element, which is otherwise an error.
	SkipUntimed bool
	// Static, if set, is given what belongs to no element instead.
	Static func([]term.Triple) error
	// Skip, if set, is given the statements that a bad or missing timestamp spoils,
	// and framing goes on unless it fails. Each message is then held until it ends.
	Skip func(reason *diag.Error, spoilt *syntax.Element) error
	// Now serves the track [Arrival]. It must never go back.
	Now func() timestamp.Instant
	// Warn may be nil. It is told once of each kind of doubtful input.
	Warn func(*diag.Error)
}

// Counts says what a document held beside its elements.
type Counts struct {
	// Untimed is the number of statements skipped because they belong to no element.
	Untimed int
	// Elsewhere is the number of graphs that only other predicates time, and Other one of those predicates.
	Elsewhere int
	Other     term.Key
	// Scattered is set after a warning that reading the document as a whole may give other elements.
	Scattered bool
}
