// Package rdf is the vocabulary of RDF 1.1: terms, triples and quads. All are
// immutable values that compare with == and serve as map keys. Reading and
// writing them is left to package rdfstream.
package rdf

import "strings"

const (
	xsdString  = "http://www.w3.org/2001/XMLSchema#string"
	langString = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
)

// A Kind tells the three sorts of term apart.
type Kind uint8

// The kinds of term. The zero Term has the kind KindNone.
const (
	KindNone Kind = iota
	KindBlank
	KindIRI
	KindLiteral
)

// A Term is an IRI, a blank node or a literal. The zero Term is none of them:
// it stands for an unbound variable, or for the default graph in a [Quad].
type Term struct {
	kind     Kind
	value    string
	datatype string
	language string
}

// IRI returns the term for an absolute IRI.
func IRI(iri string) Term { return Term{kind: KindIRI, value: iri} }

// Blank returns the blank node with the given label, which is written without "_:".
func Blank(label string) Term { return Term{kind: KindBlank, value: label} }

// Literal returns the literal with the given lexical form and datatype IRI.
// The empty datatype means xsd:string.
func Literal(lexical, datatype string) Term {
	if datatype == "" {
		datatype = xsdString
	}
	return Term{kind: KindLiteral, value: lexical, datatype: datatype}
}

// LangString returns a text in a language. The tag is kept in lower case,
// since RDF compares tags without regard to case.
func LangString(text, language string) Term {
	if language == "" {
		return Literal(text, "")
	}
	return Term{kind: KindLiteral, value: text, datatype: langString, language: strings.ToLower(language)}
}

// Kind returns the sort of term that t is.
func (t Term) Kind() Kind { return t.kind }

// IsZero reports whether t is the zero Term.
func (t Term) IsZero() bool { return t.kind == KindNone }

// Value returns the IRI, the blank node's label or the literal's lexical form.
func (t Term) Value() string { return t.value }

// Datatype returns the datatype IRI of a literal, and "" for other terms.
func (t Term) Datatype() string { return t.datatype }

// Language returns the language tag of a literal, or "" if it has none.
func (t Term) Language() string { return t.language }

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// String returns the term as N-Triples writes it, and "" for the zero Term.
func (t Term) String() string {
	switch t.kind {
	case KindBlank:
		return "_:" + t.value
	case KindIRI:
		return "<" + t.value + ">"
	case KindLiteral:
		quoted := `"` + escaper.Replace(t.value) + `"`
		if t.language != "" {
			return quoted + "@" + t.language
		}
		if t.datatype != xsdString {
			return quoted + "^^<" + t.datatype + ">"
		}
		return quoted
	default:
		return ""
	}
}

// A Triple is one statement.
type Triple struct {
	Subject, Predicate, Object Term
}

// String returns the triple as a line of N-Triples, without the line break.
func (t Triple) String() string {
	return t.Subject.String() + " " + t.Predicate.String() + " " + t.Object.String() + " ."
}

// A Quad is a statement in a graph. The zero Graph is the default graph.
type Quad struct {
	Triple
	Graph Term
}

// String returns the quad as a line of N-Quads, without the line break.
func (q Quad) String() string {
	if q.Graph.IsZero() {
		return q.Triple.String()
	}
	return strings.TrimSuffix(q.Triple.String(), ".") + q.Graph.String() + " ."
}
