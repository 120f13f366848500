package box

// A Heap yields its least item first, and can remove any.
type Heap[T any] struct {
	// Less orders the items. Place, which may be nil if Remove and Fix are not
	// needed, returns where an item keeps its place: 0 while it is in no heap.
	Less  func(a, b T) bool
	Place func(T) *int32
	items []T
}

// Len returns the number of items.
func (h *Heap[T]) Len() int { return len(h.items) }

// First returns the least item.
func (h *Heap[T]) First() T { return h.items[0] }

// Items returns all items, in no order. The caller must not change the slice.
func (h *Heap[T]) Items() []T { return h.items }

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.items = append(h.items, item)
	h.settle(len(h.items)-1, item)
}

// Pop removes and returns the least item.
func (h *Heap[T]) Pop() T { return h.removeAt(0) }

// Remove removes an item, if it is in the heap.
func (h *Heap[T]) Remove(item T) {
	if place := *h.Place(item); place > 0 {
		h.removeAt(int(place) - 1)
	}
}

// Fix puts an item whose order has changed in its place, or adds it.
func (h *Heap[T]) Fix(item T) {
	if place := *h.Place(item); place > 0 {
		h.settle(int(place)-1, item)
	} else {
		h.Push(item)
	}
}

func (h *Heap[T]) removeAt(i int) T {
	last := len(h.items) - 1
	item, moved := h.items[i], h.items[last]
	clear(h.items[last:])
	if h.items = h.items[:last]; i < last {
		h.settle(i, moved)
	}
	if h.Place != nil {
		*h.Place(item) = 0
	}
	return item
}

// settle fills the gap at i with an item, and moves that up or down.
func (h *Heap[T]) settle(i int, item T) {
	start := i
	for ; i > 0 && h.Less(item, h.items[(i-1)/2]); i = (i - 1) / 2 {
		h.put(i, h.items[(i-1)/2])
	}
	for child := 2*i + 1; i >= start && child < len(h.items); i, child = child, 2*child+1 {
		if child+1 < len(h.items) && h.Less(h.items[child+1], h.items[child]) {
			child++
		}
		if !h.Less(h.items[child], item) {
			break
		}
		h.put(i, h.items[child])
	}
	h.put(i, item)
}

func (h *Heap[T]) put(i int, item T) {
	if h.items[i] = item; h.Place != nil {
		*h.Place(item) = int32(i + 1)
	}
}

// A Queue is first in, first out. The zero Queue is empty.
type Queue[T any] struct {
	items []T
	head  int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.items) - q.head }

// Items returns the items from the first on. They are valid until the queue changes.
func (q *Queue[T]) Items() []T { return q.items[q.head:] }

// Push adds an item at the end.
func (q *Queue[T]) Push(item T) {
	if len(q.items) == cap(q.items) && q.head > 0 && q.head >= len(q.items)/2 {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items, q.head = q.items[:n], 0
	}
	q.items = append(q.items, item)
}

// Insert adds an item before the i-th.
func (q *Queue[T]) Insert(i int, item T) {
	q.Push(item)
	items := q.Items()
	copy(items[i+1:], items[i:])
	items[i] = item
}

// Pop removes and returns the first item.
func (q *Queue[T]) Pop() T {
	item := q.items[q.head]
	clear(q.items[q.head : q.head+1])
	q.head++
	return item
}

// PopLast removes the last item.
func (q *Queue[T]) PopLast() {
	last := len(q.items) - 1
	clear(q.items[last:])
	q.items = q.items[:last]
}
