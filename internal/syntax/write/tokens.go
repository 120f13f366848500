package write

import (
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

var (
	digits      = asciiWhere(isDigit)
	hexadecimal = asciiWhere(func(r rune) bool { return strings.ContainsRune(hexDigits+"abcdef", r) })
	plainInName = asciiWhere(func(r rune) bool { return lexical.IsNameChar(r) || r == '.' })
)

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isLabel reports whether label may follow "_:".
func isLabel(label string) bool { return label != "" && isName(label, false) }

// isPrefixName reports whether name may stand before the colon of a prefixed name.
func isPrefixName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return name == "" || lexical.IsNameStart(first) && isName(name, false)
}

// isName reports whether text is empty or a blank node label, or, if local is
// set, a local name that needs no backslash.
func isName(text string, local bool) bool {
	if text == "" {
		return true
	}
	first, _ := utf8.DecodeRuneInString(text)
	startsWell := lexical.IsLabelStart(first) || first == ':' || first == '%'
	if !startsWell || text[len(text)-1] == '.' {
		return false
	}
	for {
		if text = text[plainInName.span(text):]; text == "" {
			return true
		}
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case local && (r == ':' || r == '%' && hexadecimal.span(text[1:]) >= 2):
		case size == 1 || !lexical.IsNameChar(r) || isHidden(r):
			return false
		}
		text = text[size:]
	}
}

// IsNumber reports whether text is a finite number as XML Schema writes one.
func IsNumber(text string) bool {
	_, ok := number(text)
	return ok
}

// number reports whether text is a number, and the datatype that Turtle gives
// it when it stands bare. That is None for "1.", where Turtle sees a full stop.
func number(text string) (bare term.Tag, ok bool) {
	text = trimSign(text)
	count := digits.span(text)
	bare, text = term.Integer, text[count:]
	if fraction, found := strings.CutPrefix(text, "."); found {
		n := digits.span(fraction)
		bare, count, text = term.Decimal, count+n, fraction[n:]
		if n == 0 {
			bare = term.None
		}
	}
	if text != "" && (text[0] == 'e' || text[0] == 'E') {
		exponent := trimSign(text[1:])
		if n := digits.span(exponent); n > 0 {
			bare, text = term.Double, exponent[n:]
		}
	}
	return bare, count > 0 && text == ""
}

func trimSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

// StandsBare reports whether Turtle reads the lexical form of k, with no quotes, as k.
func StandsBare(k term.Key) bool {
	switch k.Tag() {
	case term.Boolean:
		return k.Value() == "true" || k.Value() == "false"
	case term.Integer, term.Decimal, term.Double:
		bare, ok := number(k.Value())
		return ok && bare == k.Tag()
	default:
		return false
	}
}
