package isomorph

import (
	"cmp"
	"slices"
)

// A colouring divides the nodes of two sets of quads into cells, such that any
// renaming of one set into the other keeps each node's colour.
type colouring struct {
	quads          []quad // of a, then of b, with the nodes numbered from 0 in that order
	quadsA, nodesA int

	// For each node:
	uses      [][]int  // the quads that hold it
	colour    []int    // its cell
	signature []uint64 // the sum of the hashes of its uses
	dirty     []bool   // whether it is in pending

	pending []int // nodes whose signature has changed since their cell was last split
	size    []int // of each cell
}

func (c *colouring) a() []quad { return c.quads[:c.quadsA] }
func (c *colouring) b() []quad { return c.quads[c.quadsA:] }

// colourTogether refines the colours until no cell splits. It revisits only the
// neighbours of nodes that changed, so a long list does not cost a pass for each item.
func colourTogether(a, b []quad) *colouring {
	c := &colouring{quadsA: len(a)}
	c.add(a)
	c.nodesA = len(c.uses)
	c.add(b)
	n := len(c.uses)
	c.colour, c.signature, c.dirty, c.size = make([]int, n), make([]uint64, n), make([]bool, n), []int{n}
	for i, q := range c.quads {
		for j, t := range q {
			if t < 0 && !slices.Contains(q[:j], t) {
				c.uses[^t] = append(c.uses[^t], i)
			}
		}
		c.count(q, 1)
	}
	for len(c.pending) > 0 {
		for _, group := range c.split() {
			c.recolour(group)
		}
	}
	return c
}

func (c *colouring) add(quads []quad) {
	numbers := map[int]id{}
	c.quads = append(c.quads, substitute(quads, func(node int) id {
		number, ok := numbers[node]
		if !ok {
			number = ^id(len(c.uses))
			numbers[node], c.uses = number, append(c.uses, nil)
		}
		return number
	})...)
}

func mix(h uint64) uint64 {
	const odd = 0x9E3779B97F4A7C15
	h = (h ^ h>>31) * odd
	h = (h ^ h>>29) * odd
	return h ^ h>>32
}

// hash depends on q's constants, on the colours of its nodes and on which of those are one node.
func (c *colouring) hash(q quad) uint64 {
	h := uint64(1)
	for _, t := range q {
		value := int(t)
		if t < 0 {
			value = ^(c.colour[^t]*len(q) + slices.Index(q[:], t))
		}
		h = mix(h + uint64(value))
	}
	return h
}

// count adds q to the signatures of its nodes, or with the weight -1 takes it out.
func (c *colouring) count(q quad, weight int) {
	h := c.hash(q)
	for position, t := range q {
		if t >= 0 {
			continue
		}
		c.signature[^t] += uint64(weight) * mix(h+uint64(position))
		if !c.dirty[^t] {
			c.dirty[^t] = true
			c.pending = append(c.pending, int(^t))
		}
	}
}

// split empties pending, and returns the groups of nodes that must leave their cells.
func (c *colouring) split() (leaving [][]int) {
	nodes := c.pending
	c.pending = nil
	for _, node := range nodes {
		c.dirty[node] = false
	}
	slices.SortFunc(nodes, func(x, y int) int {
		return cmp.Or(c.colour[x]-c.colour[y], cmp.Compare(c.signature[x], c.signature[y]))
	})
	for _, changed := range runs(nodes, c.colour) {
		groups := runs(changed, c.signature)
		if len(changed) == c.size[c.colour[changed[0]]] { // the largest group may then stay
			slices.SortStableFunc(groups, func(x, y []int) int { return len(y) - len(x) })
			groups = groups[1:]
		}
		leaving = append(leaving, groups...)
	}
	return leaving
}

// runs cuts nodes wherever their key changes.
func runs[K comparable](nodes []int, key []K) (result [][]int) {
	start := 0
	for end := 1; end <= len(nodes); end++ {
		if end == len(nodes) || key[nodes[end]] != key[nodes[start]] {
			result, start = append(result, nodes[start:end]), end
		}
	}
	return result
}

// recolour moves nodes of one cell to a new one.
func (c *colouring) recolour(nodes []int) {
	c.size[c.colour[nodes[0]]] -= len(nodes)
	c.size = append(c.size, len(nodes))
	for _, node := range nodes {
		for _, i := range c.uses[node] {
			c.count(c.quads[i], -1)
		}
		c.colour[node] = len(c.size) - 1
		for _, i := range c.uses[node] {
			c.count(c.quads[i], 1)
		}
	}
}

// cells returns the nodes of each colour, and whether the first half of each is
// from a and the second from b.
func (c *colouring) cells() (cells [][]int, balanced bool) {
	if len(c.colour) == 0 {
		return nil, true
	}
	cells = make([][]int, len(c.size))
	for node, colour := range c.colour {
		cells[colour] = append(cells[colour], node)
	}
	return cells, !slices.ContainsFunc(cells, func(cell []int) bool {
		fromA, _ := slices.BinarySearch(cell, c.nodesA)
		return 2*fromA != len(cell)
	})
}
