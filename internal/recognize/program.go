package recognize

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/box"
)

// A program is a [Spec] with all that can be worked out before the first row.
type program struct {
	Spec
	states []state
	entry  state
	// remembered has the readings that need a note, and conditions says which note is whose.
	remembered []*Reading
	conditions []condition
	// history is how many rows before a match's first can be read. pendingHistory is how many before one that may cancel a match.
	history, pendingHistory int64
}

// A condition is a definition, with the notes that it reads.
type condition struct {
	*Definition
	notes []int // for each reading; −1 if the row under test decides it
	reads uint64
}

func compile(b *box.Box, spec Spec) (*program, error) {
	p := &program{Spec: spec}
	var ok bool
	if p.states, p.entry, ok = build(spec.Pattern); !ok {
		return nil, b.Error(fmt.Sprintf("with its counts written out, the pattern passes the limit of %d symbols or %d steps between them", maxStates, maxSteps),
			"use + or * in place of a large count, and test COUNT in DEFINE")
	}
	for symbol := range p.Definitions {
		c := condition{Definition: &p.Definitions[symbol]}
		for i := range c.List {
			note := -1
			if r := &c.List[i]; !r.replacedBy(symbol) {
				note, p.remembered = len(p.remembered), append(p.remembered, r)
				c.reads |= 1 << note
			}
			c.notes = append(c.notes, note)
		}
		p.conditions = append(p.conditions, c)
	}
	if len(p.remembered) > MaxRemembered {
		return nil, b.Error(fmt.Sprintf("DEFINE passes the limit of %d references to earlier rows of the match", MaxRemembered), "combine values with MAP before the box")
	}
	p.findLive()
	p.findHistory()
	return p, nil
}

// notesOf returns the notes that a row of a symbol changes, and those that it replaces.
func (p *program) notesOf(symbol int) (changed, replaced uint64) {
	for i, r := range p.remembered {
		if r.covers(symbol) {
			changed |= 1 << i
		}
		if r.replacedBy(symbol) {
			replaced |= 1 << i
		}
	}
	return changed, replaced
}

func (p *program) findLive() {
	for again := true; again; {
		again = false
		for i := range p.states {
			s := &p.states[i]
			needed := p.conditions[s.symbol].reads
			for _, next := range s.follow {
				needed |= p.states[next].live
			}
			changed, replaced := p.notesOf(s.symbol)
			again = again || s.live != needed&^replaced
			s.live, s.updates = needed&^replaced, needed&changed
		}
	}
}
