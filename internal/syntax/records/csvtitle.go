package records

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rdfstream/rsp/internal/diag"
)

// missingWords are what programs write for a missing value.
var missingWords = []string{"n/a", "#n/a", "na", "nan", "null", "none", "missing", "unknown"}

// isWord reports whether a trimmed cell is more likely a heading than a number that is missing.
func isWord(cell string) bool {
	return strings.ContainsFunc(cell, unicode.IsLetter) && !isTyped(cell) && !slices.Contains(missingWords, strings.ToLower(cell))
}

// isPeriod reports whether a typed cell is a year or a date.
func isPeriod(cell string) bool {
	if n, ok := scanNumeral(cell); ok {
		return n.whole == cell && len(cell) == 4 && "1900" <= cell && cell <= "2100"
	}
	return new(moment).scan(cell, true)
}

// A suspicion watches the first records for the real header, in case a title as wide as it has been taken for it.
type suspicion struct {
	left int // how many more records to watch
	// header and previous are the lines of the header and of the end of the latest row, and named counts the headings that the program uses.
	header, previous, named int
	// suspect is the place of the latest record if it could be a header.
	suspect   diag.Pos
	hasValues bool
}

// suspectHeader warns of a record of words that has numbers or dates directly below it and either none or an
// empty row above it, or that is the first and follows an empty row.
func (r *csvReader) suspectHeader() {
	s, c, at := &r.top, r.describe(&r.line, r.separator), r.in.at
	apart := at.Line > s.previous+1
	could := c.wordy && c.width == len(r.columns) && c.named >= s.named && (apart || !s.hasValues)
	if could && apart && s.left == maxTitle {
		s.suspect = at
	} else if c.typed == 0 || s.suspect.Line == 0 {
		if s.suspect = (diag.Pos{}); could {
			s.suspect = at
		}
		s.left, s.previous, s.hasValues = s.left-1, r.in.pos(c.end).Line, s.hasValues || c.typed > 0
		return
	}
	s.left = 0
	r.warn(faultf("if it is the header, remove the lines above it", "this row looks like a header, but is read as a record, since line %d is taken as the header", s.header), s.suspect)
}
