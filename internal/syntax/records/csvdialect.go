package records

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

// separators are in order of preference: a file with tabs or semicolons may have commas on every line too.
const separators = "\t;,|"

var separatorNames = map[byte]string{'\t': "tab", ';': "semicolon", ',': "comma", '|': "bar"}

// maxTitle is how many lines may stand above the header, not counting empty ones.
const maxTitle = 32

// declaredSeparator returns that of a line such as sep=; or else 0.
func declaredSeparator(text string) byte {
	rest, ok := strings.CutPrefix(strings.Trim(strings.TrimPrefix(text, byteOrderMark), `" `), "sep=")
	if !ok || rest == "" || separatorNames[rest[0]] == "" || strings.Trim(rest, separators) != "" {
		return 0
	}
	return rest[0]
}

// A candidate is a line near the top, as it would be if it were the header.
type candidate struct {
	start, end int
	separator  byte
	// Of its cells up to the last that is not blank, some name variables of the program, and some are not text.
	width, named, typed int
	startsTyped         bool
	first               string
	// periods counts the typed cells that are years or dates.
	periods int
	// wordy is set if each cell could be a heading: it has a letter, and is not typed or a word for a missing value. The first may be blank.
	wordy bool
	// fits is set if the next row has as many cells, or there is none.
	fits bool
}

// outranks reports whether c is the header, and the earlier line only a title.
func (c candidate) outranks(earlier candidate) bool {
	if c.width > earlier.width {
		return c.named > earlier.named || c.named == earlier.named && c.typed == 0
	}
	return earlier.named == 0 && c.named > 0 && c.typed == 0
}

// findHeader reads up to the first record. It waits for more lines only while the best header so far does not fit.
func (r *csvReader) findHeader() error {
	choices, found := r.toFirstLine()
	if !found {
		return r.failure()
	}
	best := r.examine(0, choices)
	hasValues := false // a row below the best has had numbers or dates
	for last, count := best, 0; count < maxTitle && (last == best || !r.settles(best, last)); count++ {
		start, found := r.nextRow(last.end)
		if !found {
			break
		}
		apart := r.hasGap(last.end, start) && !hasValues
		last = r.look(start, choices)
		hasValues = hasValues || last.typed > 0
		if best.fits && last.first == best.first {
			break // the header comes again, as where files have been joined
		}
		if apart = apart && last.wordy && last.named >= best.named; !apart && !last.outranks(best) {
			continue
		}
		c := r.examine(start, choices)
		if _, hasRows := r.nextRow(c.end); c.fits && c.outranks(best) && (hasRows || !best.fits) || c.named > best.named || apart && r.headsValues(c) {
			best, last, hasValues = c, c, false
		}
	}
	if err := r.failure(); err != nil && best.end == len(r.in.rest()) {
		return err
	}
	return r.adopt(best)
}

// settles reports whether the lines up to the last are reason enough to take the best for the header.
func (r *csvReader) settles(best, last candidate) bool {
	switch {
	case !best.fits || best.width == 1 && best.named == 0 && last.typed == 0:
		return false
	case !r.Stored && !r.hasRow(last.end), last.startsTyped && last.width > 1:
		return true
	default:
		return best.width > 2 && (best.named > 0 || last.typed > 0 && len(r.named) == 0)
	}
}

// hasGap reports whether an empty row lies between the end of one line and the start of another.
func (r *csvReader) hasGap(end, start int) bool {
	between := string(r.in.rest()[end:start])
	return len(between) > 1 && between != "\r\n"
}

// headsValues reports whether a row that fits c, and has numbers or dates, comes directly below it.
func (r *csvReader) headsValues(c candidate) bool {
	start, found := r.nextRow(c.end)
	return found && c.fits && !r.hasGap(c.end, start) && r.lookAt(start, c.separator).typed > 0
}

// headsPeriods reports whether c is like id,2024,2025: its typed cells are all years or dates, and those below are not.
func (r *csvReader) headsPeriods(c candidate) bool {
	if c.startsTyped || c.periods < c.typed {
		return false
	}
	start, found := r.nextRow(c.end)
	if !found {
		return false
	}
	next := r.lookAt(start, c.separator)
	return next.periods < min(next.typed, c.periods)
}

// toFirstLine drops empty lines, remarks and a sep= line, and returns the separators that the file may have.
func (r *csvReader) toFirstLine() (choices string, found bool) {
	for choices = separators; r.in.has(0); {
		end := r.in.lineEnd(0)
		if separator := declaredSeparator(view(r.in.rest()[:end])); separator != 0 {
			choices = string(separator)
		} else if !r.isVoid(0, end) {
			return choices, true
		}
		r.in.drop(max(end, 1))
	}
	return "", false
}

// isVoid reports whether a line has no record in any dialect.
func (r *csvReader) isVoid(start, end int) bool {
	text := view(r.in.rest()[start:end])
	if strings.HasPrefix(text, `"#`) {
		l := r.split(start, end, ',')
		return isRemark(&l)
	}
	return trim(strings.Trim(text, separators+`" `)) == ""
}

