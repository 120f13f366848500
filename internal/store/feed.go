package store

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

// A Tee passes each change to several feeds.
type Tee []Feed

// Triples implements [Feed].
func (t Tee) Triples(graph ID, triples []Triple, weight int64) {
	for _, feed := range t {
		feed.Triples(graph, triples, weight)
	}
}

// Name implements [Feed].
func (t Tee) Name(graph ID, weight int64) {
	for _, feed := range t {
		feed.Name(graph, weight)
	}
}

// DefaultOnly passes on the changes to the default graph.
type DefaultOnly struct{ Feed Feed }

// Triples implements [Feed].
func (d DefaultOnly) Triples(graph ID, triples []Triple, weight int64) {
	if graph == 0 {
		d.Feed.Triples(0, triples, weight)
	}
}

// Name implements [Feed].
func (DefaultOnly) Name(ID, int64) {}
