package records

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/limit"
)

// What the other numbers of the column show, or else those of the file, settles what 1,234 and 1.234 mean.

// maxAhead is how many bytes of a stored input are searched for that.
const maxAhead = 8 << 20

// A foresight is what has been found by reading ahead.
type foresight struct {
	// reached is the offset in the whole input up to which lines have been looked at.
	reached      int64
	comma, point bool
}

// mark returns the decimal mark, if just one has been seen.
func (f *foresight) mark() byte {
	switch {
	case f.comma == f.point:
		return 0
	case f.comma:
		return ','
	default:
		return '.'
	}
}

func (n *numeral) ambiguous() bool {
	return len(n.fraction) == 3 && n.group == "" && n.exponent == "" && mayLeadThousands(n.whole)
}

func isAmbiguous(cell string) bool {
	if cell = trim(cell); len(cell) < len("1,234") || cell[len(cell)-4] != ',' && cell[len(cell)-4] != '.' {
		return false
	}
	n, ok := scanNumeral(cell)
	return ok && n.ambiguous()
}

// shownMark returns the decimal mark that n shows its writer to use, or 0.
func (n *numeral) shownMark() byte {
	switch {
	case n.ambiguous():
		return 0
	case n.group == ",":
		return '.'
	default:
		return n.mark
	}
}

// mayBeList reports whether n, like "1,5" between commas, says nothing about other columns.
func (r *csvReader) mayBeList(n *numeral) bool { return n.mark == ',' && r.separator == ',' }

// settle makes an ambiguous numeral what it is taken to be, and reports whether that is a number.
func (r *csvReader) settle(v *variable, n *numeral, text string) bool {
	switch mark := cmp.Or(v.mark, v.markAhead, r.mark, r.ahead.mark()); {
	case mark == n.mark:
	case mark != 0:
		r.doubt(v, takenAsThousands, text)
		n.whole, n.fraction, n.mark, n.group = n.whole+n.fraction, "", 0, string(n.mark)
	case r.separator == ';':
		r.doubt(v, takenAsFraction, text)
	case n.mark == ',':
		r.doubt(v, commaUnknown, text)
		return false
	}
	return true
}

// seekMark reads ahead until a column shows its decimal mark. No line is looked at twice.
func (r *csvReader) seekMark(v *variable) {
	v.sought = true
	start := int(max(r.ahead.reached-r.in.dropped, 0))
	for ; v.markAhead == 0 && start < maxAhead && r.in.has(start); start = r.line.end + 1 {
		r.line = r.split(start, limit.Record.Max, r.separator)
		if errors.Is(r.in.err, errTooLong) {
			r.in.err = nil // the limit counts from the start of that line, which is yet to come
			break
		}
		if !r.noteMarks() {
			break
		}
	}
	r.ahead.reached, r.line = r.in.dropped+int64(start), r.split(0, limit.Record.Max, r.separator)
}

// noteMarks notes what the current line shows. It returns false at a header that changes the columns.
func (r *csvReader) noteMarks() bool {
	width := r.line.width()
	if width > 0 && r.repeatsHeader(width) {
		return slices.EqualFunc(r.line.cells[:width], r.columns, func(cell string, v *variable) bool { return strings.EqualFold(variableName(cell), v.name) })
	}
	if width > len(r.columns) || len(r.line.cells) < len(r.columns) {
		return true
	}
	for i, v := range r.columns {
		if v.markAhead != 0 || !strings.ContainsAny(r.line.cells[i], ",.") {
			continue
		}
		if n, ok := scanNumeral(trim(r.line.cells[i])); ok {
			if v.markAhead = n.shownMark(); !r.mayBeList(&n) {
				r.ahead.comma, r.ahead.point = r.ahead.comma || v.markAhead == ',', r.ahead.point || v.markAhead == '.'
			}
		}
	}
	return true
}

func settledTooLate(v *variable) *fault {
	return faultf(writeNumber, "this number shows the decimal mark of ?%s, but too late for earlier ones, which have been kept as text", v.name)
}
