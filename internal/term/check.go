package term

import (
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

// Check refuses a triple that a Go program has left unfinished.
func Check(triples ...rdf.Triple) error {
	for i := range triples {
		if t := &triples[i]; t.Subject.IsZero() || t.Predicate.IsZero() || t.Object.IsZero() {
			return &diag.Error{Cause: "the triple " + diag.Quote(t.String()) + " lacks a term", Remedy: "set its Subject, Predicate and Object"}
		}
	}
	return nil
}
