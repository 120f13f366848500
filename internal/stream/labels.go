package stream

import (
	"strings"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/term"
)

// Relabel returns a copy of e in which each blank node has the label that rename gives it.
func Relabel(e framing.Element, rename func(label string) string) framing.Element {
	e.Name, e.About, e.Graph = relabel(e.Name, rename), RelabelTriples(e.About, rename), RelabelTriples(e.Graph, rename)
	return e
}

// RelabelTriples is [Relabel] for statements.
func RelabelTriples(triples []term.Triple, rename func(label string) string) []term.Triple {
	renamed := make([]term.Triple, len(triples))
	for i, t := range triples {
		renamed[i] = term.Triple{Subject: relabel(t.Subject, rename), Predicate: t.Predicate, Object: relabel(t.Object, rename)}
	}
	return renamed
}

func relabel(k term.Key, rename func(string) string) term.Key {
	if k.Tag() != term.Blank {
		return k
	}
	return term.Make(term.Blank, rename(k.Value()))
}

// shared starts the labels that several documents have in common. No reader's scope is the same.
const shared = "u_"

// Share returns the renaming under which a label that is written in the document
// with the given scope means the same node as in other documents. Unlabelled nodes
// and those of messages stay apart.
func Share(scope string, format read.Format) func(label string) string {
	prefix := scope + "_"
	if strings.HasPrefix(format.String(), "jsonld") {
		prefix = scope + "-1_" // a JSON-LD document is labelled as a first message
	}
	return func(label string) string {
		if written, ok := strings.CutPrefix(label, prefix); ok {
			return shared + written
		}
		return label
	}
}

// Unshared reports whether [Share] has left a label to its own document.
func Unshared(label string) bool { return !strings.HasPrefix(label, shared) }
