package rdfstream

import (
	"iter"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
)

// A Stream is a sequence of elements. A failure is yielded once, with a zero element, and ends it.
type Stream = iter.Seq2[Element, error]

// Of returns the stream of the given elements. It may be used many times.
func Of(elements ...Element) Stream {
	return func(yield func(Element, error) bool) {
		for _, e := range elements {
			if !yield(e, nil) {
				return
			}
		}
	}
}

// Collect returns the elements of a finite stream, or those before its failure.
func Collect(s Stream) ([]Element, error) {
	var elements []Element
	for e, err := range s {
		if err != nil {
			return elements, err
		}
		elements = append(elements, e)
	}
	return elements, nil
}

// Isomorphic reports whether a and b have the same elements, up to one renaming
// of blank nodes across the whole stream. Order and repetition do not matter:
// [Validate] says whether an order is legal. Annotations count, but for those
// that are the timestamp of another element.
func Isomorphic(a, b []Element) bool { return stream.Isomorphic(encode(a), encode(b)) }

func encode(elements []Element) []framing.Element {
	encoded := make([]framing.Element, len(elements))
	for i, e := range elements {
		encoded[i] = framing.Decoded(e).Encode()
	}
	return encoded
}
