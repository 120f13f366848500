package recognize

import "slices"

// A Pattern is a regular expression over symbols.
type Pattern struct {
	Op     Op
	Symbol int
	Parts  []*Pattern
	// Max is negative if there is no upper bound, and is never 0.
	Min, Max  int
	Reluctant bool
}

// An Op is the kind of a [Pattern].
type Op uint8

// A Sequence may have no parts. A Choice prefers its earlier parts. A Repeat has one.
const (
	Symbol Op = iota
	Sequence
	Choice
	Repeat
)

// A state waits for a row of its symbol.
type state struct {
	symbol int
	// follow has the states that come next, the preferred first. If accepts is set, ending the match comes after them.
	follow  []int32
	accepts bool
	// live is the set of notes that can still be read on coming here, and updates are those that a row here changes.
	live, updates uint64
}

// leave, in a list of states, stands for whatever comes after the fragment.
const leave = -1

// A fragment is the states of a part of a pattern: those that it starts with, and those that can leave it.
type fragment struct{ first, exits []int32 }

// A builder makes states from the end of the pattern backwards, so that only a loop leads to a higher number.
type builder struct {
	states []state
	steps  int
	marks  []int // for each state, after one for leave: when it was last put in a list
	lists  int
}

// build returns the states of a pattern and the one that precedes them, unless they pass a limit.
func build(p *Pattern) (states []state, entry state, ok bool) {
	b := &builder{marks: []int{0}}
	entry.follow = b.fragment(p).first
	for i := range b.states {
		b.states[i].close()
	}
	entry.close()
	return b.states, entry, !b.full()
}

// close makes leaving the end of the match. What is less preferred than that can never win.
func (s *state) close() {
	if i := slices.Index(s.follow, leave); i >= 0 {
		s.follow, s.accepts = s.follow[:i], true
	}
}

func (b *builder) full() bool { return len(b.states) > maxStates || b.steps > maxSteps }

func (b *builder) fragment(p *Pattern) fragment {
	b.steps++
	f := fragment{first: []int32{leave}}
	switch p.Op {
	case Symbol:
		s := int32(len(b.states))
		b.states, b.marks = append(b.states, state{symbol: p.Symbol, follow: f.first}), append(b.marks, 0)
		return fragment{[]int32{s}, []int32{s}}
	case Sequence:
		for i := len(p.Parts) - 1; i >= 0 && !b.full(); i-- {
			part := b.fragment(p.Parts[i])
			f = fragment{b.splice(part.first, f.first), b.lead(part, f)}
		}
	case Choice:
		f.first = nil
		for i := 0; i < len(p.Parts) && !b.full(); i++ {
			part := b.fragment(p.Parts[i])
			f = fragment{append(f.first, part.first...), append(f.exits, part.exits...)}
		}
		f.first = b.join(f.first)
	case Repeat:
		return b.repeat(p)
	}
	return f
}

// repeat writes out the rounds of a quantifier. Once the least number is reached, a round that takes no row is the last.
func (b *builder) repeat(p *Pattern) fragment {
	optional := func(first []int32) []int32 {
		if p.Reluctant {
			return b.join([]int32{leave}, first)
		}
		return b.join(first, []int32{leave})
	}
	rest, rounds := fragment{first: []int32{leave}}, p.Max
	if p.Max < 0 {
		rounds = max(p.Min, 1)
	}
	for round := rounds; round > 0 && !b.full(); round-- {
		body := b.fragment(p.Parts[0])
		if p.Max < 0 && round == rounds {
			rest.first = optional(body.first)
		}
		rest.exits = b.lead(body, rest)
		switch {
		case round < p.Min:
			rest.first = b.splice(body.first, rest.first)
		case round == p.Min:
			rest.first = body.first
		default:
			rest.first = optional(body.first)
		}
	}
	return rest
}

// lead connects one fragment to the next, and returns the exits of the two together.
func (b *builder) lead(from, to fragment) []int32 {
	for _, s := range from.exits {
		if !b.full() {
			b.states[s].follow = b.splice(b.states[s].follow, to.first)
		}
	}
	if slices.Contains(to.first, leave) {
		return append(to.exits, from.exits...)
	}
	return to.exits
}

// splice returns a list with next in the place of leave.
func (b *builder) splice(list, next []int32) []int32 {
	if i := slices.Index(list, leave); i >= 0 {
		return b.join(list[:i], next, list[i+1:])
	}
	return list
}

// join returns the states of some lists, each in its first place.
func (b *builder) join(lists ...[]int32) []int32 {
	b.lists++
	joined := slices.DeleteFunc(slices.Concat(lists...), func(s int32) bool {
		seen := b.marks[s+1] == b.lists
		b.marks[s+1] = b.lists
		return seen
	})
	b.steps += len(joined)
	return joined
}
