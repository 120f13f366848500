package box

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A Roll is the groups that are not resting, in the order in which they first appeared.
type Roll[T any] []*Group[T]

// Refer saves or restores which of the groups something belongs to.
func (r Roll[T]) Refer(c *wire.Codec, g **Group[T]) {
	var i int
	if !c.Reading() {
		i, _ = slices.BinarySearchFunc(r, (*g).Rank, func(g *Group[T], rank int64) int { return cmp.Compare(g.Rank, rank) })
	}
	if wire.Int(c, &i); !c.Require(0 <= i && i < len(r)) {
		*g = &Group[T]{}
	} else if c.Reading() {
		*g = r[i]
	}
}

// State saves or restores the groups, and calls each for the state of those that are not resting.
func (gs *Groups[T]) State(c *wire.Codec, each func(*Group[T])) Roll[T] {
	wire.Int(c, &gs.ranks)
	active := gs.Active()
	wire.Pointers(c, &active, func(c *wire.Codec, g *Group[T]) {
		if gs.identity(c, g); c.Bool(new(g.place > 0)) {
			if wire.Int(c, &g.due); c.Reading() {
				gs.lingering.Push(g)
			}
		}
		each(g)
	})
	resting := make([]*Group[T], 0, gs.resting)
	for g := gs.ring.after; g != &gs.ring; g = g.after {
		resting = append(resting, g)
	}
	wire.Pointers(c, &resting, func(c *wire.Codec, g *Group[T]) {
		if gs.identity(c, g); c.Reading() {
			gs.link(g)
		}
	})
	return active
}

func (gs *Groups[T]) identity(c *wire.Codec, g *Group[T]) {
	if wire.Int(c, &g.Rank); c.Reading() {
		g.values = make([]xsd.Value, len(gs.key.Shape().Names()))
	}
	for i := range g.values {
		wire.Exact(c, &g.values[i])
	}
	if gs.box.Turn != nil {
		g.first.state(c)
	}
	if c.Reading() {
		key, _ := gs.key.Bytes(new(gs.Row(g, row.Stamp{})))
		g.key = append(g.room[:0], key...)
		gs.all.add(g)
	}
}
