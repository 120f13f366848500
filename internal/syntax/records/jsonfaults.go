package records

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

func cutShort() *fault { return faultf("complete it or remove it", "this record is cut short") }

// explain refuses a record that could not be read to its end.
func (j *jsonReader) explain(err error) error {
	if f, ok := errors.AsType[*fault](err); ok {
		return j.broken(f, 0)
	}
	syntactic, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		if err := j.failure(); err != nil {
			return err
		}
		return j.broken(cutShort(), 0)
	}
	offset := min(int(syntactic.ByteOffset), len(j.in.rest()))
	for end := offset + 1; !utf8.FullRune(j.in.rest()[offset:]) && j.in.has(end); { // a read may have cut the character
		end++
	}
	found := j.in.rest()[offset:]
	if j.nextRecord(offset) <= offset || len(found) > 0 && isLineEnd(found[0]) && j.array.Line == 0 {
		return j.broken(cutShort(), 0)
	}
	switch said := syntactic.Err.Error(); { // the decoder has no names for these
	case strings.Contains(said, "max depth"):
		return j.broken(tooDeep(), 0)
	case strings.Contains(said, "escape sequence"), strings.Contains(said, "surrogate"):
		return j.broken(faultf(`write \\ for a backslash, and \u with the four digits of a character`, "this is no escape of JSON"), offset)
	}
	remedy, said := "correct the record", syntactic.Err.Error()
	r, size := utf8.DecodeRune(found)
	if size > 1 { // of which the decoder may have seen a part
		said = "invalid character " + strconv.QuoteRune(r)
	}
	switch {
	case r == utf8.RuneError && size == 1:
		return j.broken(notUTF8(found[0]), offset)
	case r == 'N' || r == 'I':
		remedy = "write null for None, NaN or Infinity, and put text in double quotes"
	case r == '\'' || r == '“':
		remedy = `put keys and text in straight double quotes`
	case r == ',' || r == '}' || r == ']':
		remedy = "look for a comma too many, a missing value or an unmatched bracket"
	}
	return j.broken(faultf(remedy, "this is not JSON: %s", said), offset)
}

func tooDeep() *fault {
	return faultf("flatten it", "this record is nested deeper than %v", limit.Nesting)
}

func (j *jsonReader) notObject() *fault {
	line := j.in.lineEnd(0)
	text, remedy := string(j.in.rest()[:min(line, maxKey)]), `write each record as {"key": value, …}`
	if j.records == 1 && strings.ContainsAny(text, ",;\t") {
		remedy += " or, if this is CSV, say --input-format csv"
	}
	return faultf(remedy, "%s is not a JSON object", diag.Quote(text))
}

// broken refuses a record whose end is not known. Only the layout can tell where the next one starts.
func (j *jsonReader) broken(f *fault, offset int) error {
	at := j.in.pos(offset)
	if j.Skip == nil || f.fatal || j.array.Line != 0 && j.indent < 0 {
		return j.place(f, at)
	}
	size := j.in.lineEnd(0)
	if j.array.Line != 0 || j.in.rest()[0] == '{' {
		size = j.nextRecord(limit.Record.Max)
	}
	if size = min(size, len(j.in.rest())); size == len(j.in.rest()) && j.failure() != nil {
		return j.failure()
	}
	err := j.Skip(j.place(f, at), bytes.TrimSpace(j.in.rest()[:size]))
	j.in.drop(size)
	return err
}

// nextRecord returns the offset of the first later line that is indented no more than the record and
// does not look like a part of it. If none starts by the offset most, it returns something greater.
func (j *jsonReader) nextRecord(most int) int {
	in, inner := j.in, `"}],`
	if j.array.Line != 0 {
		inner = `"},`
	}
	for i, start := 0, -1; i <= most && in.has(i); i++ {
		switch c := in.rest()[i]; {
		case isLineEnd(c):
			start = i + 1
		case start < 0 || c == ' ' || c == '\t':
		case i-start <= max(j.indent, 0) && strings.IndexByte(inner, c) < 0:
			return start
		default:
			start = -1
		}
	}
	return most + 1
}
