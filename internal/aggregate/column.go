package aggregate

import (
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A Column is one aggregate for each of many groups, in slots that are numbered from 0.
// They lie side by side, so reaching one follows no pointer that belongs to its group.
type Column interface {
	// Extend adds an empty slot, and Clear empties one.
	Extend()
	Clear(slot int32)
	Append(slot int32, v xsd.Value) (kept int)
	Result(slot int32) xsd.Value
	// Drop is [Sliding.Drop], for a column that slides. It looks at v only if Recalls is true.
	Drop(slot int32, v xsd.Value)
	Recalls() bool
	// Fetch brings a slot into the processor's cache. The waits for several fetches in a row overlap.
	Fetch(slot int32)
	// State saves a slot, or restores it into an empty one.
	State(c *wire.Codec, slot int32)
}

// NewColumn returns a column with no slots. Unless it slides, values only come to it.
func NewColumn(a sparql.Aggregate, slides bool) Column {
	replaces, chooses := choices[a.Name]
	switch {
	case chooses && slides:
		return &column[candidates, *candidates]{empty: candidates{replaces: replaces}}
	case chooses:
		return &column[choice, *choice]{empty: choice{replaces: replaces}}
	}
	create := NewSliding(a)
	switch empty := create().(type) {
	case *count:
		return &column[count, *count]{}
	case *words:
		return &column[words, *words]{empty: *empty, recalls: true}
	case *numbers:
		return &column[numbers, *numbers]{empty: *empty, recalls: true}
	default:
		return &column[apart, *apart]{empty: apart{create: create}, recalls: true}
	}
}

type column[T any, P interface {
	*T
	Growing
	// fetch reads a word from each part of the aggregate that a change will need. The result means nothing.
	fetch() int64
}] struct {
	slots   []T
	empty   T
	fetched int64
	recalls bool
}

func (c *column[T, P]) Extend()                            { c.slots = append(c.slots, c.empty) }
func (c *column[T, P]) Clear(slot int32)                   { c.slots[slot] = c.empty }
func (c *column[T, P]) Append(slot int32, v xsd.Value) int { return P(&c.slots[slot]).Append(v) }
func (c *column[T, P]) Result(slot int32) xsd.Value        { return P(&c.slots[slot]).Result() }
func (c *column[T, P]) Drop(slot int32, v xsd.Value)       { any(&c.slots[slot]).(Sliding).Drop(v) }
func (c *column[T, P]) Fetch(slot int32)                   { c.fetched = P(&c.slots[slot]).fetch() }
func (c *column[T, P]) Recalls() bool                      { return c.recalls }

// apart is an aggregate that cannot start as a copy of an empty one. It is made when first needed.
type apart struct {
	Sliding
	create func() Sliding
}

func (a *apart) made() Sliding {
	if a.Sliding == nil {
		a.Sliding = a.create()
	}
	return a.Sliding
}

func (a *apart) Append(v xsd.Value) int { return a.made().Append(v) }
func (a *apart) Result() xsd.Value      { return a.made().Result() }

func (*apart) fetch() int64     { return 0 }
func (c *count) fetch() int64   { return c.n }
func (c *choice) fetch() int64  { return int64(c.value.Kind()) }
func (n *numbers) fetch() int64 { return n.census.size + n.values.fetch() }

func (c *candidates) fetch() int64 {
	sum := int64(c.chosen.number + c.came)
	if others := c.queue.Items(); len(others) > 0 {
		sum += int64(others[0].number + others[len(others)-1].number)
	}
	return sum
}

func (w *words) fetch() int64 {
	switch g := w.general.(type) {
	case *sum:
		return g.census.size + g.total.fetch()
	case *variance:
		return g.census.size + g.total.fetch() + g.squares.fetch()
	default:
		return w.size
	}
}

func (t *total) fetch() int64 { return int64(t.binary.places) + int64(t.room[0]) }

func (s *sorted) fetch() (sum int64) {
	for i := 0; i < len(s.values); i += 2 { // two fill a cache line
		sum += int64(s.values[i].Kind())
	}
	return sum
}
