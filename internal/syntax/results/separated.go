package results

import (
	"io"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// NewCSV returns a writer of SPARQL 1.1 CSV results. There is one header, so
// all tables must have the same columns; tables with a time get a first column
// for it. Text that a spreadsheet would take for a formula gets a leading apostrophe.
func NewCSV(w io.Writer) Writer {
	return &separated{w: w, separator: ',', lineEnd: "\r\n", emptyLine: `""`, appendName: appendCSVText, appendCell: appendCSVCell}
}

// NewTSV is like [NewCSV], for SPARQL 1.1 TSV results, whose cells are terms as Turtle writes them.
func NewTSV(w io.Writer) Writer {
	return &separated{w: w, separator: '\t', lineEnd: "\n", appendName: appendTSVName, appendCell: write.Prefixes{}.AppendTerm}
}

type separated struct {
	w          io.Writer
	separator  byte
	lineEnd    string
	emptyLine  string // stands for a lone empty cell, where readers would skip a blank line
	appendName func(dst []byte, name string) []byte
	appendCell func(dst []byte, k term.Key) []byte

	columns            *columns // nil until the header is written
	buf, timeKey, time []byte
}

func (s *separated) WriteTable(table *Table) error {
	t := table.asRows()
	s.buf = s.buf[:0]
	if s.columns == nil {
		s.columns = columnsOf(&t)
		for _, name := range s.columns.names {
			s.buf = append(s.appendName(s.buf, name), s.separator)
		}
		s.endLine(0)
	} else if !s.columns.fit(&t) {
		return &diag.Error{
			Cause: "results with the columns (" + strings.Join(columnsOf(&t).names, ", ") + ") cannot follow the header (" +
				strings.Join(s.columns.names, ", ") + ") in one CSV or TSV output",
			Remedy: "fix the columns with MAP, or use --format json",
		}
	}
	s.setTime(t.Time)
	for i := range t.Rows {
		start := len(s.buf)
		s.buf = append(s.buf, s.time...)
		for _, cell := range t.row(i) {
			s.buf = append(s.appendCell(s.buf, cell), s.separator)
		}
		s.endLine(start)
	}
	_, err := s.w.Write(s.buf)
	return err
}

// setTime spells the first cell of each row, with its separator.
func (s *separated) setTime(time string) {
	if time == "" {
		return
	}
	tag := term.DateTime
	if write.IsNumber(time) {
		tag = term.Integer
	}
	s.timeKey = append(append(s.timeKey[:0], byte(tag)), time...)
	s.time = append(s.appendCell(s.time[:0], term.Bytes(s.timeKey).View()), s.separator)
}

// endLine ends the line that begins at start, in which a separator follows each cell.
func (s *separated) endLine(start int) {
	switch len(s.buf) - start {
	case 0:
	case 1:
		s.buf = append(s.buf[:start], s.emptyLine...)
	default:
		s.buf = s.buf[:len(s.buf)-1]
	}
	s.buf = append(s.buf, s.lineEnd...)
}

func appendTSVName(dst []byte, name string) []byte { return write.AppendText(append(dst, '?'), name) }

func appendCSVCell(dst []byte, k term.Key) []byte {
	tag, text := k.Tag(), k.Value()
	switch {
	case tag == term.Blank:
		return write.Prefixes{}.AppendTerm(dst, k)
	case (tag == term.Double || tag == term.Float) && (text == "-INF" || text == "+INF"):
		return append(dst, text...)
	default:
		return appendCSVText(dst, text)
	}
}

func appendCSVText(dst []byte, text string) []byte {
	quoted := strings.ContainsAny(text, "\",\r\n;\t") // some spreadsheets split at the last two as well
	if quoted {
		dst = append(dst, '"')
	}
	if bare := strings.TrimLeft(text, " \n"); bare != "" && strings.IndexByte("=+-@\t\r", bare[0]) >= 0 && !write.IsNumber(bare) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, text...)
	}
	for part := range strings.SplitAfterSeq(text, `"`) {
		// This quote doubles the one that ends the part or, after the last part, closes the cell.
		dst = append(append(dst, part...), '"')
	}
	return dst
}
