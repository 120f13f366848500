package rejects

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/syntax/records"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// Record keeps a row that is out of place, less the variables whose names start with a dot.
func (f *File) Record(reason *diag.Error, r row.Row) error {
	switch f.syntax {
	case JSONRecords:
		f.remark(reason, nil)
		f.writeObject(r)
		return f.commit(r.Time, 0)
	case CSV:
		if err := f.widen(r); err != nil {
			return err
		}
		f.remark(reason, nil)
		f.writeCells(r)
		return f.commit(r.Time, len(f.table.names))
	default:
		return &diag.Error{File: f.file.Name(), Cause: "a file of RDF cannot keep records", Remedy: "name a rejects file that ends in .jsonl or .csv"}
	}
}

func visible(r row.Row) iter.Seq2[string, xsd.Value] {
	return func(yield func(string, xsd.Value) bool) {
		for i, name := range r.Shape.Names() {
			if !strings.HasPrefix(name, ".") && !yield(name, r.Cells[i]) {
				return
			}
		}
	}
}

func (f *File) writeObject(r row.Row) {
	var members []string
	for name, v := range visible(r) {
		members = append(members, quote(name)+":"+jsonValue(v))
	}
	f.record.WriteString("{" + strings.Join(members, ",") + "}\n")
}

func jsonValue(v xsd.Value) string {
	switch {
	case v.IsZero():
		return "null"
	case v.Kind() == term.Boolean:
		return xsd.Boolean(v.Text() == "true" || v.Text() == "1").Text()
	case !hasDigits(v):
		return quote(v.Text())
	}
	text := number(v)
	if jsontext.Value(text).IsValid() {
		return text
	}
	// JSON has no +1, 007, .5 or 1.e3.
	sign, digits := "", strings.TrimLeft(text, "+-0")
	if text[0] == '-' {
		sign = "-"
	}
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		sign += "0"
	}
	return sign + strings.NewReplacer(".e", "e", ".E", "E").Replace(digits)
}

// hasDigits reports whether v is a number that is not spelled NaN or INF.
func hasDigits(v xsd.Value) bool { return v.IsNumeric() && !strings.Contains(v.Text(), "N") }

// number spells a number so that the spelling shows whether it is an integer, a decimal or a double.
func number(v xsd.Value) string {
	switch text := strings.TrimSuffix(v.Text(), "."); {
	case v.Kind() == term.Decimal && !strings.Contains(text, "."):
		return text + ".0"
	case v.Kind() > term.Decimal && !strings.ContainsAny(text, "eE"):
		return text + "e0"
	default:
		return text
	}
}

// A table is the columns of a CSV file. Rows need not be alike, so it grows at the right.
type table struct {
	names  []string
	column map[string]int
	// misplaced is set if a header is anywhere but on the first line.
	misplaced bool
}

// header has a separator even for one column, so that a reader can tell remarks from rows.
func (t *table) header() string {
	switch len(t.names) {
	case 0:
		return ""
	case 1:
		return t.names[0] + ",\n"
	default:
		return strings.Join(t.names, ",") + "\n"
	}
}

// widen writes a new header if r has new variables. It is no record, so Close leaves only the last.
func (f *File) widen(r row.Row) error {
	t, before := &f.table, len(f.table.names)
	if t.column == nil {
		t.column = map[string]int{}
	}
	for name := range visible(r) {
		if _, ok := t.column[name]; !ok {
			t.column[name], t.names = len(t.names), append(t.names, name)
		}
	}
	if len(t.names) == before {
		return nil
	}
	t.misplaced = f.size > 0
	n, err := f.out.WriteString(t.header())
	f.size += int64(n)
	return err
}

func (f *File) writeCells(r row.Row) {
	cells := make([]string, len(f.table.names))
	for name, v := range visible(r) {
		cells[f.table.column[name]] = csvCell(v)
	}
	f.record.WriteString(strings.Join(cells, ",") + "\n")
}

func csvCell(v xsd.Value) string {
	if hasDigits(v) {
		return number(v)
	}
	text := escapeInvalid(v.Text())
	if kind := v.Kind(); kind != term.Boolean && kind != term.DateTime && kind != term.Date && records.NeedsApostrophe(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;|\t\r\n") {
		return quoteCell(text)
	}
	return text
}

func quoteCell(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
