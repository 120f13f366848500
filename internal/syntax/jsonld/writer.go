package jsonld

import (
	"cmp"
	"io"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
	"github.com/rdfstream/rsp/internal/term"
)

// NewWriter returns a writer of one JSON-LD document a line for each element.
// A line needs no context, has the timestamp before the graph, and keeps every
// lexical form. A reader takes each blank node label to be local to its line.
// An element with no name is written as a default graph.
func NewWriter(w io.Writer) syntax.ElementWriter {
	return &writer{w: w, firsts: map[[2]term.Key]int{}}
}

// NewItemWriter is [NewWriter] for lines that the caller puts in one array, where labels hold
// throughout. An element with no name is written as bare nodes, since an item with "@graph" is a named graph.
func NewItemWriter(w io.Writer) syntax.ElementWriter {
	return &writer{w: w, items: true, firsts: map[[2]term.Key]int{}}
}

type writer struct {
	items  bool
	w      io.Writer
	line   []byte
	misfit error // about a term of this line that would not be read back as it is

	statements []statement
	firsts     map[[2]term.Key]int // where each subject, and each subject with a key, first occurs
}

// A statement is a triple with the ranks that bring its subject and its key together.
type statement struct {
	subject, key, object term.Key
	subjectRank, keyRank int
}

// typeKey stands for rdf:type where "@type" can say it.
var typeKey = term.Make(term.IRI, "@type")

func (w *writer) WriteElement(e *syntax.Element) error {
	w.line, w.misfit = w.line[:0], nil
	switch {
	case e.Name != "":
		w.about(e)
		w.nodes(`,"@graph":[`, w.arrange(e.Graph, ""), "]}")
	case w.items:
		w.nodes("", w.arrange(e.Graph, ""), "")
	default:
		w.nodes(`{"@graph":[`, w.arrange(e.Graph, ""), "]}")
	}
	if w.misfit != nil {
		return w.misfit
	}
	w.line = append(w.line, '\n')
	_, err := w.w.Write(w.line)
	return err
}

func (w *writer) about(e *syntax.Element) {
	about := w.arrange(e.About, e.Name)
	own := leading(about, func(s *statement) bool { return s.subject == e.Name })
	w.openNode(e.Name, about[:own])
	if own < len(about) {
		w.nodes(`,"@included":[`, about[own:], "]")
	}
}

// arrange groups triples by subject and then by key, in order of first
// appearance but with the given subject in front. The result is valid until the next call.
func (w *writer) arrange(triples []term.Triple, front term.Key) []statement {
	clear(w.firsts)
	w.firsts[[2]term.Key{front}] = -1
	w.statements = w.statements[:0]
	for i, t := range triples {
		key := t.Predicate
		if key == term.Type && !t.Object.IsLiteral() {
			key = typeKey
		}
		w.statements = append(w.statements, statement{t.Subject, key, t.Object, w.first(t.Subject, "", i), w.first(t.Subject, key, i)})
	}
	slices.SortStableFunc(w.statements, func(a, b statement) int {
		return cmp.Or(cmp.Compare(a.subjectRank, b.subjectRank), cmp.Compare(a.keyRank, b.keyRank))
	})
	return w.statements
}

func (w *writer) first(subject, key term.Key, here int) int {
	if rank, ok := w.firsts[[2]term.Key{subject, key}]; ok {
		return rank
	}
	w.firsts[[2]term.Key{subject, key}] = here
	return here
}

// leading counts the statements at the start for which same holds.
func leading(statements []statement, same func(*statement) bool) int {
	n := 0
	for n < len(statements) && same(&statements[n]) {
		n++
	}
	return n
}

func (w *writer) nodes(opening string, statements []statement, closing string) {
	w.line = append(w.line, opening...)
	for len(statements) > 0 {
		n := leading(statements, func(s *statement) bool { return s.subjectRank == statements[0].subjectRank })
		w.openNode(statements[0].subject, statements[:n])
		w.line = append(w.line, '}')
		if statements = statements[n:]; len(statements) > 0 {
			w.line = append(w.line, ',')
		}
	}
	w.line = append(w.line, closing...)
}

// openNode writes a node object but for its closing brace.
func (w *writer) openNode(subject term.Key, statements []statement) {
	w.name(`{"@id":`, subject)
	for len(statements) > 0 {
		n := leading(statements, func(s *statement) bool { return s.keyRank == statements[0].keyRank })
		w.key(statements[0].key)
		w.objects(statements[:n])
		statements = statements[n:]
	}
}

func (w *writer) objects(statements []statement) {
	if len(statements) > 1 {
		w.line = append(w.line, '[')
	}
	for i, s := range statements {
		if i > 0 {
			w.line = append(w.line, ',')
		}
		if s.key == typeKey {
			w.name("", s.object)
		} else {
			w.object(s.object)
		}
	}
	if len(statements) > 1 {
		w.line = append(w.line, ']')
	}
}

func (w *writer) key(k term.Key) {
	if k == typeKey {
		w.line = append(w.line, `,"@type":`...)
		return
	}
	w.iri(",", k)
	w.line = append(w.line, ':')
}

// name writes an IRI or a blank node after some punctuation.
func (w *writer) name(before string, k term.Key) {
	if k.Tag() == term.Blank {
		w.text(before, "_:"+k.Value())
	} else {
		w.iri(before, k)
	}
}

func (w *writer) iri(before string, k term.Key) {
	if k.Tag() != term.IRI || !wellFormed(k.Value()) {
		w.refuse(k.Value(), "an absolute IRI")
	}
	w.text(before, k.Value())
}

func (w *writer) object(k term.Key) {
	switch {
	case !k.IsLiteral():
		w.name(`{"@id":`, k)
	case k.Tag() == term.String:
		w.text("", k.Value())
		return
	case k.Tag() == term.LangString:
		if !wellFormedLanguage(k.Language()) {
			w.refuse(k.Language(), "a language tag such as en-GB")
		}
		w.text(`{"@value":`, k.Value())
		w.text(`,"@language":`, k.Language())
	default:
		if k.Tag() == term.Typed && !wellFormed(k.Datatype()) {
			w.refuse(k.Datatype(), "an absolute IRI")
		}
		w.text(`{"@value":`, k.Value())
		w.text(`,"@type":`, k.Datatype())
	}
	w.line = append(w.line, '}')
}

func (w *writer) text(before, text string) {
	w.line = tape.AppendString(append(w.line, before...), text)
}

func (w *writer) refuse(text, wanted string) {
	if w.misfit == nil {
		w.misfit = &diag.Error{Cause: "cannot write " + diag.Quote(text) + " where JSON-LD needs " + wanted, Remedy: "construct one there"}
	}
}
