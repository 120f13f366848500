package box

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/row"
)

// A stored row waits for rows of the other input.
type stored struct {
	buffered
	bucket *bucket
	// group is that of a right row of Resample, and samples are those of a left one.
	group   *Group[strand]
	samples map[*Group[strand]]*sample
}

// A bucket holds rows in order of their values, and then of arrival.
type bucket struct {
	key  string
	rows Queue[*stored]
}

// An index finds rows by the variables that both inputs have, and then by value.
type index struct {
	key     *row.Key
	buckets map[string]*bucket
	loose   bucket // the rows that leave one of the variables unbound
	all     Heap[*stored]
}

func newIndex() index {
	return index{key: row.NewKey(nil), buckets: map[string]*bucket{}, all: Heap[*stored]{Less: func(a, b *stored) bool { return a.before(&b.buffered) }}}
}

func (x *index) add(s *stored) {
	x.all.Push(s)
	x.file(s)
}

func (x *index) file(s *stored) {
	s.bucket = &x.loose
	if key, bound := x.key.Bytes(&s.Row); bound {
		if s.bucket = x.buckets[string(key)]; s.bucket == nil {
			s.bucket = &bucket{key: string(key)}
			x.buckets[s.bucket.key] = s.bucket
		}
	}
	s.bucket.rows.Insert(s.bucket.above(s.at), s)
}

// above returns the position of the first row whose value is greater than a place.
func (b *bucket) above(at place) int {
	rows := b.rows.Items()
	if len(rows) == 0 || compare(rows[len(rows)-1].at, at) <= 0 {
		return len(rows)
	}
	i, _ := slices.BinarySearchFunc(rows, at, func(s *stored, at place) int { return cmp.Or(compare(s.at, at), -1) })
	return i
}

// pop removes the row with the least value.
func (x *index) pop() *stored {
	s := x.all.Pop()
	if s.bucket.rows.Pop(); s.bucket.rows.Len() == 0 && s.bucket != &x.loose {
		delete(x.buckets, s.bucket.key)
	}
	return s
}

// rekey files all rows anew.
func (x *index) rekey(vars []string) {
	x.key, x.loose = row.NewKey(vars), bucket{}
	clear(x.buckets)
	for _, s := range slices.SortedFunc(slices.Values(x.all.Items()), byArrival) {
		x.file(s)
	}
}

func byArrival(a, b *stored) int { return cmp.Compare(a.number, b.number) }

// near appends, in order of arrival, the rows that may agree with r and whose values lie strictly between two places.
func (x *index) near(found []*stored, r *row.Row, low, high place) []*stored {
	search := func(b *bucket) {
		for _, s := range b.rows.Items()[b.above(low):] {
			if compare(s.at, high) >= 0 {
				return
			}
			found = append(found, s)
		}
	}
	search(&x.loose)
	if key, bound := x.key.Bytes(r); !bound {
		for _, b := range x.buckets {
			search(b)
		}
	} else if b := x.buckets[string(key)]; b != nil {
		search(b)
	}
	slices.SortFunc(found, byArrival)
	return found
}
