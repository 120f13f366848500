package write

import (
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// check refuses an element that is not RDF, and so has no spelling.
func check(e *syntax.Element) error {
	if e.Name.IsLiteral() {
		return misplaced(e.Name, "graph name", "an IRI or a blank node")
	}
	for _, triples := range [][]term.Triple{about(e), e.Graph} {
		for _, t := range triples {
			switch {
			case t.Subject.Tag() != term.IRI && t.Subject.Tag() != term.Blank:
				return misplaced(t.Subject, "subject", "an IRI or a blank node")
			case t.Predicate.Tag() != term.IRI:
				return misplaced(t.Predicate, "predicate", "an IRI")
			case t.Object == "":
				return misplaced(t.Object, "statement's object", "an IRI, a blank node or a literal")
			case t.Object.Tag() == term.LangString && !lexical.IsLanguageTag(t.Object.Language()):
				return misplaced(term.Make(term.String, t.Object.Language()), "language tag", "a tag such as en or pt-BR")
			}
		}
	}
	return nil
}

func misplaced(k term.Key, role, wanted string) error {
	return &diag.Error{Cause: "cannot write " + diag.Quote(k.Value()) + " as a " + role, Remedy: "use " + wanted}
}

// about returns the statements to write before e's graph. A plain graph has none.
func about(e *syntax.Element) []term.Triple {
	if e.Name == "" {
		return nil
	}
	return e.About
}
