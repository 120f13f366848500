package box

import (
	"reflect"

	"github.com/rdfstream/rsp/internal/xsd"
)

// Sizes are the bytes that the things in a box take, roughly.
type Sizes struct {
	// Text is the text of a row, all of which any value taken from it may keep in memory. Row includes that.
	Row, Text int64
	// Kept is the text that each of [Box.Held] keeps in memory by way of an aggregate or a lag.
	Kept int64
	// Fold is the aggregates of one window, less the values that they keep.
	Fold int64
}

// ValueBytes is the size of a value without its text.
const ValueBytes = 32

// A gauge has moving means of the cells and the text of some of an arrow's rows, in units of 1/gaugeSpan.
type gauge struct{ cells, text int64 }

// One row in gaugeStride is measured, and the means follow the latest gaugeSpan of those.
const gaugeStride, gaugeSpan = 256, 256

// measure takes the row that n others have come before.
func (g *gauge) measure(cells []xsd.Value, n int64) {
	text := 0
	for _, v := range cells {
		if text += 8; !v.IsNumeric() && !v.IsZero() {
			text += len(v.Text())
		}
	}
	share := min(n/gaugeStride+1, gaugeSpan)
	g.cells += (int64(len(cells))*gaugeSpan - g.cells) / share
	g.text += (int64(text)*gaugeSpan - g.text) / share
}

// Sizes returns those of the rows that have passed lately.
func (a *Arrow) Sizes() Sizes {
	const header = 64
	text := a.gauge.text / gaugeSpan
	return Sizes{Row: header + a.gauge.cells*ValueBytes/gaugeSpan + text, Text: text}
}

// Bytes estimates the memory that the box holds, in constant time.
func (b *Box) Bytes(sizes Sizes) int64 {
	total := b.Held * (ValueBytes + sizes.Kept)
	for _, p := range b.parts {
		total += p.Bytes(sizes)
	}
	return total
}

// Bytes estimates the memory of the groups, resting ones included, less what their states point to.
func (gs *Groups[T]) Bytes(sizes Sizes) int64 {
	each := int64(reflect.TypeFor[Group[T]]().Size()) + int64(len(gs.key.Shape().Names()))*ValueBytes + sizes.Text
	return int64(gs.all.size)*each + int64(len(gs.all.slots))*16
}

// What a window, a sample or a stored row takes beside its row or its fold.
const overhead = 160

func (*timekeeper) Bytes(Sizes) int64 { return 0 }

func (s *sorter) Bytes(sizes Sizes) int64 { return int64(s.waiting.Len()) * sizes.Row }

func (m *merge) Bytes(sizes Sizes) (total int64) {
	for _, in := range m.inputs {
		total += int64(in.queue.Len()) * sizes.Row
	}
	return total
}

func (s *bsort) Bytes(sizes Sizes) int64 {
	return s.groups.Bytes(sizes) + int64(s.ages.Len())*sizes.Row
}

func (a *aggregate) Bytes(sizes Sizes) int64 {
	return a.groups.Bytes(sizes) + int64(a.ages.Len())*(overhead+sizes.Fold)
}

func (n *band) Bytes(sizes Sizes) (total int64) {
	for _, s := range n.sides {
		total += s.groups.Bytes(sizes) + int64(s.index.all.Len())*(overhead+sizes.Row)
	}
	return total
}

func (r *resample) Bytes(sizes Sizes) int64 {
	return r.band.Bytes(sizes) + int64(r.open.Len())*(2*overhead+sizes.Fold)
}
