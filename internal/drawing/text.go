package drawing

import (
	"sort"
	"unicode/utf16"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Text is that of a program, which may have mistakes.
type Text struct {
	text   string
	tokens []sparql.Token
	// units has the offset in UTF-16 of each character's first byte, and of the end. lines has where each starts.
	units, lines []int
}

// New cuts a text into tokens.
func New(text string) *Text {
	t := &Text{text: text, tokens: sparql.Tokens(text), units: make([]int, len(text)+1), lines: []int{0}}
	units := 0
	for at, r := range text {
		if t.units[at], units = units, units+utf16.RuneLen(r); r == '\n' || r == '\r' && text[at:min(at+2, len(text))] != "\r\n" {
			t.lines = append(t.lines, at+1)
		}
	}
	t.units[len(text)] = units
	return t
}

// Tokens returns the start, the end and the kind of each.
func (t *Text) Tokens() [][3]any {
	tokens := make([][3]any, len(t.tokens))
	for i, token := range t.tokens {
		tokens[i] = [3]any{t.units[token.Start], t.units[token.End], token.Kind}
	}
	return tokens
}

// Mark returns the token that a message with a place is about. At the end of the text, that is the last.
func (t *Text) Mark(pos diag.Pos) (start, end int) {
	if pos.Line == 0 || pos.Line > len(t.lines) || len(t.tokens) == 0 {
		return 0, 0
	}
	line := t.lines[pos.Line-1]
	offset, column := len(t.text), 0
	for at := range t.text[line:] {
		if column++; column == pos.Column {
			offset = line + at
			break
		}
	}
	token := t.tokens[min(t.tokenAfter(offset), len(t.tokens)-1)]
	return t.units[token.Start], t.units[token.End]
}

// tokenAfter returns the index of the first token that ends after an offset.
func (t *Text) tokenAfter(offset int) int {
	return sort.Search(len(t.tokens), func(i int) bool { return t.tokens[i].End > offset })
}

func (t *Text) tokensIn(span sparql.Span) []sparql.Token {
	return t.tokens[t.tokenAfter(span.Start):t.tokenAfter(span.End)]
}

func (t *Text) of(span sparql.Span) string { return t.text[span.Start:span.End] }
