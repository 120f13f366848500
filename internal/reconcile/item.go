// Package reconcile finds where two streams differ by comparing digests of ever smaller buckets.
// It is the machinery of package digest, of rsp diff and of the server's digests. docs/diff.md describes it.
package reconcile

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"time"

	"golang.org/x/crypto/blake2b"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An Identity says which element is meant. Its name is empty if that is a blank node.
type Identity struct {
	Name, Predicate term.Key
	Time            timestamp.Interval
}

func (a Identity) compare(b Identity) int {
	return cmp.Or(cmp.Compare(a.Time.End, b.Time.End), cmp.Compare(a.Time.Begin, b.Time.Begin), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Predicate, b.Predicate))
}

// An Item stands for an element.
type Item struct {
	Identity
	Version Version
	// At is where it lies in its stream: the end of its graph's time by the predicate that the stream follows.
	At timestamp.Instant
	// Unit is what its time counts, if that is written as an integer.
	Unit time.Duration
	// Loose is set if its version depends on the labels of its blank nodes. See [maxSearch].
	Loose bool
	// Element is nil unless the content has been asked for.
	Element *framing.Element
}

// eachItem passes on the items of a graph, each with its element. None has the others' timestamps among its annotations.
func eachItem(g stream.Graph, each func(Item)) {
	for i := range g {
		e := &g[i]
		if len(g) > 1 {
			alone, _ := g.Split(i)
			e = &alone[0]
		}
		item := Item{Identity: Identity{e.Name, e.Predicate, e.Time}, At: g.At(), Unit: e.Unit, Element: e}
		if e.Name.Tag() == term.Blank {
			item.Name = ""
		}
		version, exact := versionOf(e)
		item.Version, item.Loose = version, !exact
		each(item)
	}
}

// A Sum is that of the hashes of some items, modulo 2²⁵⁶, with their number. It does not depend on their order, and
// two equal ones do not cancel out as they would under XOR. The zero Sum is that of none.
type Sum struct {
	Count int64
	Words [4]uint64
}

// Sum returns that of the item alone.
func (i *Item) Sum() Sum {
	var room [256]byte
	text := append(room[:0], i.Version[:]...)
	text = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(text, uint64(i.Time.Begin)), uint64(i.Time.End))
	text = append(append(binary.AppendUvarint(text, uint64(len(i.Name))), i.Name...), i.Predicate...)
	hash, sum := blake2b.Sum256(text), Sum{Count: 1}
	for w := range sum.Words {
		sum.Words[w] = binary.LittleEndian.Uint64(hash[8*w:])
	}
	return sum
}

// Add adds other items.
func (s *Sum) Add(other Sum) {
	var carry uint64
	for w := range s.Words {
		s.Words[w], carry = bits.Add64(s.Words[w], other.Words[w], carry)
	}
	s.Count += other.Count
}

// A Digest is what is sent of a bucket's sum.
type Digest struct {
	Count int64    `json:"count"`
	Hash  [16]byte `json:"digest"`
}

func (s Sum) digest() Digest {
	text := binary.LittleEndian.AppendUint64(nil, uint64(s.Count))
	for _, word := range s.Words {
		text = binary.LittleEndian.AppendUint64(text, word)
	}
	hash := blake2b.Sum256(text)
	return Digest{s.Count, [16]byte(hash[:16])}
}
