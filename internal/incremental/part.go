package incremental

import (
	"encoding/binary"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// A Role is a place in a [plan.Division]: one of so many parts, from 0, or [Last].
type Role struct{ Part, Parts int }

// Last is the part that merges what the others give.
const Last = -1

// A Part is the operators that run on one partition. docs/checkpoint-parts.md has the bytes that it gives.
type Part struct {
	*circuit
	// Timed is set if an expression may ask for the time.
	Timed   bool
	outlets []outlet
	buffer  []byte
}

// An outlet is where the solutions of a cut leave a part.
type outlet interface {
	// appendChange appends what has changed, and returns how much there is now.
	appendChange(to []byte) (_ []byte, size int64)
	settle()
}

// What a part gives for a cut starts with one of these.
const (
	unchanged = iota
	changed
	// replaced has everything, which takes the place of all that the part has given before. So
	// a part need not remember that, and may start again from the content of its windows.
	replaced
)

// NewPart builds the operators below the cuts.
func NewPart(q plan.Query, d *plan.Division, context *expr.Context, options Options) (*Part, error) {
	p := &Part{circuit: newCircuit(q, context, options)}
	for _, cut := range d.Cuts {
		plan.Walk(cut.Node, func(node plan.Node) {
			r, ok := node.(*plan.Recompute)
			p.Timed = p.Timed || ok && r.Always
		})
		if cut.Kind == plan.Partials {
			p.outlets = append(p.outlets, p.partials(cut.Node.(*plan.Group)))
		} else {
			p.outlets = append(p.outlets, &rowOutlet{change: p.change(cut.Node, cut.Columns), next: replaced})
		}
	}
	p.dict.Meter.Track(func() int64 { return store.SliceBytes(p.buffer) })
	return p, p.start()
}

// Evaluate returns the change, which is valid until the next. size counts the solutions and groups that
// there now are, which bounds this change and the next, and does not depend on where the part started.
func (p *Part) Evaluate() (change []byte, size int64) {
	p.flush()
	p.buffer = p.buffer[:0]
	for _, o := range p.outlets {
		var n int64
		p.buffer, n = o.appendChange(p.buffer)
		size += n
	}
	return p.buffer, size
}

// Settle is like [Changes.Settle].
func (p *Part) Settle() {
	p.circuit.Settle()
	for _, o := range p.outlets {
		o.settle()
	}
}

func (c *circuit) own(n *plan.Own, columns []string, out sink) {
	if n.Var == "" {
		if c.role.Part == 0 {
			c.build(n.In, columns, out)
		}
		return
	}
	wide := plan.With(columns, n.Var)
	key := plan.Finder(wide, 1)(n.Var)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		if partition.OfKey(c.dict.Key(row[key]), c.role.Parts) == c.role.Part {
			out(row[:len(columns)], weight)
		}
	})
}

// appendHead starts a change of so many items. next is changed or replaced, and is the former afterwards.
func appendHead(to []byte, next *byte, items int) []byte {
	if *next == changed && items == 0 {
		return append(to, unchanged)
	}
	to, *next = append(to, *next), changed
	return binary.AppendVarint(to, int64(items))
}

func appendBytes[T ~string | ~[]byte](to []byte, data T) []byte {
	return append(binary.AppendVarint(to, int64(len(data))), data...)
}

func appendTerms(to []byte, dict *store.Dict, row []store.ID) []byte {
	dict.Meter.Tick()
	for _, id := range row {
		to = appendBytes(to, dict.Key(id))
	}
	return to
}

type rowOutlet struct {
	*change
	next byte
	size int64
}

func (o *rowOutlet) appendChange(to []byte) ([]byte, int64) {
	rows := o.take()
	to = appendHead(to, &o.next, rows.Len())
	for row, weight := range rows.All() {
		to, o.size = binary.AppendVarint(appendTerms(to, o.dict, row), weight), o.size+weight
	}
	return to, o.size
}

// partials gives the partial aggregates of each group that has changed.
type partials struct {
	*grouping
	next    byte
	partial []byte
}

func (c *circuit) partials(n *plan.Group) *partials {
	_, done := c.measured(n, nil)
	defer done()
	p := &partials{grouping: c.newGrouping(n), next: replaced}
	c.build(n.In, n.Reads(), p.add)
	return p
}

func (p *partials) appendChange(to []byte) ([]byte, int64) {
	if p.next == replaced {
		p.settle()
		for at := range p.index.Places() {
			p.touch(p.index.Row(at), 0)
		}
	}
	to = appendHead(to, &p.next, len(p.dirty))
	for _, at := range p.dirty {
		to = appendTerms(to, p.dict, p.index.Row(at))
		if !p.clean(at) {
			to = append(to, 0)
			continue
		}
		to = binary.AppendVarint(to, 1)
		for _, a := range p.groups[at].accumulators {
			p.partial = aggregate.MergerOf(a).AppendPartial(p.partial[:0])
			to = appendBytes(to, p.partial)
		}
	}
	p.dirty = p.dirty[:0]
	return to, int64(p.index.Len())
}

// clean undoes the mark of a dirty group, and reports whether it has rows.
func (p *partials) clean(at store.Place) bool {
	p.groups[at].dirty = false
	_, count := p.index.Add(p.index.Row(at), -1)
	return count > 0
}

// settle forgets the groups that have gone, whose terms may go too. Only replacing all can then tell of them.
func (p *partials) settle() {
	for _, at := range p.dirty {
		p.clean(at)
	}
	p.dirty, p.next = p.dirty[:0], replaced
}
