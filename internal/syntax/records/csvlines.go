package records

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// A line is one record of CSV, which quotes may spread over several lines of text.
type line struct {
	// start and end are offsets in the input's rest. The line end is not included.
	start, end int
	// cells are valid until more is read. They are missing if there is a fault.
	cells  []string
	quoted bool
	fault  *fault
}

// width counts the cells up to the last that is not blank.
func (l *line) width() int {
	n := len(l.cells)
	for n > 0 && trim(l.cells[n-1]) == "" {
		n--
	}
	return n
}

// A splitter cuts lines into cells.
type splitter struct {
	in     *input
	cells  []string
	buffer *bufio.Reader
	quotes *csv.Reader
	// fed is how far quotes has read, and most how far it may.
	fed, most int
}

// split reads the line at start, but does not follow an open quote past the offset most.
func (s *splitter) split(start, most int, separator byte) line {
	l := line{start: start, end: s.in.lineEnd(start)}
	text := view(s.in.rest()[start:l.end])
	hasQuote := strings.IndexByte(text, '"') >= 0
	if len(text) > maxKeys && countCells(text, separator) > maxKeys {
		l.fault = tooWide()
		return l
	}
	s.cells = s.cells[:0]
	for more := true; more; {
		cell, i := text, strings.IndexByte(text, separator)
		if more = i >= 0; more {
			cell, text = text[:i], text[i+1:]
		}
		if hasQuote && strings.HasPrefix(strings.TrimLeft(cell, " \t"), `"`) {
			return s.splitQuoted(l, most, separator)
		}
		s.cells = append(s.cells, cell)
	}
	l.cells = s.cells
	return l
}

func countCells(text string, separator byte) int {
	count, quoted := 1, false
	for i := range len(text) {
		if quoted = quoted != (text[i] == '"'); !quoted && text[i] == separator {
			count++
		}
	}
	return count
}

func tooWide() *fault {
	return faultf("put each record on a line of its own", "this row has more cells than the limit of %d", maxKeys).final()
}

func (s *splitter) splitQuoted(l line, most int, separator byte) line {
	if s.quotes == nil {
		s.buffer = bufio.NewReader(s)
		s.quotes = csv.NewReader(s.buffer)
		s.quotes.FieldsPerRecord, s.quotes.ReuseRecord = -1, true
	}
	s.buffer.Reset(s)
	s.fed, s.most = l.start, max(most, l.end)
	s.quotes.Comma, s.quotes.TrimLeadingSpace = rune(separator), separator != '\t'
	cells, err := s.quotes.Read()
	switch {
	case err == nil:
		l.cells, l.quoted, l.end = cells, true, min(s.fed-1, len(s.in.rest()))
	case errors.Is(err, csv.ErrBareQuote):
		l.fault = faultf(`put the whole cell in quotes, and write "" for each quote in it`, "a cell of this row has a quote in its middle")
	default:
		l.fault = unclosedQuote()
	}
	return l
}

func unclosedQuote() *fault {
	return faultf(`end the cell with a quote just before the separator, and write "" for each quote in it`,
		"a quoted cell of this row is not closed, or goes on after its closing quote")
}

// Read gives encoding/csv no more than a line at a time, ended by LF, so that what it has had is the record.
func (s *splitter) Read(p []byte) (int, error) {
	if s.fed > s.most || !s.in.has(s.fed) && s.fed > len(s.in.rest()) {
		return 0, io.EOF
	}
	if s.fed > 0 && s.in.has(s.fed) && string(s.in.rest()[s.fed-1:s.fed+1]) == "\r\n" {
		s.fed++
	}
	n := 0
	for ; n < len(p); n++ {
		s.fed++
		if !s.in.has(s.fed-1) || isLineEnd(s.in.rest()[s.fed-1]) {
			p[n] = '\n'
			return n + 1, nil
		}
		p[n] = s.in.rest()[s.fed-1]
	}
	return n, nil
}
