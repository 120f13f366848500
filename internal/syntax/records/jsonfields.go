package records

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/term"
)

// A field is a key or an array position, under those that lead to it.
type field struct {
	key, path string
	quoted    string // the key and its colon, as most writers spell them
	children  map[string]*field
	// first and next are the child and the sibling that came last time, and most likely come again.
	first, next *field
	variable    *variable // nil until it has had a value that is no container
}

// container reads an object or an array. Its error is the decoder's, or a fault that stops the record.
func (j *jsonReader) container(parent *field, kind jsontext.Kind, depth int) (err error) {
	if _, err = j.decoder.ReadToken(); err != nil {
		return err
	}
	if depth > limit.Nesting.Max {
		return tooDeep()
	}
	end := kind + '}' - '{'
	for likely, position := &parent.first, int64(0); j.decoder.PeekKind() != end; position++ {
		var key []byte
		if kind == '[' {
			j.scratch = strconv.AppendInt(j.scratch[:0], position, 10)
			key = j.scratch
		} else {
			if key, err = j.readValue(); err != nil {
				return err
			}
			key = j.unquote(key)
		}
		if *likely == nil || (*likely).key != string(key) {
			if *likely, err = j.child(parent, key); err != nil {
				return err
			}
		}
		if err = j.member(*likely, depth); err != nil {
			return err
		}
		likely = &(*likely).next
	}
	_, err = j.decoder.ReadToken()
	return err
}

func (j *jsonReader) child(parent *field, key []byte) (*field, error) {
	if f := parent.children[string(key)]; f != nil {
		return f, nil
	}
	path := string(key)
	if parent != &j.root {
		path = parent.path + "." + path
	}
	switch {
	case len(path) > maxKey:
		return nil, longKey(path)
	case j.fields == maxKeys:
		return nil, tooManyKeys()
	case parent.children == nil:
		parent.children = map[string]*field{}
	}
	f := &field{key: path[len(path)-len(key):], path: path}
	if quoted, err := jsontext.AppendQuote(nil, key); err == nil {
		f.quoted = string(quoted) + ":"
	}
	parent.children[f.key] = f
	j.fields++
	return f, nil
}

func (j *jsonReader) member(f *field, depth int) error {
	kind := j.decoder.PeekKind()
	if kind == '{' || kind == '[' {
		return j.container(f, kind, depth+1)
	}
	value, err := j.readValue()
	if err != nil {
		return err
	}
	if f.variable == nil {
		var clash *fault
		if f.variable, clash = j.declare(variableName(f.path), f.path); clash != nil {
			j.note(clash)
			return nil
		}
	}
	v := f.variable
	if v.record == j.attempts {
		j.note(faultf("keep one of them", "the key %s is in this record twice", diag.Quote(f.path)))
	}
	if v.record = j.attempts; v.kept && j.fault == nil {
		j.addValue(v, kind, value)
	}
	return nil
}

func (j *jsonReader) addValue(v *variable, kind jsontext.Kind, value []byte) {
	switch kind {
	case 'n':
		j.endCell(v)
	case 't', 'f':
		j.add(v, term.Boolean, view(value))
	case '0':
		tag := term.Integer
		for _, c := range value {
			if c == '.' {
				tag = term.Decimal
			} else if c > '9' {
				tag = term.Double
			}
		}
		j.addNumber(v, tag, view(value))
	default:
		if text := view(j.unquote(value)); text == "" {
			j.endCell(v)
		} else if !isDigit(text[0]) || !j.addMoment(v, text, false) {
			j.addString(v, text)
		}
	}
}

func (j *jsonReader) unquote(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	j.scratch, _ = jsontext.AppendUnquote(j.scratch[:0], value) // it has been checked
	return j.scratch
}
