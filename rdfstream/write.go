package rdfstream

import (
	"fmt"
	"io"
	"slices"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/timestamp"
)

// A Writer writes a stream that [Read] reads back.
type Writer struct {
	out      syntax.ElementWriter
	previous Element
}

// NewTriGWriter returns a writer of TriG that shortens IRIs with prefixes, which may be nil.
func NewTriGWriter(w io.Writer, prefixes map[string]string) *Writer {
	return &Writer{out: write.NewTriG(w, prefixes)}
}

// NewNQuadsWriter returns a writer of N-Quads.
func NewNQuadsWriter(w io.Writer) *Writer { return &Writer{out: write.NewNQuads(w)} }

// NewJSONLDWriter returns a writer of one JSON-LD document a line. Each line has
// blank nodes of its own, so a blank node that two elements share is read back as two.
func NewJSONLDWriter(w io.Writer) *Writer { return &Writer{out: jsonld.NewWriter(w)} }

// Write writes an element at once, as whole lines. It writes nothing for one
// that the previous element's annotations already state: the same graph under another predicate.
func (w *Writer) Write(e Element) error {
	if e.Name.IsZero() {
		return &Error{Cause: "the element has no name", Remedy: "name it with an IRI or a blank node"}
	}
	if e.Object.IsZero() && !e.Time.IsInstant() {
		return &Error{Cause: "the element's time is an interval, which nothing describes", Remedy: "set Object to an OWL-Time interval, and describe that in Annotations"}
	}
	if !e.Object.IsZero() {
		if read, err := (timestamp.Parser{}).Parse(e.Object, e.Annotations); err == nil && read.Zoned && read.Interval != e.Time {
			return &Error{Cause: fmt.Sprintf("the element's Time is %s, but its Object says %s", e.Time, read.Interval), Remedy: "clear Object after changing Time"}
		}
	}
	if e.Name == w.previous.Name && slices.Contains(w.previous.Annotations, e.Stamp()) && slices.Equal(e.Graph, w.previous.Graph) {
		return nil
	}
	w.previous = e
	encoded := framing.Decoded(e).Encode()
	return w.out.WriteElement(&encoded.Element)
}
