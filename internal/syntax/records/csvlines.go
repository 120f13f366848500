package records

import "strings"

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
	in    *input
	cells []string
	// For a line with quotes, text has the content of the cells, which end in it at ends. starts are their offsets in the input's rest.
	text         []byte
	starts, ends []int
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
		if hasQuote && strings.HasPrefix(trim(cell), `"`) {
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

// splitQuoted differs from encoding/csv in that it passes over space on both sides of a quoted cell.
func (s *splitter) splitQuoted(l line, most int, separator byte) line {
	s.text, s.starts, s.ends = s.text[:0], s.starts[:0], s.ends[:0]
	end := l.start - 1
	for more := true; more; more = s.is(end, separator) {
		s.starts = append(s.starts, end+1)
		if end, l.fault = s.readCell(end+1, max(most, l.end), separator); l.fault != nil {
			return l
		}
		s.ends = append(s.ends, len(s.text))
	}
	s.cells = s.cells[:0]
	start := 0
	for _, end := range s.ends {
		s.cells, start = append(s.cells, view(s.text[start:end])), end
	}
	l.cells, l.quoted, l.end = s.cells, true, end
	return l
}

func (s *splitter) is(offset int, c byte) bool { return s.in.has(offset) && s.in.rest()[offset] == c }

// plain returns the text from start up to a quote, a separator or the end of the line, and the offset of that.
func (s *splitter) plain(start int, separator byte) (text string, end int) {
	for end = start; s.in.has(end); end++ {
		if c := s.in.rest()[end]; c == '"' || c == separator || isLineEnd(c) {
			break
		}
	}
	return view(s.in.rest()[start:end]), end
}

// readCell adds the content of the cell at start to the text, and returns the offset after the cell.
func (s *splitter) readCell(start, most int, separator byte) (end int, f *fault) {
	before, end := s.plain(start, separator)
	switch {
	case !s.is(end, '"'):
		s.text = append(s.text, before...)
		return end, nil
	case trim(before) != "":
		return 0, faultf(`put the whole cell in quotes, and write "" for each quote in it`, "a cell of this row has a quote in its middle")
	}
	for end++; end <= most && s.in.has(end); end++ {
		c := s.in.rest()[end]
		switch {
		case c == '"' && !s.is(end+1, '"'):
			after, end := s.plain(end+1, separator)
			if trim(after) != "" || s.is(end, '"') {
				return 0, unclosedQuote()
			}
			return end, nil
		case c == '"', c == '\r' && s.is(end+1, '\n'):
			end++
		}
		if c == '\r' {
			c = '\n'
		}
		s.text = append(s.text, c)
	}
	return 0, unclosedQuote()
}

func unclosedQuote() *fault {
	return faultf(`end the cell with a quote just before the separator, and write "" for each quote in it`,
		"a quoted cell of this row is not closed, or goes on after its closing quote")
}
