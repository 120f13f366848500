package framing

import (
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

const unlabelled = "[]"

var wellKnown = write.NewPrefixes(term.WellKnown())

// Show writes a term for a message. A blank node loses the scope that its reader gave it.
func Show(key term.Key) string {
	switch key.Tag() {
	case term.IRI:
		return wellKnown.IRI(key.Value())
	case term.Blank:
		if _, label, ok := strings.Cut(key.Value(), "_"); ok {
			return "_:" + label
		}
		return unlabelled
	case Arrival.Tag():
		return string(key)
	default:
		return diag.Quote(key.Value())
	}
}
