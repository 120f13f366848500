// Package stream holds the operations on whole streams: union, comparison and
// the census that validation rests on. Elements go in and come out encoded;
// reading and writing them is left to others.
package stream

import (
	"iter"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Graph is the elements that one graph makes, one for each of its timestamp
// predicates. It has at least one, and the first leads.
type Graph []framing.Element

// Graphs is a sequence that a failure ends.
type Graphs = iter.Seq2[Graph, error]

// Content returns what a writer needs: the graph, with each timestamp and annotation once.
func (g Graph) Content() *syntax.Element {
	content := g[0].Element
	if len(g) == 1 && len(content.About) == 1 {
		return &content
	}
	content.About = nil
	seen := map[term.Triple]bool{}
	for _, e := range g {
		for _, t := range e.About {
			if !seen[t] {
				seen[t], content.About = true, append(content.About, t)
			}
		}
	}
	return &content
}

// Followed returns the element on the first track, whichever timestamp was written first. Failing that, it is the earliest.
func (g Graph) Followed() *framing.Element {
	best := &g[0]
	for i := 1; i < len(g); i++ {
		if e := &g[i]; e.Track == 0 && best.Track != 0 || (e.Track == 0) == (best.Track == 0) && e.Time.End < best.Time.End {
			best = e
		}
	}
	return best
}

// At returns where the graph lies in its stream.
func (g Graph) At() timestamp.Instant { return g.Followed().Time.End }

// Restamped returns a doubt if an annotation has a timestamp's predicate, as when a graph that has a time is stamped on arrival.
func (g Graph) Restamped() *diag.Error {
	e := g.Followed()
	if !slices.ContainsFunc(e.About[1:], func(t term.Triple) bool { return t.Subject == e.Name && t.Predicate == e.Predicate && t != e.About[0] }) {
		return nil
	}
	return &diag.Error{
		Cause:  "a graph has a " + framing.Show(e.Predicate) + " of its own beside the one that it is given, so it cannot be read back once it is written out",
		Remedy: "time it by its own, and not by arrival",
	}
}

// Split returns the i-th element and the others as two graphs, neither of which states the other's timestamps.
func (g Graph) Split(i int) (one, rest Graph) {
	one = Graph{without(g[i], func(t term.Triple) bool {
		return slices.ContainsFunc(g, func(e framing.Element) bool { return e.About[0] == t })
	})}
	for j, e := range g {
		if j != i {
			rest = append(rest, without(e, func(t term.Triple) bool { return t == g[i].About[0] }))
		}
	}
	return one, rest
}

// without returns e less the annotations that are foreign timestamps, and those that only described them.
func without(e framing.Element, foreign func(term.Triple) bool) framing.Element {
	if !slices.ContainsFunc(e.About[1:], foreign) {
		return e
	}
	about := append([]term.Triple{e.About[0]}, slices.DeleteFunc(slices.Clone(e.About[1:]), foreign)...)
	before, after := reachable(e.Name, e.About), reachable(e.Name, about)
	e.About = slices.DeleteFunc(about, func(t term.Triple) bool { return before[t.Subject] && !after[t.Subject] })
	return e
}

func reachable(from term.Key, triples []term.Triple) map[term.Key]bool {
	nodes := map[term.Key]bool{from: true}
	for known := 0; known < len(nodes); {
		known = len(nodes)
		for _, t := range triples {
			if nodes[t.Subject] {
				nodes[t.Object] = true
			}
		}
	}
	return nodes
}

// size estimates the memory that g takes.
func (g Graph) size() int {
	const perElement, perTriple = 256, 48
	size := len(g) * perElement
	for _, triples := range [][]term.Triple{g[0].About, g[0].Graph} {
		for _, t := range triples {
			size += perTriple + len(t.Subject) + len(t.Object)
		}
	}
	return size
}

// A Grouper passes on neighbouring elements of one graph together.
type Grouper struct {
	Yield   func(Graph) error
	pending Graph
}

// Add takes the next element, and keeps a copy.
func (g *Grouper) Add(e *framing.Element) error {
	if p := g.pending; len(p) > 0 && (p[0].Name != e.Name || !slices.Equal(p[0].Graph, e.Graph) ||
		slices.ContainsFunc(p, func(other framing.Element) bool { return other.Predicate == e.Predicate })) {
		if err := g.Flush(); err != nil {
			return err
		}
	}
	g.pending = append(g.pending, *e)
	return nil
}

// Flush says that the latest graph has no more elements.
func (g *Grouper) Flush() error {
	pending := g.pending
	if g.pending = nil; len(pending) == 0 {
		return nil
	}
	return g.Yield(pending)
}
