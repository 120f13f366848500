package box

import (
	"bytes"
	"hash/maphash"
)

// A table finds groups by key, with linear probing. It waits for memory half as often as a map from strings.
type table[T any] struct {
	seed  maphash.Seed
	slots []tableSlot[T] // a power of two of them, at most half in use
	size  int
}

type tableSlot[T any] struct {
	hash  uint64
	group *Group[T]
}

func newTable[T any]() table[T] {
	return table[T]{seed: maphash.MakeSeed(), slots: make([]tableSlot[T], 8)}
}

// place returns the slot of a key, or the empty one where it belongs.
func (t *table[T]) place(hash uint64, key []byte) uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		if s := t.slots[i]; s.group == nil || s.hash == hash && bytes.Equal(s.group.key, key) {
			return i
		}
	}
}

func (t *table[T]) find(key []byte) *Group[T] {
	return t.slots[t.place(maphash.Bytes(t.seed, key), key)].group
}

func (t *table[T]) add(g *Group[T]) {
	if t.size++; 2*t.size > len(t.slots) {
		old := t.slots
		t.slots = make([]tableSlot[T], 2*len(old))
		for _, s := range old {
			if s.group != nil {
				t.slots[t.place(s.hash, s.group.key)] = s
			}
		}
	}
	hash := maphash.Bytes(t.seed, g.key)
	t.slots[t.place(hash, g.key)] = tableSlot[T]{hash, g}
}

// remove moves later slots back into the gap, where they would otherwise be lost behind it.
func (t *table[T]) remove(g *Group[T]) {
	mask, gap := uint64(len(t.slots)-1), t.place(maphash.Bytes(t.seed, g.key), g.key)
	for i := (gap + 1) & mask; t.slots[i].group != nil; i = (i + 1) & mask {
		if (i-t.slots[i].hash)&mask >= (i-gap)&mask {
			t.slots[gap], gap = t.slots[i], i
		}
	}
	t.slots[gap] = tableSlot[T]{}
	t.size--
}
