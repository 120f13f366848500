package records

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/row"
)

// ReadCSV yields each record below a header before it reads on. It finds the separator and the header itself.
// A line that is one quoted cell and starts with # is a remark, unless the header has no separator.
func ReadCSV(source io.Reader, o Options, yield func(row.Row) error) error {
	in := newInput(source)
	r := &csvReader{splitter: splitter{in: in}}
	r.builder = newBuilder(o, r.cellPos)
	if err := r.findHeader(); err != nil {
		return err
	}
	for in.has(0) {
		r.line = r.split(0, limit.Record.Max, r.separator)
		if err := r.failure(); err != nil && (r.line.fault != nil || r.line.end == len(in.rest())) {
			return err
		}
		if err := r.record(yield); err != nil {
			return err
		}
		in.drop(max(r.line.end, 1))
	}
	return r.failure()
}

type csvReader struct {
	*builder
	splitter
	separator byte
	columns   []*variable
	headings  map[string]bool
	remarks   bool
	// mark is like a variable's, for the whole file.
	mark  byte
	ahead foresight
	top   suspicion

	line    line
	cell    int // the one that is being read
	scratch []byte
}

func (r *csvReader) failure() error {
	return r.in.failure(&r.Options, "look for a quote that is never closed, and put each record on a line of its own")
}

func (r *csvReader) record(yield func(row.Row) error) error {
	l, text := &r.line, r.in.rest()[:r.line.end]
	if !utf8.Valid(text) {
		f, at := r.badByte(l)
		return r.refuse(f, at, text)
	}
	width := l.width()
	switch {
	case l.fault != nil:
		return r.refuse(l.fault, r.in.at, text)
	case width == 0, r.remarks && isRemark(l):
		return nil
	case r.repeatsHeader(width):
		r.top.previous = r.in.pos(l.end).Line
		return r.setHeader()
	case width > len(r.columns) || len(l.cells) < len(r.columns):
		if declaredSeparator(view(text)) == r.separator {
			return nil
		}
		return r.refuse(r.misfit(width), r.in.at, text)
	}
	if r.top.left > 0 {
		r.suspectHeader()
	}
	r.begin()
	for i, v := range r.columns {
		if r.cell = i; !v.kept {
			continue
		}
		if r.Stored && v.mark == 0 && !v.sought && isAmbiguous(l.cells[i]) {
			r.seekMark(v)
		}
		if r.addCell(v, l.cells[i]); r.Stored && v.mark != 0 && v.doubts&commaUnknown != 0 {
			return r.place(settledTooLate(v), r.cellPos())
		}
	}
	return yield(r.row(r.in.at))
}

func isRemark(l *line) bool {
	return l.quoted && len(l.cells) == 1 && strings.HasPrefix(l.cells[0], "#")
}

func (r *csvReader) misfit(width int) *fault {
	const cause = "this row has %d %s, but the header has %d"
	if width > len(r.columns) {
		return faultf("put quotes around a cell that has a "+separatorNames[r.separator]+" in it, give each column a heading, and remove any lines above the header",
			cause, width, "cells", len(r.columns))
	}
	cells := "cells"
	if len(r.line.cells) == 1 {
		cells = "cell"
	}
	return faultf("write a "+separatorNames[r.separator]+" for each empty cell too, or remove the line if it is no record",
		cause, len(r.line.cells), cells, len(r.columns))
}

// badByte finds the first that is not UTF-8 in a line that has one.
func (r *csvReader) badByte(l *line) (*fault, diag.Pos) {
	text := r.in.rest()
	for i := l.start; ; {
		c, size := utf8.DecodeRune(text[i:l.end])
		if c == utf8.RuneError && size == 1 {
			return notUTF8(text[i]), r.in.pos(i)
		}
		i += size
	}
}

func (r *csvReader) cellPos() diag.Pos {
	if r.line.quoted {
		return r.in.pos(r.starts[r.cell])
	}
	offset := r.line.start
	for _, cell := range r.line.cells[:r.cell] {
		offset += len(cell) + 1
	}
	return r.in.pos(offset)
}
