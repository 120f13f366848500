package jsonld

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
	"github.com/rdfstream/rsp/internal/term"
)

// readSkipping reads each line by itself, and hands those that are malformed to the document's Skip.
func (r *reader) readSkipping(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), limit.Element.Max)
	searched := 0 // or else a long line would be searched anew after each read
	lines.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		if !atEnd && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEnd)
	})
	sink := r.out.sink
	pending := &pendingEnd{Sink: sink}
	r.out.sink = pending
	start := diag.Pos{Line: 1, Column: 1}
	for ; lines.Scan(); start.Line++ {
		text := lines.Bytes()
		r.in = tape.NewScanner(io.MultiReader(bytes.NewReader(text), bytes.NewReader([]byte{'\n'})),
			tape.Options{File: r.doc.File, Start: start, RawKey: "@context", Lines: true})
		pending.ended = false
		err := r.read()
		mistake, malformed := errors.AsType[*diag.Error](err)
		switch {
		case malformed && pending.failure == nil && r.contexts.loader.failure == nil:
			r.out.discard()
			syntax.DiscardMessage(sink)
			err = r.doc.Skip(mistake, text)
		case err == nil && pending.ended:
			err = sink.EndMessage()
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return syntax.MessageTooLong(r.doc.File, start)
	}
	return lines.Err()
}

// A pendingEnd holds back the end of a message until the rest of its line is
// known to be sound. It notes its sink's failure, which is no fault of the line.
type pendingEnd struct {
	syntax.Sink
	ended   bool
	failure error
}

func (p *pendingEnd) OpenGraph(name term.Bytes, pos diag.Pos) error {
	p.failure = p.Sink.OpenGraph(name, pos)
	return p.failure
}

func (p *pendingEnd) Quad(q *syntax.Quad) error {
	p.failure = p.Sink.Quad(q)
	return p.failure
}

func (p *pendingEnd) EndMessage() error {
	p.ended = true
	return nil
}
