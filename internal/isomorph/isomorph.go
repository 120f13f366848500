// Package isomorph decides whether two sets of quads are the same but for the
// labels of their blank nodes. The answer is exact: hashes only guide the search.
package isomorph

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/rdf"
)

// Quads reports whether one renaming of blank nodes turns the set a into the
// set b. Order and repetition do not matter, and any term may stand in any position.
func Quads(a, b []rdf.Quad) bool {
	ids := map[rdf.Term]id{}
	x, y := encode(a, ids), encode(b, ids)
	m := matcher{unused: id(len(ids))}
	return m.same(x, y)
}

// An id is a constant if it is zero or more, and otherwise a node still to be matched.
type id int32

type quad [4]id

func encode(quads []rdf.Quad, ids map[rdf.Term]id) []quad {
	encoded := make([]quad, len(quads))
	for i, q := range quads {
		for j, t := range [...]rdf.Term{q.Subject, q.Predicate, q.Object, q.Graph} {
			n, ok := ids[t]
			if !ok {
				n = id(len(ids))
				ids[t] = n
			}
			if t.Kind() == rdf.KindBlank {
				n = ^n
			}
			encoded[i][j] = n
		}
	}
	return slices.Compact(sorted(encoded))
}

func sorted(quads []quad) []quad {
	slices.SortFunc(quads, func(p, q quad) int {
		return cmp.Or(cmp.Compare(p[0], q[0]), cmp.Compare(p[1], q[1]), cmp.Compare(p[2], q[2]), cmp.Compare(p[3], q[3]))
	})
	return quads
}

// substitute returns a copy of quads in which each node has the id that to gives it.
func substitute(quads []quad, to func(node int) id) []quad {
	result := slices.Clone(quads)
	for i := range result {
		for j, t := range result[i] {
			if t < 0 {
				result[i][j] = to(int(^t))
			}
		}
	}
	return result
}

// A matcher searches by turning a pair of nodes that it has matched into one new constant.
type matcher struct {
	unused id // no constant is this or more
}

func (m *matcher) same(a, b []quad) bool {
	if len(a) != len(b) {
		return false
	}
	c := colourTogether(a, b)
	cells, balanced := c.cells()
	if !balanced {
		return false
	}
	if inOrder(c, cells) {
		return true
	}
	constants := map[int]id{}
	for _, cell := range cells {
		if len(cell) == 2 {
			constants[cell[0]], constants[cell[1]] = m.unused, m.unused
			m.unused++
		}
	}
	groundA, partsA := components(fix(c.a(), constants), len(c.colour))
	groundB, partsB := components(fix(c.b(), constants), len(c.colour))
	switch {
	case len(partsA) != len(partsB) || !slices.Equal(sorted(groundA), sorted(groundB)):
		return false
	case len(partsA) == 1 && len(constants) == 0:
		return m.branch(partsA[0], partsB[0], slices.MinFunc(cells, func(x, y []int) int { return len(x) - len(y) }))
	default:
		return m.sameParts(c, partsA, partsB)
	}
}

// inOrder tries the one renaming that pairs the nodes of each cell in order. It
// is the only candidate if the colours tell all nodes apart, and as good as any
// other where nodes are interchangeable.
func inOrder(c *colouring, cells [][]int) bool {
	image := make([]id, len(c.colour))
	for _, cell := range cells {
		half := len(cell) / 2
		for i, node := range cell[:half] {
			image[node] = ^id(cell[half+i])
		}
	}
	renamed := substitute(c.a(), func(node int) id { return image[node] })
	return slices.Equal(sorted(renamed), sorted(slices.Clone(c.b())))
}

func fix(quads []quad, constants map[int]id) []quad {
	return substitute(quads, func(node int) id {
		if constant, ok := constants[node]; ok {
			return constant
		}
		return ^id(node)
	})
}

// branch tries each node of b in a cell as the image of one node of a.
func (m *matcher) branch(a, b []quad, cell []int) bool {
	constant := m.unused
	m.unused++
	a = fix(a, map[int]id{cell[0]: constant})
	return slices.ContainsFunc(cell[len(cell)/2:], func(node int) bool {
		return m.same(a, fix(b, map[int]id{node: constant}))
	})
}

// sameParts reports whether the components of a and b can be paired off. Only
// those with the same colours can match.
func (m *matcher) sameParts(c *colouring, a, b [][]quad) bool {
	var order []uint64
	groups := map[uint64][2][][]quad{}
	for side, parts := range [...][][]quad{a, b} {
		for _, part := range parts {
			var sum uint64
			for _, q := range part {
				sum += c.hash(q)
			}
			group, ok := groups[sum]
			if !ok {
				order = append(order, sum)
			}
			group[side] = append(group[side], part)
			groups[sum] = group
		}
	}
	return !slices.ContainsFunc(order, func(sum uint64) bool { return !m.pairOff(groups[sum][0], groups[sum][1]) })
}

// pairOff matches components that look alike. Sameness is an equivalence, so no
// pairing has to be undone, and it is enough to count the members of each class.
func (m *matcher) pairOff(a, b [][]quad) bool {
	if len(a) != len(b) {
		return false
	}
	for len(a) > 0 && m.same(a[0], b[0]) {
		a, b = a[1:], b[1:]
	}
	if len(a) <= 1 {
		return len(a) == 0
	}
	var examples [][]quad
	var surplus []int
	for i, part := range slices.Concat(a, b) {
		class := slices.IndexFunc(examples, func(example []quad) bool { return m.same(example, part) })
		if class < 0 {
			class, examples, surplus = len(examples), append(examples, part), append(surplus, 0)
		}
		if i < len(a) {
			surplus[class]++
		} else if surplus[class]--; surplus[class] < 0 {
			return false
		}
	}
	return true
}
