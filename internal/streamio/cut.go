package streamio

import (
	"hash/maphash"
	"slices"

	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// cuts is what an output that is cut into documents loses by it.
type cuts struct {
	// opened is how many elements had been written before this document.
	opened int
	// documents has the one in which each recent blank node stands. It is nil unless the output is cut.
	documents map[uint64]int
	severed   term.Key
	// bare is set if N-Quads has had an element with an empty graph.
	bare bool
}

// ExpectCuts says that [Output.Cut] will be called.
func (o *Output) ExpectCuts() { o.documents = map[uint64]int{} }

// Cut ends and flushes the document, if it has anything. What follows is another, which can be read without it.
func (o *Output) Cut() error {
	if err := o.writeStatic(""); err != nil || o.written == o.opened {
		return err
	}
	err := o.Close()
	if o.opened = o.written; o.syntax == TriG {
		o.writer = newTriG(&o.buffer)
	}
	return err
}

func (o *Output) noteCuts(e *syntax.Element) {
	const remembered = 1 << 18
	if o.documents == nil {
		return
	}
	if o.bare = o.bare || o.syntax == NQuads && len(e.Graph) == 0; len(o.documents) > remembered {
		clear(o.documents)
	}
	for _, t := range slices.Concat(e.About, e.Graph) {
		for _, node := range [...]term.Key{t.Subject, t.Object} {
			if node.Tag() != term.Blank || o.severed != "" {
				continue
			}
			hash := maphash.Comparable(o.seed, node)
			if document, known := o.documents[hash]; known && document != o.opened {
				o.severed = node
			}
			o.documents[hash] = o.opened
		}
	}
}
