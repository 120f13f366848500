package store

// A View is a graph with its dictionary. The zero value is the empty graph.
// It exports nothing, so a public type can embed it and still be given to [Open].
type View struct {
	dict  *Dict
	graph *Graph
}

// NewView returns a view of a graph, which may be nil.
func NewView(dict *Dict, graph *Graph) View { return View{dict, graph} }

// Open returns the dictionary and the graph of a [View], or of what embeds one.
func Open(v interface{ open() (*Dict, *Graph) }) (*Dict, *Graph) { return v.open() }

func (v View) open() (*Dict, *Graph) {
	if v.graph == nil {
		return NewDict(), newGraph()
	}
	return v.dict, v.graph
}
