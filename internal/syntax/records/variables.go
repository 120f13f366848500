package records

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
)

// A variable is what one key or heading has become, and what its values have shown so far.
type variable struct {
	name, key   string
	number      uint32
	kept, named bool
	// record is the number of the last record that gave it a value.
	record uint64
	// mark is the decimal mark of the last number that could have no other.
	// markAhead is the first such further on, and sought is set once that has been looked for.
	mark, markAhead    byte
	sought             bool
	hadNumber, hadText bool
	firstText          string
	doubts             doubt // those that have been voiced
}

// variableName spells a key as a variable. Each run of characters that
// no variable can have becomes one underscore, or nothing at either end.
func variableName(key string) string {
	words := strings.FieldsFunc(norm.NFC.String(key), func(r rune) bool {
		return r == '-' || r == '\uFEFF' || !lexical.IsNameChar(r)
	})
	name := strings.TrimLeftFunc(strings.Join(words, "_"), func(r rune) bool {
		return !lexical.IsNameStart(r) && r != '_' && !unicode.IsDigit(r)
	})
	return strings.Clone(cmp.Or(name, "_"))
}

// declare returns the variable with a name, which is to belong to the given key.
func (b *builder) declare(name, key string) (*variable, *fault) {
	v := b.variables[name]
	if v == nil {
		if len(b.variables) == maxKeys {
			return nil, tooManyKeys()
		}
		v = &variable{name: name, key: key, number: uint32(len(b.variables)), named: b.named[name]}
		v.kept = b.Keep == nil || b.Keep(name)
		b.variables[name], b.names = v, append(b.names, name)
	}
	if v.key != key {
		return nil, clash(v.key, key, name)
	}
	return v, nil
}

func clash(first, second, name string) *fault {
	return faultf("rename one of them", "%s and %s would both be the variable ?%s", diag.Quote(first), diag.Quote(second), name)
}

func tooManyKeys() *fault {
	return faultf("keep data in values and not in keys; if one array holds the records, take them out first, as jq -c '.items[]' does",
		"the input has more different keys and array positions than the limit of %d", maxKeys).final()
}

func longKey(key string) *fault {
	return faultf("shorten it", "the key %s is longer than the limit of %d bytes", diag.Quote(key), maxKey)
}
