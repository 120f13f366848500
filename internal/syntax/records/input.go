package records

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/term"
)

const byteOrderMark = "\uFEFF"

var errTooLong = errors.New("too long")

// An input holds the bytes from the start of the current record on, and knows where that is.
type input struct {
	r     io.Reader
	buf   []byte
	start int
	at    diag.Pos
	// dropped counts the bytes before the rest.
	dropped int64
	err     error // why no more can be read
	// afterCR is set if the last byte dropped was a CR, which may be half of a line end.
	afterCR bool
}

func newInput(r io.Reader) *input {
	in := &input{r: r, at: diag.Pos{Line: 1, Column: 1}}
	if whole, ok := r.(*bytes.Reader); ok && whole.Len() < limit.Record.Max { // a message needs no room for more
		in.buf, in.err = make([]byte, whole.Len()), io.EOF
		_, _ = whole.Read(in.buf) // it gives all
	}
	return in
}

// rest returns what has been read and not dropped. It is valid until more is read.
func (in *input) rest() []byte { return in.buf[in.start:] }

// has reports whether the rest has a byte at the offset, and reads only if it must.
func (in *input) has(offset int) bool { return in.start+offset < len(in.buf) || in.fill(offset) }

func (in *input) fill(offset int) bool {
	const least = 64 << 10
	for in.err == nil && in.start+offset >= len(in.buf) {
		if offset > limit.Record.Max {
			in.err = errTooLong
			break
		}
		if cap(in.buf)-len(in.buf) < least/2 {
			in.buf, in.start = slices.Grow(append(in.buf[:0], in.rest()...), least), 0
		}
		var n int
		n, in.err = in.r.Read(in.buf[len(in.buf):min(cap(in.buf), in.start+limit.Record.Max+1)])
		in.buf = in.buf[:len(in.buf)+n]
	}
	return in.start+offset < len(in.buf)
}

// lineEnd returns the offset of the first CR or LF from an offset on, or else that of the input's end.
func (in *input) lineEnd(offset int) int {
	const step = 256 // so that a file without LFs is not searched to its end for each line
	for in.has(offset) {
		text := in.rest()[offset:]
		text = text[:min(len(text), step)]
		end := bytes.IndexByte(text, '\n')
		if end >= 0 {
			text = text[:end]
		}
		if cr := bytes.IndexByte(text, '\r'); cr >= 0 {
			return offset + cr
		}
		if offset += len(text); end >= 0 {
			break
		}
	}
	return offset
}

// pos returns the place of an offset in the rest.
func (in *input) pos(offset int) diag.Pos {
	at, text := in.at, in.rest()[:offset]
	if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
		afterCR, start := in.afterCR, 0
		for i, c := range text {
			if c == '\r' || c == '\n' && !afterCR {
				at.Line++
			}
			if afterCR = c == '\r'; isLineEnd(c) {
				at.Column, start = 1, i+1
			}
		}
		text = text[start:]
	}
	at.Column += utf8.RuneCount(text)
	return at
}

// drop forgets the next n bytes.
func (in *input) drop(n int) {
	if n == 0 {
		return
	}
	rest := in.rest()
	if n < len(rest) && isLineEnd(rest[n]) && bytes.IndexByte(rest[:n], '\n') < 0 && bytes.IndexByte(rest[:n], '\r') < 0 {
		// It is a whole line, as a rule, whose characters need not be counted.
		in.at, n = diag.Pos{Line: in.at.Line + 1, Column: 1}, n+1
	} else {
		in.at = in.pos(n)
	}
	in.start, in.dropped, in.afterCR = in.start+n, in.dropped+int64(n), rest[n-1] == '\r'
}

// failure returns why the input stopped short of its end, if it did.
func (in *input) failure(o *Options, remedy string) error {
	switch {
	case in.err == nil:
		return nil
	case errors.Is(in.err, errTooLong):
		return o.place(faultf(remedy, "this record is longer than %v", limit.Record), in.at)
	case errors.Is(in.err, io.EOF):
		return nil
	default:
		return in.err
	}
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// view returns text as a string without copying it, so whoever keeps the string must clone it.
func view(text []byte) string { return string(term.Bytes(text).View()) }
