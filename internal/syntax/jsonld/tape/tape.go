// Package tape turns JSON text into a flat list of tokens that know their line
// and column. A reader can go over a value on the tape several times, and reuse
// the tape for the next value without allocating.
package tape

import (
	"iter"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
)

// A Kind is a type of JSON value.
type Kind byte

// The kinds.
const (
	Null   Kind = 'n'
	False  Kind = 'f'
	True   Kind = 't'
	Number Kind = '0'
	String Kind = '"'
	Object Kind = '{'
	Array  Kind = '['
	// Raw is a value of any type, kept as JSON text.
	Raw Kind = 'r'
)

type token struct {
	pos      diag.Pos
	from, to int32 // in Tape.text
	end      int32 // the first token after this value
	kind     Kind
}

// A Tape holds values in the order written. A value is known by the index of its
// first token. An array's items follow that token, as do an object's keys and values.
type Tape struct {
	tokens []token
	text   []byte
}

// Len returns the number of tokens.
func (t *Tape) Len() int { return len(t.tokens) }

// Size returns the bytes of memory in use.
func (t *Tape) Size() int { return len(t.text) + len(t.tokens)*int(unsafe.Sizeof(token{})) }

// Kind returns the kind of value i.
func (t *Tape) Kind(i int) Kind { return t.tokens[i].kind }

// Pos returns where value i starts.
func (t *Tape) Pos(i int) diag.Pos { return t.tokens[i].pos }

// End returns the index that follows value i.
func (t *Tape) End(i int) int { return int(t.tokens[i].end) }

// Text returns a string's content, or the JSON text of another scalar or a [Raw]
// value. The result is valid only until the tape is truncated.
func (t *Tape) Text(i int) string {
	text := t.text[t.tokens[i].from:t.tokens[i].to]
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Items yields the items of array i.
func (t *Tape) Items(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for item := i + 1; item < t.End(i); item = t.End(item) {
			if !yield(item) {
				return
			}
		}
	}
}

// Keys yields the keys of object i. The value of key k is k+1.
func (t *Tape) Keys(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for key := i + 1; key < t.End(i); key = t.End(key + 1) {
			if !yield(key) {
				return
			}
		}
	}
}

// Member returns the value that object i has for name, or 0 if it has none.
func (t *Tape) Member(i int, name string) int {
	for key := range t.Keys(i) {
		if t.Text(key) == name {
			return key + 1
		}
	}
	return 0
}

// RepeatedKey returns a key that its object has had before, at any depth of value i, or 0 if there is none.
func (t *Tape) RepeatedKey(i int) int {
	type member struct {
		object int
		name   string
	}
	seen := map[member]bool{}
	for object := i; object < t.End(i); object++ {
		if t.Kind(object) != Object {
			continue
		}
		for key := range t.Keys(object) {
			if seen[member{object, t.Text(key)}] {
				return key
			}
			seen[member{object, t.Text(key)}] = true
		}
	}
	return 0
}

// Add appends a token and returns its index.
func (t *Tape) Add(kind Kind, text string, pos diag.Pos) int {
	i, from := len(t.tokens), len(t.text)
	t.text = append(t.text, text...)
	t.tokens = append(t.tokens, token{})
	added := &t.tokens[i] // filling it in place is much faster than copying it there
	added.pos, added.kind = pos, kind
	added.from, added.to, added.end = int32(from), int32(len(t.text)), int32(i+1)
	return i
}

// Close makes the object or array i hold the tokens before end.
func (t *Tape) Close(i, end int) { t.tokens[i].end = int32(end) }

// Truncate keeps the first n tokens.
func (t *Tape) Truncate(n int) {
	if n < len(t.tokens) {
		t.text = t.text[:t.tokens[n].from]
		t.tokens = t.tokens[:n]
	}
}

// AppendJSON appends value i to dst as JSON text.
func (t *Tape) AppendJSON(dst []byte, i int) []byte {
	switch t.Kind(i) {
	case String:
		return AppendString(dst, t.Text(i))
	case Array:
		dst = append(dst, '[')
		for item := range t.Items(i) {
			if item > i+1 {
				dst = append(dst, ',')
			}
			dst = t.AppendJSON(dst, item)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for key := range t.Keys(i) {
			if key > i+1 {
				dst = append(dst, ',')
			}
			dst = t.AppendJSON(append(t.AppendJSON(dst, key), ':'), key+1)
		}
		return append(dst, '}')
	default:
		return append(dst, t.Text(i)...)
	}
}

// AppendString appends text, which must be UTF-8, to dst as a JSON string.
func AppendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // fails only on invalid UTF-8
	return dst
}
