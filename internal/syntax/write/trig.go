package write

import (
	"io"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// NewTriG returns a writer of TriG. An element's default-graph statements come
// before its graph. One with no name is a plain graph, and is written in the
// default graph. Statements keep their order, and each prefix is declared
// before the first element that uses it.
func NewTriG(w io.Writer, prefixes map[string]string) syntax.ElementWriter {
	p := NewPrefixes(prefixes)
	return &trig{w: w, prefixes: p, declared: make([]bool, len(p.list))}
}

type trig struct {
	w        io.Writer
	prefixes Prefixes
	declared []bool // by index in prefixes
	started  bool

	head []byte // the declarations that the current element needs
	body []byte
}

func (t *trig) WriteElement(e *syntax.Element) error {
	if err := check(e); err != nil {
		return err
	}
	t.head, t.body = t.head[:0], t.body[:0]
	if t.started {
		t.head = append(t.head, '\n')
	}
	t.started = true
	t.statements(about(e), "")
	switch {
	case e.Name == "":
		t.statements(e.Graph, "")
	case len(e.Graph) == 0:
		t.term(e.Name, " { }\n")
	default:
		t.term(e.Name, " {\n")
		t.statements(e.Graph, "  ")
		t.text("}\n")
	}
	t.head = append(t.head, t.body...)
	_, err := t.w.Write(t.head)
	return err
}

// statements writes triples, and shares a subject or a predicate between neighbours.
func (t *trig) statements(triples []term.Triple, indent string) {
	sameSubject, samePredicate := false, false
	for i, triple := range triples {
		if !samePredicate {
			t.text(indent)
			if sameSubject {
				t.text("  ")
			} else {
				t.term(triple.Subject, " ")
			}
			t.predicate(triple.Predicate)
		}
		sameSubject = i+1 < len(triples) && triples[i+1].Subject == triple.Subject
		samePredicate = sameSubject && triples[i+1].Predicate == triple.Predicate
		switch {
		case samePredicate:
			t.term(triple.Object, ", ")
		case sameSubject:
			t.term(triple.Object, " ;\n")
		default:
			t.term(triple.Object, " .\n")
		}
	}
}

func (t *trig) predicate(k term.Key) {
	if k == term.Type {
		t.text("a ")
	} else {
		t.term(k, " ")
	}
}

func (t *trig) term(k term.Key, after string) {
	var used int
	t.body, used = t.prefixes.appendTerm(t.body, k)
	t.text(after)
	if used != noPrefix && !t.declared[used] {
		t.declared[used] = true
		p := t.prefixes.list[used]
		t.head = append(t.head, "@prefix "+p.name+": "...)
		t.head = append(appendIRIRef(t.head, p.namespace), " .\n"...)
	}
}

func (t *trig) text(s string) { t.body = append(t.body, s...) }
