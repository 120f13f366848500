// Package rdfstream reads, writes, validates, merges and compares RDF streams:
// sequences of timestamped graphs, in TriG, Turtle, N-Quads, N-Triples or JSON-LD.
// Reading and writing hold one element at a time, so a stream may be endless.
package rdfstream

import (
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// An Element is a timestamped graph. A graph with several timestamp predicates is one element for each.
type Element struct {
	// Name is the graph's name: an IRI or a blank node.
	Name rdf.Term
	// Predicate is that of the timestamp triple. The zero Term means prov:generatedAtTime.
	Predicate rdf.Term
	Time      timestamp.Interval
	// Object is that of the timestamp triple, as it was written. The zero Term means Time.End as an xsd:dateTime.
	Object rdf.Term
	Graph  []rdf.Triple
	// Annotations are the other default-graph triples about the name, and about the nodes that describe its time.
	Annotations []rdf.Triple
}

// Stamp returns the timestamp triple.
func (e Element) Stamp() rdf.Triple { return framing.Decoded(e).Stamp() }
