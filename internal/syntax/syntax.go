// Package syntax is what the readers and writers of every RDF syntax have in
// common. The syntaxes themselves are the packages below it.
package syntax

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/term"
)

// MessageTooLong returns the error for a line or message past [limit.Element].
func MessageTooLong(file string, pos diag.Pos) error {
	return &diag.Error{
		File: file, Pos: pos, Cause: fmt.Sprintf("this line or message passes %v", limit.Element),
		Remedy: "check that the input is not damaged, or split it",
	}
}

// A Quad is a statement as a reader found it. It and its terms belong to the
// reader, and are valid only during the call that passes them.
type Quad struct {
	Subject, Predicate, Object term.Bytes
	Graph                      term.Bytes // empty in the default graph

	Pos       diag.Pos // of the subject
	ObjectPos diag.Pos
}

// A Sink receives a document in the order in which it is written. A statement
// comes before those about a node nested in its object. An error from a Sink
// ends the reading, and the reader returns it as it is.
type Sink interface {
	// OpenGraph announces a named graph, even an empty one, in the syntaxes
	// that enclose a graph's statements.
	OpenGraph(name term.Bytes, pos diag.Pos) error
	Quad(q *Quad) error
	// EndMessage follows each message, in the syntaxes that have messages.
	EndMessage() error
}

// BeginMessages tells a sink that the document consists of messages, if it has a method of that name to ask.
func BeginMessages(sink Sink) {
	if s, ok := sink.(interface{ BeginMessages() }); ok {
		s.BeginMessages()
	}
}

// DiscardMessage tells a sink to forget the current message, if it has a method of that name to ask.
func DiscardMessage(sink Sink) {
	if s, ok := sink.(interface{ DiscardMessage() }); ok {
		s.DiscardMessage()
	}
}

// QuadFunc is a [Sink] that wants only the statements.
type QuadFunc func(q *Quad) error

// OpenGraph does nothing.
func (QuadFunc) OpenGraph(term.Bytes, diag.Pos) error { return nil }

// Quad calls f.
func (f QuadFunc) Quad(q *Quad) error { return f(q) }

// EndMessage does nothing.
func (QuadFunc) EndMessage() error { return nil }

// A Document says how to read one input.
type Document struct {
	// File names the input in errors.
	File string
	// Base resolves relative IRIs. Without it, a relative IRI is an error.
	Base string
	// Scope, of ASCII letters and digits, starts every blank node label, which
	// keeps the nodes of different inputs apart. The label x becomes Scope_x and
	// the n-th unlabelled node Scope-n; in the k-th message, Scope-k stands for Scope.
	Scope string
	// Context returns the text of a remote JSON-LD context. If it is nil, a
	// remote context is an error.
	Context func(url string) ([]byte, error)
	// Warn is told of input that the syntax defines to have no meaning, such as a
	// JSON-LD key outside the context. If it is nil, there are no warnings.
	Warn func(*diag.Error)
	// Skip, if set, is given each malformed line of N-Quads, N-Triples or JSON-LD
	// lines, and each malformed message, and reading goes on unless it fails. What
	// the sink got of a message is first taken back with [DiscardMessage].
	Skip func(reason *diag.Error, text []byte) error
	// Midway, if set, is told before a read whether the text so far stops inside a
	// statement or braces. JSON-LD never tells it, since its items come whole.
	Midway func(bool)
}

// An Element is a timestamped graph on its way to a writer.
type Element struct {
	Name term.Key
	// About holds the default-graph statements: the timestamp first, then the annotations.
	About []term.Triple
	Graph []term.Triple
}

// An ElementWriter writes a stream. Each call makes one Write of whole lines.
type ElementWriter interface {
	WriteElement(e *Element) error
}
