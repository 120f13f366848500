package sparql

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
)

type tokenKind uint8

const (
	tokEnd      tokenKind = iota
	tokWord               // a keyword, or a word that is none
	tokMark               // punctuation or an operator
	tokIRI                // value is the reference, unescaped and unresolved
	tokPrefixed           // value is the local name, unescaped
	tokBlank              // value is the label
	tokVariable           // value is the name
	tokString             // value is the content, unescaped
	tokLanguage           // value is the tag
	tokInteger
	tokDecimal
	tokDouble
)

type token struct {
	kind   tokenKind
	text   string // as written
	value  string // for a word, its upper case; for a mark, its text
	offset int
	pos    diag.Pos
}

func (t token) isNumber() bool { return t.kind >= tokInteger }
func (t token) isIRI() bool    { return t.kind == tokIRI || t.kind == tokPrefixed }

// A refusal carries a mistake from where it is found up to [Parse], as a panic.
type refusal struct{ err *diag.Error }

func refuse(pos diag.Pos, cause, remedy string) refusal {
	return refusal{&diag.Error{Pos: pos, Cause: cause, Remedy: remedy}}
}

// A lexer cuts valid UTF-8 into tokens, one at a time.
type lexer struct {
	text   string
	offset int // of the first byte not yet read

	placed int      // the offset that pos belongs to
	pos    diag.Pos // only moves forward, so that placing all tokens takes one pass

	// noPrefixBefore is the end of the last run of name characters that no colon
	// followed. It keeps a run of many words, as in true-true-true, from being rescanned.
	noPrefixBefore int
}

func newLexer(text string) lexer {
	return lexer{text: text, pos: diag.Pos{Line: 1, Column: 1}}
}

// place returns the position of an offset no lower than any placed before.
func (l *lexer) place(offset int) diag.Pos {
	for ; l.placed < offset; l.placed++ {
		switch c := l.text[l.placed]; {
		case c == '\n', c == '\r' && l.byteAt(l.placed+1) != '\n':
			l.pos = diag.Pos{Line: l.pos.Line + 1, Column: 1}
		case utf8.RuneStart(c):
			l.pos.Column++
		}
	}
	return l.pos
}

func (l *lexer) byteAt(offset int) byte {
	if offset >= len(l.text) {
		return 0
	}
	return l.text[offset]
}

func (l *lexer) runeAt(offset int) rune {
	if offset >= len(l.text) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(l.text[offset:])
	return r
}

// span returns the end of the run of characters, from offset on, for which in holds.
func (l *lexer) span(offset int, in func(rune) bool) int {
	return len(l.text) - len(strings.TrimLeftFunc(l.text[offset:], in))
}

// nameEnd returns the end of the name at offset, which may hold dots but not end in one.
func (l *lexer) nameEnd(offset int) int {
	end := l.span(offset, func(r rune) bool { return r == '.' || lexical.IsNameChar(r) })
	return offset + len(strings.TrimRight(l.text[offset:end], "."))
}

func isDigit(r rune) bool        { return '0' <= r && r <= '9' }
func isHex(c byte) bool          { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 }
func isVariableChar(r rune) bool { return r != '-' && lexical.IsNameChar(r) }
func isSpace(r rune) bool        { return r == ' ' || r == '\t' || r == '\n' || r == '\r' }
func continuesLine(r rune) bool  { return r != '\n' && r != '\r' }
func isIRIOrEscape(r rune) bool  { return r == '\\' || lexical.IsIRIChar(r) }

func (l *lexer) skipSpace() {
	l.offset = l.span(l.offset, isSpace)
	for l.byteAt(l.offset) == '#' {
		l.offset = l.span(l.span(l.offset, continuesLine), isSpace)
	}
}

func (l *lexer) scan() token {
	l.skipSpace()
	t := token{offset: l.offset, pos: l.place(l.offset)}
	t.kind, t.value = l.scanToken()
	t.text = l.text[t.offset:l.offset]
	return t
}

