package aggregate

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/rdfstream/rsp/internal/xsd"
)

// Fork returns a copy of an aggregate from [NewGrowing]. Appending to one leaves the other as it is.
func Fork(g Growing) Growing {
	switch g := g.(type) {
	case *count:
		return new(*g)
	case *choice:
		return new(*g)
	case *words:
		fork := *g
		switch general := g.general.(type) {
		case *sum:
			fork.general = &sum{general.workspace, general.census, general.total.clone(), general.mean}
		case *variance:
			fork.general = &variance{general.workspace, general.census, general.total.clone(), general.squares.clone(), general.root}
		}
		return &fork
	case *texts:
		return &texts{g.values.clone(), g.separator}
	case *numbers:
		return &numbers{g.quantile, g.values.clone(), g.census}
	case *firstCopies:
		return &firstCopies{Fork(g.Sliding).(Sliding), maps.Clone(g.copies)}
	default:
		panic(fmt.Sprintf("aggregate: cannot fork %T", g))
	}
}

func (s *sorted) clone() sorted {
	c := sorted{s.size, slices.Clone(s.values), slices.Clone(s.children)}
	for i := range c.children {
		c.children[i] = c.children[i].clone()
	}
	return c
}

func (t *total) clone() (c total) {
	c.binary.places, c.decimal.places = t.binary.places, t.decimal.places
	c.binary.units.Set(&t.binary.units)
	c.decimal.units.Set(&t.decimal.units)
	return c
}

// AppendState spells an aggregate from [NewGrowing]. Two of one kind that are
// spelled alike have the same result, whatever values are appended to both.
func AppendState(buf []byte, g Growing) []byte {
	switch g := g.(type) {
	case *count:
		return binary.AppendVarint(buf, g.n)
	case *choice:
		return g.value.AppendKey(buf)
	case *words:
		return g.appendState(buf)
	case *texts:
		return g.values.appendState(buf)
	case *numbers:
		return g.values.appendState(g.census.appendState(buf, true))
	case *firstCopies:
		var seen []string
		for key := range g.copies {
			seen = append(seen, string(key))
		}
		slices.Sort(seen)
		for _, key := range seen {
			buf = append(binary.AppendUvarint(buf, uint64(len(key))), key...)
		}
		return buf
	default:
		panic(fmt.Sprintf("aggregate: cannot spell %T", g))
	}
}

// AppendValue spells one of a list of values, which may be unbound.
func AppendValue(buf []byte, v xsd.Value) []byte {
	start := len(buf)
	buf = v.AppendKey(buf)
	return binary.LittleEndian.AppendUint32(buf, uint32(len(buf)-start))
}

func (s *sorted) appendState(buf []byte) []byte {
	s.each(func(v xsd.Value) bool {
		buf = AppendValue(buf, v)
		return true
	})
	return buf
}

// appendState leaves out how many values a SUM has, which cannot change its result.
func (w *words) appendState(buf []byte) []byte {
	switch general := w.general.(type) {
	case *sum:
		return general.total.appendState(general.census.appendState(append(buf, 's'), w.mean))
	case *variance:
		return general.squares.appendState(general.total.appendState(general.census.appendState(append(buf, 'v'), true)))
	}
	size := w.size
	if !w.mean && !w.squared {
		size = min(size, 1)
	}
	form := byte('w')
	if w.binary {
		form = 'b'
	}
	buf = append(buf, form)
	for _, n := range [...]int64{size, min(w.decimals, 1), w.total, w.squares, int64(w.places)} {
		buf = binary.AppendVarint(buf, n)
	}
	return buf
}

// appendState spells which kinds of value there are, and if sized is set, how many values.
func (c *census) appendState(buf []byte, sized bool) []byte {
	for _, n := range [...]int64{c.size, c.size - c.durations, c.decimals, c.floats, c.doubles, c.nan, c.positiveInf, c.negativeInf, c.durations, c.errors} {
		buf = append(buf, byte(min(n, 1)))
	}
	if sized {
		buf = binary.AppendVarint(buf, c.size)
	}
	return buf
}

func (t *total) appendState(buf []byte) []byte {
	for _, part := range [...]*fixedPoint{&t.binary, &t.decimal} {
		buf = appendInt(binary.AppendVarint(buf, int64(part.places)), &part.units)
	}
	return buf
}

func appendInt(buf []byte, n *big.Int) []byte {
	buf = binary.AppendVarint(buf, int64(n.Sign()*len(n.Bits())))
	for _, word := range n.Bits() {
		buf = binary.AppendUvarint(buf, uint64(word))
	}
	return buf
}
