package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/wire"
)

// State saves the box and its outputs between two inputs, or restores them before the
// first, once the static data is what it was. docs/checkpoint-boxes.md has the order.
func (n *Node) State(c *wire.Codec) {
	n.Box.State(c)
	for _, flow := range n.Out {
		flow.State(c)
	}
	if n.Elements != nil {
		wire.Int(c, &n.Elements.Count)
	}
	for _, context := range n.contexts {
		context.State(c)
	}
	n.watchState(c)
}

// Bytes estimates the memory that the box holds, in constant time. The static data is not counted.
func (n *Node) Bytes() int64 {
	const aggregateBytes = 128
	sizes := box.Sizes{Fold: int64(n.aggregates) * aggregateBytes}
	for _, in := range n.In {
		of := in.Sizes()
		sizes.Row, sizes.Text = max(sizes.Row, of.Row), max(sizes.Text, of.Text)
	}
	if n.keepsText {
		sizes.Kept = sizes.Text
	}
	return n.Box.Bytes(sizes)
}

// hasText reports whether an expression's value may keep text in memory: its own, or that of the record which it is part of.
func (s *scope) hasText(e sparql.Expr) bool {
	call, computed := e.(*sparql.Call)
	return !computed || !slices.Contains([]string{"+", "-", "*", "/"}, call.Name) && !s.in.isNumber(e)
}

// State saves or restores a flow that is no output of a [Node].
func (f *Flow) State(c *wire.Codec) { f.Arrow.State(c) }

// State saves or restores the keys seen.
func (r *Records) State(c *wire.Codec) {
	if wire.List(c, &r.seen, wire.Name); c.Reading() {
		r.has = map[string]bool{}
		for _, key := range r.seen {
			r.has[key] = true
		}
	}
}

func (f *fold) State(c *wire.Codec) {
	wire.Int(c, &f.kept)
	for i := range f.aggregates {
		aggregate.Optional(c, &f.aggregates[i], f.create[i])
	}
}

// State leaves out the table, unless making it again would give other solutions.
func (l *Lookup) State(c *wire.Codec) {
	s := l.solutions
	if wire.Int(c, &l.Unmatched); !c.Bool(new(s.current && s.chancy)) {
		return
	}
	wire.Exact(c, &s.now)
	wire.List(c, &s.table, func(c *wire.Codec, solution *[]store.ID) {
		if c.Reading() {
			*solution = make([]store.ID, len(l.shape.Names()))
		}
		for i, id := range *solution {
			key := s.dict.Key(id)
			if wire.Key(c, &key); c.Reading() {
				(*solution)[i] = s.dict.Intern(key)
				s.dict.Hold((*solution)[i], 1)
			}
		}
	})
	if c.Reading() {
		s.indexes, s.current = make([]map[store.ID][]int, len(l.shape.Names())), true
	}
}

// Bytes counts the table and its indexes.
func (l *Lookup) Bytes(box.Sizes) int64 {
	const header, cell, indexed = 32, 4, 48
	each := header + cell*len(l.shape.Names())
	for _, index := range l.solutions.indexes {
		if index != nil {
			each += indexed
		}
	}
	return int64(each * len(l.solutions.table))
}
