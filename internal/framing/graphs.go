package framing

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// What a caller needs that gathers the statements of each element before it passes them to a framer.

// ExpectGathered says that each element comes with all its statements, and whether the document has named graphs.
func (f *Framer) ExpectGathered(graphs bool) {
	f.sawGraph, f.Scattered = graphs, true // there is nothing further to warn of
}

// TimedInside reports whether the element that is being yielded had its time in its graph.
func (f *Framer) TimedInside() bool { return f.inside }

// Leads reports whether a predicate may lie on the way from a name to its time.
func Leads(predicate term.Key, tracks []Track) bool {
	return strings.HasPrefix(predicate.Value(), term.OWLTime) || slices.ContainsFunc(tracks, func(t Track) bool { return slices.Contains(t, predicate) })
}
