package feed

import (
	"bytes"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A staticRun is statements that belong to no element, and come before so many of a batch's elements.
type staticRun struct {
	before  int
	triples []term.Triple
}

// readElements returns what reads an input of RDF on the parser's goroutine.
func (p *parser) readElements(s *Source) func() error {
	doc, options := s.Document, p.framingOptions(s)
	doc.Warn = p.warn
	if s.SkipMalformed {
		doc.Skip, options.Skip = p.skipText, p.skipStatements
	}
	if s.Idle > 0 {
		doc.Midway = func(midway bool) { p.midway = midway }
	}
	p.framer = framing.New(options, p.add)
	return func() error {
		if err := s.Format.Read(p, doc, p.framer); err != nil {
			return err
		}
		return p.framer.EndMessage()
	}
}

func (p *parser) framingOptions(s *Source) framing.Options {
	options := s.Framing
	options.File, options.Warn, options.Keep = s.Document.File, p.warn, s.Input.Reads.Wants
	options.Scope, options.Now = s.Document.Scope, func() timestamp.Instant { return p.arrival }
	if s.Rejects != nil {
		options.Keep = nil
	}
	if s.KeepUntimed {
		options.Static = func(triples []term.Triple) error {
			p.batch.static = append(p.batch.static, staticRun{len(p.batch.elements), triples})
			return nil
		}
	}
	return options
}

func (p *parser) add(e *framing.Element) error {
	if p.batch.elements = append(p.batch.elements, *e); len(p.batch.elements) < batchElements {
		return nil
	}
	return p.deliver()
}

// skipStatements sends the batch too, so that any good time among the statements
// moves the frontier, as it would have if a read had ended there.
func (p *parser) skipStatements(reason *diag.Error, spoilt *syntax.Element) error {
	var text bytes.Buffer
	if err := write.NewNQuads(&text).WriteElement(spoilt); err != nil {
		return err
	}
	p.batch.skipped = append(p.batch.skipped, malformed{reason, text.Bytes()})
	return p.send()
}

func (s *Source) pushElements(b *batch) error {
	for i := 0; ; i++ {
		for ; len(b.static) > 0 && b.static[0].before == i; b.static = b.static[1:] {
			s.Input.AddStatic(b.static[0].triples)
		}
		if i == len(b.elements) {
			break
		}
		if err := s.Input.Push(&b.elements[i]); err != nil {
			return err
		}
	}
	for i := range b.expected {
		if err := s.Input.Expect(&b.expected[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) lateElement(e *framing.Element, reason *diag.Error) error {
	if s.locate(reason); !s.DropLate {
		s.failure = reason
		return errFailed
	}
	s.Dropped++
	again := e.Name == s.rejected.Name && e.Track != s.rejected.Track && slices.Equal(e.Graph, s.rejected.Graph)
	if s.rejected = *e; s.Rejects == nil || again {
		return nil
	}
	return s.Rejects.Element(reason, e)
}
