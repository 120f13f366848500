package journal

import (
	"iter"

	"github.com/rdfstream/rsp/internal/wire"
)

// The kinds of message. An entry is any number of parts and then an end. Parts with no end count for nothing.
const (
	part   = "part"
	plain  = "end.plain"
	marked = "end.marked"
	anyEnd = "end.*"
	// A fence stops every writer but its own, and holds the log until an end or a release.
	fence   = "fence"
	release = "release"
)

const (
	// largestMessage is what a server must take. NATS allows 1 MiB by default.
	largestMessage = 1_000_000
	// partSize leaves room within that for the rests of as many sections as a stream may have partitions.
	partSize = 512 << 10
	// shortSection is the most that an end takes of a section which most of its readers do not want.
	shortSection = 6 << 10
)

// An envelope is an end's payload.
type envelope struct {
	after                uint64
	written, size, total int64
	head                 string
	sections             []section
}

// A section of a body is so many parts, and then a rest. The parts of all lie in order just before the end.
type section struct {
	parts uint64
	size  int
	rest  string
}

func (e *envelope) code(c *wire.Codec) {
	wire.Int(c, &e.after)
	wire.Ints(c, &e.written, &e.size, &e.total)
	wire.Text(c, &e.head)
	wire.List(c, &e.sections, func(c *wire.Codec, s *section) {
		wire.Int(c, &s.parts)
		wire.Int(c, &s.size)
		wire.Text(c, &s.rest)
	})
}

// add takes the next section, and returns its parts.
func (e *envelope) add(data []byte) (parts []message) {
	s, room := section{size: len(data)}, partSize-len(e.head)
	if len(e.sections) > 0 {
		room = shortSection
	}
	for len(data) > max(room, 0) {
		size := min(len(data), partSize)
		parts, data = append(parts, message{part, data[:size]}), data[size:]
	}
	s.parts, s.rest = uint64(len(parts)), string(data)
	e.sections, e.size = append(e.sections, s), e.size+int64(s.size)
	return parts
}

// chosen yields all the sections if wanted is 0, and else the first and that one.
func (e *envelope) chosen(wanted int) iter.Seq2[int, section] {
	return func(yield func(int, section) bool) {
		for i, s := range e.sections {
			if (wanted == 0 || i == 0 || i == wanted) && !yield(i, s) {
				return
			}
		}
	}
}

// partsFrom counts those of a section and of all after it.
func (e *envelope) partsFrom(section int) (parts uint64) {
	for _, s := range e.sections[section:] {
		parts += s.parts
	}
	return parts
}
