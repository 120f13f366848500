// Package lexical holds the pieces of grammar that several readers share: the character
// classes and escapes of Turtle and SPARQL, language tags and durations. It gives them no
// values. Names in capitals are productions of those two grammars.
package lexical

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsNameStart reports whether r is in PN_CHARS_BASE.
func IsNameStart(r rune) bool {
	switch {
	case r < 0xC0:
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	case r <= 0x2FF:
		return r != 0xD7 && r != 0xF7
	case r <= 0x1FFF:
		return r >= 0x370 && r != 0x37E
	case r <= 0x3000:
		return r == 0x200C || r == 0x200D || 0x2070 <= r && r <= 0x218F || 0x2C00 <= r && r <= 0x2FEF
	case r <= 0xFFFF:
		return r <= 0xD7FF || 0xF900 <= r && r <= 0xFDCF || 0xFDF0 <= r && r <= 0xFFFD
	default:
		return r <= 0xEFFFF
	}
}

// IsNameChar reports whether r is in PN_CHARS.
func IsNameChar(r rune) bool {
	return IsNameStart(r) || '0' <= r && r <= '9' || r == '_' || r == '-' ||
		r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

// IsLabelStart reports whether r may start a variable's name, a local name or a blank node label.
func IsLabelStart(r rune) bool { return IsNameStart(r) || r == '_' || isDigit(r) }

// IsLanguageTag reports whether "@" and tag are a LANGTAG.
func IsLanguageTag(tag string) bool {
	first := true
	for subtag := range strings.SplitSeq(tag, "-") {
		if subtag == "" {
			return false
		}
		for _, c := range []byte(subtag) {
			if isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'; !isLetter && (first || !isDigit(rune(c))) {
				return false
			}
		}
		first = false
	}
	return true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// IsLocalEscape reports whether c may follow a backslash in a local name (PN_LOCAL_ESC).
func IsLocalEscape(c byte) bool {
	return strings.IndexByte("_~.-!$&'()*+,;=/?#@%", c) >= 0
}

// IsIRIChar reports whether r may stand between the angle brackets of an IRIREF.
func IsIRIChar(r rune) bool {
	switch r {
	case '<', '>', '"', '{', '}', '|', '^', '`', '\\':
		return false
	default:
		return r > ' '
	}
}

// Escape decodes the ECHAR or UCHAR whose backslash starts text. The size is 0
// if there is none, or if it names a surrogate or lies beyond Unicode.
func Escape(text []byte) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	switch text[1] {
	case 'u':
		return codePoint(text, len(`\u0000`))
	case 'U':
		return codePoint(text, len(`\U00000000`))
	}
	if i := strings.IndexByte(`tbnrf"'\`, text[1]); i >= 0 {
		return rune("\t\b\n\r\f\"'\\"[i]), 2
	}
	return 0, 0
}

func codePoint(text []byte, size int) (rune, int) {
	if len(text) < size {
		return 0, 0
	}
	n, err := strconv.ParseUint(string(text[2:size]), 16, 31)
	if err != nil || !utf8.ValidRune(rune(n)) {
		return 0, 0
	}
	return rune(n), size
}
