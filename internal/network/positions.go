package network

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/timestamp"
)

// Records without TIMESTAMP BY have their positions as times. This file keeps those apart from real times.

// timings returns the sources that read a stream's records with TIMESTAMP BY, and whether they all say the same.
func (n *Network) timings(stream string) (sources []*stage, agree bool) {
	var texts []string
	for _, st := range n.stages {
		if from, ok := st.written.(*sparql.From); ok && from.Stream.Name == stream && from.Timestamp != nil {
			sources, texts = append(sources, st), append(texts, sparql.FormatExpr(from.Timestamp, n.Prefixes.IRI))
		}
	}
	return sources, len(slices.Compact(texts)) == 1
}

// sourceOf returns the source that a name after UNION, JOIN or RESAMPLE stands for, and its base.
// If the program times the stream's records in one way, that holds here too.
func (n *Network) sourceOf(stream sparql.StreamName, base string) (*sparql.From, string) {
	sources, agree := n.timings(stream.Name)
	if !agree {
		return &sparql.From{Stream: stream}, base
	}
	for _, st := range sources {
		if len(st.line.Boxes) == 1 { // the statement is there only to say this
			st.products[0].read = true
		}
	}
	return &sparql.From{Stream: stream, Timestamp: sources[0].written.(*sparql.From).Timestamp}, sources[0].line.Base
}

// timeRemedy says how to give times to the records of an input that some reader takes by position.
func (n *Network) timeRemedy(in *Input) string {
	name := n.Prefixes.IRI(in.Stream)
	untimed := func(st *stage) bool {
		from, ok := st.written.(*sparql.From)
		return ok && from.Stream.Name == in.Stream && from.Timestamp == nil
	}
	switch sources, _ := n.timings(in.Stream); {
	case slices.ContainsFunc(n.stages, untimed):
		return "give them times with TIMESTAMP BY ?key after each FROM " + name
	case len(sources) == 0:
		return "give them times with a further statement, FROM " + name + " TIMESTAMP BY ?key"
	default:
		return "the program times them in several ways, so name one with FROM " + name + " TIMESTAMP BY ?key |> INTO <timed>, and read <timed>"
	}
}

// A unitUse is a duration with a unit, if its place is not zero, and the origins of the times that it measures.
type unitUse struct {
	pos     diag.Pos
	origins origins
}

// A meeting is where the times of several origins are compared.
type meeting struct {
	pos     diag.Pos
	what    string
	origins origins
	// fatal is set if nothing useful can come of positions beside real times.
	fatal bool
}

// meetings returns those in which some origin is timed by position.
func (n *Network) meetings() (all []meeting) {
	for _, h := range n.heartbeats {
		all = append(all, meeting{h.written.Pos, "HEARTBEAT", n.origins, true})
	}
	for _, st := range n.stages {
		if _, merges := st.written.(*sparql.Merge); merges || st.node != nil && st.node.PairsTimes {
			all = append(all, meeting{st.node.Pos, st.node.Name, n.expand(st.origins), !merges && !n.mixedBefore(st)})
		}
	}
	for _, s := range n.Statements {
		if len(s.Windows) > 1 {
			all = append(all, meeting{s.Pos, "this query", n.expand(s.origins), false})
		}
	}
	return slices.DeleteFunc(all, func(m meeting) bool { return !slices.ContainsFunc(m.origins, origin.positional) })
}

// mixedBefore reports whether one input of a box already has both positions and other times, so that its rows may yet find partners.
func (n *Network) mixedBefore(st *stage) bool {
	return slices.ContainsFunc(st.sides, func(side origins) bool {
		side = n.expand(side)
		return slices.ContainsFunc(side, origin.positional) && slices.ContainsFunc(side, func(o origin) bool { return !o.positional() })
	})
}

func (o origin) positional() bool { return o.input.positional(o.track) }

// CheckTimes returns an error if the program measures the positions of records as if they were times.
// Call it once [Input.Arrival] has been set, and before the first input.
func (n *Network) CheckTimes() error {
	for _, use := range n.units {
		for _, o := range n.expand(use.origins) {
			if use.pos.Line > 0 && o.positional() {
				return n.errorAt(use.pos, "this duration has a unit, but the records of "+n.Prefixes.IRI(o.input.Stream)+" have only their positions as times",
					n.timeRemedy(o.input)+", or write a bare number of records")
			}
		}
	}
	n.watched = n.meetings()
	return nil
}

// maxTick bounds the integer timestamps that may be meant to stand beside positions.
const maxTick = timestamp.Instant(1e9 * time.Millisecond)

// checkMeetings refuses, or notes a warning for, each meeting of positions with an origin that turns out to have real times.
func (n *Network) checkMeetings(o origin) error {
	unit := o.input.units[o.track]
	if o.positional() || (unit == time.Millisecond || unit == unknownUnit) && o.input.sequences[o.track].Reached() < maxTick {
		return nil
	}
	for i := 0; i < len(n.watched); i++ {
		m := n.watched[i]
		if !slices.Contains(m.origins, o) {
			continue
		}
		counted := m.origins[slices.IndexFunc(m.origins, origin.positional)].input
		reason := n.errorAt(m.pos, m.what+" mixes the real times of "+n.Prefixes.IRI(o.input.Stream)+" with the records of "+n.Prefixes.IRI(counted.Stream)+
			", which have only their positions as times and so lie in 1970", n.timeRemedy(counted))
		if m.fatal {
			return reason
		}
		n.mixed, n.watched = append(n.mixed, reason), slices.Delete(n.watched, i, i+1)
		i--
	}
	return nil
}
