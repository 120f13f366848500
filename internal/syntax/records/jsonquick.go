package records

import (
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/limit"
)

// Most records are on one line and have the keys of the one before, and the decoder takes
// a third of the time of reading them. The functions here read those without it. They take only
// good JSON and return 0 for all else, and the decoder then starts the record again.

// plainBytes are those that stand for themselves in a string, and in ASCII.
var plainBytes = func() (plain [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// quickContainer reads the object or array at text[i], and returns the offset after it.
func (j *jsonReader) quickContainer(parent *field, text []byte, i, depth int) int {
	isObject, end := text[i] == '{', text[i]+'}'-'{'
	for f, position := parent.first, 0; f != nil && depth <= limit.Nesting.Max; f, position = f.next, position+1 {
		if i = skipSpaces(text, i+1); isObject {
			if f.quoted == "" || len(text)-i < len(f.quoted) || string(text[i:i+len(f.quoted)]) != f.quoted {
				return 0
			}
			i = skipSpaces(text, i+len(f.quoted))
		} else if f.key != strconv.Itoa(position) {
			return 0
		}
		if i = j.quickValue(f, text, i, depth); i == 0 {
			return 0
		}
		switch i = skipSpaces(text, i); {
		case i < len(text) && text[i] == end:
			return i + 1
		case i == len(text) || text[i] != ',':
			return 0
		}
	}
	return 0
}

func (j *jsonReader) quickValue(f *field, text []byte, i, depth int) int {
	if i == len(text) {
		return 0
	}
	kind, size := jsontext.Kind(text[i]), 0
	switch rest := text[i:]; kind {
	case '{', '[':
		return j.quickContainer(f, text, i, depth+1)
	case '"':
		size = stringSize(rest)
	case 'n', 't', 'f':
		for _, word := range [...]string{"null", "true", "false"} {
			if len(rest) > len(word) && string(rest[:len(word)]) == word {
				size = len(word)
			}
		}
	default:
		kind, size = '0', numberSize(rest)
	}
	v := f.variable
	if size == 0 || v == nil || v.record == j.attempts {
		return 0
	}
	if v.record, j.valueStart = j.attempts, i; v.kept {
		j.addValue(v, kind, text[i:i+size])
	}
	return i + size
}

func skipSpaces(text []byte, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// stringSize measures a string that has no escapes.
func stringSize(text []byte) int {
	for i := 1; i < len(text); i++ {
		if c := text[i]; !plainBytes[c] {
			if c == '"' {
				return i + 1
			}
			_, size := utf8.DecodeRune(text[i:])
			if size == 1 {
				break
			}
			i += size - 1
		}
	}
	return 0
}

// numberSize measures a number that is known to have ended.
func numberSize(text []byte) int {
	c := cursor{view(text)}
	c.accept('-')
	if whole := c.digits(); whole == "" || whole[0] == '0' && len(whole) > 1 || c.accept('.') && c.digits() == "" {
		return 0
	}
	if c.accept('e') || c.accept('E') {
		if _ = c.accept('+') || c.accept('-'); c.digits() == "" {
			return 0
		}
	}
	if c.rest == "" {
		return 0
	}
	return len(text) - len(c.rest)
}
