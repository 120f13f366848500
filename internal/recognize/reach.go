package recognize

import (
	"math"
	"slices"
)

// unreached is the depth of what no match comes to.
const unreached = math.MaxInt32

// measuring stands in the place of a symbol for the measures.
const measuring = -2

// findHistory works out how many rows outside a partial match PREV can need.
func (p *program) findHistory() {
	depths := p.depths()
	look := func(user int, readings []Reading) {
		for i := range readings {
			r := &readings[i]
			if r.Back == 0 {
				continue
			}
			p.history = max(p.history, int64(r.Back-p.depth(r, user, depths)))
			if p.tests(user) && r.covers(user) {
				p.pendingHistory = max(p.pendingHistory, int64(r.Back))
			}
		}
	}
	for symbol := range p.Definitions {
		look(symbol, p.Definitions[symbol].List)
	}
	look(measuring, p.Measures.List)
}

// tests reports whether the rows after a match are tested for a symbol.
func (p *program) tests(symbol int) bool { return p.Quiet > 0 && symbol == p.Absent }

// depths returns, for each state, the fewest rows of a match that come before a row there, and last the fewest in a match.
func (p *program) depths() []int {
	depths, end := slices.Repeat([]int{unreached}, len(p.states)+1), len(p.states)
	for depth, level := 0, []*state{&p.entry}; len(level) > 0; depth++ {
		var next []*state
		for _, s := range level {
			if s.accepts {
				depths[end] = min(depths[end], depth)
			}
			for _, i := range s.follow {
				if depths[i] == unreached {
					depths[i], next = depth, append(next, &p.states[i])
				}
			}
		}
		level = next
	}
	return depths
}

// depth returns no more than the rows of a match that come before the one from
// which a reading counts back. The reading is in the definition of user, or in a measure.
func (p *program) depth(r *Reading, user int, depths []int) int {
	underTest := user != measuring && r.covers(user)
	// first is for any row that the reading covers, and last for one that can be the last of them when it is read.
	first, last := unreached, unreached
	if underTest && p.tests(user) {
		first, last = depths[len(p.states)], depths[len(p.states)]
	}
	lasting := p.lasting(r, user)
	for i, s := range p.states {
		if r.covers(s.symbol) {
			first = min(first, depths[i])
			if s.symbol == user || !underTest && lasting[i] {
				last = min(last, depths[i])
			}
		}
	}
	switch {
	case r.Take == First:
		return min(first, unreached-r.Offset) + r.Offset
	case r.Offset == 0 || r.Symbol == AnySymbol:
		return max(first, last-r.Offset)
	default:
		return first
	}
}

// lasting returns, for each state, whether user can come to read r after a row there, with no row between that r covers.
func (p *program) lasting(r *Reading, user int) []bool {
	lasting := make([]bool, len(p.states))
	leads := func(next int32) bool {
		symbol := p.states[next].symbol
		return symbol == user || lasting[next] && !r.covers(symbol)
	}
	for again := true; again; {
		again = false
		for i, s := range p.states {
			if !lasting[i] && (s.accepts && (user == measuring || p.tests(user)) || slices.ContainsFunc(s.follow, leads)) {
				lasting[i], again = true, true
			}
		}
	}
	return lasting
}
