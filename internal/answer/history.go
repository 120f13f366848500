package answer

import (
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// A history finds the change between successive lists of rows.
type history struct {
	dict          *store.Dict
	next          func() *store.Rows
	previous, now store.Rows // the terms of now are held
	change        *store.Bag
}

func newHistory(dict *store.Dict, width int, next func() *store.Rows) *history {
	h := &history{dict: dict, next: next, now: store.Rows{Width: width}, change: store.NewBag(width)}
	dict.Meter.Track(func() int64 { return h.previous.Bytes() + h.now.Bytes() + h.change.Bytes() })
	return h
}

// step takes the next list and returns how it differs from the one before.
func (h *history) step() *store.Bag {
	rows := h.next()
	h.previous, h.now = h.now, store.Rows{Width: rows.Width, Len: rows.Len, Cells: append(h.previous.Cells[:0], rows.Cells...)}
	h.dict.HoldAll(h.now.Cells, 1)
	h.dict.HoldAll(h.previous.Cells, -1)
	h.change.Clear()
	for i := range h.now.Len {
		h.dict.Meter.Tick()
		h.change.Add(h.now.Row(i), 1)
	}
	for i := range h.previous.Len {
		h.change.Add(h.previous.Row(i), -1)
	}
	return h.change
}

// differences applies the query's stream operator to successive lists, and keeps their order.
func (a *Answerer) differences(width int, next func() *store.Rows) func() *store.Rows {
	if a.query.Operator == sparql.RStream {
		return next
	}
	h, out := newHistory(a.dict, width, next), &store.Rows{Width: width}
	a.previous = h
	a.dict.Meter.Track(out.Bytes)
	return func() *store.Rows {
		change, list := h.step(), &h.now
		if a.sign() < 0 {
			list = &h.previous
		}
		out.Clear()
		for i := range list.Len {
			if row := list.Row(i); change.Count(change.Find(row))*a.sign() > 0 {
				change.Add(row, -a.sign())
				out.Append(row, 1)
			}
		}
		return out
	}
}
