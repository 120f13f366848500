package aggregate

import (
	"encoding/binary"
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
)

// A Merger is an accumulator whose values can be summed up in a few bytes. Merging those of
// several gives exactly what one would that had all the values. docs/checkpoint-parts.md has the bytes.
type Merger interface {
	// AppendPartial appends the summary, which is never empty.
	AppendPartial(to []byte) []byte
	// Merge adds a summary if sign is 1, and takes away one that was added if it is −1.
	Merge(partial []byte, sign int64)
}

// Merges reports whether the accumulators of an aggregate have a [Merger]. disjoint says that no term is a value in two of them.
func Merges(a sparql.Aggregate, disjoint bool) bool {
	return slices.Contains([]string{"MIN", "MAX", "SAMPLE"}, a.Name) ||
		slices.Contains([]string{"COUNT", "SUM", "AVG", "VARIANCE", "STDDEV"}, a.Name) && (!a.Distinct || disjoint)
}

// MergerOf returns that of an accumulator, for whose aggregate [Merges] holds.
func MergerOf(a Accumulator) Merger {
	if d, ok := a.(*distinct); ok {
		a = d.Accumulator
	}
	return a.(Merger)
}

// varint takes a number off the front of data.
func varint(data *[]byte) int64 {
	if d := *data; len(d) > 0 && d[0] < 0x80 { // most take one byte
		*data = d[1:]
		return int64(d[0]>>1) ^ -int64(d[0]&1)
	}
	n, size := binary.Varint(*data)
	*data = (*data)[max(size, 0):]
	return n
}

func (c *count) AppendPartial(to []byte) []byte   { return binary.AppendVarint(to, c.n) }
func (c *count) Merge(partial []byte, sign int64) { c.n += sign * varint(&partial) }

func (e *extreme) AppendPartial(to []byte) []byte {
	id, _ := e.values.top()
	return append(binary.AppendVarint(to, min(e.errors, 1)), e.values.dict.Key(id)...)
}

func (e *extreme) Merge(partial []byte, sign int64) {
	e.errors += sign * varint(&partial)
	if id := e.values.dict.Intern(term.Bytes(partial).View()); id != 0 {
		e.values.dict.Hold(id, sign)
		e.values.add(id, sign)
	}
}

func (s *sum) AppendPartial(to []byte) []byte { return s.total.appendTo(s.census.appendTo(to)) }

func (s *sum) Merge(partial []byte, sign int64) {
	s.census.merge(&partial, sign)
	s.total.merge(s.workspace, &partial, sign)
}

func (s *variance) AppendPartial(to []byte) []byte {
	return s.squares.appendTo(s.total.appendTo(s.census.appendTo(to)))
}

func (s *variance) Merge(partial []byte, sign int64) {
	s.census.merge(&partial, sign)
	s.total.merge(s.workspace, &partial, sign)
	s.squares.merge(s.workspace, &partial, sign)
}

// counters has those that are seldom needed last.
func (c *census) counters() [9]*int64 {
	return [...]*int64{&c.size, &c.doubles, &c.decimals, &c.floats, &c.errors, &c.durations, &c.nan, &c.positiveInf, &c.negativeInf}
}

func (c *census) appendTo(to []byte) []byte {
	all := c.counters()
	used := len(all)
	for used > 0 && *all[used-1] == 0 {
		used--
	}
	to = binary.AppendVarint(to, int64(used))
	for _, n := range all[:used] {
		to = binary.AppendVarint(to, *n)
	}
	return to
}

func (c *census) merge(data *[]byte, sign int64) {
	all := c.counters()
	for i := range min(varint(data), int64(len(all))) {
		*all[i] += sign * varint(data)
	}
}

func (t *total) appendTo(to []byte) []byte {
	for _, f := range [...]*fixedPoint{&t.binary, &t.decimal} {
		size := (f.units.BitLen() + 7) / 8
		to = binary.AppendVarint(binary.AppendVarint(to, int64(f.places)), int64(size*f.units.Sign()))
		to = append(to, make([]byte, size)...)
		f.units.FillBytes(to[len(to)-size:])
	}
	return to
}

func (t *total) merge(w *workspace, data *[]byte, sign int64) {
	for _, radixOf := range [...]term.Tag{term.Double, term.Decimal} {
		places, size, weight := varint(data), varint(data), sign
		if size < 0 {
			size, weight = -size, -sign
		}
		if size = min(size, int64(len(*data))); size > 0 || places > 0 { // the places of a variance's two totals keep in step
			t.add(w, radixOf, w.amount.SetBytes((*data)[:size]), -int(places), weight)
			*data = (*data)[size:]
		}
	}
}
