package tape

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

const space = " \t\r\n"

func (s *Scanner) errorAt(pos diag.Pos, cause, remedy string) error {
	return &diag.Error{File: s.options.File, Pos: pos, Cause: cause, Remedy: remedy}
}

// explain turns an error of the decoder into the one that [Scanner.Next] returns.
func (s *Scanner) explain(err error) error {
	var bad *jsontext.SyntacticError
	switch {
	case errors.Is(err, errLongToken):
		rest := s.source.from(s.source.used)
		skipped := len(rest) - len(bytes.TrimLeft(rest, space+",:"))
		return s.tooLong(s.source.locate(s.source.used + int64(skipped)))
	case !errors.As(err, &bad):
		return s.source.err
	}
	offset := s.source.clamp(bad.ByteOffset + s.source.bypassed)
	cutShort := errors.Is(bad.Err, io.ErrUnexpectedEOF)
	if cutShort {
		offset = s.source.clamp(1 << 62)
	}
	if s.options.Lines && len(s.open) > 0 && s.source.newlineBefore(offset) {
		return s.lineCutShort()
	}
	if closes(s.source.from(offset)) && !inString(bad.Err.Error()) {
		offset = s.source.backToComma(offset)
	}
	rest := s.source.from(offset)
	pos := s.source.locate(offset)
	switch {
	case cutShort:
		return s.errorAt(pos, "the input ends inside "+s.innermost(), "it was probably cut short, so get the whole of it")
	case strings.Contains(bad.Err.Error(), "max depth"):
		return s.tooDeep(pos)
	}
	cause, remedy := describe(bad.Err.Error(), rest, len(s.open))
	return s.errorAt(pos, cause, remedy)
}

// describe words a syntax error, given the decoder's words and the input from there on.
func describe(problem string, rest []byte, depth int) (cause, remedy string) {
	starts := func(chars string) bool { return len(rest) > 0 && strings.IndexByte(chars, rest[0]) >= 0 }
	cause = "this is not JSON: " + problem
	switch {
	case strings.Contains(problem, "UTF-8"):
		return "this string is not UTF-8", "convert the file to UTF-8"
	case inString(problem) && starts("\r\n"):
		return "the line ends inside a string", `close the string, or write the line break as \n`
	case strings.Contains(problem, "surrogate"):
		return cause, `write the character itself, or both halves of its \u pair`
	case inString(problem):
		return cause, `write a backslash as \\ and a control character as \uXXXX`
	case starts(",") && depth == 0:
		return "a comma stands between top-level JSON values", "remove it, or enclose all the values in [ and ]"
	case starts(",") && closes(rest[1:]):
		return "JSON allows no comma before a closing bracket or brace", "remove the comma"
	case starts("/#"):
		return "JSON has no comments", "remove the comment"
	case starts("'"):
		return "JSON has no single quotes", "use double quotes"
	case depth == 0 && !starts("}]"):
		return cause, "if the input has another syntax, name that with --input-format"
	default:
		return cause, "check the quotes, commas and brackets up to here"
	}
}

func inString(problem string) bool { return strings.Contains(problem, "in string") }

func closes(text []byte) bool {
	text = bytes.TrimLeft(text, space)
	return len(text) > 0 && (text[0] == '}' || text[0] == ']')
}

func (s *Scanner) innermost() string {
	if len(s.open) == 0 {
		return "a JSON value"
	}
	i, name := s.open[len(s.open)-1], "object"
	if s.Kind(i) == Array {
		name = "array"
	}
	return fmt.Sprintf("the JSON %s that starts at %d:%d", name, s.Pos(i).Line, s.Pos(i).Column)
}

func (s *Scanner) lineCutShort() error {
	return s.errorAt(s.source.lineEnd(), "the line ends inside "+s.innermost(),
		"put each document on one line, or read a document of many lines with --input-format jsonld")
}

func (s *Scanner) tooLong(pos diag.Pos) error {
	return s.errorAt(pos, fmt.Sprintf("this value is longer than %v", limit.Term),
		"split it, or keep it outside the stream")
}

func (s *Scanner) tooDeep(pos diag.Pos) error {
	return s.errorAt(pos, fmt.Sprintf("objects and arrays nest deeper than %v", limit.Nesting),
		`give inner nodes an "@id" and write them side by side`)
}