func (l *lexer) scanToken() (tokenKind, string) {
	r, after := l.runeAt(l.offset), l.runeAt(l.offset+1)
	switch {
	case l.offset == len(l.text):
		return tokEnd, ""
	case r == ':' || lexical.IsNameStart(r):
		return l.scanName()
	case (r == '?' || r == '$') && lexical.IsLabelStart(after):
		return tokVariable, l.take(1, l.span(l.offset+1, isVariableChar))
	case r == '_' && after == ':':
		return tokBlank, l.scanLabel()
	case r == '"' || r == '\'':
		return tokString, l.scanString()
	case r == '@':
		return tokLanguage, l.scanLanguage()
	case r == '<':
		if end := l.span(l.offset+1, isIRIOrEscape); l.byteAt(end) == '>' {
			return tokIRI, l.scanIRI(end)
		}
	}
	if kind, ok := l.scanNumber(); ok {
		return kind, ""
	}
	return tokMark, l.scanMark()
}

// take moves to end and returns the text passed over, less its first skip bytes.
func (l *lexer) take(skip, end int) string {
	text := l.text[l.offset+skip : end]
	l.offset = end
	return text
}

func (l *lexer) scanName() (tokenKind, string) {
	if l.offset >= l.noPrefixBefore {
		end := l.nameEnd(l.offset)
		if l.byteAt(end) == ':' {
			l.offset = end + 1
			return tokPrefixed, l.scanLocalName()
		}
		l.noPrefixBefore = end
	}
	return tokWord, strings.ToUpper(l.take(0, l.span(l.offset, isVariableChar)))
}

