package aggregate

import (
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A heap is a bag of terms that knows its least, or its greatest, and from which
// any can be removed. A change takes logarithmic time, and constant time on
// average if the values come in no particular order.
type heap struct {
	dict       *store.Dict
	descending bool
	size       int64 // copies in all

	// Entries stay in their slots while order changes, so sifting never writes to slots.
	slots   slots
	entries []entry
	order   []node // a binary heap of the slots in use, and up to len(entries) the free ones
}

type node struct {
	rank uint64 // of the entry's value, which saves looking most of them up
	slot int32
}

type entry struct {
	id    store.ID
	place int32 // in heap.order
	count int64
}

func newHeap(dict *store.Dict, descending bool) heap {
	return heap{dict: dict, descending: descending, slots: slots{hashed: map[store.ID]int32{}}}
}

// top returns the first term and its copies, or zeros if there is none.
func (h *heap) top() (store.ID, int64) {
	if h.size == 0 {
		return 0, 0
	}
	e := h.at(0)
	return e.id, e.count
}

func (h *heap) topValue() xsd.Value {
	id, _ := h.top()
	return h.dict.Value(id)
}

func (h *heap) count(id store.ID) int64 {
	if slot, ok := h.slots.get(id); ok {
		return h.entries[slot].count
	}
	return 0
}

func (h *heap) add(id store.ID, weight int64) {
	if weight == 0 {
		return
	}
	h.size += weight
	slot, ok := h.slots.get(id)
	if !ok {
		h.insert(id, weight)
		return
	}
	e := &h.entries[slot]
	if e.count += weight; e.count == 0 {
		h.remove(id, int(e.place))
	}
}

func (h *heap) insert(id store.ID, count int64) {
	place := h.slots.used
	if place == len(h.entries) {
		h.entries, h.order = append(h.entries, entry{}), append(h.order, node{slot: int32(place)})
	}
	slot := h.order[place].slot
	h.order[place].rank = h.dict.Value(id).Rank()
	h.slots.insert(id, slot, h.dict.Len())
	h.entries[slot] = entry{id: id, place: int32(place), count: count}
	h.siftUp(place)
}

func (h *heap) remove(id store.ID, place int) {
	h.slots.remove(id)
	if last := h.slots.used; place != last {
		h.swap(place, last)
		if !h.siftUp(place) {
			h.siftDown(place)
		}
	}
}

func (h *heap) siftUp(place int) (moved bool) {
	for place > 0 && h.before(place, (place-1)/2) {
		h.swap(place, (place-1)/2)
		place, moved = (place-1)/2, true
	}
	return moved
}

func (h *heap) siftDown(place int) {
	for used := h.slots.used; 2*place+1 < used; {
		child := 2*place + 1
		if child+1 < used && h.before(child+1, child) {
			child++
		}
		if !h.before(child, place) {
			return
		}
		h.swap(place, child)
		place = child
	}
}

func (h *heap) at(place int) *entry { return &h.entries[h.order[place].slot] }

func (h *heap) before(i, j int) bool {
	if x, y := h.order[i].rank, h.order[j].rank; x != y {
		return (x < y) != h.descending
	}
	return (h.dict.Compare(h.at(i).id, h.at(j).id) < 0) != h.descending
}

func (h *heap) swap(i, j int) {
	h.order[i], h.order[j] = h.order[j], h.order[i]
	h.at(i).place, h.at(j).place = int32(i), int32(j)
}
