package rejects

import (
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
)

// Record keeps a row that is out of place, less the variables whose names start with a dot.
func (f *File) Record(reason *diag.Error, r row.Row) error {
	switch f.syntax {
	case JSONRecords:
		f.remark(reason, nil)
		f.record.Write(records.AppendJSON(nil, r))
		return f.commit(r.Time, 0)
	case CSV:
		if err := f.widen(r); err != nil {
			return err
		}
		f.remark(reason, nil)
		f.record.WriteString(f.table.Line(r))
		return f.commit(r.Time, f.table.Width())
	default:
		return &diag.Error{File: f.file.Name(), Cause: "a file of RDF cannot keep records", Remedy: "name a rejects file that ends in .jsonl or .csv"}
	}
}

// A table is the columns of a CSV file.
type table struct {
	records.Table
	// misplaced is set if a header is anywhere but on the first line.
	misplaced bool
}

// widen writes a new header if r has new variables. It is no record, so Close leaves only the last.
func (f *File) widen(r row.Row) error {
	if !f.table.Widen(r) {
		return nil
	}
	f.table.misplaced = f.size > 0
	n, err := f.out.WriteString(f.table.Header())
	f.size += int64(n)
	return err
}
