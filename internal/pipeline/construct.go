package pipeline

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A Constructor makes an element of each row, in order of time.
type Constructor struct {
	// Emit and Progress are for the caller to set. The element is valid only during the call.
	Emit     func(e *syntax.Element, of row.Stamp) error
	Progress func(frontier timestamp.Instant)
	// Count is the number of elements so far.
	Count int64

	scope string
	// terms holds the template's constants, and its variables and blank nodes as they are for the current row.
	terms   []term.Key
	vars    map[int]*row.Var
	blanks  []int
	triples [][3]int
	watches []*watch
	element syntax.Element
}

func (s *scope) construct(b *sparql.Template) {
	c := &Constructor{scope: s.blankScope(), vars: map[int]*row.Var{}}
	places := map[bgp.Node]int{}
	for _, t := range b.Triples {
		var triple [3]int
		for i, node := range t.Nodes() {
			place, known := places[node]
			if !known {
				place, places[node], c.terms = len(c.terms), len(c.terms), append(c.terms, term.Encode(node.Term))
			}
			switch triple[i] = place; {
			case known:
			case node.IsVar():
				s.require(&sparql.Variable{At: sparql.At{Pos: t.Pos}, Name: node.Var})
				c.vars[place] = row.NewVar(node.Var)
			case node.Term.Kind() == rdf.KindBlank:
				c.blanks = append(c.blanks, place)
			}
		}
		c.triples = append(c.triples, triple)
		c.watches = append(c.watches, s.watch(t.Pos, "this triple has been left out for every row, since a variable was unbound, or its subject or predicate was a literal",
			`make an IRI of a value with MAP * (IRI(CONCAT("http://example.org/", ENCODE_FOR_URI(STR(?id)))) AS ?thing)`))
	}
	s.Elements, s.Sinks = c, []box.Sink{box.Sorted(s.Box, c)}
	s.in.Connect(s.Sinks[0])
}

// Push implements [box.Sink].
func (c *Constructor) Push(r row.Row) error {
	c.Count++
	label := c.scope + "e" + strconv.FormatInt(c.Count, 10)
	for place, v := range c.vars {
		c.terms[place] = v.In(&r).Key()
	}
	for i, place := range c.blanks {
		c.terms[place] = term.Make(term.Blank, label+"b"+strconv.Itoa(i+1))
	}
	e := &c.element
	e.Name, e.Graph = term.Make(term.Blank, label), e.Graph[:0]
	e.About = append(e.About[:0], term.Triple{Subject: e.Name, Predicate: term.GeneratedAtTime, Object: term.Make(term.DateTime, r.Time.String())})
	for i, places := range c.triples {
		t := term.Triple{Subject: c.terms[places[0]], Predicate: c.terms[places[1]], Object: c.terms[places[2]]}
		sound := t.Subject != "" && !t.Subject.IsLiteral() && t.Predicate.Tag() == term.IRI && t.Object != ""
		if c.watches[i].note(sound); sound && !slices.Contains(e.Graph, t) {
			e.Graph = append(e.Graph, t)
		}
	}
	return c.Emit(e, r.Stamp)
}

// Advance implements [box.Sink].
func (c *Constructor) Advance(frontier timestamp.Instant) error {
	c.Progress(frontier)
	return nil
}
