package aggregate

import (
	"github.com/rdfstream/rsp/internal/sparql"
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
}] struct {
	slots          []T
	empty, fetched T
	recalls        bool
}

func (c *column[T, P]) Extend()                            { c.slots = append(c.slots, c.empty) }
func (c *column[T, P]) Clear(slot int32)                   { c.slots[slot] = c.empty }
func (c *column[T, P]) Append(slot int32, v xsd.Value) int { return P(&c.slots[slot]).Append(v) }
func (c *column[T, P]) Result(slot int32) xsd.Value        { return P(&c.slots[slot]).Result() }
func (c *column[T, P]) Drop(slot int32, v xsd.Value)       { any(&c.slots[slot]).(Sliding).Drop(v) }
func (c *column[T, P]) Fetch(slot int32)                   { c.fetched = c.slots[slot] }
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
