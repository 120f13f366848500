// Package window cuts windows out of streams. A window is a substream without
// gaps: what lies between two of its elements, in the order of their predicate,
// is in it too.
//
// [Between] and [Nearest] are window functions. Each maps a stream to one
// window, which is again a stream, and isomorphic streams to isomorphic windows.
// [Slide] moves the window of a continuous query, given as a [Spec], over a
// stream. Nothing here reads a clock or starts a goroutine.
package window

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// A Span is an interval of one predicate's order: the times t with From ≤ t ≤ To.
type Span struct {
	// Predicate is a timestamp predicate. The zero Term means prov:generatedAtTime.
	Predicate rdf.Term
	// From and To may be nil, for no bound.
	From, To *timestamp.Interval
	// OpenFrom and OpenTo leave out the bound itself.
	OpenFrom, OpenTo bool
}

// Between is the time-based window function. It returns the elements of s that
// lie in the span of their predicate, as they come. A predicate may have one span
// at most, and one with none is left out. Orders may be nil, which leaves every predicate chronological.
func Between(orders *partialorder.Bindings, s rdfstream.Stream, spans ...Span) rdfstream.Stream {
	return func(yield func(rdfstream.Element, error) bool) {
		chosen := map[rdf.Term]func(timestamp.Interval) bool{}
		for _, span := range spans {
			predicate := orDefault(span.Predicate)
			if chosen[predicate] != nil {
				yield(rdfstream.Element{}, chosenTwice(predicate))
				return
			}
			order := orders.Of(predicate.Value())
			chosen[predicate] = func(t timestamp.Interval) bool {
				return below(order, span.From, &t, span.OpenFrom) && below(order, &t, span.To, span.OpenTo)
			}
		}
		for e, err := range s {
			if holds := chosen[orDefault(e.Predicate)]; (err != nil || holds != nil && holds(e.Time)) && !yield(e, err) {
				return
			}
		}
	}
}

func below(order partialorder.Order, x, y *timestamp.Interval, strictly bool) bool {
	return x == nil || y == nil || order.LessEq(*x, *y) && (!strictly || !order.LessEq(*y, *x))
}

var generatedAtTime = term.GeneratedAtTime.Term()

func orDefault(predicate rdf.Term) rdf.Term { return cmp.Or(predicate, generatedAtTime) }

func chosenTwice(predicate rdf.Term) error {
	return &rdfstream.Error{Cause: predicate.String() + " is chosen twice, which could leave a gap in the window", Remedy: "choose each predicate once"}
}
