package records

import (
	"strings"
	"unicode"

	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// addCell types the text of a CSV cell.
func (r *csvReader) addCell(v *variable, cell string) {
	text := trim(cell)
	switch {
	case text == "":
		r.endCell(v)
	case text[0] == '\'' && needsApostrophe(cell[strings.IndexByte(cell, '\'')+1:]):
		r.addString(v, cell[strings.IndexByte(cell, '\'')+1:])
	case r.addSpelledNumber(v, text), r.addMoment(v, text, true):
	case strings.EqualFold(text, "true"):
		r.add(v, term.Boolean, "true")
	case strings.EqualFold(text, "false"):
		r.add(v, term.Boolean, "false")
	default:
		r.addString(v, text)
	}
}

// needsApostrophe reports whether a string needs an apostrophe before it, to stay
// what it is in a CSV cell, both for a spreadsheet and for [ReadCSV], which removes it.
func needsApostrophe(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && (strings.IndexByte("=+-@#", text[0]) >= 0 || trim(text) != text || isTyped(text))
}

// isTyped reports whether a trimmed cell is spelled like something other than a string.
func isTyped(text string) bool {
	_, isNumber := scanNumeral(text)
	return isNumber || new(moment).scan(text, true) || strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func trim(cell string) string {
	if cell == "" || cell[0]-'!' < 0x7F-'!' && cell[len(cell)-1]-'!' < 0x7F-'!' {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
}

// A numeral is a number as a spreadsheet may spell it.
type numeral struct {
	negative bool
	// whole has any thousands separators in it, and exponent starts with its letter.
	whole, fraction, exponent string
	mark                      byte // before the fraction
	group                     string
}

// groupings are what may stand between thousands.
var groupings = []string{",", ".", "'", "’", " ", "\u00A0", "\u202F"}

// scanNumeral takes the lone mark of 1,234 or 1.234 to be decimal.
func scanNumeral(text string) (n numeral, ok bool) {
	c := cursor{text}
	if n.negative = c.accept('-') || c.word("−"); !n.negative {
		c.accept('+')
	}
	unsigned := c.rest
	n.whole = c.digits()
	if c.rest == "" || n.whole == "" && c.rest[0] != '.' {
		return n, n.whole != ""
	}
	if len(c.rest) >= len(",000") && mayLeadThousands(n.whole) {
		n.scanGroups(&c)
		n.whole = unsigned[:len(unsigned)-len(c.rest)]
	}
	if c.rest != "" && (c.rest[0] == '.' || c.rest[0] == ',') && c.rest[:1] != n.group {
		n.mark, c.rest = c.rest[0], c.rest[1:]
		if n.fraction = c.digits(); n.fraction == "" && c.rest == "" {
			return n, false
		}
	}
	// Without a fraction, dots and plain spaces group addresses and telephone numbers more often than thousands.
	if n.whole == "" && n.fraction == "" || n.mark == 0 && (n.group == "." || n.group == " ") {
		return n, false
	}
	n.exponent = c.rest
	return n, c.rest == "" || c.rest[0]|' ' == 'e' && write.IsNumber("0"+c.rest)
}

func mayLeadThousands(digits string) bool {
	return digits != "" && len(digits) <= 3 && digits[0] != '0'
}

func (n *numeral) scanGroups(c *cursor) {
	for _, group := range groupings {
		count, after := 0, *c
		for next := after; strings.HasPrefix(next.rest, group); after = next {
			if next.rest = next.rest[len(group):]; len(next.digits()) != 3 {
				break
			}
			count++
		}
		if lone := count == 1 && (group == "," || group == "."); count > 0 && (!lone || after.rest != "" && after.rest[0]|' ' != 'e') {
			n.group, *c = group, after
			return
		}
	}
}

// addSpelledNumber adds text if it is a number.
func (r *csvReader) addSpelledNumber(v *variable, text string) bool {
	if c := text[0]; c > '9' && c < 0x80 {
		return false
	}
	n, ok := scanNumeral(text)
	if !ok {
		return false
	}
	if shown := n.shownMark(); shown != 0 && shown != v.mark {
		if v.mark = shown; r.mayBeList(&n) {
			r.doubt(v, takenAsFraction, text)
		} else {
			r.mark = shown
		}
	} else if n.ambiguous() && !r.settle(v, &n, text) {
		return false
	}
	if n.mark == ',' || n.group != "" || text[0] >= 0x80 {
		r.scratch = n.append(r.scratch[:0])
		text = view(r.scratch)
	}
	switch {
	case n.exponent != "":
		r.addNumber(v, term.Double, text)
	case n.mark != 0:
		r.addNumber(v, term.Decimal, text)
	default:
		r.addNumber(v, term.Integer, text)
	}
	return true
}

// append spells n as XSD does.
func (n *numeral) append(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	for i := range len(n.whole) {
		if isDigit(n.whole[i]) {
			dst = append(dst, n.whole[i])
		}
	}
	if n.mark != 0 {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return append(dst, n.exponent...)
}
