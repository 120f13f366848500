package store

import "slices"

// A Pattern is a triple pattern over rows. Each position is a term, or else,
// where Terms has 0, the variable in that column of the row.
type Pattern struct {
	Terms   Triple
	Columns [3]int
}

// Match calls found for each way to extend row so that all patterns are triples
// of g, until found returns false. It binds variables in row itself and leaves
// it as it was. It reports whether it came to the end.
func Match(g *Graph, patterns []Pattern, row []ID, found func() bool) bool {
	return new(Meter).Match(g, patterns, row, found)
}

// Match is the function [Match], with a tick for each triple that it tries.
func (m *Meter) Match(g *Graph, patterns []Pattern, row []ID, found func() bool) bool {
	return m.match(g, slices.Clone(patterns), row, found)
}

func (m *Meter) match(g *Graph, patterns []Pattern, row []ID, found func() bool) bool {
	if len(patterns) == 0 {
		return found()
	}
	best := 0
	for i := range patterns {
		if patterns[i].narrowness(row) > patterns[best].narrowness(row) {
			best = i
		}
	}
	patterns[0], patterns[best] = patterns[best], patterns[0]
	p := patterns[0]
	want := p.fill(row)
	for t := range g.Find(want) {
		m.Tick()
		more := !p.bind(t, want, row) || m.match(g, patterns[1:], row, found)
		for i, id := range want {
			if id == 0 {
				row[p.Columns[i]] = 0
			}
		}
		if !more {
			return false
		}
	}
	return true
}

// narrowness guesses how few triples match. A bound variable counts for more
// than a constant, so that the search follows the joins and forms no cross product.
func (p Pattern) narrowness(row []ID) int {
	score := 0
	for i, weight := range [3]int{4, 1, 2} {
		if p.Terms[i] != 0 {
			score += weight
		} else if row[p.Columns[i]] != 0 {
			score += 4 * weight
		}
	}
	return score
}

func (p Pattern) fill(row []ID) Triple {
	want := p.Terms
	for i, id := range want {
		if id == 0 {
			want[i] = row[p.Columns[i]]
		}
	}
	return want
}

// bind reports false if a variable that occurs twice would need two values.
func (p Pattern) bind(t, want Triple, row []ID) bool {
	for i, id := range t {
		if want[i] != 0 {
			continue
		}
		if cell := &row[p.Columns[i]]; *cell == 0 {
			*cell = id
		} else if *cell != id {
			return false
		}
	}
	return true
}
