// Package streamio reads and writes whole streams for the tools that pass them
// through: every statement is kept, and a graph's elements travel together.
package streamio

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/read"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Source is a document, and how to find its elements.
type Source struct {
	Open     func() (io.ReadCloser, error)
	Format   read.Format
	Document syntax.Document
	// Framing's File, Scope, Warn and Now are filled in. With no Tracks, every predicate that times a graph makes an element.
	Framing framing.Options
	// SkipMalformed goes on past a malformed line or message, and past what a bad or missing timestamp spoils.
	SkipMalformed bool
	// Rest, if set, is called before each read, when all that has been found has been passed on.
	Rest func() error
}

// Found says what a document held beside its elements, and how they were found.
type Found struct {
	framing.Counts
	// Graphs is set if it has named graphs, Inside if any was timed from within, and Messages if it consists of them.
	Graphs, Inside, Messages bool
	Skips
}

// Skips counts what was left out as malformed.
type Skips struct {
	// Skipped is the number of parts. Spoilt counts their statements, where those could be read.
	Skipped, Spoilt int
	FirstSkipped    *diag.Error
}

func (s *Skips) add(reason *diag.Error, statements int) {
	s.Skipped, s.Spoilt, s.FirstSkipped = s.Skipped+1, s.Spoilt+statements, cmp.Or(s.FirstSkipped, reason)
}

// Statements passes the document to a sink, and counts what it skips.
func (s Source) Statements(sink syntax.Sink, skips *Skips) error {
	return s.scan(skips, func(r io.Reader, doc syntax.Document) error { return s.Format.Read(r, doc, sink) })
}

// Records is like [Source.Statements], for a source that has records. stored says that reading never waits for a writer.
func (s Source) Records(skips *Skips, stored bool, yield func(row.Row) error) error {
	return s.scan(skips, func(r io.Reader, doc syntax.Document) error {
		return s.Format.ReadRecords(r, records.Options{File: doc.File, Stored: stored, Zone: s.Framing.Zone, Skip: doc.Skip, Warn: doc.Warn}, yield)
	})
}

func (s Source) scan(skips *Skips, use func(io.Reader, syntax.Document) error) error {
	if s.SkipMalformed {
		s.Document.Skip = func(reason *diag.Error, _ []byte) error {
			skips.add(reason, 0)
			return nil
		}
	}
	file, err := s.Open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return use(restingReader{file, s.Rest}, s.Document)
}

type restingReader struct {
	io.Reader
	rest func() error
}

func (r restingReader) Read(p []byte) (int, error) {
	if r.rest != nil {
		if err := r.rest(); err != nil {
			return 0, err
		}
	}
	return r.Reader.Read(p)
}

// Read passes each graph to yield, until that fails. It passes on those before a fault in the document too.
func (s Source) Read(yield func(stream.Graph) error) (Found, error) {
	f := s.NewFramer(yield)
	rest := s.Rest
	s.Rest = func() error {
		if err := f.grouper.Flush(); err != nil || rest == nil {
			return err
		}
		return rest()
	}
	err := s.Statements(f, &f.found.Skips)
	if err == nil {
		err = f.EndMessage()
	}
	return f.Found(), cmp.Or(f.grouper.Flush(), err)
}

var errStopped = errors.New("stopped")

// Pull turns a function that pushes graphs into an iterator.
func Pull(push func(yield func(stream.Graph) error) error) stream.Graphs {
	return func(yield func(stream.Graph, error) bool) {
		stopped := false
		err := push(func(g stream.Graph) error {
			if stopped = stopped || !yield(g, nil); stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	}
}

// A Framer is a [framing.Framer] that yields graphs.
type Framer struct {
	*framing.Framer
	grouper stream.Grouper
	found   Found
}

// NewFramer returns the sink that finds the source's elements.
func (s Source) NewFramer(yield func(stream.Graph) error) *Framer {
	f := &Framer{grouper: stream.Grouper{Yield: yield}}
	options, arrival := s.Framing, timestamp.Min
	options.File, options.Scope, options.Warn = s.Document.File, s.Document.Scope, s.Document.Warn
	options.Now = func() timestamp.Instant {
		arrival = max(arrival, timestamp.Instant(time.Now().UnixNano()))
		return arrival
	}
	if len(options.Tracks) == 0 {
		options.Tracks, options.AllPredicates = []framing.Track{nil}, true
	}
	if s.SkipMalformed {
		options.Skip = func(reason *diag.Error, spoilt *syntax.Element) error {
			f.found.add(reason, len(spoilt.About)+len(spoilt.Graph))
			return nil
		}
	}
	if static := options.Static; static != nil {
		options.Static = func(triples []term.Triple) error {
			if err := f.grouper.Flush(); err != nil {
				return err
			}
			return static(triples)
		}
	}
	f.Framer = framing.New(options, func(e *framing.Element) error {
		f.found.Inside = f.found.Inside || f.TimedInside()
		return f.grouper.Add(e)
	})
	return f
}

// Found returns what has been found so far.
func (f *Framer) Found() Found {
	f.found.Counts = f.Counts
	return f.found
}

// BeginMessages says that the document consists of messages.
func (f *Framer) BeginMessages() {
	f.found.Messages = true
	f.Framer.BeginMessages()
}

// OpenGraph implements [syntax.Sink].
func (f *Framer) OpenGraph(name term.Bytes, pos diag.Pos) error {
	f.found.Graphs = true
	return f.Framer.OpenGraph(name, pos)
}

// Quad implements [syntax.Sink].
func (f *Framer) Quad(q *syntax.Quad) error {
	f.found.Graphs = f.found.Graphs || len(q.Graph) > 0
	return f.Framer.Quad(q)
}

// EndMessage implements [syntax.Sink].
func (f *Framer) EndMessage() error {
	if err := f.Framer.EndMessage(); err != nil {
		return err
	}
	return f.grouper.Flush()
}
