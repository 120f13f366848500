package store

// The types of this file have hidden fields so that public types can be defined as them.

// Memory is a dataset with a dictionary of its own. The zero value is empty.
type Memory struct {
	dict *Dict
	data *Dataset
}

// Open returns the dictionary and the dataset.
func (m *Memory) Open() (*Dict, *Dataset) {
	if m.dict == nil {
		m.dict, m.data = NewDict(), NewDataset()
	}
	return m.dict, m.data
}

// A View is a graph with its dictionary. The zero value is the empty graph.
type View struct {
	dict  *Dict
	graph *Graph
}

// NewView returns a view of a graph, which may be nil.
func NewView(dict *Dict, graph *Graph) View { return View{dict, graph} }

// Open returns the dictionary and the graph.
func (v View) Open() (*Dict, *Graph) {
	if v.graph == nil {
		return NewDict(), NewGraph()
	}
	return v.dict, v.graph
}
