package wire

import (
	"hash/maphash"
	"slices"
)

// spelled finds the texts that a writer has spelled out. It has no pointers, and refers to their bytes in the output.
type spelled struct {
	slots []slot // open addressing; the length is a power of two
	spans []span // by number, less 1
}

type slot struct{ hash, number uint32 }

type span struct{ from, to int }

var seed = maphash.MakeSeed()

// longText is the length from which a repeat is not worth looking for.
const longText = 64 << 10

// writeText writes a text's number or, if it is new, 0 and its bytes.
func (c *Codec) writeText(text string) {
	s := &c.spelled
	if len(text) < longText {
		if 2*len(s.spans) >= len(s.slots) {
			s.grow()
		}
		hash, mask := uint32(maphash.String(seed, text)), uint32(len(s.slots)-1)
		at := hash & mask
		for ; s.slots[at].number != 0; at = (at + 1) & mask {
			if found := s.slots[at]; found.hash == hash && string(c.out[s.spans[found.number-1].from:s.spans[found.number-1].to]) == text {
				c.uvarint(uint64(found.number))
				return
			}
		}
		s.slots[at] = slot{hash, uint32(len(s.spans) + 1)}
	}
	c.uvarint(0)
	c.Len(len(text))
	if cap(c.out)-len(c.out) < len(text) { // append would grow a large one by only a quarter
		c.out = slices.Grow(c.out, len(text)+len(c.out))
	}
	s.spans, c.out = append(s.spans, span{len(c.out), len(c.out) + len(text)}), append(c.out, text...)
}

func (s *spelled) grow() {
	old := s.slots
	s.slots, s.spans = make([]slot, max(16, 4*len(old))), slices.Grow(s.spans, max(8, len(old)*3/2))
	mask := uint32(len(s.slots) - 1)
	for _, moved := range old {
		at := moved.hash & mask
		for moved.number != 0 && s.slots[at].number != 0 {
			at = (at + 1) & mask
		}
		if moved.number != 0 {
			s.slots[at] = moved
		}
	}
}

// Text handles a string.
func Text[T ~string](c *Codec, text *T) {
	if !c.reading {
		c.writeText(string(*text))
		return
	}
	switch number := c.uvarint(0); {
	case number == 0:
		n := c.Len(0)
		c.texts, c.in = append(c.texts, c.in[:n]), c.in[n:]
		*text = T(c.texts[len(c.texts)-1])
	case c.Require(number <= uint64(len(c.texts))):
		*text = T(c.texts[number-1])
	}
}
