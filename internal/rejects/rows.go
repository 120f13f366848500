package rejects

import (
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
)

// Record keeps a row that is out of place.
func (f *File) Record(reason *diag.Error, r row.Row) error {
	f.remark(reason, nil)
	f.record.WriteString("{")
	comma := ""
	for i, name := range r.Shape.Names() {
		if name[0] != '.' && !r.Cells[i].IsZero() {
			f.record.WriteString(comma + quote(name) + ":" + quote(r.Cells[i].Text()))
			comma = ","
		}
	}
	f.record.WriteString("}\n")
	f.disorder, f.newest = f.disorder || r.Time < f.newest, max(f.newest, r.Time)
	return f.commit(r.Time)
}
