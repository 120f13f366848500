package answer

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A template makes triples of solutions.
type template struct {
	dict    *store.Dict
	triples []*shape
	// cells holds a solution, then an unbound cell, then the template's blank nodes and constants.
	cells  []store.ID
	blanks []int
	scope  string
	minted *int

	out  store.Rows
	seen *store.Bag // the triples of out
}

// A shape is a triple of the template, as positions in its cells.
type shape struct {
	cells [3]int
	fresh bool // it has a blank node
	// made and refused say whether it has ever given RDF, and whether a bound triple that is none.
	made, refused bool
}

func (a *Answerer) newTemplate(scope string) *template {
	vars := a.query.Vars
	t := &template{dict: a.dict, cells: make([]store.ID, len(vars)+1), scope: scope, minted: &a.minted, out: store.Rows{Width: 3}, seen: store.NewBag(3)}
	a.dict.Meter.Track(func() int64 { return t.out.Bytes() + t.seen.Bytes() })
	terms := map[rdf.Term]int{}
	for _, triple := range a.query.Template {
		s := &shape{}
		for i, node := range triple.Nodes() {
			blank := node.Term.Kind() == rdf.KindBlank
			cell, known := terms[node.Term]
			switch {
			case node.IsVar():
				cell = slices.Index(append(slices.Clip(vars), node.Var), node.Var)
			case !known:
				cell, terms[node.Term] = len(t.cells), len(t.cells)
				if t.cells = append(t.cells, a.dict.Constant(term.Encode(node.Term))); blank {
					t.blanks = append(t.blanks, cell)
				}
			}
			s.cells[i], s.fresh = cell, s.fresh || blank
		}
		t.triples = append(t.triples, s)
	}
	return t
}

// fill returns a triple for the solution in t.cells, unless it would not be RDF.
func (t *template) fill(s *shape) (store.Triple, bool) {
	triple := store.Triple{t.cells[s.cells[0]], t.cells[s.cells[1]], t.cells[s.cells[2]]}
	if slices.Contains(triple[:], 0) {
		return triple, false
	}
	ok := !t.dict.Key(triple[0]).IsLiteral() && t.dict.Key(triple[1]).Tag() == term.IRI
	s.made, s.refused = s.made || ok, s.refused || !ok
	return triple, ok
}

// Refused returns the triples of a CONSTRUCT template that have never been RDF, though their variables were bound.
func (a *Answerer) Refused() []sparql.TriplePattern {
	var patterns []sparql.TriplePattern
	for i, s := range a.shapes {
		if s.refused && !s.made {
			patterns = append(patterns, a.query.Template[i])
		}
	}
	return patterns
}

func (t *template) clear() {
	t.out.Clear()
	t.seen.Clear()
}

// instantiate adds the triples of one solution, with new blank nodes. If due is
// not nil, a triple without a blank node is added only if due has it.
func (t *template) instantiate(solution []store.ID, due *store.Bag) {
	t.dict.Meter.Tick()
	copy(t.cells, solution)
	for _, cell := range t.blanks {
		*t.minted++
		t.cells[cell] = t.dict.Intern(term.Make(term.Blank, t.scope+"b"+strconv.Itoa(*t.minted)))
	}
	for _, s := range t.triples {
		if triple, ok := t.fill(s); ok && (s.fresh || due == nil || due.Find(triple[:]) != 0) {
			if _, count := t.seen.Add(triple[:], 1); count == 1 {
				t.out.Append(triple[:], 1)
			}
		}
	}
}

func (a *Answerer) construct(scope string) func() *store.Rows {
	t := a.newTemplate(scope)
	if a.shapes = t.triples; a.query.Operator != sparql.RStream {
		return a.constructChanges(t)
	}
	return func() *store.Rows {
		rows := a.rows()
		t.clear()
		for i := range rows.Len {
			t.instantiate(rows.Row(i), nil)
		}
		return &t.out
	}
}

// constructChanges takes differences of sets, before blank nodes are minted: a
// triple with one is emitted for each solution that came or went, and any other
// when it came or went itself.
func (a *Answerer) constructChanges(t *template) func() *store.Rows {
	l, ground, change, due := a.newLedger(), store.NewBag(3), store.NewBag(3), store.NewBag(3)
	l.resumed = func(solution []store.ID) { t.addGround(ground, solution, 1) }
	a.dict.Meter.TrackBags(ground, change, due)
	return func() *store.Rows {
		changes := a.changes()
		picked := a.sorted(changes, func(at store.Place) bool {
			_, count := l.given.Add(changes.Row(at), changes.Count(at))
			presence := store.Presence(count, changes.Count(at))
			t.addGround(change, changes.Row(at), presence)
			return presence == a.sign()
		})
		due.Clear()
		for triple, weight := range change.All() {
			if _, count := ground.Add(triple, weight); store.Presence(count, weight) == a.sign() {
				due.Add(triple, 1)
			}
		}
		change.Clear()
		t.clear()
		for _, at := range picked {
			t.instantiate(changes.Row(at), due)
		}
		return &t.out
	}
}

// addGround adds to a bag a solution's triples that have no blank node of the template.
func (t *template) addGround(bag *store.Bag, solution []store.ID, weight int64) {
	copy(t.cells, solution)
	for _, s := range t.triples {
		if s.fresh || weight == 0 {
			continue
		}
		if triple, ok := t.fill(s); ok {
			bag.Add(triple[:], weight)
		}
	}
}
