package box

import (
	"slices"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A Part is something of a box that has state: its operator, or a merge or sorter before that.
type Part interface {
	// State saves it between two inputs, or restores it before the first. docs/checkpoint-boxes.md has the order.
	State(c *wire.Codec)
	// Bytes estimates, in constant time, what it holds beyond a few words for each of [Box.Held].
	Bytes(Sizes) int64
}

// Include makes a part the next in the box's state.
func (b *Box) Include(p Part) { b.parts = append(b.parts, p) }

// State saves or restores the counts and the parts, but not the output. Every [Fold] must have such a method too.
func (b *Box) State(c *wire.Codec) {
	wire.Ints(c, &b.Held, &b.MostHeld, &b.Discarded)
	for _, p := range b.parts {
		p.State(c)
	}
}

// State saves or restores how far the arrow has come.
func (a *Arrow) State(c *wire.Codec) {
	frontier := a.Frontier()
	wire.Ints(c, &a.Rows, &a.gauge.cells, &a.gauge.text)
	if wire.Int(c, &frontier); c.Reading() {
		a.frontier, a.moved = frontier, true
	}
}

// State saves or restores the items, from the first on.
func (q *Queue[T]) State(c *wire.Codec, item func(*wire.Codec, *T)) {
	items := q.Items()
	if wire.List(c, &items, item); c.Reading() {
		*q = Queue[T]{items: items}
	}
}

// sorted returns the items, from the least on.
func (h *Heap[T]) sorted() []T {
	return slices.SortedFunc(slices.Values(h.items), func(a, b T) int {
		if h.Less(a, b) {
			return -1
		}
		return 1
	})
}

func (s *sorter) State(c *wire.Codec) {
	wire.Ints(c, &s.frontier, &s.told)
	waiting := s.waiting.sorted()
	wire.Pointers(c, &waiting, func(c *wire.Codec, a *arrival) {
		if wire.ExactRow(c, &a.Row); c.Reading() {
			s.arrivals++
			a.number = s.arrivals
			s.waiting.Push(a)
		}
	})
}

func (k *timekeeper) State(c *wire.Codec) { wire.Int(c, &k.Reached) }

func (m *merge) State(c *wire.Codec) {
	wire.Ints(c, &m.frontier, &m.reached)
	for _, in := range m.inputs {
		wire.Int(c, &in.frontier)
		in.queue.State(c, func(c *wire.Codec, q *queued) {
			c.Bool(&q.end)
			wire.Int(c, &q.frontier)
			wire.ExactRow(c, &q.Row)
		})
	}
}

func (a *axis) state(c *wire.Codec) {
	c.Bool(&a.settled)
	c.Bool(&a.times)
	wire.Int(c, &a.unit)
	wire.List(c, &a.lengths, wire.Exact)
	c.Require(!a.settled || len(a.lengths) == len(a.written))
}

func (l *lead) state(c *wire.Codec) { wire.List(c, (*[]place)(l), wire.Exact) }

func (b *buffered) state(c *wire.Codec, as *ages) {
	wire.Int(c, &b.number)
	wire.Exact(c, &b.at)
	if wire.ExactRow(c, &b.Row); c.Reading() {
		as.set(&b.age, b.Time)
	}
}

// foldState handles a fold that has had a row, with the stamp of the oldest.
func foldState(c *wire.Codec, f *Fold, create func() Fold, stamp *row.Stamp) {
	if wire.Stamp(c, stamp); c.Reading() {
		*f = create()
	}
	(*f).(interface{ State(c *wire.Codec) }).State(c)
}

func (s *bsort) State(c *wire.Codec) {
	s.axis.state(c)
	wire.Int(c, &s.frontier)
	wire.Int(c, &s.arrivals)
	s.groups.State(c, func(g *Group[Heap[*buffered]]) {
		rows := g.State.sorted()
		if wire.Pointers(c, &rows, func(c *wire.Codec, b *buffered) { b.state(c, &s.ages) }); c.Reading() {
			g.State = Heap[*buffered]{Less: (*buffered).before, items: rows} // a sorted list is a heap
		}
	})
}

func (a *aggregate) State(c *wire.Codec) {
	a.axis.state(c)
	wire.Ints(c, &a.frontier, &a.clock)
	a.groups.State(c, func(g *Group[series]) {
		g.State.lead.state(c)
		wire.Int(c, &g.State.rows)
		g.State.windows.State(c, func(c *wire.Codec, w **window) {
			if c.Reading() {
				*w = &window{group: g}
			}
			a.windowState(c, *w)
		})
	})
}

func (a *aggregate) windowState(c *wire.Codec, w *window) {
	wire.Exact(c, &w.start)
	wire.Exact(c, &w.end)
	wire.Int(c, &w.rows)
	if wire.Int(c, &w.alarm); c.Reading() && w.alarm != timestamp.Max {
		a.alarms.Push(w)
	}
	if !c.Bool(new(w.fold != nil)) {
		return
	}
	if foldState(c, &w.fold, a.fold, &w.stamp); c.Reading() {
		a.ages.set(&w.age, w.stamp.Time)
	}
}
