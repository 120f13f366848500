// Package dataset holds RDF datasets in memory, and reads a window as one: its
// elements' graphs are the named graphs, and its default graph is the active
// graph that a query's WINDOW matches. Package bgp matches patterns against them.
package dataset

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
)

// A Dataset is a default graph and named graphs. The zero Dataset is empty and
// ready to use. Searches build indexes, so not even they may run concurrently.
type Dataset struct {
	dict *store.Dict
	data *store.Dataset
}

// Of returns the dataset of a window. Its default graph is the set union of the
// elements' graphs, their timestamp triples and their annotations. It is an error if an element lacks its name, or a triple a term.
func Of(window ...rdfstream.Element) (*Dataset, error) {
	d := new(Dataset)
	dict, data := d.open()
	intern := func(triples []term.Triple) (ids []store.Triple) {
		for _, t := range triples {
			ids = append(ids, dict.InternTriple(t))
		}
		return ids
	}
	active := store.ActiveGraph{Feed: data}
	for _, element := range window {
		if element.Name.IsZero() {
			return nil, &diag.Error{Cause: "the element at " + element.Time.String() + " lacks a name", Remedy: "set its Name"}
		}
		if err := cmp.Or(term.Check(element.Graph...), term.Check(element.Annotations...)); err != nil {
			return nil, err
		}
		e := framing.Decoded(element).Encode()
		name := dict.Intern(e.Name)
		active.Element(name, intern(e.About), 1)
		active.Graph(name, intern(e.Graph), 1)
	}
	return d, nil
}

func (d *Dataset) open() (*store.Dict, *store.Dataset) {
	if d.dict == nil {
		d.dict, d.data = store.NewDict(), store.NewDataset()
	}
	return d.dict, d.data
}

// Add adds a statement, unless it lacks a subject, a predicate or an object.
func (d *Dataset) Add(q rdf.Quad) error {
	if err := term.Check(q.Triple); err != nil {
		return err
	}
	dict, data := d.open()
	name := dict.Intern(term.Encode(q.Graph))
	if name != 0 {
		data.Name(name, 1)
	}
	data.Graph(name).Add(dict.InternTriple(term.EncodeTriple(q.Triple)), 1)
	return nil
}

// Default returns the default graph.
func (d *Dataset) Default() Graph {
	dict, data := d.open()
	return Graph{store.NewView(dict, data.Default)}
}

// Graph returns the graph with a name, or an empty one if there is none.
func (d *Dataset) Graph(name rdf.Term) Graph {
	dict, data := d.open()
	if id := dict.Find(term.Encode(name)); id != 0 {
		return Graph{store.NewView(dict, data.Graph(id))}
	}
	return Graph{}
}

// Names returns the names of the graphs, sorted.
func (d *Dataset) Names() []rdf.Term {
	dict, data := d.open()
	var ids []store.ID
	for id := range data.Named() {
		ids = append(ids, id)
	}
	slices.SortFunc(ids, dict.Compare)
	names := make([]rdf.Term, len(ids))
	for i, id := range ids {
		names[i] = dict.Key(id).Term()
	}
	return names
}

// A Graph is a set of triples in a [Dataset]. The zero Graph is empty.
type Graph struct{ view }

type view = store.View

// Len returns the number of triples.
func (g Graph) Len() int {
	_, graph := store.Open(g)
	return graph.Len()
}

// Find yields the triples that have the given terms, in no particular order.
// The zero Term stands for any. The dataset must not change meanwhile.
func (g Graph) Find(subject, predicate, object rdf.Term) iter.Seq[rdf.Triple] {
	return func(yield func(rdf.Triple) bool) {
		dict, graph := store.Open(g)
		var want store.Triple
		for i, t := range [3]rdf.Term{subject, predicate, object} {
			if want[i] = dict.Find(term.Encode(t)); want[i] == 0 && !t.IsZero() {
				return
			}
		}
		for t := range graph.Find(want) {
			if !yield(dict.KeysOf(t).Decode()) {
				return
			}
		}
	}
}
