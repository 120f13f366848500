package term

import "unsafe"

// Bytes is a key in a buffer that its owner will reuse.
type Bytes []byte

// Key returns a copy that may be kept.
func (b Bytes) Key() Key { return Key(b) }

// View returns the key without copying it. The result, and every string taken
// from it, is valid only until b's buffer changes.
func (b Bytes) View() Key { return Key(unsafe.String(unsafe.SliceData(b), len(b))) }

// SetDatatype finishes a literal. buf[start:] holds a tag byte and the lexical form.
func SetDatatype(buf []byte, start int, datatype string) []byte {
	tag := TagOf(datatype)
	buf[start] = byte(tag)
	if tag == Typed {
		buf = append(append(buf, separator), datatype...)
	}
	return buf
}

// SetLanguage is [SetDatatype] for a language tag, which must be ASCII.
func SetLanguage(buf []byte, start int, language string) []byte {
	buf[start] = byte(LangString)
	buf = append(buf, separator)
	for i := range len(language) {
		c := language[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		buf = append(buf, c)
	}
	return buf
}
