package incremental

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
)

// Inlets are where what the parts give enters the last stage. They remember what each part now has.
type Inlets struct {
	parts int
	cuts  []inlet
}

type inlet interface {
	// item applies the next row or group of a change.
	item(part int, r *cursor)
	// drop takes away all that a part has given, and appendAll appends that as a change.
	drop(part int)
	appendAll(to []byte, part int) []byte
}

// NewInlets returns those for a division, to be given to the circuit of its last stage.
func NewInlets(d *plan.Division) *Inlets { return &Inlets{cuts: make([]inlet, len(d.Cuts))} }

// Take applies what [Part.Evaluate] returned. Call it just before the evaluation.
func (in *Inlets) Take(part int, change []byte) error {
	r := cursor{data: change}
	for _, cut := range in.cuts {
		if len(r.data) == 0 || r.data[0] > replaced {
			return wire.ErrDamaged
		}
		kind := r.data[0]
		if r.data = r.data[1:]; kind == unchanged {
			continue
		}
		if kind == replaced {
			cut.drop(part)
		}
		for items := r.int(); items > 0 && !r.failed; items-- {
			cut.item(part, &r)
		}
	}
	if r.failed || len(r.data) > 0 {
		return wire.ErrDamaged
	}
	return nil
}

// State writes what each part now has, or reads it into new inlets.
func (in *Inlets) State(c *wire.Codec) {
	for part := range in.parts {
		var all []byte
		for i := 0; i < len(in.cuts) && !c.Reading(); i++ {
			all = in.cuts[i].appendAll(all, part)
		}
		text := string(all)
		if wire.Text(c, &text); c.Reading() {
			c.Require(in.Take(part, []byte(text)) == nil)
		}
	}
}

// A cursor takes a change apart. After a failure it reads only zeros.
type cursor struct {
	data   []byte
	failed bool
}

func (r *cursor) int() int64 {
	n, size := binary.Varint(r.data)
	if size <= 0 {
		r.data, r.failed = nil, true
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *cursor) bytes() (data []byte) {
	size := r.int()
	if size < 0 || size > int64(len(r.data)) {
		r.data, r.failed = nil, true
		return nil
	}
	data, r.data = r.data[:size], r.data[size:]
	return data
}

func (r *cursor) terms(dict *store.Dict, row []store.ID) {
	dict.Meter.Tick()
	for i := range row {
		row[i] = dict.Intern(term.Bytes(r.bytes()).View())
	}
}

// hold keeps the terms of a row that comes, and lets go at the evaluation of those of one that goes.
func (c *circuit) hold(row []store.ID, weight int64) {
	if weight > 0 {
		c.dict.HoldAll(row, weight)
		return
	}
	for _, id := range row {
		c.releases = append(c.releases, release{id, weight})
	}
}

type rowInlet struct {
	*circuit
	had []*store.Bag // by part
	row []store.ID
	out sink
}

func (c *circuit) gathered(n *plan.Gathered, columns []string, out sink) {
	in := &rowInlet{circuit: c, row: make([]store.ID, len(n.Vars)), out: rearranged(n.Vars, columns, out)}
	for range c.role.Parts {
		in.had = append(in.had, store.NewBag(len(n.Vars)))
	}
	c.dict.Meter.TrackBags(in.had...)
	c.inlets.cuts[n.Cut], c.inlets.parts = in, c.role.Parts
}

func (in *rowInlet) item(part int, r *cursor) {
	r.terms(in.dict, in.row)
	if weight := r.int(); weight != 0 {
		if _, count := in.had[part].Add(in.row, weight); count < 0 {
			r.failed = true
			return
		}
		in.hold(in.row, weight)
		in.out(in.row, weight)
	}
}

func (in *rowInlet) drop(part int) {
	for row, count := range in.had[part].All() {
		in.hold(row, -count)
		in.out(row, -count)
	}
	in.had[part].Clear()
}

func (in *rowInlet) appendAll(to []byte, part int) []byte {
	to = appendHead(to, new(byte(replaced)), in.had[part].Len())
	for row, count := range in.had[part].All() {
		to = binary.AppendVarint(appendTerms(to, in.dict, row), count)
	}
	return to
}

// merging is a grouping whose input is partial aggregates. A group counts one row for each part that has it.
type merging struct {
	*grouping
	circuit *circuit
	key     []store.ID
	// Each part has so many of a group's partials: one for each aggregate, and a last that is not empty while the part has the group.
	each int
	kept int64 // bytes
}

func (c *circuit) merged(n *plan.Merged, columns []string, out sink) {
	m := &merging{grouping: c.newGrouping(n.Group), circuit: c, key: make([]store.ID, len(n.Group.Keys)), each: len(n.Group.Aggregates) + 1}
	m.emitTo(n.Group, columns, out)
	c.dict.Meter.Track(func() int64 { return m.kept })
	c.onFlush(m.flush)
	c.inlets.cuts[n.Cut], c.inlets.parts = m, c.role.Parts
}

func (m *merging) of(g *group, part int) [][]byte {
	if g.partials == nil {
		const perPartial = 48
		g.partials = make([][]byte, m.each*m.circuit.role.Parts)
		m.kept += perPartial * int64(len(g.partials))
	}
	return g.partials[part*m.each:][:m.each]
}

func (m *merging) item(part int, r *cursor) {
	if r.terms(m.dict, m.key); r.int() == 0 {
		m.remove(part, m.key)
		return
	}
	g := m.touch(m.key, 0)
	had := m.of(g, part)
	if mark := &had[m.each-1]; len(*mark) == 0 {
		*mark = append(*mark, 1)
		m.count(m.key, 1)
	}
	for i, a := range g.accumulators {
		if partial := r.bytes(); !bytes.Equal(partial, had[i]) {
			aggregate.MergerOf(a).Replace(had[i], partial)
			had[i] = append(had[i][:0], partial...)
		}
	}
}

func (m *merging) count(key []store.ID, weight int64) {
	m.touch(key, weight)
	m.rows += weight
	m.circuit.hold(key, weight)
}

func (m *merging) has(at store.Place, part int) bool {
	return at != 0 && len(m.of(&m.groups[at], part)[m.each-1]) > 0
}

// remove passes over a group that the part does not have, as when it came and went between two evaluations.
func (m *merging) remove(part int, key []store.ID) {
	at := m.index.Find(key)
	if !m.has(at, part) {
		return
	}
	m.count(key, -1)
	g := &m.groups[at]
	had := m.of(g, part)
	for i, a := range g.accumulators {
		aggregate.MergerOf(a).Replace(had[i], nil)
	}
	for i := range had {
		had[i] = had[i][:0]
	}
}

func (m *merging) drop(part int) {
	for at := range m.index.Places() {
		m.remove(part, m.index.Row(at))
	}
}

func (m *merging) appendAll(to []byte, part int) []byte {
	places := slices.DeleteFunc(slices.Collect(m.index.Places()), func(at store.Place) bool { return !m.has(at, part) })
	to = appendHead(to, new(byte(replaced)), len(places))
	for _, at := range places {
		to = binary.AppendVarint(appendTerms(to, m.dict, m.index.Row(at)), 1)
		for _, partial := range m.of(&m.groups[at], part)[:m.each-1] {
			to = appendBytes(to, partial)
		}
	}
	return to
}
