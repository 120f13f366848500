package tape

import (
	"bytes"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

// With a value on each line, the decoder would take half the time of reading, much of it to check
// the same raw value again and again. A line that is at hand is therefore scanned here. Only good
// JSON in ASCII with no escapes is taken; the decoder gets any other line, and explains its faults.

type quick struct {
	line []byte
	row  int
	raw  []byte // the latest raw value, which is known to be good
}

// plain are the bytes that stand for themselves in a string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// quickLine puts the next line on the tape if it is a plain object, and reports whether it did.
func (s *Scanner) quickLine() bool {
	if len(bytes.Trim(s.decoder.UnreadBuffer(), space)) > 0 {
		return false
	}
	line := s.source.nextLine()
	if len(line) == 0 || len(line) > limit.Term.Max || line[0] != '{' {
		return false
	}
	start := s.source.start + int64(s.source.served)
	pos, tokens := s.source.locate(start), s.Len()
	if pos.Column > 1 {
		return false
	}
	s.quick.line, s.quick.row = line, pos.Line
	end := s.quickValue(0, 0)
	if end == 0 || len(bytes.TrimLeft(line[end:], space)) > 0 {
		s.Truncate(tokens)
		return false
	}
	s.source.bypass(len(line))
	s.line = pos.Line
	return true
}

// quickValue scans the value at line[i], and returns the index after it, or 0. The line ends with a newline.
func (s *Scanner) quickValue(i, depth int) int {
	line, end := s.quick.line, i+1
	switch line[i] {
	case '{', '[':
		return s.quickContainer(i, depth+1)
	case '"':
		for plain[line[end]] {
			end++
		}
		if line[end] != '"' {
			return 0
		}
		s.quickAdd(String, i, line[i+1:end])
		return end + 1
	}
	end = i + bytes.IndexAny(line[i:], ",]}"+space)
	text := jsontext.Value(line[i:end])
	if !text.IsValid() {
		return 0
	}
	s.quickAdd(Kind(text.Kind()), i, text)
	return end
}

func (s *Scanner) quickAdd(kind Kind, i int, text []byte) int {
	return s.Add(kind, unsafe.String(unsafe.SliceData(text), len(text)), diag.Pos{Line: s.quick.row, Column: i + 1})
}

func (s *Scanner) quickContainer(i, depth int) int {
	line := s.quick.line
	kind, closer := Kind(line[i]), line[i]+'}'-'{'
	token := s.quickAdd(kind, i, nil)
	for i = skipSpaces(line, i+1); line[i] != closer || s.Len() > token+1; i = skipSpaces(line, i+1) {
		switch {
		case depth > limit.Nesting.Max:
			return 0
		case kind == Object:
			i = s.quickMember(i, depth)
		default:
			i = s.quickValue(i, depth)
		}
		if i == 0 {
			return 0
		}
		if i = skipSpaces(line, i); line[i] != ',' {
			break
		}
	}
	if line[i] != closer || depth > limit.Nesting.Max {
		return 0
	}
	s.Close(token, s.Len())
	return i + 1
}

func (s *Scanner) quickMember(i, depth int) int {
	line := s.quick.line
	if line[i] != '"' {
		return 0
	}
	if i = s.quickValue(i, depth); i == 0 {
		return 0
	}
	if i = skipSpaces(line, i); line[i] != ':' {
		return 0
	}
	if i = skipSpaces(line, i+1); s.options.RawKey == "" || s.Text(s.Len()-1) != s.options.RawKey {
		return s.quickValue(i, depth)
	}
	if raw := s.quick.raw; len(raw) > 0 && bytes.HasPrefix(line[i:], raw) {
		s.quickAdd(Raw, i, raw)
		return i + len(raw)
	}
	return 0
}

// noteRaw remembers a raw value that the decoder has checked, if its end is plain to see and its bytes are columns.
func (q *quick) noteRaw(text []byte) {
	q.raw = q.raw[:0]
	if len(text) < mostRead && bytes.ContainsAny(text[:1], `{["`) && plainPrefix(text) == len(text) {
		q.raw = append(q.raw, text...)
	}
}

func skipSpaces(line []byte, i int) int {
	for line[i] == ' ' {
		i++
	}
	return i
}
