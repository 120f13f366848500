package window

import (
	"iter"
	"slices"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// An Evaluation is what a sliding window holds at one time. The caller may keep it.
type Evaluation struct {
	Time timestamp.Instant
	// Partial is set if it happens only because the stream ended.
	Partial bool
	// Elements are in order of time. In a Triples window, the first may lack the start of its graph.
	Elements []rdfstream.Element
}

// Slide returns the evaluations that a query with this one window has over s,
// each as soon as s has come far enough. The window follows the predicate by or,
// if that is the zero Term, the first element's; other elements are passed over.
// An interval counts as being at its end. Orders may be nil, which leaves every
// predicate chronological. A failure, such as a late element, is yielded once and ends the sequence.
func Slide(orders *partialorder.Bindings, s rdfstream.Stream, spec Spec, by rdf.Term) iter.Seq2[Evaluation, error] {
	return func(yield func(Evaluation, error) bool) {
		if err := spec.check(); err != nil {
			yield(Evaluation{}, err)
			return
		}
		slider, followed := newSlider(orders, spec), by
		for e, err := range s {
			if followed.IsZero() {
				followed = orDefault(e.Predicate)
			}
			if err == nil && orDefault(e.Predicate) == followed {
				err = slider.push(e)
			}
			if err != nil {
				yield(Evaluation{}, err)
				return
			}
			if !slider.evaluate(yield) {
				return
			}
		}
		slider.sequence.Advance(timestamp.Max)
		slider.evaluate(yield)
	}
}

// A slider drives the engine's machinery with stand-ins, which have only an element's time and size.
type slider struct {
	sequence *order.Sequence
	log      *slide.Log
	window   *slide.Window
	schedule *slide.Schedule

	arrivals int
	waiting  map[int]rdfstream.Element // by arrival, which a stand-in carries as its Track
	logged   []rdfstream.Element       // logged[0] is number base in the log
	base     int
}

func newSlider(orders *partialorder.Bindings, spec Spec) *slider {
	s := &slider{log: slide.NewLog(store.NewDict()), waiting: map[int]rdfstream.Element{}}
	s.window = s.log.Window(slide.SpecOf(spec), store.Tee{}, false)
	s.schedule = slide.NewSchedule([]*slide.Window{s.window})
	s.sequence = order.New(order.Policy{Orders: orders}, func(standIn *framing.Element) {
		e := s.waiting[standIn.Track]
		delete(s.waiting, standIn.Track)
		var content syntax.Element
		if spec.Kind == Triples {
			content.Graph = slices.Repeat([]term.Triple{{Subject: term.Nil, Predicate: term.Nil, Object: term.Nil}}, len(e.Graph))
		}
		s.log.Append(e.Time.End, &content)
		s.logged = append(s.logged, e)
	})
	return s
}

func (s *slider) push(e rdfstream.Element) error {
	s.arrivals++
	s.waiting[s.arrivals] = e
	if late := s.sequence.Push(&framing.Element{Track: s.arrivals, Predicate: term.Encode(orDefault(e.Predicate)), Time: e.Time}); late != nil {
		late.Remedy = "put the stream in order first"
		return late
	}
	return nil
}

// evaluate yields the evaluations that are due, and reports whether more are wanted.
func (s *slider) evaluate(yield func(Evaluation, error) bool) bool {
	s.log.Progress = slide.Progress{Frontier: s.sequence.Frontier(), Filled: s.sequence.Reached(), Horizon: s.sequence.Reached()}
	for {
		due, ok := s.schedule.Next()
		from, to, cut := s.window.Held()
		if s.logged, s.base = s.logged[from-s.base:], from; !ok {
			return true
		}
		elements := slices.Clone(s.logged[:to-from])
		if cut > 0 {
			elements[0].Graph = elements[0].Graph[cut:]
		}
		if !yield(Evaluation{due.Time, due.Partial, elements}, nil) {
			return false
		}
	}
}

func (s Spec) check() error {
	var cause string
	switch {
	case s.Kind > All || s.Closed > Right:
		cause = "an unknown Kind or Side"
	case s.Lag < 0 || s.Step < 0 || s.Stride < 0:
		cause = "a negative Lag, Step or Stride"
	case s.Kind == Range && s.Range <= s.Lag:
		cause = "a Range that is no longer than its Lag"
	case (s.Kind == Timestamps || s.Kind == Elements || s.Kind == Triples) && s.Count < 1:
		cause = "a Count below 1"
	case s.Step > 0 && s.Kind != Range && s.Kind != Landmark, s.Stride > 0 && s.Kind != Elements:
		cause = "a Step or a Stride that its Kind does not take"
	case s.Lag > 0 && s.Kind != Range:
		cause = "a Lag that its Kind does not take"
	case s.Step == 0 && (s.Kind == Landmark || s.Lag > 0 || s.Offset != 0 || s.Closed == Left || s.ReportEmpty):
		cause = "no Step, which its Kind or its options need"
	default:
		return nil
	}
	return &rdfstream.Error{Cause: "the window has " + cause, Remedy: "correct its Spec"}
}
