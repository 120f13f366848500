package tape

import (
	"bytes"
	"fmt"
	"io"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

// Options say how to scan.
type Options struct {
	// File names the input in errors.
	File string
	// Start is the position of the first byte, by default line 1, column 1.
	Start diag.Pos
	// RawKey, unless empty, is the key whose values become [Raw].
	RawKey string
	// Lines demands that each top-level value have one line to itself.
	Lines bool
}

// A Scanner appends a sequence of JSON values to its tape, a token at a time.
// It waits for no more input than the token needs, so it can follow a live
// pipe. It leaves repeated keys to the caller.
type Scanner struct {
	Tape

	options  Options
	source   source
	decoder  *jsontext.Decoder
	open     []int // the objects and arrays not yet closed
	atKey    bool  // the next token is a key or a closing brace
	atRaw    bool  // the next value is to be Raw
	line     int   // on which the latest top-level value starts
	unquoted []byte
	quick    quick
}

// NewScanner returns a scanner of r.
func NewScanner(r io.Reader, options Options) *Scanner {
	s := &Scanner{options: options, source: source{r: r, pos: options.Start, byLine: options.Lines}}
	if options.Start.Line == 0 {
		s.source.pos = diag.Pos{Line: 1, Column: 1}
	}
	s.decoder = jsontext.NewDecoder(&s.source, jsontext.AllowDuplicateNames(true))
	return s
}

// Parse returns the tape of text, which must be one JSON value.
func Parse(text []byte, options Options) (*Tape, error) {
	s := NewScanner(bytes.NewReader(text), options)
	err := s.Next()
	for err == nil && s.Depth() > 0 {
		err = s.Next()
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure of the reader
		return nil, s.errorAt(s.source.pos, "there is no JSON here", "check that this is the right file")
	}
	if err != nil {
		return nil, err
	}
	if err = s.Next(); err == nil {
		return nil, s.errorAt(s.source.pos, "a second JSON value follows the first", "remove it")
	}
	if err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure of the reader
		return nil, err
	}
	return &s.Tape, nil
}

// Depth returns the number of objects and arrays that are open.
func (s *Scanner) Depth() int { return len(s.open) }

// Open returns the open object or array at the given depth, from 0.
func (s *Scanner) Open(depth int) int { return s.open[depth] }

// Next scans one token or, with [Options.Lines], it may be a whole line. It returns [io.EOF] if the input ends between top-level
// values, an error of the reader as it is, and otherwise a [*diag.Error].
func (s *Scanner) Next() error {
	if s.options.Lines && len(s.open) == 0 && s.quickLine() {
		return nil
	}
	kind, text, err := s.read()
	if err != nil {
		return s.explain(err)
	}
	end := s.decoder.InputOffset() + s.source.bypassed
	if s.options.Lines && len(s.open) > 0 && s.source.newlineBefore(end) {
		return s.lineCutShort()
	}
	pos := s.source.locate(end - int64(max(len(text), 1)))
	s.source.used = end
	if len(s.open) == 0 {
		if s.options.Lines && pos.Line == s.line {
			return s.errorAt(pos, "a second JSON value starts on this line", "give each document a line of its own")
		}
		s.line = pos.Line
	}
	return s.record(kind, text, pos)
}

// read returns the next token, and its text unless it is a bracket or brace.
func (s *Scanner) read() (Kind, []byte, error) {
	kind := Raw
	if !s.atRaw {
		kind = Kind(s.decoder.PeekKind())
	}
	switch kind {
	case Object, Array, '}', ']':
		_, err := s.decoder.ReadToken()
		return kind, nil, err
	default:
		text, err := s.decoder.ReadValue()
		return kind, text, err
	}
}

func (s *Scanner) record(kind Kind, text []byte, pos diag.Pos) error {
	if kind == String {
		text = s.unquote(text)
	} else if kind == Raw && s.options.Lines {
		s.quick.noteRaw(text)
	}
	view := unsafe.String(unsafe.SliceData(text), len(text))
	switch {
	case len(text) > limit.Term.Max:
		return s.tooLong(pos)
	case s.Size() > limit.Element.Max:
		return s.errorAt(pos, fmt.Sprintf("this part of the document must be held whole, and passes %v", limit.Element),
			`put "@context" first and the elements in a top-level "@graph", or write one document a line`)
	case kind == '}' || kind == ']':
		s.Close(s.open[len(s.open)-1], s.Len())
		s.open = s.open[:len(s.open)-1]
	case kind == Object || kind == Array:
		if len(s.open) == limit.Nesting.Max {
			return s.tooDeep(pos)
		}
		s.open = append(s.open, s.Add(kind, "", pos))
	case s.atKey:
		s.Add(kind, view, pos)
		s.atKey, s.atRaw = false, view == s.options.RawKey && view != ""
		return nil
	default:
		s.Add(kind, view, pos)
	}
	s.atKey, s.atRaw = len(s.open) > 0 && s.Kind(s.open[len(s.open)-1]) == Object, false
	return nil
}

func (s *Scanner) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	s.unquoted, _ = jsontext.AppendUnquote(s.unquoted[:0], quoted) // the decoder has checked it
	return s.unquoted
}
