// Package jsonld reads JSON-LD 1.1 text as quads in document order, and writes
// stream elements as JSON-LD lines.
//
// Input is cut into items: a document, or one entry of its top-level array or
// graph. An ordinary item goes from tokens to quads directly, under a cached
// context. Any other is first expanded by json-gold, and the expanded form then
// takes the direct way. No statement of an item is passed on unless the whole
// item is valid. Nothing here opens a file or the network.
package jsonld

import (
	"io"

	"github.com/rdfstream/rsp/internal/syntax"
)

// Read reads a JSON-LD document. Several documents in a row are messages, as in
// [ReadLines]; a lone one gets no EndMessage. Since the two cannot be told apart
// in advance, a lone document has the blank node labels of a first message.
func Read(r io.Reader, doc syntax.Document, sink syntax.Sink) error {
	return newReader(r, doc, sink, false).read()
}

// ReadLines reads one JSON-LD document a line, each as a message. A line that
// holds only "@context" is no message: it sets the context that later lines start from.
func ReadLines(r io.Reader, doc syntax.Document, sink syntax.Sink) error {
	syntax.BeginMessages(sink)
	lines := newReader(r, doc, sink, true)
	if doc.Skip != nil {
		return lines.readSkipping(r)
	}
	return lines.read()
}
