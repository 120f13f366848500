package tape

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

var errLongToken = errors.New("token too long")

// A source feeds the JSON decoder, which counts only bytes, and keeps what it
// fed for as long as it takes to turn an offset into a line and column.
type source struct {
	r   io.Reader
	err error // from r; it comes after buf

	buf    []byte
	start  int64 // the input's offset at buf[0]
	served int   // buf[:served] has gone to the decoder
	used   int64 // the offset at which the last token ended

	// If byLine is set, the decoder gets no more than a line at a time, so that others can go past it.
	byLine   bool
	bypassed int64 // the bytes that have, which its offsets lack

	cursor int      // in buf; it only moves forward
	pos    diag.Pos // of buf[cursor]
	plain  int      // buf[cursor:plain] is ASCII with no newline
}

func (s *source) Read(p []byte) (int, error) {
	if s.served == len(s.buf) {
		if s.err != nil {
			return 0, s.err
		}
		s.fill()
	}
	rest := s.buf[s.served:]
	if s.byLine {
		if line := s.nextLine(); line != nil {
			rest = line
		}
	}
	n := copy(p, rest)
	s.served += n
	return n, nil
}

// nextLine returns what the decoder has not had up to and with a newline, or nil if none is at hand.
func (s *source) nextLine() []byte {
	rest := s.buf[s.served:]
	if end := bytes.IndexByte(rest, '\n'); end >= 0 {
		return rest[:end+1]
	}
	return nil
}

// bypass consumes a line of ASCII that starts at the cursor.
func (s *source) bypass(size int) {
	s.served, s.bypassed = s.served+size, s.bypassed+int64(size)
	s.used, s.cursor, s.plain, s.pos.Line = s.start+int64(s.served), s.served, s.served, s.pos.Line+1
}

const mostRead = 64 << 10

func (s *source) fill() {
	const least = 1 << 10
	if s.start+int64(len(s.buf))-s.used > int64(limit.Term.Max+least) {
		s.err = errLongToken
		return
	}
	if s.cursor > 0 {
		s.buf = s.buf[:copy(s.buf, s.buf[s.cursor:])]
		s.start += int64(s.cursor)
		s.served, s.plain, s.cursor = len(s.buf), s.plain-s.cursor, 0
	}
	// A short message gets a short buffer.
	room := int(min(least+2*(s.start+int64(len(s.buf))), mostRead))
	s.buf = slices.Grow(s.buf, room)
	var n int
	n, s.err = s.r.Read(s.buf[s.served : s.served+room])
	s.buf = s.buf[:s.served+n]
}

// locate returns the position of offset, and forgets the input before it.
func (s *source) locate(offset int64) diag.Pos {
	target := int(offset - s.start)
	if target > s.plain {
		s.seek(target)
	}
	s.pos.Column += target - s.cursor
	s.cursor = target
	return s.pos
}

// seek moves the cursor to target past newlines and wide characters.
func (s *source) seek(target int) {
	s.pos.Column += s.plain - s.cursor
	passed := s.buf[s.plain:target]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		s.pos = diag.Pos{Line: s.pos.Line + bytes.Count(passed, []byte{'\n'}), Column: 1}
		passed = passed[last+1:]
	}
	s.pos.Column += utf8.RuneCount(passed)
	s.cursor, s.plain = target, target+plainPrefix(s.buf[target:])
}

// plainPrefix returns how many bytes at the start of text are ASCII other than
// newline. It may fall short of the true count.
func plainPrefix(text []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	rest := text
	for len(rest) >= 8 {
		word := binary.LittleEndian.Uint64(rest)
		if (word|((word^'\n'*ones)-ones))&highs != 0 {
			break
		}
		rest = rest[8:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf && rest[0] != '\n' {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// from returns the input at hand from offset on.
func (s *source) from(offset int64) []byte { return s.buf[offset-s.start:] }

// clamp returns the nearest offset that can still be located.
func (s *source) clamp(offset int64) int64 {
	return min(max(offset, s.start+int64(s.cursor)), s.start+int64(len(s.buf)))
}

// newlineBefore reports whether a line ends between the cursor and offset.
func (s *source) newlineBefore(offset int64) bool {
	target := int(offset - s.start)
	return target > s.plain && bytes.IndexByte(s.buf[s.plain:target], '\n') >= 0
}

// lineEnd returns the position at which the cursor's line ends.
func (s *source) lineEnd() diag.Pos {
	line, _, _ := bytes.Cut(s.buf[s.cursor:], []byte{'\n'})
	return s.locate(s.start + int64(s.cursor+len(bytes.TrimRight(line, "\r"))))
}

// backToComma returns the offset of a comma from which only space leads to offset, or else offset.
func (s *source) backToComma(offset int64) int64 {
	before := bytes.TrimRight(s.buf[s.cursor:offset-s.start], space)
	if !bytes.HasSuffix(before, []byte{','}) {
		return offset
	}
	return s.start + int64(s.cursor+len(before)-1)
}
