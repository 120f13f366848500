package incremental

import (
	"iter"
	"slices"

	"github.com/rdfstream/rsp/internal/store"
)

// A ranking is a sorted list of places, cut into blocks so that a change moves few of them.
type ranking struct {
	compare func(a, b store.Place) int // 0 only for the same place
	blocks  [][]store.Place            // none is empty
}

const blockSize = 256

func (r *ranking) reset(places iter.Seq[store.Place]) {
	r.blocks = slices.AppendSeq(r.blocks[:0], slices.Chunk(slices.SortedFunc(places, r.compare), blockSize))
}

// locate returns the block in which a place belongs, and its position there.
func (r *ranking) locate(at store.Place) (block, position int) {
	block, _ = slices.BinarySearchFunc(r.blocks[:len(r.blocks)-1], at, func(b []store.Place, at store.Place) int {
		return r.compare(b[len(b)-1], at)
	})
	position, _ = slices.BinarySearchFunc(r.blocks[block], at, r.compare)
	return block, position
}

func (r *ranking) insert(at store.Place) {
	if len(r.blocks) == 0 {
		r.blocks = append(r.blocks, []store.Place{at})
		return
	}
	block, position := r.locate(at)
	b := slices.Insert(r.blocks[block], position, at)
	if r.blocks[block] = b; len(b) > 2*blockSize {
		r.blocks = slices.Replace(r.blocks, block, block+1, b[:blockSize], slices.Clone(b[blockSize:]))
	}
}

func (r *ranking) remove(at store.Place) {
	block, position := r.locate(at)
	if r.blocks[block] = slices.Delete(r.blocks[block], position, position+1); len(r.blocks[block]) == 0 {
		r.blocks = slices.Delete(r.blocks, block, block+1)
	}
}

func (r *ranking) all() iter.Seq[store.Place] {
	return func(yield func(store.Place) bool) {
		for _, block := range r.blocks {
			for _, at := range block {
				if !yield(at) {
					return
				}
			}
		}
	}
}
