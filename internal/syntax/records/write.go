package records

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// What this file writes, the readers of this package read back with the same values.

// visible returns a row's cells, less those that no program can name.
func visible(r row.Row) iter.Seq2[string, xsd.Value] {
	return func(yield func(string, xsd.Value) bool) {
		for i, name := range r.Shape.Names() {
			if !row.Hidden(name) && !yield(name, r.Cells[i]) {
				return
			}
		}
	}
}

// AppendJSON appends a row as an object on a line.
func AppendJSON(dst []byte, r row.Row) []byte {
	var members []string
	for name, v := range visible(r) {
		members = append(members, Quote(name)+":"+jsonValue(v))
	}
	return append(append(append(dst, '{'), strings.Join(members, ",")...), "}\n"...)
}

func jsonValue(v xsd.Value) string {
	switch {
	case v.IsZero():
		return "null"
	case v.Kind() == term.Boolean:
		return xsd.Boolean(v.Text() == "true" || v.Text() == "1").Text()
	case !hasDigits(v):
		return Quote(v.Text())
	}
	text := spelledNumber(v)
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

// spelledNumber spells a number so that the spelling shows whether it is an integer, a decimal or a double.
func spelledNumber(v xsd.Value) string {
	switch text := strings.TrimSuffix(v.Text(), "."); {
	case v.Kind() == term.Decimal && !strings.Contains(text, "."):
		return text + ".0"
	case v.Kind() > term.Decimal && !strings.ContainsAny(text, "eE"):
		return text + "e0"
	default:
		return text
	}
}

// A Table is the columns of a CSV file. Rows need not be alike, so it grows at the right. The zero Table has none.
type Table struct {
	names  []string
	column map[string]int
}

// Widen adds the columns that a row needs, and reports whether there were any.
func (t *Table) Widen(r row.Row) bool {
	before := len(t.names)
	if t.column == nil {
		t.column = map[string]int{}
	}
	for name := range visible(r) {
		if _, ok := t.column[name]; !ok {
			t.column[name], t.names = len(t.names), append(t.names, name)
		}
	}
	return len(t.names) > before
}

// Width returns the number of columns.
func (t *Table) Width() int { return len(t.names) }

// Header returns the first line. It has a separator even for one column, so that a reader can tell remarks from rows.
func (t *Table) Header() string {
	switch len(t.names) {
	case 0:
		return ""
	case 1:
		return t.names[0] + ",\n"
	default:
		return strings.Join(t.names, ",") + "\n"
	}
}

// Line returns that of a row for which the table is wide enough.
func (t *Table) Line(r row.Row) string {
	cells := make([]string, len(t.names))
	for name, v := range visible(r) {
		cells[t.column[name]] = spelledCell(v)
	}
	return strings.Join(cells, ",") + "\n"
}

func spelledCell(v xsd.Value) string {
	if hasDigits(v) {
		return spelledNumber(v)
	}
	text := EscapeInvalid(v.Text())
	if kind := v.Kind(); kind != term.Boolean && kind != term.DateTime && kind != term.Date && needsApostrophe(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;|\t\r\n") {
		return QuoteCell(text)
	}
	return text
}

// QuoteCell returns text as a quoted cell of CSV.
func QuoteCell(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, EscapeInvalid(text)) // it refuses only invalid UTF-8
	return string(quoted)
}

// EscapeInvalid writes each byte that is not UTF-8 as \xNN.
func EscapeInvalid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02X`, text[0])
		} else {
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}
