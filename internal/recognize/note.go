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
	// bulk is what the note has beyond one value: the last few, or an aggregate. It keeps so many values.
	bulk aggregate.Growing
	kept int
}

// Two notes with the same gist give the same values, whatever rows follow.
type gist struct {
	count int64
	value xsd.Value
	state string // spells the bulk
}

// A delay is the bulk of LAST with an offset. Unlike an aggregate, it takes unbound values too.
type delay struct {
	offset int
	result xsd.Value
	since  []xsd.Value
}

func (d *delay) Append(v xsd.Value) int {
	if d.since = append(d.since, v); len(d.since) <= d.offset {
		return 1
	}
	d.result, d.since = d.since[0], d.since[1:]
	return 0
}

func (d *delay) Result() xsd.Value { return d.result }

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
			n.bulk = &delay{offset: r.Offset}
		}
		n.kept += n.bulk.Append(v)
		n.value = n.bulk.Result()
	case v.IsZero():
	case r.Take == Count:
		n.count++
	default:
		if n.bulk == nil {
			n.bulk = r.New()
		}
		n.kept += n.bulk.Append(v)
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
		return n.bulk.Result()
	}
}

// fork makes the note safe to change.
func (n *note) fork() {
	switch bulk := n.bulk.(type) {
	case nil:
	case *delay:
		n.bulk = &delay{bulk.offset, bulk.result, slices.Clip(bulk.since)}
	default:
		n.bulk = aggregate.Fork(bulk)
	}
}

// seal brings the gist up to date with the bulk. It uses buf as room, and returns it.
func (n *note) seal(buf []byte) []byte {
	switch bulk := n.bulk.(type) {
	case nil:
		return buf
	case *delay:
		buf = buf[:0]
		for _, v := range bulk.since {
			buf = aggregate.AppendValue(buf, v)
		}
	default:
		buf = aggregate.AppendState(buf[:0], bulk)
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
		n += ns[i].kept
	}
	return n
}
