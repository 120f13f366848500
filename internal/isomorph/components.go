package isomorph

// components separates the quads without nodes from the others, and splits
// those into groups that share no node. Nodes are numbered below nodes.
func components(quads []quad, nodes int) (ground []quad, parts [][]quad) {
	sets := make(forest, nodes)
	for node := range sets {
		sets[node] = node
	}
	for _, q := range quads {
		sets.join(q)
	}
	index := map[int]int{}
	for _, q := range quads {
		root := sets.join(q)
		if root < 0 {
			ground = append(ground, q)
			continue
		}
		i, ok := index[root]
		if !ok {
			i, index[root], parts = len(parts), len(parts), append(parts, nil)
		}
		parts[i] = append(parts[i], q)
	}
	return ground, parts
}

// A forest holds disjoint sets of nodes, as the parent of each.
type forest []int

func (f forest) root(node int) int {
	for f[node] != node {
		f[node] = f[f[node]]
		node = f[node]
	}
	return node
}

// join unites the sets of q's nodes and returns their root, or -1 if q has none.
func (f forest) join(q quad) int {
	root := -1
	for _, t := range q {
		if t >= 0 {
			continue
		}
		other := f.root(int(^t))
		if root < 0 {
			root = other
		}
		f[other] = root
	}
	return root
}
