package stream

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

// A Census judges a sequence of elements, one at a time. The zero Census is ready to use.
type Census struct {
	File   string // for errors
	Orders *partialorder.Bindings
	// OrderOnly leaves names unchecked, so that memory does not grow with the stream.
	OrderOnly bool

	Elements int
	// Tallies has an entry for each predicate, in order of first use.
	Tallies []*Tally
	// Reused counts the elements whose name first stood for another graph. FirstReused describes one.
	Reused      int
	FirstReused *diag.Error

	names     map[digest]named
	nameTwice bool
}

type named struct {
	graph digest
	line  int
}

// A Tally is what a census found of one timestamp predicate.
type Tally struct {
	Predicate term.Key
	Order     partialorder.Order
	Elements  int
	// Span runs from the earliest beginning to the latest end. Unit is what integer times count, or 0.
	Span timestamp.Interval
	Unit time.Duration
	// Intervals counts the times that are no instants, and Unzoned those that state no zone.
	Intervals, Unzoned int
	// Late counts the elements that are less than an earlier one. FirstLate describes one.
	Late      int
	FirstLate *diag.Error
	// Lateness is the furthest that an element ends before an earlier one begins.
	Lateness time.Duration

	checker *order.Checker
	newest  timestamp.Instant
	before  timestamp.Instant // what newest was before that
	tie     bool
	// The least gap between neighbours, and the greatest divisor of all gaps.
	least, divisor time.Duration
}

// Add counts the next element.
func (c *Census) Add(e *framing.Element) {
	c.Elements++
	at := slices.IndexFunc(c.Tallies, func(t *Tally) bool { return t.Predicate == e.Predicate })
	if at < 0 {
		by := c.Orders.Of(e.Predicate.Value())
		at = len(c.Tallies)
		c.Tallies = append(c.Tallies, &Tally{Predicate: e.Predicate, Order: by, Span: e.Time, checker: order.NewChecker(by), newest: e.Time.Begin, before: timestamp.Min})
	}
	if c.Tallies[at].add(c.File, e); !c.OrderOnly {
		c.name(e)
	}
}

func (t *Tally) add(file string, e *framing.Element) {
	if earlier, ok := t.checker.Admit(e.Time); !ok {
		if t.Late++; t.FirstLate == nil {
			t.FirstLate = lateError(file, e, earlier)
			t.FirstLate.Remedy = order.JumpAdvice(t.before, t.newest, e.Time.End) + t.FirstLate.Remedy
		}
		t.Lateness = max(t.Lateness, t.newest.Time().Sub(e.Time.End.Time()))
	}
	if gap := e.Time.Begin.Time().Sub(t.newest.Time()); gap > 0 {
		if t.before = t.newest; t.least == 0 || gap < t.least {
			t.least = gap
		}
		for gap != 0 {
			t.divisor, gap = gap, t.divisor%gap
		}
	} else if t.Elements > 0 {
		t.tie = true
	}
	t.Elements++
	t.newest, t.Unit = max(t.newest, e.Time.Begin), max(t.Unit, e.Unit)
	t.Span = timestamp.Interval{Begin: min(t.Span.Begin, e.Time.Begin), End: max(t.Span.End, e.Time.End)}
	if !e.Time.IsInstant() {
		t.Intervals++
	}
	if !e.Zoned && e.Unit == 0 {
		t.Unzoned++
	}
}

func (c *Census) name(e *framing.Element) {
	if c.names == nil {
		c.names = map[digest]named{}
	}
	name, graph := digestOf(e.Name), digestSet(e.Graph)
	first, known := c.names[name]
	if !known {
		c.names[name] = named{graph, e.Pos.Line}
		return
	}
	if c.nameTwice = true; first.graph == graph {
		return
	}
	if c.Reused++; c.FirstReused == nil {
		cause := "the name " + framing.Show(e.Name) + " is given to two different graphs"
		if first.line > 0 {
			cause += fmt.Sprintf(", here and on line %d", first.line)
		}
		c.FirstReused = &diag.Error{File: c.File, Pos: e.Pos, Cause: cause, Remedy: "give each graph a name of its own"}
	}
}

// lateError returns the error for an element that is less than an earlier one.
func lateError(file string, e *framing.Element, earlier timestamp.Interval) *diag.Error {
	return &diag.Error{
		File: file, Pos: e.Pos,
		Cause:  fmt.Sprintf("the element at %s is late: %s had already reached %s", e.Format(e.Time), framing.Show(e.Predicate), e.Format(earlier)),
		Remedy: "put the stream in order with rsp sort",
	}
}

// A Profile is a kind of stream. Each is a special case of the one before.
type Profile uint8

// The profiles.
const (
	General Profile = iota
	TimeSeries
	Distinct
	Regular
)

// String returns the profile's name.
func (p Profile) String() string {
	if p > Regular {
		return fmt.Sprintf("profile %d", uint8(p))
	}
	return [...]string{"general", "time series", "distinct time series", "regular time series"}[p]
}

// Profile returns the narrowest profile that fits, and what rules out the next.
// The spacing of a regular series is its least gap, since any gaps are multiples of a nanosecond.
func (c *Census) Profile() (p Profile, spacing time.Duration, obstacle string) {
	if len(c.Tallies) == 0 {
		return General, 0, "it has no elements"
	}
	switch t := c.Tallies[0]; {
	case len(c.Tallies) > 1:
		return General, 0, "it has several predicates"
	case t.Intervals > 0:
		return General, 0, "it has intervals"
	case t.Late > 0 || t.Order != partialorder.Chronological && t.Order != partialorder.Bounds:
		return General, 0, "it is not in order of time"
	case t.Unzoned > 0:
		return General, 0, "it has times with no zone"
	case c.nameTwice:
		return General, 0, "a name occurs twice"
	case t.tie:
		return TimeSeries, 0, "a time occurs twice"
	case t.least != t.divisor:
		return Distinct, 0, "not every gap is a multiple of the least"
	default:
		return Regular, t.least, ""
	}
}
