package turtle

import (
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

// literal scans a string with its language tag or datatype.
func (p *parser) literal(dst []byte) []byte {
	start := p.pos()
	dst = p.quoted(dst)
	switch p.peek() {
	case '@':
		return p.checkSize(term.SetLanguage(dst, 0, text(p.language())), start)
	case '^':
		if p.at(1) != '^' {
			p.malformed(p.pos(), `a single "^" follows a string`, `write "^^" before a datatype`)
		}
		p.i += len("^^")
		return p.checkSize(p.datatype(dst, p.peek()), start)
	default:
		return dst
	}
}

// quoted scans a string in any of the four kinds of quotes, as an xsd:string.
func (p *parser) quoted(dst []byte) []byte {
	start, quote := p.pos(), p.at(0)
	quotes := 1
	if p.at(1) == quote && p.at(2) == quote {
		if p.dialect.lineBased() {
			p.wrongDialect(start, "strings in triple quotes", p.dialect.abbreviated())
		}
		quotes = 3
	}
	p.i += quotes
	dst = append(dst, byte(term.String))
	for {
		dst = p.checkSize(append(dst, p.takeLong(stringByte)...), start)
		if p.at(0) == quote && (quotes == 1 || p.at(1) == quote && p.at(2) == quote) {
			p.i += quotes
			return dst
		}
		if p.i < len(p.buf) {
			dst = p.stringChar(dst, start, quotes > 1)
		} else if !p.fill() {
			p.endsInside("the string", start)
		}
	}
}

// stringChar scans one character of a string.
func (p *parser) stringChar(dst []byte, start diag.Pos, multiline bool) []byte {
	switch c := p.at(0); c {
	case '\\':
		r, size := lexical.Escape(p.buf[p.i:])
		if size == 0 {
			p.badEscape(`write a backslash as \\, and a character as \uXXXX or \UXXXXXXXX`)
		}
		p.i += size
		return utf8.AppendRune(dst, r)
	case '\n', '\r':
		if !multiline {
			p.fail(start, "this string is not closed on its line", `add the closing quote, or write the line break as \n`)
		}
		p.lineBreak()
		return append(dst, c)
	default:
		return append(dst, p.takeRune()...)
	}
}

// language scans "@" and returns the language tag after it.
func (p *parser) language() []byte {
	pos, at := p.pos(), p.i
	p.i++
	valid := len(p.take(letter)) > 0
	for valid && p.at(0) == '-' {
		p.i++
		valid = len(p.take(letter|digit)) > 0
	}
	if !valid || p.at(0) == '_' && p.at(1) != ':' {
		p.i = at
		p.malformed(pos, diag.Quote(text(p.upcoming()))+" is not a language tag", "write it as in @en or @en-GB")
	}
	return p.buf[at+1 : p.i]
}

// number scans an integer, decimal or double. If there is none, it consumes and appends nothing.
func (p *parser) number(dst []byte) []byte {
	pos, start, tag := p.pos(), p.i, term.Integer
	if c := p.at(0); c == '+' || c == '-' {
		p.i++
	}
	digits := len(p.take(digit))
	if p.at(0) == '.' && (class[p.at(1)]&digit != 0 || digits > 0 && p.exponentMark(1) > 0) {
		p.i++
		digits += len(p.take(digit))
		tag = term.Decimal
	}
	if digits == 0 {
		p.i = start
		return dst
	}
	if size := p.exponentMark(0); size > 0 {
		p.i += size
		p.take(digit)
		tag = term.Double
	}
	return p.checkSize(append(append(dst, byte(tag)), p.buf[start:p.i]...), pos)
}

// exponentMark returns the length of the "e" and sign of an exponent that
// starts n bytes ahead, or 0 if none does.
func (p *parser) exponentMark(n int) int {
	if c := p.at(n); c != 'e' && c != 'E' {
		return 0
	}
	size := 1
	if c := p.at(n + 1); c == '+' || c == '-' {
		size++
	}
	if class[p.at(n+size)]&digit == 0 {
		return 0
	}
	return size
}

// boolean scans true or false. If there is neither, it consumes and appends nothing.
func (p *parser) boolean(dst []byte) []byte {
	start := p.i
	if p.keyword("true", false) || p.keyword("false", false) {
		return append(append(dst, byte(term.Boolean)), p.buf[start:p.i]...)
	}
	return dst
}
