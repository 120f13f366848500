package store

import (
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

// Rows is a list of rows of one width, which may be zero.
type Rows struct {
	Width, Len int
	Cells      []ID
}

// Row returns the i-th row.
func (r *Rows) Row(i int) []ID { return r.Cells[i*r.Width : (i+1)*r.Width] }

// Append adds copies of a row.
func (r *Rows) Append(row []ID, copies int64) {
	for range copies {
		r.Cells = append(r.Cells, row...)
	}
	r.Len += int(copies)
}

// Expand is [Rows.Append] for a number of copies that may be more than the guard allows.
func (d *Dict) Expand(r *Rows, row []ID, copies int64) {
	if copies > 1 {
		d.Meter.Reserve(copies, 4*max(1, len(row)))
	}
	r.Append(row, copies)
}

// Clear removes all rows.
func (r *Rows) Clear() { r.Cells, r.Len = r.Cells[:0], 0 }

// Table returns a bag of rows of terms, which it holds for good.
func (d *Dict) Table(width int, rows [][]rdf.Term) *Bag {
	table, ids := NewBag(width), make([]ID, width)
	for _, row := range rows {
		for i, t := range row {
			ids[i] = d.Constant(term.Encode(t))
		}
		table.Add(ids, 1)
	}
	return table
}

// InternTriple returns the IDs of a triple's terms.
func (d *Dict) InternTriple(t term.Triple) Triple {
	return Triple{d.Intern(t.Subject), d.Intern(t.Predicate), d.Intern(t.Object)}
}

// KeysOf is the inverse of [Dict.InternTriple].
func (d *Dict) KeysOf(t Triple) term.Triple {
	return term.Triple{Subject: d.Key(t[0]), Predicate: d.Key(t[1]), Object: d.Key(t[2])}
}

// HoldAll is [Dict.Hold] for each of ids.
func (d *Dict) HoldAll(ids []ID, n int64) {
	for _, id := range ids {
		d.Hold(id, n)
	}
}

// CompareKeys orders two terms as a key of ORDER BY does. Terms of equal value tie.
func (d *Dict) CompareKeys(a, b ID, descending bool) int {
	if a == b {
		return 0
	}
	if descending {
		a, b = b, a
	}
	return xsd.OrderByValue(d.Value(a), d.Value(b))
}

// AddRows adds each row of a list once.
func (b *Bag) AddRows(rows *Rows) {
	for i := range rows.Len {
		b.Add(rows.Row(i), 1)
	}
}
