package store

import (
	"hash/maphash"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// An ID stands for a term of one [Dict]. The zero ID is no term: an unbound variable.
type ID uint32

// A Dict gives terms their IDs, and takes them back when nothing holds them.
//
// Invariant: an ID keeps its meaning at least until the next [Dict.Sweep], and
// beyond that for as long as it is held. Whoever brings a term into the engine
// (a stream's log, the static data, an operator that computes it) holds it;
// rows derived from it need not, since they are retracted before it is swept.
type Dict struct {
	Meter Meter

	entries []entry
	values  []xsd.Value // of the literals that were asked for, by entry.value
	index   hashIndex
	seed    maphash.Seed
	text    int64 // the bytes of all keys

	unheld     []ID // each ID whose holds may be zero, once
	freeIDs    []ID
	freeValues []uint32
}

type entry struct {
	key    term.Key
	holds  int64
	hash   uint32
	value  uint32 // index into Dict.values; 0 until the term is parsed
	listed bool   // in Dict.unheld
}

// NewDict returns an empty dictionary.
func NewDict() *Dict {
	d := &Dict{entries: make([]entry, 1), values: make([]xsd.Value, 1), seed: maphash.MakeSeed()}
	d.Meter.Track(d.bytes)
	return d
}

// Len returns the number of terms that have an ID.
func (d *Dict) Len() int { return d.index.used }

// Find returns the ID of a term, or 0 if it has none.
func (d *Dict) Find(key term.Key) ID {
	return d.find(key, d.hash(key))
}

func (d *Dict) hash(key term.Key) uint32 { return uint32(maphash.String(d.seed, string(key))) }

func (d *Dict) find(key term.Key, hash uint32) ID {
	for at, id := d.index.first(hash); id != 0; at, id = d.index.next(at, hash) {
		if d.entries[id].key == key {
			return ID(id)
		}
	}
	return 0
}

// Intern returns the ID of a term, and 0 for the empty key. It copies a key
// that is new, so the key may be a view.
func (d *Dict) Intern(key term.Key) ID {
	if key == "" {
		return 0
	}
	hash := d.hash(key)
	if id := d.find(key, hash); id != 0 {
		return id
	}
	d.text += int64(len(key))
	d.Meter.left -= int64(len(key)) / bytesPerTick
	id := take(&d.freeIDs, &d.entries)
	d.entries[id] = entry{key: term.Key(strings.Clone(string(key))), hash: hash, listed: true}
	d.index.insert(hash, uint32(id))
	d.unheld = append(d.unheld, id)
	return id
}

// InternLike is [Dict.Intern] for a term that may well have the ID guess, which then spares hashing it.
func (d *Dict) InternLike(key term.Key, guess ID) ID {
	if d.entries[guess].key == key {
		return guess
	}
	return d.Intern(key)
}

// take returns the index of an unused item, from the free list or by adding one.
func take[I ~uint32, T any](free *[]I, items *[]T) I {
	if n := len(*free); n > 0 {
		i := (*free)[n-1]
		*free = (*free)[:n-1]
		return i
	}
	var zero T
	*items = append(*items, zero)
	return I(len(*items) - 1)
}

// Constant returns the ID of a term, and holds it for good.
func (d *Dict) Constant(key term.Key) ID {
	id := d.Intern(key)
	d.Hold(id, 1)
	return id
}

// Hold adds n holds on id, or gives them up if n is negative. The zero ID needs none.
func (d *Dict) Hold(id ID, n int64) {
	e := &d.entries[id]
	if e.holds += n; e.holds == 0 && !e.listed && id != 0 {
		e.listed = true
		d.unheld = append(d.unheld, id)
	}
}

// Sweep frees the IDs that nothing holds.
func (d *Dict) Sweep() {
	for _, id := range d.unheld {
		e := &d.entries[id]
		if e.listed = false; e.holds != 0 {
			continue
		}
		d.index.remove(e.hash, uint32(id))
		if e.value != 0 {
			d.values[e.value] = xsd.Value{}
			d.freeValues = append(d.freeValues, e.value)
		}
		d.text -= int64(len(e.key))
		*e = entry{}
		d.freeIDs = append(d.freeIDs, id)
	}
	d.unheld = d.unheld[:0]
}

// Key returns the term that id stands for. The key may be kept.
func (d *Dict) Key(id ID) term.Key { return d.entries[id].key }

// Value returns the value of the term, which is parsed only the first time.
func (d *Dict) Value(id ID) xsd.Value {
	e := &d.entries[id]
	if e.value == 0 {
		if !e.key.IsLiteral() {
			return xsd.Parse(e.key)
		}
		e.value = take(&d.freeValues, &d.values)
		d.values[e.value] = xsd.Parse(e.key)
	}
	return d.values[e.value]
}

// Compare orders two terms by the total order of [xsd.Order].
func (d *Dict) Compare(a, b ID) int {
	if a == b {
		return 0
	}
	return xsd.Order(d.Value(a), d.Value(b))
}

// CompareRows orders two rows of one width by their first terms that differ.
func (d *Dict) CompareRows(a, b []ID) int {
	d.Meter.Tick()
	for i, id := range a {
		if id != b[i] {
			return d.Compare(id, b[i])
		}
	}
	return 0
}
