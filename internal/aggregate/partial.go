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
	// Replace takes away a summary that was added, and adds another. Either may be empty, for none.
	Replace(old, fresh []byte)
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

// varint takes a number off the front of data, or returns 0 if there is none.
func varint(data *[]byte) int64 {
	if d := *data; len(d) > 0 && d[0] < 0x80 { // most take one byte
		*data = d[1:]
		return int64(d[0]>>1) ^ -int64(d[0]&1)
	}
	n, size := binary.Varint(*data)
	*data = (*data)[max(size, 0):]
	return n
}

func (c *count) AppendPartial(to []byte) []byte { return binary.AppendVarint(to, c.n) }
func (c *count) Replace(old, fresh []byte)      { c.n += varint(&fresh) - varint(&old) }

func (e *extreme) AppendPartial(to []byte) []byte {
	id, _ := e.values.top()
	return append(binary.AppendVarint(to, min(e.errors, 1)), e.values.dict.Key(id)...)
}

func (e *extreme) Replace(old, fresh []byte) {
	e.merge(fresh, 1)
	e.merge(old, -1)
}

func (e *extreme) merge(partial []byte, sign int64) {
	e.errors += sign * varint(&partial)
	if id := e.values.dict.Intern(term.Bytes(partial).View()); id != 0 {
		e.values.dict.Hold(id, sign)
		e.values.add(id, sign)
	}
}

func (s *sum) AppendPartial(to []byte) []byte { return s.total.appendTo(s.census.appendTo(to)) }

func (s *sum) Replace(old, fresh []byte) {
	s.census.replace(&old, &fresh)
	s.total.replace(s.workspace, &old, &fresh)
}

func (s *variance) AppendPartial(to []byte) []byte {
	return s.squares.appendTo(s.total.appendTo(s.census.appendTo(to)))
}

func (s *variance) Replace(old, fresh []byte) {
	s.census.replace(&old, &fresh)
	s.total.replace(s.workspace, &old, &fresh)
	s.squares.replace(s.workspace, &old, &fresh)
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

func (c *census) replace(old, fresh *[]byte) {
	all := c.counters()
	for i := range min(varint(old), int64(len(all))) {
		*all[i] -= varint(old)
	}
	for i := range min(varint(fresh), int64(len(all))) {
		*all[i] += varint(fresh)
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

// An amount is a [fixedPoint] in a summary.
type amount struct {
	places    int
	sign      int64
	magnitude []byte
}

func takeAmount(data *[]byte) amount {
	a, size := amount{places: int(varint(data)), sign: 1}, varint(data)
	if size < 0 {
		a.sign, size = -1, -size
	}
	size = min(size, int64(len(*data)))
	a.magnitude, *data = (*data)[:size], (*data)[size:]
	return a
}

// word returns the units of an amount that has fewer than 8 bytes.
func (a *amount) word() (units int64) {
	for _, b := range a.magnitude {
		units = units<<8 | int64(b)
	}
	return a.sign * units
}

// replace also adds a zero that has places, so that those of a variance's two totals keep in step.
func (t *total) replace(w *workspace, old, fresh *[]byte) {
	for _, radixOf := range [...]term.Tag{term.Double, term.Decimal} {
		switch was, is := takeAmount(old), takeAmount(fresh); {
		case was.places != is.places || max(len(was.magnitude), len(is.magnitude)) >= 8:
			t.add(w, radixOf, w.amount.SetBytes(is.magnitude), -is.places, is.sign)
			t.add(w, radixOf, w.amount.SetBytes(was.magnitude), -was.places, -was.sign)
		case is.word() != was.word():
			t.add(w, radixOf, w.amount.SetInt64(is.word()-was.word()), -is.places, 1)
		}
	}
}
