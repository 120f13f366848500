package store

import "iter"

// A Dataset is a default graph and named graphs. It is a [Feed].
type Dataset struct {
	Default *Graph
	named   map[ID]*namedGraph
	inNamed int64 // triples
}

type namedGraph struct {
	*Graph
	names int64
}

// NewDataset returns an empty dataset.
func NewDataset() *Dataset { return &Dataset{Default: newGraph(), named: map[ID]*namedGraph{}} }

// Triples implements [Feed].
func (d *Dataset) Triples(graph ID, triples []Triple, weight int64) {
	for _, t := range triples {
		d.Add(graph, t, weight)
	}
}

// Add is [Graph.Add] for one of the graphs.
func (d *Dataset) Add(graph ID, t Triple, weight int64) bool {
	if graph == 0 {
		return d.Default.Add(t, weight)
	}
	g := d.named[graph]
	before := g.Len()
	changed := g.Add(t, weight)
	d.inNamed += int64(g.Len() - before)
	return changed
}

// Name implements [Feed].
func (d *Dataset) Name(graph ID, weight int64) {
	g := d.named[graph]
	if g == nil {
		g = &namedGraph{Graph: newGraph()}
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
