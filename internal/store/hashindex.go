// Package store keeps terms as integer IDs, and rows of IDs in flat tables that
// hold no pointers. On these it builds indexed graphs and matches basic graph
// patterns against them.
package store

// A hashIndex maps hashes to positive item numbers, by linear probing. It knows
// nothing of the items, so its user compares each candidate. The zero value is empty.
type hashIndex struct {
	slots []slot // a power of two of them, at most half in use
	used  int
}

type slot struct {
	hash uint32
	item uint32 // 0 in an empty slot
}

// first returns the first item with the given hash and its slot, or item 0.
func (x *hashIndex) first(hash uint32) (at, item uint32) {
	if x.used == 0 {
		return 0, 0
	}
	return x.next(hash-1, hash)
}

// next returns the following item with the given hash after the slot at.
func (x *hashIndex) next(at, hash uint32) (uint32, uint32) {
	mask := uint32(len(x.slots) - 1)
	for {
		at = (at + 1) & mask
		if s := x.slots[at]; s.item == 0 || s.hash == hash {
			return at, s.item
		}
	}
}

func (x *hashIndex) insert(hash, item uint32) {
	if x.used*2 >= len(x.slots) {
		x.grow()
	}
	x.place(slot{hash, item})
	x.used++
}

func (x *hashIndex) place(s slot) {
	mask := uint32(len(x.slots) - 1)
	at := s.hash & mask
	for x.slots[at].item != 0 {
		at = (at + 1) & mask
	}
	x.slots[at] = s
}

func (x *hashIndex) grow() {
	old := x.slots
	x.slots = make([]slot, max(8, 2*len(old)))
	for _, s := range old {
		if s.item != 0 {
			x.place(s)
		}
	}
}

// locate returns the slot of an item that is present.
func (x *hashIndex) locate(hash, item uint32) uint32 {
	mask := uint32(len(x.slots) - 1)
	at := hash & mask
	for x.slots[at].item != item {
		at = (at + 1) & mask
	}
	return at
}

// remove deletes an item that is present. Later slots move back to close the
// hole, so a table that churns for ever gathers no tombstones.
func (x *hashIndex) remove(hash, item uint32) {
	mask := uint32(len(x.slots) - 1)
	hole := x.locate(hash, item)
	for at := (hole + 1) & mask; x.slots[at].item != 0; at = (at + 1) & mask {
		if s := x.slots[at]; (at-s.hash)&mask >= (at-hole)&mask {
			x.slots[hole], hole = s, at
		}
	}
	x.slots[hole] = slot{}
	x.used--
}

// reset empties the index. It keeps its slots unless they are far too many for the expected number of items.
func (x *hashIndex) reset(expected int) {
	if len(x.slots) > 64*expected {
		x.slots = nil
	} else if x.used > 0 {
		clear(x.slots)
	}
	x.used = 0
}
