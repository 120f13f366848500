package row

import (
	"encoding/binary"
	"slices"

	"github.com/rdfstream/rsp/internal/xsd"
)

// A Var reads one variable of rows, on one goroutine.
type Var struct {
	name  string
	shape *Shape
	cell  int
}

// NewVar returns the reader of a variable.
func NewVar(name string) *Var { return &Var{name: name, cell: -1} }

// In returns the variable's value in r.
func (v *Var) In(r *Row) xsd.Value {
	if r.Shape != v.shape {
		v.shape, v.cell = r.Shape, r.Shape.Index(v.name)
	}
	if v.cell < 0 {
		return xsd.Value{}
	}
	return r.Cells[v.cell]
}

// A Key reads several variables, by which rows are grouped.
type Key struct {
	shape *Shape
	vars  []*Var
	buf   []byte
}

// NewKey returns the reader of variables, which must differ.
func NewKey(names []string) *Key {
	k := &Key{shape: NewShape(names...)}
	for _, name := range names {
		k.vars = append(k.vars, NewVar(name))
	}
	return k
}

// Bytes returns a text that is the same for two rows just if they have the same
// terms, and reports whether all are bound. It is valid until the next call.
func (k *Key) Bytes(r *Row) (text []byte, bound bool) {
	k.buf, bound = k.buf[:0], true
	for _, v := range k.vars {
		value, start := v.In(r), len(k.buf)
		k.buf, bound = value.AppendKey(k.buf), bound && !value.IsZero()
		if len(k.vars) > 1 {
			k.buf = binary.LittleEndian.AppendUint32(k.buf, uint32(len(k.buf)-start))
		}
	}
	return k.buf, bound
}

// Values returns a new slice of the variables' values.
func (k *Key) Values(r *Row) []xsd.Value {
	values := make([]xsd.Value, len(k.vars))
	for i, v := range k.vars {
		values[i] = v.In(r)
	}
	return values
}

// Shape returns the shape of [Key.Values].
func (k *Key) Shape() *Shape { return k.shape }

// A Memo remembers what has been worked out for the latest shapes, or pairs of them. The zero Memo is ready to use.
type Memo[K comparable, V any] struct {
	key   K
	value V
	all   map[K]V
}

// Get returns the value for a key, and calls work if it does not know it.
func (m *Memo[K, V]) Get(key K, work func(K) V) V {
	const most = 1024
	if m.all != nil && m.key == key {
		return m.value
	}
	value, ok := m.all[key]
	if !ok {
		if m.all == nil || len(m.all) == most {
			m.all = map[K]V{}
		}
		value = work(key)
		m.all[key] = value
	}
	m.key, m.value = key, value
	return value
}

// A layout is the shape of one row laid over another, and where the upper one's cells go.
type layout struct {
	shape *Shape
	cells []int
	// shared are the upper one's cells that both have, hidden ones apart.
	shared []int
}

func overlay(shapes [2]*Shape) *layout {
	under, over := shapes[0], shapes[1]
	l, names := &layout{}, slices.Clone(under.Names())
	for i, name := range over.Names() {
		cell := under.Index(name)
		if cell < 0 {
			cell, names = len(names), append(names, name)
		} else if !Hidden(name) {
			l.shared = append(l.shared, i)
		}
		l.cells = append(l.cells, cell)
	}
	l.shape = NewShape(names...)
	return l
}

// A Merger puts rows together, on one goroutine. The zero Merger is ready to use.
type Merger struct{ layouts Memo[[2]*Shape, *layout] }

// Extend returns r with the given variables set, or unbound, whatever they were.
func (m *Merger) Extend(r Row, shape *Shape, values []xsd.Value) Row {
	l := m.layouts.Get([2]*Shape{r.Shape, shape}, overlay)
	cells := make([]xsd.Value, len(l.shape.names))
	copy(cells, r.Cells)
	for i, cell := range l.cells {
		cells[cell] = values[i]
	}
	return Row{l.shape, cells, r.Stamp}
}

// Compatible reports whether each variable that both rows bind is the same term in both, or is hidden.
func (m *Merger) Compatible(a, b *Row) bool {
	l := m.layouts.Get([2]*Shape{a.Shape, b.Shape}, overlay)
	for _, i := range l.shared {
		if x, y := a.Cells[l.cells[i]], b.Cells[i]; !x.IsZero() && !y.IsZero() && !xsd.SameTerm(x, y) {
			return false
		}
	}
	return true
}

// Join returns the bindings of two compatible rows, at the time of the older. Where both bind a hidden variable, a's value stands.
func (m *Merger) Join(a, b *Row) Row {
	l := m.layouts.Get([2]*Shape{a.Shape, b.Shape}, overlay)
	cells := make([]xsd.Value, len(l.shape.names))
	copy(cells, a.Cells)
	for i, cell := range l.cells {
		if cells[cell].IsZero() {
			cells[cell] = b.Cells[i]
		}
	}
	return Row{l.shape, cells, Oldest(a.Stamp, b.Stamp)}
}
