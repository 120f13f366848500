package results

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

const (
	gap         = 2
	partialMark = "(partial)"
	// widestColumn keeps one long cell from padding every later row. A longer
	// cell is shown whole, and pushes the rest of its own row to the right.
	widestColumn = 100
)

// NewText returns a writer of aligned columns for people to read. A stream's
// columns only grow, and the header comes again when they do or when the stream
// changes. IRIs are shortened with prefixes, and literals of XSD datatypes stand bare.
func NewText(w io.Writer, prefixes map[string]string) Writer {
	return &textWriter{w: w, prefixes: write.NewPrefixes(prefixes), layouts: map[string]*layout{}}
}

type textWriter struct {
	w        io.Writer
	prefixes write.Prefixes
	layouts  map[string]*layout // by stream
	current  *layout            // the one whose header is the latest

	spelt []byte // the text of cells
	cells []cell // the header's, then each row's
	buf   []byte
}

type layout struct {
	*columns
	widths []int
}

// A cell is a part of textWriter.spelt, and its width on a terminal.
type cell struct{ start, end, width int }

func (x *textWriter) WriteTable(table *Table) error {
	t := table.asRows()
	l := x.layouts[t.Stream]
	if l == nil || !l.fit(&t) {
		l = &layout{columns: columnsOf(&t)}
		l.widths = make([]int, len(l.names))
		x.layouts[t.Stream] = l
	}
	x.spell(&t, l.names)
	x.buf = x.buf[:0]
	if grew := l.grow(x.cells); grew || l != x.current {
		x.header(t.Stream, l)
	}
	for i := range t.Rows {
		x.row(x.cells[(i+1)*len(l.widths):], l.widths)
		if t.Partial {
			x.buf = append(x.buf, partialMark...)
		}
		x.endLine()
	}
	_, err := x.w.Write(x.buf)
	return err
}

func (x *textWriter) spell(t *Table, names []string) {
	x.spelt, x.cells = x.spelt[:0], x.cells[:0]
	for _, name := range names {
		x.cells = append(x.cells, x.measure(write.AppendText(x.spelt, name)))
	}
	time := x.measure(write.AppendText(x.spelt, t.Time))
	for i := range t.Rows {
		if t.Time != "" {
			x.cells = append(x.cells, time)
		}
		for _, k := range t.row(i) {
			x.cells = append(x.cells, x.measure(x.appendTerm(x.spelt, k)))
		}
	}
}

func (x *textWriter) appendTerm(dst []byte, k term.Key) []byte {
	// A blank text keeps its quotes, or it would look unbound.
	if strings.HasPrefix(k.Datatype(), term.XSD) && strings.TrimSpace(k.Value()) != "" {
		return write.AppendText(dst, k.Value())
	}
	return x.prefixes.AppendTerm(dst, k)
}

// measure takes x.spelt with one more cell appended, and returns that cell.
func (x *textWriter) measure(spelt []byte) cell {
	start := len(x.spelt)
	x.spelt = spelt
	return cell{start, len(spelt), width(spelt[start:])}
}

func width(text []byte) int {
	for _, c := range text {
		if c >= utf8.RuneSelf {
			return uniseg.StringWidth(string(term.Bytes(text).View()))
		}
	}
	return len(text)
}

// grow widens the columns to hold whole rows of cells, and reports whether any changed.
func (l *layout) grow(cells []cell) (grew bool) {
	for i, c := range cells {
		if w, column := min(c.width, widestColumn), i%len(l.widths); w > l.widths[column] {
			l.widths[column], grew = w, true
		}
	}
	return grew
}

func (x *textWriter) header(stream string, l *layout) {
	if x.current != nil {
		x.endLine()
	}
	if stream != "" && l != x.current {
		x.buf = append(x.buf, x.prefixes.IRI(stream)...)
		x.endLine()
	}
	x.current = l
	x.row(x.cells, l.widths)
	x.endLine()
	for _, w := range l.widths {
		x.repeat('-', w)
		x.repeat(' ', gap)
	}
	x.endLine()
}

// row appends the first cells, one for each column, with padding after each.
func (x *textWriter) row(cells []cell, widths []int) {
	for i, w := range widths {
		c := cells[i]
		x.buf = append(x.buf, x.spelt[c.start:c.end]...)
		x.repeat(' ', max(w-c.width, 0)+gap)
	}
}

func (x *textWriter) repeat(c byte, count int) {
	for range count {
		x.buf = append(x.buf, c)
	}
}

func (x *textWriter) endLine() { x.buf = append(bytes.TrimRight(x.buf, " "), '\n') }
