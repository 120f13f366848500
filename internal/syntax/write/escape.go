package write

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

const hexDigits = "0123456789ABCDEF"

// A byteSet holds the ASCII characters that some context takes as they are.
type byteSet [256]bool

func asciiWhere(in func(r rune) bool) (set byteSet) {
	for r := range rune(utf8.RuneSelf) {
		set[r] = in(r) && !isHidden(r)
	}
	return set
}

// span returns the length of the run of members that starts text.
func (s *byteSet) span(text string) int {
	for i := range len(text) {
		if !s[text[i]] {
			return i
		}
	}
	return len(text)
}

var (
	plainInText   = asciiWhere(func(rune) bool { return true })
	plainInString = asciiWhere(func(r rune) bool { return r != '"' && r != '\\' })
	plainInIRI    = asciiWhere(lexical.IsIRIChar)
)

// isHidden reports whether r acts on a terminal or an editor instead of showing in it.
// All such characters have four hexadecimal digits.
func isHidden(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// AppendText appends text for people to read: control characters, line
// separators and bidirectional controls become Turtle's escapes, and bytes that
// are not UTF-8 become U+FFFD.
func AppendText(dst []byte, text string) []byte { return appendEscaped(dst, text, &plainInText) }

func appendEscaped(dst []byte, text string, plain *byteSet) []byte {
	for {
		n := plain.span(text)
		dst = append(dst, text[:n]...)
		if n == len(text) {
			return dst
		}
		r, size := utf8.DecodeRuneInString(text[n:])
		if i := strings.IndexRune("\t\n\r\"\\", r); i >= 0 {
			dst = append(dst, '\\', `tnr"\`[i])
		} else {
			dst = appendRune(dst, r)
		}
		text = text[n+size:]
	}
}

func appendRune(dst []byte, r rune) []byte {
	if isHidden(r) {
		return append(dst, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
	}
	return utf8.AppendRune(dst, r)
}

// appendIRIRef appends <iri>. What no IRI may contain is percent-encoded,
// since readers refuse it even as a \u escape.
func appendIRIRef(dst []byte, iri string) []byte {
	dst = append(dst, '<')
	for {
		n := plainInIRI.span(iri)
		dst = append(dst, iri[:n]...)
		if n == len(iri) {
			return append(dst, '>')
		}
		r, size := utf8.DecodeRuneInString(iri[n:])
		if !lexical.IsIRIChar(r) || r == utf8.RuneError && size == 1 {
			dst = append(dst, '%', hexDigits[iri[n]>>4], hexDigits[iri[n]&15])
		} else {
			dst = appendRune(dst, r)
		}
		iri = iri[n+size:]
	}
}

// appendBlank appends _:label. A label that is not legal is written in
// hexadecimal after a marker, and so is one that starts with the marker, which
// keeps different labels different.
func appendBlank(dst []byte, label string) []byte {
	const marker = "hex-"
	dst = append(dst, "_:"...)
	if isLabel(label) && !strings.HasPrefix(label, marker) {
		return append(dst, label...)
	}
	return hex.AppendEncode(append(dst, marker...), []byte(label))
}

// appendLexical appends a literal up to its datatype, and reports whether that must follow.
func appendLexical(dst []byte, k term.Key) (_ []byte, typed bool) {
	dst = append(appendEscaped(append(dst, '"'), k.Value(), &plainInString), '"')
	switch k.Tag() {
	case term.String:
		return dst, false
	case term.LangString:
		return AppendText(append(dst, '@'), k.Language()), false
	default:
		return append(dst, "^^"...), true
	}
}
