package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// static hands the static data to the statements. It stores none: their operators keep what they need.
type static struct {
	reads plan.Reads
	views store.Tee
	names map[store.ID]bool
	one   [1]store.Triple
	// hasDefault is set once the default graph has a triple.
	hasDefault bool
	sealed     bool

	// removals[0] is number released.
	removals []removal
	released int
	held     int64 // the triples that have been added and not removed
}

// A removal is a triple that was taken away, or a graph's name alone. Operators may refer to its terms until their next evaluation.
type removal struct {
	triple store.Triple
	weight int64
}

func (st *static) removed() int { return st.released + len(st.removals) }

// release lets go of the removals since which all statements have been evaluated.
func (st *static) release(statements []*Statement, dict *store.Dict) {
	if len(st.removals) == 0 {
		return
	}
	seen := st.removed()
	for _, s := range statements {
		seen = min(seen, s.removalsSeen)
	}
	for ; st.released < seen; st.released++ {
		dict.HoldAll(st.removals[0].triple[:], st.removals[0].weight)
		st.removals = st.removals[1:]
	}
}

// minRemovals is how many removals may always wait for an evaluation.
const minRemovals = 1024

// remove notes a removal that the operators have been told of. So that removals
// do not pile up while a statement is not evaluated, it settles them once they outnumber what is left.
func (n *Network) remove(r removal) {
	st := &n.static
	if st.removals = append(st.removals, r); int64(len(st.removals)) <= max(minRemovals, st.held) {
		return
	}
	for _, s := range n.Statements {
		s.answerer.Settle()
		s.removalsSeen = st.removed()
	}
	n.sweep()
	st.removals = nil
}

func (st *static) attach(s *Statement, dict *store.Dict) {
	st.reads.Include(s.answerer.Reads[0])
	if len(s.From)+len(s.FromNamed) == 0 {
		st.views = append(st.views, s.outside())
		return
	}
	ids := func(graphs []sparql.GraphName) (ids []store.ID) {
		for _, g := range graphs {
			ids = append(ids, dict.Constant(term.Make(term.IRI, g.IRI)))
		}
		return ids
	}
	st.views = append(st.views, &view{s.outside(), ids(s.From), ids(s.FromNamed)})
}

// serve gives the static data to a LOOKUP. All statements must have been attached.
func (st *static) serve(to *stage) {
	lookup := to.node.Lookup
	st.reads.Include(lookup.Query.Reads(lookup.Query.Body)[0])
	st.views, lookup.Before = append(st.views, lookup.Data), to.applyAdditions
}

// A view is the dataset that FROM and FROM NAMED make of the named graphs.
type view struct {
	out         store.Feed
	from, named []store.ID
}

func (v *view) Triples(graph store.ID, triples []store.Triple, weight int64) {
	if slices.Contains(v.from, graph) {
		v.out.Triples(0, triples, weight)
	}
	if slices.Contains(v.named, graph) {
		v.out.Triples(graph, triples, weight)
	}
}

func (v *view) Name(graph store.ID, weight int64) {
	if slices.Contains(v.named, graph) {
		v.out.Name(graph, weight)
	}
}

// SealStatic promises that the static data will not change again, by any call. Joins with it then keep nothing of the windows.
func (n *Network) SealStatic() {
	n.static.sealed = true
	for _, s := range n.Statements {
		if !slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return w.Default }) { // which is fed as static data is
			s.answerer.Seal()
		}
	}
}

func (st *static) mustBeOpen() {
	if st.sealed {
		panic("network: a change breaks the promise of SealStatic")
	}
}

// AddGraph makes sure that the static data has a graph of that name, even an empty one.
func (n *Network) AddGraph(name term.Key) {
	defer n.catch(nil)
	if n.err == nil {
		n.graph(name)
	}
}

// RemoveGraph takes away the name of a graph of the static data, whose triples must have been removed.
func (n *Network) RemoveGraph(name term.Key) {
	defer n.catch(nil)
	if id := n.dict.Find(name); n.err == nil && n.static.names[id] {
		delete(n.static.names, id)
		n.static.views.Name(id, -1)
		n.touch()
		n.remove(removal{store.Triple{id}, -1})
	}
}

func (n *Network) graph(name term.Key) store.ID {
	id := n.dict.Intern(name)
	if id != 0 && !n.static.names[id] {
		if n.static.names == nil {
			n.static.names = map[store.ID]bool{}
		}
		n.static.names[id] = true
		n.dict.Hold(id, 1)
		n.static.views.Name(id, 1)
		n.touch()
	}
	return id
}

// Change adds copies of a triple to a graph of the static data, the default
// graph if the name is empty, or takes away copies that were added. The terms may be views.
// An error of the guard is left to [Network.Err] and to later calls.
func (n *Network) Change(name term.Key, t term.Triple, weight int64) {
	defer n.catch(nil)
	if n.err != nil {
		return
	}
	n.dict.Meter.Tick()
	graph := n.graph(name)
	n.touch()
	if n.static.hasDefault = n.static.hasDefault || graph == 0; !n.static.reads.Wants(t.Predicate) {
		return
	}
	if n.static.one[0] = n.dict.InternTriple(t); weight > 0 {
		n.dict.HoldAll(n.static.one[0][:], weight)
	}
	n.static.views.Triples(graph, n.static.one[:], weight)
	if n.static.held += weight; weight < 0 {
		n.remove(removal{n.static.one[0], weight})
	}
}

// touch makes the next evaluations happen even over empty windows. Any change
// does so, since what one statement reads must not decide when another is evaluated.
func (n *Network) touch() {
	n.static.mustBeOpen()
	for _, c := range n.sorted {
		c.schedule.TouchNext()
	}
}

// Loader returns a sink that adds a document to the static data. Its default graph goes into the named graph, if that is not empty.
func (n *Network) Loader(graph term.Key) syntax.Sink {
	n.AddGraph(graph)
	return loader{n, graph}
}

type loader struct {
	network *Network
	graph   term.Key
}

func (l loader) OpenGraph(name term.Bytes, _ diag.Pos) error {
	l.network.AddGraph(name.View())
	return nil
}

func (l loader) Quad(q *syntax.Quad) error {
	graph := l.graph
	if len(q.Graph) > 0 {
		graph = q.Graph.View()
	}
	l.network.Change(graph, term.Triple{Subject: q.Subject.View(), Predicate: q.Predicate.View(), Object: q.Object.View()}, 1)
	return l.network.err
}

func (loader) EndMessage() error { return nil }

// CheckGraphs returns an error if FROM names a graph that the static data lacks.
func (n *Network) CheckGraphs() error {
	for _, s := range n.Statements {
		for _, g := range slices.Concat(s.From, s.FromNamed) {
			if !n.static.names[n.dict.Find(term.Make(term.IRI, g.IRI))] {
				return n.errorAt(g.Pos, "graph "+n.Prefixes.IRI(g.IRI)+" is not loaded, and nothing is fetched",
					"load it with --data '"+g.IRI+"=FILE', or remove the FROM clause to use the data of a plain --data FILE")
			}
		}
	}
	return nil
}
