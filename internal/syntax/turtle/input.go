package turtle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

// eof is what peek returns at the end of the input.
const eof = -1

// Sizes of the read buffer. It starts small, as many documents are one short message.
const (
	firstBuffer  = 2 << 10
	steadyBuffer = 64 << 10
)

// An input is a window on the text being read.
//
// Invariant: the window ends with a boundary byte (white space or ">") or with
// the text itself. Only strings and comments go on past such a byte, so any
// other token that starts in the window lies wholly inside it and is scanned
// once, with no thought for where a read ended.
type input struct {
	buf []byte // the window, a prefix of held
	i   int    // the next byte of buf

	// The column of buf[i] is i-origin. A line break sets origin, and a character
	// of several bytes moves it on.
	row, origin int
	afterCR     int // the index that follows the latest carriage return

	held []byte // what has been read
	last bool   // the window is the end of the text, and has no boundary byte
	r    io.Reader
	err  error // from r, not yet acted on
	file string

	mark    bookmark
	between bool       // no statement, graph or directive has begun
	midway  func(bool) // may be nil
}

func newInput(r io.Reader, file string) input {
	return input{r: r, file: file, row: 1, origin: -1, afterCR: -1, held: make([]byte, 0, firstBuffer)}
}

func (in *input) pos() diag.Pos { return diag.Pos{Line: in.row, Column: in.i - in.origin} }

func (in *input) fail(pos diag.Pos, cause, remedy string) {
	mistake := &diag.Error{File: in.file, Pos: pos, Cause: cause, Remedy: remedy}
	panic(stop{mistake, mistake})
}

// fill replaces the window, which must be used up, and reports whether there is more text.
func (in *input) fill() bool {
	if in.mark.set {
		in.keepMarked()
	}
	wasFull := len(in.held) == cap(in.held)
	in.held = in.held[:copy(in.held, in.held[in.i:])]
	in.origin -= in.i
	in.afterCR -= in.i
	in.buf, in.i = nil, 0
	if wasFull && cap(in.held) < steadyBuffer {
		in.grow()
	}
	for in.err == nil {
		if in.read() {
			return true
		}
	}
	if !errors.Is(in.err, io.EOF) {
		check(in.err)
	}
	in.buf, in.last = in.held, true
	return len(in.buf) > 0
}

// read reads once, and reports whether that brought a boundary byte for the window to end with.
func (in *input) read() bool {
	old := len(in.held)
	if old == cap(in.held) {
		in.grow()
	}
	if in.midway != nil {
		in.midway(!in.between || old > 0)
	}
	var n int
	n, in.err = in.r.Read(in.held[old:cap(in.held)])
	in.held = in.held[:old+n]
	for end := old + n; end > old; end-- {
		if class[in.held[end-1]]&boundary != 0 {
			in.buf = in.held[:end]
			return true
		}
	}
	return false
}

func (in *input) grow() {
	largestBuffer := limit.Term.Max + steadyBuffer
	if cap(in.held) >= largestBuffer {
		in.tooLong(in.pos(), "text without white space")
	}
	in.held = append(make([]byte, 0, min(4*cap(in.held), largestBuffer)), in.held...)
}

func (in *input) tooLong(pos diag.Pos, what string) {
	check(&diag.Error{
		File: in.file, Pos: pos, Cause: fmt.Sprintf("%s is longer than %v", what, limit.Term),
		Remedy: "check that the input is not damaged, or split the value",
	})
}

// checkSize returns the key of the term at pos, unless it is over the limit.
func (in *input) checkSize(key []byte, pos diag.Pos) []byte {
	if len(key) > 1+limit.Term.Max {
		in.tooLong(pos, "this term")
	}
	return key
}

// peek skips white space and comments, and returns the next byte or eof.
func (in *input) peek() int {
	for {
		buf, i := in.buf, in.i
		for i < len(buf) && buf[i] == ' ' {
			i++
		}
		in.i = i
		if i >= len(buf) {
			if !in.fill() {
				return eof
			}
			continue
		}
		switch c := buf[i]; {
		case c > '#':
			return int(c)
		case c == '\n' || c == '\r':
			in.lineBreak()
		case c == '\t':
			in.i++
		case c == '#':
			in.comment()
		default:
			return int(c)
		}
	}
}

// at returns the byte n places ahead in the window, or 0 if there is none.
func (in *input) at(n int) byte {
	if i := in.i + n; i < len(in.buf) {
		return in.buf[i]
	}
	return 0
}

// lineBreak consumes a carriage return or a line feed.
func (in *input) lineBreak() {
	if in.buf[in.i] == '\r' {
		in.afterCR = in.i + 1
		in.row++
	} else if in.afterCR != in.i {
		in.row++
	}
	in.origin = in.i
	in.i++
}

func (in *input) comment() {
	for in.i < len(in.buf) || in.fill() {
		switch c := in.buf[in.i]; {
		case c == '\n' || c == '\r':
			return
		case c < utf8.RuneSelf:
			in.i++
		default:
			in.takeRune()
		}
	}
}

// nextRune decodes the next character of the window without consuming it.
func (in *input) nextRune() (r rune, size int) {
	rest := in.buf[in.i:]
	r, size = utf8.DecodeRune(rest)
	if r == utf8.RuneError && size == 1 {
		if !utf8.FullRune(rest) {
			in.fail(in.pos(), "the input ends in the middle of a character", cutShortRemedy)
		}
		in.fail(in.pos(), fmt.Sprintf("byte 0x%02X is not valid UTF-8", rest[0]),
			"convert the input to UTF-8, for example with iconv")
	}
	return r, size
}

// takeRune consumes the next character of the window and returns its bytes.
func (in *input) takeRune() []byte {
	_, size := in.nextRune()
	in.i += size
	in.origin += size - 1
	return in.buf[in.i-size : in.i]
}

// take consumes and returns the longest run of bytes in a class.
func (in *input) take(set uint8) []byte {
	rest := in.buf[in.i:]
	n := 0
	for n < len(rest) && class[rest[n]]&set != 0 {
		n++
	}
	in.i += n
	return rest[:n]
}

// takeLong is take for runs that are usually long. It tests eight bytes at a time.
func (in *input) takeLong(set uint8) []byte {
	start := in.i
	rest := in.buf[start:]
	for len(rest) > 8 && set&class[rest[0]]&class[rest[1]]&class[rest[2]]&class[rest[3]]&
		class[rest[4]]&class[rest[5]]&class[rest[6]]&class[rest[7]] != 0 {
		rest = rest[8:]
	}
	in.i = len(in.buf) - len(rest)
	in.take(set)
	return in.buf[start:in.i]
}

// upcoming returns the text from here through the next boundary, less white
// space, or as much of it as a message can use.
func (in *input) upcoming() []byte {
	rest := in.buf[in.i:min(in.i+256, len(in.buf))]
	for n, c := range rest {
		if c == '>' {
			return rest[:n+1]
		} else if class[c]&boundary != 0 {
			return rest[:n]
		}
	}
	return rest
}

// endsWithout reports whether the text ends before closer, and so soon that
// what is left could be more of the previous term, as "." is of "1.5".
func (in *input) endsWithout(closer byte) bool {
	return in.last && len(in.buf)-in.i <= len(".e+") && bytes.IndexByte(in.buf[in.i:], closer) < 0
}
