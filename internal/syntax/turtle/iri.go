package turtle

import (
	"fmt"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

// text returns b as a string that lasts only until b changes.
func text(b []byte) string { return string(term.Bytes(b).View()) }

// iriRef scans an IRI in angle brackets.
func (p *parser) iriRef(dst []byte) []byte {
	start := p.pos()
	p.i++
	dst = append(dst, byte(term.IRI))
	for {
		dst = append(dst, p.takeLong(iriByte)...)
		if p.at(0) == '>' {
			break
		}
		dst = p.iriChar(dst, start)
	}
	p.i++
	if !iri.IsAbsolute(text(dst[1:])) {
		dst = p.resolve(dst, start)
	}
	return p.checkSize(dst, start)
}

// iriChar scans a character of an IRI that is not plain ASCII.
func (p *parser) iriChar(dst []byte, start diag.Pos) []byte {
	switch c := p.at(0); {
	case p.i == len(p.buf):
		p.endsInside("the IRI", start)
	case c >= utf8.RuneSelf:
		return append(dst, p.takeRune()...)
	case c != '\\':
		p.badIRIChar(c, text(dst[1:]), start)
	}
	r, size := lexical.Escape(p.buf[p.i:])
	if size <= len(`\n`) {
		p.badEscape(`in an IRI, write \uXXXX or \UXXXXXXXX, or %5C for a backslash`)
	}
	if !lexical.IsIRIChar(r) {
		p.fail(p.pos(), fmt.Sprintf("an IRI cannot contain %q, even as an escape", r), fmt.Sprintf("write it as %%%02X", r))
	}
	p.i += size
	return utf8.AppendRune(dst, r)
}

// resolve makes the key of a relative IRI absolute.
func (p *parser) resolve(key []byte, pos diag.Pos) []byte {
	ref := text(key[1:])
	if p.dialect.lineBased() {
		p.fail(pos, fmt.Sprintf("the IRI %s is relative, which %s does not allow", diag.Quote(ref), p.dialect),
			"write it in full, or "+readAs(p.dialect.abbreviated()))
	}
	if p.base == "" {
		p.fail(pos, fmt.Sprintf("the IRI %s is relative and there is no base", diag.Quote(ref)),
			"write it in full, declare @base, or give --base")
	}
	end := len(key)
	key = iri.AppendResolved(key, p.base, ref)
	return append(key[:1], key[end:]...)
}
