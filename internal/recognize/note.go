package recognize

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A note is all that a reading needs of the rows so far. The zero note has seen none.
// Threads share notes, so one is changed only after [note.fork].
type note struct {
	gist
	bulk *bulk
}

// Two notes with the same gist give the same values, whatever rows follow.
type gist struct {
	count int64
	value xsd.Value
	state string // spells the bulk
}

// A bulk is what a note has beyond one value: the last few, or an aggregate.
type bulk struct {
	recent []xsd.Value
	fold   aggregate.Growing
	kept   int
}

func (n *note) add(r *Reading, v xsd.Value) {
	switch {
	case r.Take == First:
		if n.count == int64(r.Offset) {
			n.value = v
		}
		n.count = min(n.count, int64(r.Offset)) + 1
	case r.Take == Last && r.Offset == 0:
		n.value = v
	case r.Take == Last:
		if n.bulk == nil {
			n.bulk = &bulk{}
		}
		b := n.bulk
		if b.recent = append(b.recent, v); len(b.recent) > r.Offset {
			n.value, b.recent = b.recent[0], b.recent[1:]
		}
		b.kept = len(b.recent)
	case v.IsZero():
	case r.Take == Count:
		n.count++
	default:
		if n.bulk == nil {
			n.bulk = &bulk{fold: r.New()}
		}
		n.bulk.kept += n.bulk.fold.Append(v)
	}
}

func (n *note) result(r *Reading) xsd.Value {
	switch {
	case r.Take == Count:
		return xsd.Integer(n.count)
	case r.Take != Fold:
		return n.value
	case n.bulk == nil:
		return r.Empty
	default:
		return n.bulk.fold.Result()
	}
}

// fork makes the note safe to change.
func (n *note) fork() {
	if n.bulk == nil {
		return
	}
	n.bulk = &bulk{slices.Clip(n.bulk.recent), n.bulk.fold, n.bulk.kept}
	if n.bulk.fold != nil {
		n.bulk.fold = aggregate.Fork(n.bulk.fold)
	}
}

// seal brings the gist up to date with the bulk. It uses buf as room, and returns it.
func (n *note) seal(buf []byte) []byte {
	switch {
	case n.bulk == nil:
		return buf
	case n.bulk.fold != nil:
		buf = aggregate.AppendState(buf[:0], n.bulk.fold)
	default:
		buf = buf[:0]
		for _, v := range n.bulk.recent {
			buf = aggregate.AppendValue(buf, v)
		}
	}
	n.state = string(buf)
	return buf
}

// notes has a note for each of a program's remembered readings. A set of them is a bit mask.
type notes []note

func (ns notes) equal(other notes, set uint64) bool {
	for ; set != 0; set &= set - 1 {
		if i := bits.TrailingZeros64(set); ns[i].gist != other[i].gist {
			return false
		}
	}
	return true
}

var seed = maphash.MakeSeed()

func mix(hash, with uint64) uint64 { return bits.RotateLeft64(hash^with, 29) * 0x9E3779B97F4A7C15 }

func (ns notes) hash(hash, set uint64) uint64 {
	for ; set != 0; set &= set - 1 {
		hash = mix(hash, maphash.Comparable(seed, ns[bits.TrailingZeros64(set)].gist))
	}
	return hash
}

// kept counts the values in bulks.
func (ns notes) kept() (n int) {
	for i := range ns {
		if ns[i].bulk != nil {
			n += ns[i].bulk.kept
		}
	}
	return n
}
