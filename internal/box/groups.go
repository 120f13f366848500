package box

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// MaxResting is how many groups without state keep their place in the order of first appearance.
const MaxResting = 1 << 16

// A Group is the rows that agree on some variables, and a box's state for them.
type Group[T any] struct {
	State T
	// Rank orders groups by their first appearance.
	Rank int64

	first  origin // of the row that gave it its rank
	values []xsd.Value
	// key lies in room if it fits, so that comparing it fetches nothing but the group.
	room [48]byte
	key  []byte
	// Resting groups form a ring, from the one that has rested longest.
	before, after *Group[T]
	// due is when it may rest, while it is among the lingering ones.
	due   timestamp.Instant
	place int32
}

// Groups finds the group of each row. Those that are not resting count as held by the box.
type Groups[T any] struct {
	box     *Box
	key     *row.Key
	all     table[T]
	latest  *Group[T]
	ring    Group[T]
	resting int
	ranks   int64
	// lingering are those that wait for the frontier before they can rest.
	lingering Heap[*Group[T]]
}

// NewGroups returns the groups by some variables. With none, there is one group.
func NewGroups[T any](b *Box, vars []string) *Groups[T] {
	gs := &Groups[T]{box: b, key: row.NewKey(vars), all: newTable[T]()}
	gs.ring.before, gs.ring.after = &gs.ring, &gs.ring
	gs.lingering.Less = func(a, b *Group[T]) bool { return a.due < b.due || a.due == b.due && a.Rank < b.Rank }
	gs.lingering.Place = func(g *Group[T]) *int32 { return &g.place }
	return gs
}

// Of returns a row's group. One that is new, or was resting, has the zero state.
func (gs *Groups[T]) Of(r *row.Row) (*Group[T], error) {
	key, _ := gs.key.Bytes(r)
	g := gs.latest
	if g == nil || !bytes.Equal(g.key, key) {
		g = gs.all.find(key)
	}
	switch {
	case g == nil:
		gs.ranks++
		g = &Group[T]{Rank: gs.ranks, first: originOf(r), values: gs.key.Values(r)}
		g.key = append(g.room[:0], key...)
		gs.all.add(g)
	case g.after != nil:
		gs.unlink(g)
	default:
		gs.latest = g
		return g, nil
	}
	gs.latest = g
	return g, gs.box.Hold(1)
}

func (gs *Groups[T]) link(g *Group[T]) {
	g.before, g.after = gs.ring.before, &gs.ring
	g.before.after, g.after.before = g, g
	gs.resting++
}

func (gs *Groups[T]) unlink(g *Group[T]) {
	g.before.after, g.after.before = g.after, g.before
	g.before, g.after = nil, nil
	gs.resting--
}

// Rest frees the state of a group for which it can no longer matter. Only its rank is kept, and that not for ever.
func (gs *Groups[T]) Rest(g *Group[T]) {
	if g.after != nil {
		return
	}
	gs.lingering.Remove(g)
	var none T
	g.State = none
	gs.box.Release(1)
	if gs.link(g); gs.resting > MaxResting {
		oldest := gs.ring.after
		gs.unlink(oldest)
		if gs.all.remove(oldest); gs.latest == oldest {
			gs.latest = nil
		}
	}
}

// restAt rests a group if the frontier has reached a time, and else leaves it to retry.
func (gs *Groups[T]) restAt(g *Group[T], due, frontier timestamp.Instant) {
	if g.due = due; due <= frontier {
		gs.Rest(g)
	} else {
		gs.lingering.Fix(g)
	}
}

// retry calls rest for each group whose time has come. It may have had more rows since.
func (gs *Groups[T]) retry(frontier timestamp.Instant, rest func(*Group[T])) {
	for gs.lingering.Len() > 0 && gs.lingering.First().due <= frontier {
		rest(gs.lingering.Pop())
	}
}

// Row returns a row that binds the group's variables.
func (gs *Groups[T]) Row(g *Group[T], stamp row.Stamp) row.Row {
	return row.Row{Shape: gs.key.Shape(), Cells: g.values, Stamp: stamp}
}

// Len returns the number of groups that are not resting.
func (gs *Groups[T]) Len() int { return gs.all.size - gs.resting }

// Active returns the groups that are not resting, in the order in which they first appeared.
func (gs *Groups[T]) Active() []*Group[T] {
	var active []*Group[T]
	for _, s := range gs.all.slots {
		if s.group != nil && s.group.after == nil {
			active = append(active, s.group)
		}
	}
	slices.SortFunc(active, func(a, b *Group[T]) int { return cmp.Compare(a.Rank, b.Rank) })
	return active
}
