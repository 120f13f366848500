package aggregate

import (
	"slices"

	"github.com/rdfstream/rsp/internal/xsd"
)

// fanOut is the most values, or children, that a node of a sorted list has.
const fanOut = 32

// A sorted is a list of values in order, as a B-tree that counts them. A short
// one is a single slice. Every change to one list must be given the same order.
type sorted struct {
	size int64
	// values are those of a leaf, or else the greatest of each child.
	values   []xsd.Value
	children []sorted
}

type order func(a, b xsd.Value) int

func (s *sorted) insert(v xsd.Value, by order) {
	if s.add(v, by); len(s.values) > fanOut {
		*s = sorted{size: s.size, values: []xsd.Value{s.greatest()}, children: []sorted{*s}}
		s.split(0)
	}
}

// remove takes away a value that ties with v, of which there must be one.
func (s *sorted) remove(v xsd.Value, by order) {
	for s.take(v, by); len(s.children) == 1; {
		*s = s.children[0]
	}
}

func (s *sorted) greatest() xsd.Value { return s.values[len(s.values)-1] }

func (s *sorted) add(v xsd.Value, by order) {
	s.size++
	i, _ := slices.BinarySearchFunc(s.values, v, by)
	if len(s.children) == 0 {
		s.values = slices.Insert(s.values, i, v)
		return
	}
	i = min(i, len(s.children)-1)
	child := &s.children[i]
	child.add(v, by)
	if s.values[i] = child.greatest(); len(child.values) > fanOut {
		s.split(i)
	}
}

// split moves the upper half of a child to a new one.
func (s *sorted) split(i int) {
	const half = fanOut / 2
	low := &s.children[i]
	high := sorted{values: append(make([]xsd.Value, 0, fanOut+1), low.values[half:]...)}
	low.values, high.size = slices.Delete(low.values, half, len(low.values)), int64(len(high.values))
	if len(low.children) > 0 {
		high.children, high.size = slices.Clone(low.children[half:]), 0
		low.children = slices.Delete(low.children, half, len(low.children))
		for _, child := range high.children {
			high.size += child.size
		}
	}
	low.size -= high.size
	s.values, s.children = slices.Insert(s.values, i, low.greatest()), slices.Insert(s.children, i+1, high)
}

func (s *sorted) take(v xsd.Value, by order) {
	s.size--
	i, _ := slices.BinarySearchFunc(s.values, v, by)
	if len(s.children) == 0 {
		s.values = slices.Delete(s.values, i, i+1)
		return
	}
	child := &s.children[i]
	child.take(v, by)
	if s.values[i] = child.greatest(); len(child.values) < fanOut/4 {
		s.merge(max(i-1, 0))
	}
}

// merge joins a child and the next, and splits them again if that is too much. So no child is ever empty.
func (s *sorted) merge(i int) {
	low, high := &s.children[i], &s.children[i+1]
	low.size, low.values, low.children = low.size+high.size, append(low.values, high.values...), append(low.children, high.children...)
	s.values, s.children = slices.Delete(s.values, i, i+1), slices.Delete(s.children, i+1, i+2)
	if len(low.values) > fanOut {
		s.split(i)
	}
}

// at returns the value at an index, counted from 0.
func (s *sorted) at(index int64) xsd.Value {
	for len(s.children) > 0 {
		i := 0
		for ; index >= s.children[i].size; i++ {
			index -= s.children[i].size
		}
		s = &s.children[i]
	}
	return s.values[index]
}

// each yields the values in order, and reports whether it came to the end.
func (s *sorted) each(yield func(xsd.Value) bool) bool {
	for i, v := range s.values {
		if len(s.children) == 0 && !yield(v) || len(s.children) > 0 && !s.children[i].each(yield) {
			return false
		}
	}
	return true
}