func (l *lexer) scanLocalName() string {
	end := l.offset
	for at := end; ; {
		r := l.runeAt(at)
		switch {
		case r == '\\':
			if !lexical.IsLocalEscape(l.byteAt(at + 1)) {
				panic(refuse(l.place(at), "a backslash in a prefixed name escapes only one of _~.-!$&'()*+,;=/?#@%", "write the IRI in full, between < and >"))
			}
			at += 2
		case r == '%':
			if !isHex(l.byteAt(at+1)) || !isHex(l.byteAt(at+2)) {
				panic(refuse(l.place(at), "% in a prefixed name needs two hexadecimal digits", "write %25 for a per cent sign"))
			}
			at += 3
		case r == ':' || lexical.IsLabelStart(r) || at > l.offset && (r == '.' || lexical.IsNameChar(r)):
			at += utf8.RuneLen(r)
		default:
			return strings.ReplaceAll(l.take(0, end), `\`, "")
		}
		if r != '.' {
			end = at
		}
	}
}

func (l *lexer) scanLabel() string {
	const skip = len("_:")
	if !lexical.IsLabelStart(l.runeAt(l.offset + skip)) {
		panic(refuse(l.pos, "the blank node has no label", "write _:name, or [] for a node that is used once"))
	}
	return l.take(skip, l.nameEnd(l.offset+skip))
}

var languageTag = regexp.MustCompile(`^@[a-zA-Z]+(-[a-zA-Z0-9]+)*`)

func (l *lexer) scanLanguage() string {
	tag := languageTag.FindString(l.text[l.offset:])
	if tag == "" {
		panic(refuse(l.pos, "@ is not followed by a language tag", `write one as in "colour"@en-GB`))
	}
	return l.take(1, l.offset+len(tag))
}

// escape decodes the escape at offset. Its size is 0 if it is not valid.
func (l *lexer) escape(offset int) (r rune, size int) {
	return lexical.Escape([]byte(l.text[offset:min(offset+len(`\U00000000`), len(l.text))]))
}

// scanIRI reads the reference whose closing bracket is at end.
func (l *lexer) scanIRI(end int) string {
	var value strings.Builder
	for at := l.offset + 1; at < end; {
		if l.text[at] != '\\' {
			value.WriteByte(l.text[at])
			at++
			continue
		}
		r, size := l.escape(at)
		if size <= len(`\n`) || !lexical.IsIRIChar(r) {
			panic(refuse(l.place(at), `a backslash in an IRI must start the \u or \U escape of a character that IRIs allow`, "percent-encode the character, as in %5C or %20"))
		}
		value.WriteRune(r)
		at += size
	}
	l.offset = end + 1
	return value.String()
}

func (l *lexer) scanString() string {
	quote := l.text[l.offset : l.offset+1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(l.text[l.offset:], long) {
		quote = long
	}
	var value strings.Builder
	at := l.offset + len(quote)
	for !strings.HasPrefix(l.text[at:], quote) {
		switch c := l.byteAt(at); {
		case at == len(l.text):
			panic(refuse(l.pos, "the string that starts here is never closed", "end it with "+quote))
		case len(quote) == 1 && !continuesLine(rune(c)):
			panic(refuse(l.pos, "the string that starts here is not closed on its line", "end it with "+quote+", or use three quotes for several lines"))
		case c == '\\':
			r, size := l.escape(at)
			if size == 0 {
				panic(l.badEscape(at))
			}
			value.WriteRune(r)
			at += size
		default:
			value.WriteByte(c)
			at++
		}
	}
	l.offset = at + len(quote)
	return value.String()
}

func (l *lexer) badEscape(at int) refusal {
	r := l.runeAt(at + 1)
	switch {
	case r == 'u' || r == 'U':
		return refuse(l.place(at), "the escape names no Unicode character", `write \u with 4 hexadecimal digits or \U with 8, and no surrogates`)
	case unicode.IsGraphic(r):
		return refuse(l.place(at), fmt.Sprintf(`\%c is not an escape`, r), fmt.Sprintf(`double the backslash, also in a regular expression: \\%c`, r))
	default:
		return refuse(l.place(at), "the backslash escapes nothing", `write \\ for a backslash`)
	}
}

func (l *lexer) skipSign(offset int) int {
	if c := l.byteAt(offset); c == '+' || c == '-' {
		return offset + 1
	}
	return offset
}

// exponentEnd returns offset itself if no exponent starts there.
func (l *lexer) exponentEnd(offset int) int {
	if c := l.byteAt(offset); c == 'e' || c == 'E' {
		if digits := l.skipSign(offset + 1); isDigit(l.runeAt(digits)) {
			return l.span(digits, isDigit)
		}
	}
	return offset
}

func (l *lexer) scanNumber() (tokenKind, bool) {
	start := l.skipSign(l.offset)
	kind, end := tokInteger, l.span(start, isDigit)
	if l.byteAt(end) == '.' {
		fraction := l.span(end+1, isDigit)
		if fraction > end+1 || end > start && l.exponentEnd(fraction) > fraction {
			kind, end = tokDecimal, fraction
		}
	}
	if end == start {
		return 0, false
	}
	if l.offset = l.exponentEnd(end); l.offset > end {
		kind = tokDouble
	}
	return kind, true
}

func (l *lexer) scanMark() string {
	rest := l.text[l.offset:]
	switch rest[:min(2, len(rest))] {
	case "||", "&&", "!=", "<=", ">=", "^^", "|>":
		return l.take(0, l.offset+2)
	case "==":
		panic(refuse(l.pos, "== is not an operator", "compare with ="))
	case "//", "/*":
		panic(refuse(l.pos, rest[:2]+" is neither an operator nor a comment", "start a comment with #, and put an IRI between < and >"))
	}
	if strings.IndexByte("{}()[].,;*/+-!=<>|^?", rest[0]) < 0 {
		panic(strayCharacter(l.pos, l.runeAt(l.offset)))
	}
	return l.take(0, l.offset+1)
}

func strayCharacter(pos diag.Pos, r rune) refusal {
	cause := fmt.Sprintf("unexpected character %q", r)
	switch {
	case strings.ContainsRune("“”„‘’‚«»", r):
		return refuse(pos, fmt.Sprintf("%c is a typographic quote", r), `use a straight one: " or '`)
	case strings.ContainsRune("–—−", r):
		return refuse(pos, fmt.Sprintf("%c is a typographic dash", r), "use a plain -")
	case r == 0:
		return refuse(pos, "unexpected NUL character", "save the query as UTF-8 text")
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		return refuse(pos, fmt.Sprintf("unexpected invisible character %U", r), "delete it, or put a plain space in its place")
	case r == '&':
		return refuse(pos, cause, `write && for "and", and < and > for &lt; and &gt;`)
	case r == '\\':
		return refuse(pos, cause, "use escapes only in strings, IRIs and local names")
	case r == '$':
		return refuse(pos, cause, "a variable's name follows its ? or $ at once; if this is a placeholder, fill it in")
	default:
		return refuse(pos, cause, "delete it, or put it inside a string")
	}
}
