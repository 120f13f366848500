package turtle

import (
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
)

// name consumes name characters and the dots between them.
func (p *parser) name() []byte {
	start := p.i
	p.take(nameByte)
	for p.at(0) >= utf8.RuneSelf && p.nextIs(lexical.IsNameChar) {
		p.takeRune()
		p.take(nameByte)
	}
	p.returnDots(start)
	return p.buf[start:p.i]
}

// returnDots gives back the dots that end buf[start:i], which are not part of a name.
func (p *parser) returnDots(start int) {
	for p.i > start && p.buf[p.i-1] == '.' {
		p.i--
	}
}

func (p *parser) nextIs(member func(rune) bool) bool {
	r, _ := p.nextRune()
	return member(r)
}

// word consumes a prefix or a keyword, if there is one.
func (p *parser) word() []byte {
	if c := p.at(0); class[c]&letter != 0 || c >= utf8.RuneSelf && p.nextIs(lexical.IsNameStart) {
		return p.name()
	}
	return nil
}

// keyword consumes the next word if it is want. With anyCase, case does not matter.
func (p *parser) keyword(want string, anyCase bool) bool {
	i, origin := p.i, p.origin
	word := text(p.word())
	if p.at(0) != ':' && (word == want || anyCase && len(word) == len(want) && strings.EqualFold(word, want)) {
		return true
	}
	p.i, p.origin = i, origin
	return false
}

// prefixedName scans a prefixed name. If there is none, it consumes and appends nothing.
func (p *parser) prefixedName(dst []byte) []byte {
	pos, i, origin := p.pos(), p.i, p.origin
	var prefix []byte
	if p.at(0) != ':' {
		if prefix = p.word(); p.at(0) != ':' {
			p.i, p.origin = i, origin
			return dst
		}
	}
	namespace := p.prefixes.lookup(prefix)
	if namespace == "" {
		p.undeclared(string(prefix), pos)
	}
	p.i++
	dst = append(dst, namespace...)

	start := p.i
	local := p.take(localByte)
	if c := p.at(0); len(local) == 0 || local[0] == '-' || local[0] == '.' || local[len(local)-1] == '.' ||
		c == '%' || c == '\\' || c >= utf8.RuneSelf {
		p.i = start
		return p.checkSize(p.localName(dst), pos)
	}
	return p.checkSize(append(dst, local...), pos)
}

// localName scans any local name, with its escapes.
func (p *parser) localName(dst []byte) []byte {
	if c := p.at(0); c != ':' && c != '%' && c != '\\' && !p.nextIsLabelStart() {
		return dst
	}
	for {
		start := p.i
		p.take(localByte)
		switch c := p.at(0); {
		case c == '%':
			if class[p.at(1)]&class[p.at(2)]&hexDigit == 0 {
				p.malformed(p.pos(), `"%" in a name is not followed by two hexadecimal digits`, "write a percent sign as %25")
			}
			p.i += len("%00")
			dst = append(dst, p.buf[start:p.i]...)
		case c == '\\':
			if !lexical.IsLocalEscape(p.at(1)) {
				p.badEscape("a name can escape only punctuation, so write the IRI in full between < and >")
			}
			dst = append(append(dst, p.buf[start:p.i]...), p.at(1))
			p.i += len(`\.`)
		case c >= utf8.RuneSelf && p.nextIs(lexical.IsNameChar):
			p.takeRune()
			dst = append(dst, p.buf[start:p.i]...)
		default:
			p.returnDots(start)
			return append(dst, p.buf[start:p.i]...)
		}
	}
}

func (p *parser) nextIsLabelStart() bool { return p.i < len(p.buf) && p.nextIs(lexical.IsLabelStart) }

// blankNode scans a blank node label.
func (p *parser) blankNode(dst []byte) []byte {
	pos, found := p.pos(), p.i
	if p.at(1) == ':' {
		if p.i += len("_:"); p.nextIsLabelStart() {
			return p.checkSize(p.blanks.labelled(dst, p.name()), pos)
		}
	}
	p.i = found
	p.malformed(pos, diag.Quote(text(p.upcoming()))+" is not a blank node label", `write "_:" and a name, as in _:b1`)
	return nil
}

// resource scans the IRI or labelled blank node that starts with c. If there is
// none, it consumes and appends nothing.
func (p *parser) resource(dst []byte, c int) []byte {
	switch {
	case c == '<':
		return p.iriRef(dst)
	case c == '_':
		return p.blankNode(dst)
	case p.dialect.lineBased():
		return dst
	default:
		return p.prefixedName(dst)
	}
}

// iri scans the IRI, in full or prefixed, that starts with c. If there is none,
// it consumes and appends nothing.
func (p *parser) iri(dst []byte, c int) []byte {
	if c == '_' {
		return dst
	}
	return p.resource(dst, c)
}
