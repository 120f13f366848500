package store

import (
	"iter"
	"slices"
)

// A Bag maps rows of one width to their numbers of copies. Counts may be
// negative, so a Bag also holds a change to another. Rows that agree on their
// first columns, the key, are chained together.
//
// Invariant: no stored count is zero, so memory follows the content and not
// its history. A row keeps its place for as long as it is stored.
type Bag struct {
	width, keys int
	cells       []ID
	links       []link
	free        []Place
	size        int

	// Most keys have one row, and then one lookup finds both.
	heads  hashIndex // the first row of each chain, by its key
	others hashIndex // the remaining rows, by all their columns
	// direct, if not nil, does the work of heads for a key of one column.
	direct *Direct[Place]
}

// A Place is where a [Bag] keeps a row: a small positive number, which is
// reused after the row has gone. The zero Place is no row.
type Place uint32

type link struct {
	count      int64
	prev, next Place
}

// NewBag returns an empty bag whose key is the whole row.
func NewBag(width int) *Bag { return NewKeyed(width, width) }

// NewKeyed returns an empty bag whose key is the first keys columns.
func NewKeyed(width, keys int) *Bag {
	return &Bag{width: width, keys: keys, cells: make([]ID, width), links: make([]link, 1)}
}

// NewIndex is like [NewKeyed] for a bag that lives long and is never cleared, which can be searched faster.
func NewIndex(width, keys int) *Bag {
	b := NewKeyed(width, keys)
	if keys == 1 {
		b.direct = NewDirect[Place](1)
	}
	return b
}

func hashIDs(ids []ID) uint32 {
	var h uint64
	for _, id := range ids {
		h = (h>>32 ^ h ^ uint64(id)) * 0x9E3779B97F4A7C15
	}
	return uint32(h >> 32)
}

// Len returns the number of different rows.
func (b *Bag) Len() int { return b.size }

// Row returns the row at a place. It stays readable until another row is added.
func (b *Bag) Row(at Place) []ID {
	start := int(at) * b.width
	return b.cells[start : start+b.width : start+b.width]
}

// Count returns the number of copies at a place, which is 0 for the zero Place.
func (b *Bag) Count(at Place) int64 { return b.links[at].count }

// First returns the first row with the given key, or 0.
func (b *Bag) First(key []ID) Place {
	if b.direct == nil {
		return b.lookup(&b.heads, hashIDs(key), key)
	}
	if head := b.direct.Peek(key[0]); head != nil {
		return head[0]
	}
	return 0
}

// setHead replaces the first row of a key's chain. Either may be 0.
func (b *Bag) setHead(key []ID, old, head Place) {
	switch {
	case b.direct != nil:
		b.direct.At(key[0])[0] = head
	case old == 0:
		b.heads.insert(hashIDs(key), uint32(head))
	case head == 0:
		b.heads.remove(hashIDs(key), uint32(old))
	default:
		b.heads.slots[b.heads.locate(hashIDs(key), uint32(old))].item = uint32(head)
	}
}

// Next returns the following row with the same key, or 0.
func (b *Bag) Next(at Place) Place { return b.links[at].next }

// Find returns the place of a row, or 0.
func (b *Bag) Find(row []ID) Place {
	head := b.First(row[:b.keys])
	if head == 0 || slices.Equal(b.Row(head), row) {
		return head
	}
	return b.lookup(&b.others, hashIDs(row), row)
}

func (b *Bag) lookup(index *hashIndex, hash uint32, prefix []ID) Place {
	for at, item := index.first(hash); item != 0; at, item = index.next(at, hash) {
		if slices.Equal(b.Row(Place(item))[:len(prefix)], prefix) {
			return Place(item)
		}
	}
	return 0
}

// Add changes a row's count by a weight that is not zero. It returns the row's
// place and its new count; if that is zero, the place is the one it had.
func (b *Bag) Add(row []ID, weight int64) (Place, int64) {
	key := row[:b.keys]
	head := b.First(key)
	switch {
	case head == 0:
		at := b.store(row, link{count: weight})
		b.setHead(key, 0, at)
		return at, weight
	case slices.Equal(b.Row(head)[b.keys:], row[b.keys:]):
		count := b.links[head].count + weight
		if b.links[head].count = count; count == 0 {
			b.removeHead(key, head)
		}
		return head, count
	default:
		return b.addBehind(head, row, weight)
	}
}

// Adjust changes the count at a place, which must not come to zero.
func (b *Bag) Adjust(at Place, weight int64) { b.links[at].count += weight }

func (b *Bag) removeHead(key []ID, head Place) {
	next := b.links[head].next
	if next != 0 {
		b.others.remove(hashIDs(b.Row(next)), uint32(next))
	}
	b.setHead(key, head, next)
	b.release(head)
}

func (b *Bag) addBehind(head Place, row []ID, weight int64) (Place, int64) {
	hash := hashIDs(row)
	at := b.lookup(&b.others, hash, row)
	if at == 0 {
		next := b.links[head].next
		at = b.store(row, link{count: weight, prev: head, next: next})
		b.links[head].next, b.links[next].prev = at, at
		b.others.insert(hash, uint32(at))
		return at, weight
	}
	l := &b.links[at]
	if l.count += weight; l.count == 0 {
		b.links[l.prev].next, b.links[l.next].prev = l.next, l.prev
		b.others.remove(hash, uint32(at))
		b.release(at)
	}
	return at, l.count
}

func (b *Bag) store(row []ID, l link) Place {
	b.size++
	at := take(&b.free, &b.links)
	b.links[at] = l
	if start := int(at) * b.width; start < len(b.cells) {
		copy(b.cells[start:], row)
	} else {
		b.cells = append(b.cells, row...)
	}
	return at
}

func (b *Bag) release(at Place) {
	b.size--
	b.free = append(b.free, at)
}

// Places yields the place of each row, in no particular order.
func (b *Bag) Places() iter.Seq[Place] {
	return func(yield func(Place) bool) {
		for at := range b.links {
			if b.links[at].count != 0 && !yield(Place(at)) {
				return
			}
		}
	}
}

// All yields each row with its count, in no particular order.
func (b *Bag) All() iter.Seq2[[]ID, int64] {
	return func(yield func([]ID, int64) bool) {
		for at := range b.Places() {
			if !yield(b.Row(at), b.Count(at)) {
				return
			}
		}
	}
}

// Clear empties the bag, in time that follows its recent size.
func (b *Bag) Clear() {
	b.heads.reset(len(b.links))
	b.others.reset(len(b.links))
	b.cells, b.links, b.free, b.size = b.cells[:b.width], b.links[:1], b.free[:0], 0
}

// Diff calls change for each row whose count differs between two bags: first
// for those that fall, then for those that rise.
func Diff(before, after *Bag, change func(row []ID, weight int64)) {
	for row, count := range before.All() {
		if now := after.Count(after.Find(row)); now < count {
			change(row, now-count)
		}
	}
	for row, count := range after.All() {
		if was := before.Count(before.Find(row)); was < count {
			change(row, count-was)
		}
	}
}
