package aggregate

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

// State saves an aggregate from [NewGrowing] or [NewSliding], or restores it into an empty one.
func State(c *wire.Codec, g Growing) {
	switch g := g.(type) {
	case *count:
		wire.Int(c, &g.n)
	case *choice:
		wire.Exact(c, &g.value)
	case *candidates:
		g.state(c)
	case *words:
		g.state(c)
	case *texts:
		g.values.state(c)
	case *numbers:
		g.census.state(c)
		g.values.state(c)
	case *firstCopies:
		g.state(c)
	case *apart:
		State(c, g.made())
	default:
		panic(fmt.Sprintf("aggregate: cannot save %T", g))
	}
}

// Optional is [State] for an aggregate that is nil until it has a value.
func Optional(c *wire.Codec, g *Growing, create func() Growing) {
	if !c.Bool(new(*g != nil)) {
		return
	}
	if c.Reading() {
		*g = create()
	}
	State(c, *g)
}

func (c *column[T, P]) State(codec *wire.Codec, slot int32) { State(codec, P(&c.slots[slot])) }

// state numbers the candidates from the oldest value that has not left.
func (c *candidates) state(codec *wire.Codec) {
	present := c.came - c.left
	var all []candidate
	if !c.chosen.value.IsZero() {
		all = append([]candidate{c.chosen}, c.queue.Items()...)
	}
	wire.Int(codec, &present)
	wire.List(codec, &all, func(codec *wire.Codec, one *candidate) {
		one.number -= c.left
		wire.Int(codec, &one.number)
		wire.Exact(codec, &one.value)
	})
	if codec.Reading() && len(all) > 0 {
		c.came, c.chosen = present, all[0]
		for _, other := range all[1:] {
			c.queue.Push(other)
		}
	}
}

func (f *firstCopies) state(c *wire.Codec) {
	keys := slices.Sorted(maps.Keys(f.copies))
	wire.List(c, &keys, func(c *wire.Codec, key *term.Key) {
		copies := f.copies[*key]
		wire.Name(c, key)
		if wire.Int(c, &copies); c.Reading() {
			f.copies[*key] = copies
		}
	})
	State(c, f.Sliding)
}

// state keeps the order of values that tie, which decides the one that is dropped.
func (s *sorted) state(c *wire.Codec) {
	size := c.Len(int(s.size))
	s.each(func(v xsd.Value) bool {
		wire.Exact(c, &v)
		return true
	})
	for c.Reading() && int(s.size) < size {
		var v xsd.Value
		wire.Exact(c, &v)
		s.insert(v, func(_, _ xsd.Value) int { return -1 })
	}
}

func (w *words) state(c *wire.Codec) {
	if !c.Bool(new(w.general != nil)) {
		c.Bool(&w.binary)
		wire.Ints(c, &w.size, &w.decimals, &w.total, &w.squares)
		wire.Int(c, &w.places)
		return
	}
	if c.Reading() {
		w.general = w.generalized()
	}
	switch g := w.general.(type) {
	case *sum:
		g.census.state(c)
		g.total.state(c)
	case *variance:
		g.census.state(c)
		g.total.state(c)
		g.squares.state(c)
	}
}

func (c *census) state(codec *wire.Codec) {
	wire.Ints(codec, &c.size, &c.decimals, &c.floats, &c.doubles, &c.nan, &c.positiveInf, &c.negativeInf, &c.durations, &c.errors)
}

func (t *total) state(c *wire.Codec) {
	const mostPlaces = 1 << 12 // the square of the least double has 2148
	for _, part := range [...]*fixedPoint{&t.binary, &t.decimal} {
		bigState(c, &part.units)
		if wire.Int(c, &part.places); !c.Require(0 <= part.places && part.places < mostPlaces) {
			part.places = 0
		}
	}
}

func bigState(c *wire.Codec, n *big.Int) {
	negative, magnitude := c.Bool(new(n.Sign() < 0)), string(n.Bytes())
	if wire.Text(c, &magnitude); !c.Reading() {
		return
	}
	if n.SetBytes([]byte(magnitude)); negative {
		n.Neg(n)
	}
}
