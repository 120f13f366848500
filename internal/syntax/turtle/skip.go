package turtle

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
)

// A bookmark is a place that the input can go back to.
type bookmark struct {
	set    bool
	pos    diag.Pos
	before []byte // the text from there up to the window
	i      int    // where the rest of it starts in the window
}

func (in *input) setMark() {
	in.mark = bookmark{set: true, pos: in.pos(), before: in.mark.before[:0], i: in.i}
}

// keepMarked saves what the bookmark needs of a window that is about to be replaced.
func (in *input) keepMarked() {
	in.mark.before, in.mark.i = append(in.mark.before, in.held[in.mark.i:in.i]...), 0
	if len(in.mark.before) > limit.Element.Max {
		check(syntax.MessageTooLong(in.file, in.mark.pos))
	}
}

func (in *input) backToMark() {
	m := &in.mark
	if len(m.before) > 0 {
		window := len(m.before) + len(in.buf)
		in.held = append(m.before, in.held...)
		in.buf, m.before = in.held[:window], nil
	}
	in.i, in.row, in.origin, in.afterCR = m.i, m.pos.Line, m.i-m.pos.Column, -1
}

// restOfLine appends the text up to the next line break to dst, and consumes it.
func (in *input) restOfLine(dst []byte) []byte {
	for in.i < len(in.buf) || in.fill() {
		rest := in.buf[in.i:]
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			in.i += end
			return append(dst, rest[:end]...)
		}
		dst, in.i = append(dst, rest...), len(in.buf)
	}
	return dst
}

// attempt parses the rest of the document, and returns the mistake that stops it, if there is one.
func (p *parser) attempt() (mistake *diag.Error) {
	defer func() {
		cause := recover()
		if s, ok := cause.(stop); ok && s.mistake != nil {
			mistake = s.mistake
		} else if cause != nil {
			panic(cause)
		}
	}()
	p.document()
	return nil
}

// documentSkipping is document, but hands malformed lines and messages to skip.
func (p *parser) documentSkipping() {
	for mistake := p.attempt(); mistake != nil; mistake = p.attempt() {
		if !p.mark.set {
			mistake.Remedy += " (this cannot be skipped, since the document has neither messages nor a statement on each line)"
			check(mistake)
		}
		p.depth, p.graph, p.brace = 0, p.graph[:0], diag.Pos{}
		sound := mistake.Line // separators before it are inside strings
		if p.last && p.i == len(p.buf) {
			sound = 0 // unless a string has swallowed all the rest
		}
		p.backToMark()
		if p.blanks.message == 0 {
			check(p.skip(mistake, p.restOfLine(nil)))
			continue
		}
		syntax.DiscardMessage(p.sink)
		check(p.skip(mistake, bytes.TrimSpace(p.restOfMessage(sound))))
		p.nextMessage()
	}
}

// separator finds the end of a message in text that cannot be parsed, so only where a string is unlikely to have it.
var separator = regexp.MustCompile(`^\s*((?i:message)(?:\s|$)|@message\s*\.)|[.}]\s*((?i:message)|@message\s*\.)\s*$`)

// restOfMessage consumes the text through the first separator on or after a line, and returns it without that.
func (p *parser) restOfMessage(line int) []byte {
	var text []byte
	for {
		p.setMark()
		start := len(text)
		if text = p.restOfLine(text); len(text) > limit.Element.Max {
			check(syntax.MessageTooLong(p.file, p.mark.pos))
		}
		if at := separator.FindSubmatchIndex(text[start:]); at != nil && p.row >= line {
			p.backToMark()
			p.i += at[1]
			p.origin += at[1] - utf8.RuneCount(text[start:start+at[1]])
			return text[:start+max(at[2], at[4])]
		}
		if p.i == len(p.buf) {
			return text
		}
		row := p.row
		if p.lineBreak(); p.row > row {
			text = append(text, '\n')
		}
	}
}
