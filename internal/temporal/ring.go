package temporal

// A ring is a queue that moves no item unless it grows. A frame of constant length
// so writes where it has just read. The zero ring is empty.
type ring[T any] struct {
	items      []T // a power of two of them
	head, size int
}

func (r *ring[T]) at(i int) *T { return &r.items[(r.head+i)&(len(r.items)-1)] }

func (r *ring[T]) push(item T) {
	if r.size == len(r.items) {
		items := make([]T, max(2, 2*r.size))
		copy(items[copy(items, r.items[r.head:]):], r.items[:r.head])
		r.items, r.head = items, 0
	}
	*r.at(r.size) = item
	r.size++
}

func (r *ring[T]) pop() (item T) {
	item, r.items[r.head] = r.items[r.head], item
	r.head, r.size = (r.head+1)&(len(r.items)-1), r.size-1
	return item
}
