package streamio

import (
	"cmp"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Reorderer applies a policy for late elements to whole graphs, by their leading predicates.
type Reorderer struct {
	Policy order.Policy
	// Yield is given the graphs in order, and Late the reason for each that is out of place, which it may drop by returning nil.
	Yield func(stream.Graph) error
	Late  func(reason *diag.Error) error

	predicates []term.Key
	sequences  []*order.Sequence
	held       map[int]stream.Graph // by arrival, which the leading element carries as its Track
	arrivals   int
	failure    error
}

// Push takes the next graph.
func (r *Reorderer) Push(g stream.Graph) error {
	at := slices.Index(r.predicates, g[0].Predicate)
	if at < 0 {
		at, r.predicates, r.sequences = len(r.predicates), append(r.predicates, g[0].Predicate), append(r.sequences, order.New(r.Policy, r.release))
	}
	if r.held == nil {
		r.held = map[int]stream.Graph{}
	}
	r.arrivals++
	lead := g[0]
	lead.Track, r.held[r.arrivals] = r.arrivals, g
	if reason := r.sequences[at].Push(&lead); reason != nil {
		delete(r.held, r.arrivals)
		return r.Late(reason)
	}
	return r.failure
}

func (r *Reorderer) release(lead *framing.Element) {
	if r.failure == nil {
		r.failure = r.Yield(r.held[lead.Track])
	}
	delete(r.held, lead.Track)
}

// End passes on the graphs that are still held.
func (r *Reorderer) End() error {
	for _, s := range r.sequences {
		s.Advance(timestamp.Max)
	}
	return r.failure
}

// SpellOut rewrites g's timestamps that depend on a zone or a unit as date-times
// in UTC, so that inputs which differ in those can share an output. The error names no file.
func SpellOut(g stream.Graph) *diag.Error {
	for _, e := range g {
		if e.Zoned && e.Unit == 0 {
			continue
		}
		written := e.About[0]
		if !written.Object.IsLiteral() {
			return &diag.Error{
				Pos: e.Pos, Cause: "this OWL-Time description depends on a zone or a unit in which the inputs differ",
				Remedy: "write its times as date-times with a zone",
			}
		}
		for i := range g {
			g[i].About = slices.Clone(g[i].About)
			if at := slices.Index(g[i].About, written); at >= 0 {
				g[i].About[at].Object = term.Make(term.DateTime, e.Time.End.String())
			}
		}
	}
	for i := range g {
		g[i].Zoned, g[i].Unit = true, 0
	}
	return nil
}

// Disagree reports whether sources read times in different zones or units.
func Disagree(sources []Source) bool {
	return slices.ContainsFunc(sources, func(s Source) bool {
		a, b := s.Framing, sources[0].Framing
		return a.Zone.String() != b.Zone.String() || cmp.Or(a.Unit, time.Millisecond) != cmp.Or(b.Unit, time.Millisecond)
	})
}
