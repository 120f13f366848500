package store

import "iter"

// A Feed receives the changes to an RDF dataset. A positive weight adds copies
// and a negative one takes away copies that were added. The triples are valid
// only during the call.
type Feed interface {
	// Triples changes a named graph, or the default graph if graph is 0.
	Triples(graph ID, triples []Triple, weight int64)
	// Name changes the names of graphs. A graph has triples only while it has a name.
	Name(graph ID, weight int64)
}

// ActiveGraph feeds a dataset with elements, as a window is read: each graph
// is a named graph, and the default graph is the union of the graphs and of the
// statements about them. A name may be 0 where nothing reads named graphs.
type ActiveGraph struct{ Feed }

// Element adds or removes an element's name, timestamp and annotations.
func (a ActiveGraph) Element(name ID, about []Triple, weight int64) {
	if name != 0 {
		a.Name(name, weight)
	}
	if len(about) > 0 {
		a.Triples(0, about, weight)
	}
}

// Graph adds or removes triples of an element's graph.
func (a ActiveGraph) Graph(name ID, triples []Triple, weight int64) {
	a.Triples(0, triples, weight)
	if name != 0 {
		a.Triples(name, triples, weight)
	}
}

// A Dataset is a default graph and named graphs. It is a [Feed].
type Dataset struct {
	Default *Graph
	named   map[ID]*namedGraph
}

type namedGraph struct {
	*Graph
	names int64
}

// NewDataset returns an empty dataset.
func NewDataset() *Dataset { return &Dataset{Default: NewGraph(), named: map[ID]*namedGraph{}} }

// Triples implements [Feed].
func (d *Dataset) Triples(graph ID, triples []Triple, weight int64) {
	g := d.Graph(graph)
	for _, t := range triples {
		g.Add(t, weight)
	}
}

// Name implements [Feed].
func (d *Dataset) Name(graph ID, weight int64) {
	g := d.named[graph]
	if g == nil {
		g = &namedGraph{Graph: NewGraph()}
		d.named[graph] = g
	}
	if g.names += weight; g.names == 0 {
		delete(d.named, graph)
	}
}

// Graph returns the graph with a name, or nil; for 0, the default graph.
func (d *Dataset) Graph(name ID) *Graph {
	if name == 0 {
		return d.Default
	}
	if g := d.named[name]; g != nil {
		return g.Graph
	}
	return nil
}

// Named yields the named graphs, in no particular order.
func (d *Dataset) Named() iter.Seq2[ID, *Graph] {
	return func(yield func(ID, *Graph) bool) {
		for name, g := range d.named {
			if !yield(name, g.Graph) {
				return
			}
		}
	}
}