// nextRow returns the start of the first line after an offset that is not void.
func (r *csvReader) nextRow(end int) (start int, found bool) {
	for r.in.has(end + 1) {
		if start, end = end+1, r.in.lineEnd(end+1); !r.isVoid(start, end) {
			return start, true
		}
	}
	return 0, false
}

// hasRow reports whether a whole line with something on it has already been read after an offset.
func (r *csvReader) hasRow(end int) bool {
	return bytes.ContainsAny(bytes.TrimLeft(r.in.rest()[end:], separators+"\" \r\n"), "\r\n")
}

// lookAt describes the line at start, if it is cut at a separator.
func (r *csvReader) lookAt(start int, separator byte) candidate {
	l := r.split(start, limit.Record.Max, separator)
	return r.describe(&l, separator)
}

func (r *csvReader) describe(l *line, separator byte) candidate {
	c := candidate{start: l.start, end: l.end, separator: separator, width: l.width()}
	if l.fault != nil && l.fault.fatal {
		c.width = maxKeys + 1 // so that no other separator hides the fault
		return c
	}
	if c.width > 0 {
		c.first, c.wordy = strings.Clone(trim(l.cells[0])), true
	}
	for i, cell := range l.cells[:min(c.width, maxKeys)] {
		cell = trim(cell)
		c.wordy = c.wordy && (cell == "" && i == 0 || isWord(cell))
		switch {
		case cell == "" || len(cell) > maxKey:
		case len(r.spellings(variableName(cell))) > 0:
			c.named++
		case isTyped(cell):
			c.typed, c.startsTyped = c.typed+1, c.startsTyped || i == 0
			if isPeriod(cell) {
				c.periods++
			}
		}
	}
	return c
}

// look describes the line at start, cut into as many cells as it can be.
func (r *csvReader) look(start int, choices string) candidate {
	best := r.lookAt(start, choices[max(strings.IndexByte(choices, ','), 0)])
	for _, separator := range []byte(choices) {
		if c := r.lookAt(start, separator); c.width > best.width {
			best = c
		}
	}
	return best
}

// examine is like look, but prefers a separator that cuts the next row alike.
func (r *csvReader) examine(start int, choices string) candidate {
	widest := r.look(start, choices)
	for _, separator := range []byte(choices) {
		if c := r.lookAt(start, separator); c.width > 1 && r.fits(c) {
			c.fits = true
			return c
		}
	}
	if start, found := r.nextRow(widest.end); widest.width == 1 {
		widest.fits = !found || r.look(start, choices).width == 1
	}
	return widest
}

func (r *csvReader) fits(c candidate) bool {
	start, found := r.nextRow(c.end)
	if !found {
		return true
	}
	next := r.split(start, limit.Record.Max, c.separator)
	return next.width() <= c.width && c.width <= len(next.cells)
}

// adopt makes a candidate the header, and drops it with all above it.
func (r *csvReader) adopt(c candidate) error {
	if c.start > 0 {
		title := strings.TrimRight(string(r.in.rest()[:r.in.lineEnd(0)]), separators)
		r.warn(faultf("remove what is above the header, to be sure", "line %d is taken as the header, so the lines from %s up to it are passed over",
			r.in.pos(c.start).Line, diag.Quote(title)), r.in.at)
	}
	headless := c.named == 0 && 2*c.typed >= c.width
	if headless && r.headsPeriods(c) {
		headless = false
		r.warn(faultf("if it is a record, add a first line that names the columns", "this row is taken as the header, with its years or dates as headings"), r.in.pos(c.start))
	}
	r.separator, r.line = c.separator, r.split(c.start, limit.Record.Max, c.separator)
	text, at := r.in.rest()[c.start:r.line.end], r.in.pos(c.start)
	switch {
	case slices.Contains(text, 0):
		return r.place(faultf("save it as CSV in UTF-8 or, if it is compressed, say --input-format csv.gz",
			"the header has a zero byte, as a workbook, compressed data or UTF-16 without a byte order mark has"), at)
	case !utf8.Valid(text):
		return r.place(r.badByte(&r.line))
	case bytes.HasPrefix(text, []byte(`{"`)) || bytes.HasPrefix(text, []byte(`[{`)):
		return r.place(faultf("say --input-format jsonl", "this is JSON, not CSV"), at)
	case r.line.fault != nil:
		return r.place(r.line.fault, at)
	case c.width == 1 && bytes.Count(text, []byte(`"`))%2 == 1 && bytes.ContainsAny(text, separators):
		return r.place(unclosedQuote(), at) // which is why no separator could cut it
	case headless:
		return r.place(faultf("add a first line that names the columns", "there is no header, since this row has numbers or dates"), at)
	}
	err := r.setHeader()
	r.top = suspicion{left: maxTitle, header: at.Line, named: c.named, previous: r.in.pos(r.line.end).Line}
	r.in.drop(r.line.end)
	return err
}
