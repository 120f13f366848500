package streamio

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A Flag is one of the command line's, without its dashes.
type Flag struct{ Name, Value string }

// readBack is what an output has seen that a reader with no flags would miss or misread.
type readBack struct {
	leads []term.Key // the predicates of the graphs' first elements
	// unclear is set if a reader could not tell the timestamp predicates by itself.
	unclear          bool
	sawGraph, sawAny bool
	// annotatedEmpty is set if N-Quads has had to make annotations look like a subject's statements.
	annotatedEmpty   bool
	staticPredicates map[term.Key]bool
	// reused is a name that two neighbours with different graphs have.
	reused term.Key
	// reusedEmpty is set if N-Quads has had to leave out the empty graph of one of two such neighbours.
	reusedEmpty bool
	restamped   *diag.Error
}

func (o *Output) note(g stream.Graph, content *syntax.Element) {
	if !slices.Contains(o.leads, g[0].Predicate) {
		o.leads = append(o.leads, g[0].Predicate)
	}
	if o.reused == "" && content.Name == o.previous.Name && !stream.SameSet(content.Graph, o.previous.Graph) {
		o.reused = content.Name
	}
	if o.syntax == NQuads && content.Name == o.previous.Name && (len(content.Graph) == 0) != (len(o.previous.Graph) == 0) {
		o.reusedEmpty = true
	}
	if o.syntax == NQuads && len(content.Graph) == 0 { // which leaves no trace of the graph
		o.unclear = o.unclear || len(g) > 1 || g[0].Predicate != o.leads[0] || !o.sawAny && g[0].Predicate != term.GeneratedAtTime
		o.annotatedEmpty = o.annotatedEmpty || !o.sawGraph && len(content.About) > 1
	}
	if o.restamped == nil {
		o.restamped = g.Restamped()
	}
	ambiguous := !o.sawAny && len(g) > 1 && !slices.ContainsFunc(g, func(e framing.Element) bool { return e.Predicate == term.GeneratedAtTime })
	o.unclear = o.unclear || ambiguous || hasOtherTime(g, content)
	o.sawAny, o.sawGraph = true, o.sawGraph || len(content.Graph) > 0
}

// hasOtherTime reports whether an annotation looks like a timestamp.
func hasOtherTime(g stream.Graph, content *syntax.Element) bool {
	var about []rdf.Triple
	for _, t := range content.About {
		if t.Subject != content.Name || slices.ContainsFunc(g, func(e framing.Element) bool { return e.Predicate == t.Predicate }) {
			continue
		}
		for i := len(about); i < len(content.About) && !t.Object.IsLiteral(); i++ {
			about = append(about, content.About[i].Decode())
		}
		if _, err := (timestamp.Parser{}).Parse(t.Object.Term(), about); err == nil {
			return true
		}
	}
	return false
}

func (r *readBack) noteStatic(t term.Triple, inDefaultGraph bool) {
	if r.staticPredicates == nil {
		r.staticPredicates = map[term.Key]bool{}
	}
	// Once members have been listed, other subjects are no elements even if they have a time.
	if !inDefaultGraph || !r.staticPredicates[framing.TreeMember] {
		r.staticPredicates[t.Predicate] = true
	}
}

// Flags returns those with which the output reads back as it was written, if
// its times with no zone were read in the given one, which may be nil.
func (o *Output) Flags(zone *time.Location) []Flag {
	var timestamps, others []Flag
	var unit time.Duration
	unclear, unzoned := o.unclear, false
	for _, t := range o.Census.Tallies {
		name := framing.Show(t.Predicate)
		if t.Late == 0 || slices.Contains(o.leads, t.Predicate) {
			timestamps = append(timestamps, Flag{"timestamp", name})
		} else {
			unclear = true
		}
		if t.Order != partialorder.Chronological {
			others = append(others, Flag{"order", name + "=" + OrderName(t.Order)})
		}
		unit, unzoned = cmp.Or(unit, t.Unit), unzoned || t.Unzoned > 0
	}
	if unit != 0 && unit != time.Millisecond {
		others = append(others, Flag{"time-unit", UnitName(unit)})
	}
	if unzoned && zone != nil {
		others = append(others, Flag{"timezone", zone.String()})
	}
	if o.staticPredicates != nil {
		others = append(others, Flag{"untimed", "static"})
		unclear = unclear || o.staticPredicates[framing.TreeMember] || !slices.Equal(o.leads, []term.Key{term.GeneratedAtTime})
	}
	if unclear || unit != 0 {
		return append(timestamps, others...)
	}
	return others
}

// Doubts returns the ways in which the output does not read back as a stream of its elements, even with its flags.
func (o *Output) Doubts() []*diag.Error {
	var doubts []*diag.Error
	for _, t := range o.Census.Tallies {
		name := framing.Show(t.Predicate)
		switch {
		case t.Late > 0 && len(o.Census.Tallies) == 1:
			doubts = append(doubts, &diag.Error{Cause: "the output is out of order, as its input was", Remedy: "make it a stream with rsp sort"})
		case t.Late > 0:
			doubts = append(doubts, &diag.Error{
				Cause:  "the output is out of order by " + name + ", one of several predicates that give its graphs a time",
				Remedy: "give rsp sort a --timestamp for each, and it writes a graph once for each",
			})
		}
		if o.staticPredicates[t.Predicate] {
			doubts = append(doubts, &diag.Error{Cause: "static data in the output uses " + name + ", and may be read back as elements", Remedy: "leave it out with --untimed skip"})
		}
	}
	if o.reused != "" {
		doubts = append(doubts, &diag.Error{
			Cause:  "the output gives the name " + framing.Show(o.reused) + " to different graphs",
			Remedy: "rsp validate finds all such names, and rsp run takes each graph as an element",
		})
	}
	if o.restamped != nil {
		doubts = append(doubts, o.restamped)
	}
	if o.reusedEmpty {
		doubts = append(doubts, &diag.Error{
			Cause:  "N-Quads cannot show an empty graph beside another of the same name, so the output would be refused as one graph with two times",
			Remedy: "write trig or jsonld",
		})
	}
	if o.annotatedEmpty {
		doubts = append(doubts, &diag.Error{
			Cause:  "N-Quads cannot show that the first graphs are empty, so their annotations would be read back as their content",
			Remedy: "write trig or jsonld",
		})
	}
	if o.severed != "" {
		doubts = append(doubts, &diag.Error{
			Cause:  "the blank node " + framing.Show(o.severed) + " occurs in two messages, and will be read as two nodes",
			Remedy: "give an IRI to what several elements describe",
		})
	}
	if o.bare {
		doubts = append(doubts, &diag.Error{Cause: "N-Quads cannot show an empty graph, so a message with one will be read as a graph of its timestamp", Remedy: "write trig or jsonld"})
	}
	return doubts
}

// OrderName returns the name of a built-in order, and "" for another.
func OrderName(o partialorder.Order) string {
	if named, ok := o.(interface{ String() string }); ok {
		return named.String()
	}
	return ""
}

// UnitName returns a unit as --time-unit takes it.
func UnitName(unit time.Duration) string {
	return strings.NewReplacer("1", "", "0m", "", "0s", "", "µ", "u").Replace(unit.String())
}
