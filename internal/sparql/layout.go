package sparql

import (
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
)

// What an editor needs of a text: its tokens, and where each box, query and window has its clauses.

// A Span is the bytes of a text from Start to before End.
type Span struct{ Start, End int }

// A Piece is a box, a query or the declaration of a window, as it is written.
type Piece struct {
	Span
	// Clauses are in the order of the text, without their keywords. A name may be repeated.
	Clauses []Clause
}

// A Clause is one that a form would have a field for.
type Clause struct {
	Name string
	Span
}

// Layout is [Parse] that also returns the pieces, by their places.
func Layout(file, text string) (*Program, map[diag.Pos]*Piece, error) {
	p := newParser(text, "", nil)
	p.pieces = map[diag.Pos]*Piece{}
	program, err := p.parse(file)
	return program, p.pieces, err
}

// piece begins one at a token, and returns what ends it after the last token read.
func (p *parser) piece(first token) (end func()) {
	if p.pieces == nil {
		return func() {}
	}
	outer := p.current
	p.current = &Piece{Span: Span{Start: first.offset}}
	p.pieces[first.pos] = p.current
	return func() { p.current.End, p.current = p.end, outer }
}

// note adds a clause, from an offset through the last token read.
func (p *parser) note(name string, start int) {
	if p.current != nil && start < p.end {
		p.current.Clauses = append(p.current.Clauses, Clause{name, Span{start, p.end}})
	}
}

// clause reads one.
func clause[T any](p *parser, name string, read func() T) T {
	defer p.note(name, p.tok.offset)
	return read()
}

func (p *parser) durationClause(keyword string) time.Duration {
	defer p.note(strings.ToLower(keyword), p.tok.offset)
	return p.positiveDuration(keyword)
}

// keyword is [parser.accept] for a word that is a clause by itself.
func (p *parser) keyword(symbol string) bool {
	defer p.note(strings.ToLower(symbol), p.tok.offset)
	return p.accept(symbol)
}

// A Token is a span and what it is: a comment, keyword, function, variable, name, string, number, mark or stray.
type Token struct {
	Span
	Kind string
}

var tokenKinds = [...]string{
	tokWord: "keyword", tokMark: "mark", tokIRI: "name", tokPrefixed: "name", tokBlank: "name", tokVariable: "variable",
	tokString: "string", tokLanguage: "string", tokInteger: "number", tokDecimal: "number", tokDouble: "number",
}

var comments = regexp.MustCompile(`#[^\r\n]*`)

// Tokens returns all those of any text. What is none is stray, to the end of its line.
func Tokens(text string) (tokens []Token) {
	l := newLexer(text)
	for from := 0; ; from = l.offset {
		t, sound := l.tolerate()
		for _, at := range comments.FindAllStringIndex(text[from:t.offset], -1) {
			tokens = append(tokens, Token{Span{from + at[0], from + at[1]}, "comment"})
		}
		kind := tokenKinds[t.kind]
		switch {
		case !sound:
			kind = "stray"
		case t.kind == tokEnd:
			return tokens
		case t.kind == tokWord && l.byteAt(l.offset) == '(':
			kind = "function"
		case t.kind == tokWord || t.isNumber():
			if end := l.nameEnd(t.offset); end >= l.offset && end-t.offset < 64 && isDuration(text[t.offset:end]) {
				kind, l.offset = "number", end
			}
		}
		tokens = append(tokens, Token{Span{t.offset, l.offset}, kind})
	}
}

func isDuration(text string) bool {
	_, err := parseDuration(text)
	return err == nil
}

// tolerate is scan, but passes over the rest of a line that has a mistake.
func (l *lexer) tolerate() (t token, sound bool) {
	l.skipSpace()
	start := l.offset
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case refusal:
			_, size := utf8.DecodeRuneInString(l.text[start:])
			t, l.offset = token{offset: start}, l.span(start+size, continuesLine)
		default:
			panic(caught)
		}
	}()
	return l.scan(), true
}
