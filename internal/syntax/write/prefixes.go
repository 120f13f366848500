// Package write spells encoded terms as Turtle does, and writes stream elements
// as TriG and N-Quads. Whatever bytes a term holds, the output is UTF-8 in which
// nothing ends a token early or acts on a terminal. Relative IRIs are written as
// they are.
package write

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// Prefixes shortens IRIs. It is immutable, and the zero Prefixes shortens none.
type Prefixes struct {
	list []prefix // in order of preference
}

type prefix struct{ name, namespace string }

const noPrefix = -1

// NewPrefixes takes namespaces by prefix name, which is without its colon. It
// ignores names that Turtle does not allow. Where several fit an IRI, the
// longest namespace wins, and then the shortest name.
func NewPrefixes(namespaces map[string]string) Prefixes {
	var list []prefix
	for name, namespace := range namespaces {
		if isPrefixName(name) && namespace != "" {
			list = append(list, prefix{name, namespace})
		}
	}
	slices.SortFunc(list, func(a, b prefix) int {
		return cmp.Or(len(b.namespace)-len(a.namespace), len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	return Prefixes{list}
}

// IRI returns a prefixed name if there is one that needs no backslash, and otherwise <iri>.
func (p Prefixes) IRI(iri string) string {
	text, _ := p.appendIRI(nil, iri)
	return string(text)
}

// Term returns k as Turtle writes it, and "" for the empty key.
func (p Prefixes) Term(k term.Key) string { return string(p.AppendTerm(nil, k)) }

// AppendTerm appends what [Prefixes.Term] returns.
func (p Prefixes) AppendTerm(dst []byte, k term.Key) []byte {
	dst, _ = p.appendTerm(dst, k)
	return dst
}

// appendTerm also returns the index of the prefix that it used, or noPrefix.
func (p Prefixes) appendTerm(dst []byte, k term.Key) (_ []byte, used int) {
	if StandsBare(k) {
		return append(dst, k.Value()...), noPrefix
	}
	return p.appendQuoted(dst, k)
}

// appendQuoted is appendTerm with no bare literals. With no prefixes, that is N-Triples.
func (p Prefixes) appendQuoted(dst []byte, k term.Key) (_ []byte, used int) {
	switch k.Tag() {
	case term.None:
		return dst, noPrefix
	case term.Blank:
		return appendBlank(dst, k.Value()), noPrefix
	case term.IRI:
		return p.appendIRI(dst, k.Value())
	}
	dst, typed := appendLexical(dst, k)
	if !typed {
		return dst, noPrefix
	}
	return p.appendIRI(dst, k.Datatype())
}

func (p Prefixes) appendIRI(dst []byte, iri string) (_ []byte, used int) {
	for i, candidate := range p.list {
		if local, ok := strings.CutPrefix(iri, candidate.namespace); ok && isName(local, true) {
			return append(append(append(dst, candidate.name...), ':'), local...), i
		}
	}
	return appendIRIRef(dst, iri), noPrefix
}
