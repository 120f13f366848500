// Package wire is the encoding of everything that rsp stores. One function
// describes a structure for both writing and reading: it hands a [Codec] a
// pointer to each part in turn. docs/storage.md has the bytes.
package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/rdfstream/rsp/internal/row"
)

// ErrDamaged is the error for bytes that no writer made.
var ErrDamaged = errors.New("the stored data is damaged")

// A Codec writes or reads. After a failure it reads only zeros, so lists end.
type Codec struct {
	reading bool
	out     []byte
	in      string
	err     error

	// Texts and shapes are spelled out once, and then referred to by number.
	spelled      spelled
	texts        []string
	shapeNumbers map[*row.Shape]uint64
	shapes       []*row.Shape
}

// Write returns the bytes of what describe hands to its codec.
func Write(describe func(*Codec)) []byte {
	c := &Codec{shapeNumbers: map[*row.Shape]uint64{}}
	describe(c)
	return c.out
}

// Read fills in what describe hands to its codec. The texts share one copy of data.
func Read(data []byte, describe func(*Codec)) error {
	c := &Codec{reading: true, in: string(data)}
	describe(c)
	c.Require(c.in == "")
	return c.err
}

// Reading reports whether the codec reads.
func (c *Codec) Reading() bool { return c.reading }

// Require makes the reading fail unless a condition holds, and reports whether all is well so far.
func (c *Codec) Require(condition bool) bool {
	if !condition && c.reading {
		c.err, c.in = ErrDamaged, ""
	}
	return c.err == nil
}

func (c *Codec) uvarint(n uint64) uint64 {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, n)
		return n
	}
	n, size := binary.Uvarint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	if !c.Require(size > 0) {
		return 0
	}
	c.in = c.in[size:]
	return n
}

// An Integer is any whole number.
type Integer interface {
	~int | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int handles a whole number.
func Int[T Integer](c *Codec, n *T) {
	zigzag := c.uvarint(uint64(*n)<<1 ^ uint64(int64(*n)>>63))
	if c.reading {
		*n = T(zigzag>>1 ^ -(zigzag & 1))
	}
}

// Bool handles a truth value, and returns it.
func (c *Codec) Bool(b *bool) bool {
	var n uint64
	if *b {
		n = 1
	}
	if n = c.uvarint(n); c.reading {
		*b = n == 1
	}
	return *b
}

// Float handles a float64.
func (c *Codec) Float(f *float64) {
	if bits := c.uvarint(math.Float64bits(*f)); c.reading {
		*f = math.Float64frombits(bits)
	}
}

// Len handles the length of a list whose items each take a byte or more, and returns it.
func (c *Codec) Len(n int) int {
	read := c.uvarint(uint64(n))
	if !c.Require(read <= uint64(len(c.in))) {
		return 0
	}
	return int(read)
}

// List handles a slice.
func List[T any](c *Codec, list *[]T, item func(*Codec, *T)) {
	if n := c.Len(len(*list)); c.reading {
		if *list = nil; n > 0 {
			*list = make([]T, n)
		}
	}
	for i := range *list {
		item(c, &(*list)[i])
	}
}

// Map handles a map whose keys are texts, in their order.
func Map[K ~string, V any](c *Codec, m *map[K]V, value func(*Codec, *V)) {
	keys := slices.SortedFunc(maps.Keys(*m), cmp.Compare)
	if List(c, &keys, Text); c.reading {
		*m = make(map[K]V, len(keys))
	}
	for _, key := range keys {
		v := (*m)[key]
		if value(c, &v); c.reading {
			(*m)[key] = v
		}
	}
}
