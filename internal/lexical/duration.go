package lexical

import "strings"

// A Duration is the parts of an ISO 8601 duration as they are written. Each amount is digits,
// or empty if it is left out. Only Seconds may have a point, with digits on at least one side.
type Duration struct {
	Negative                   bool
	Years, Months, Weeks, Days string
	Hours, Minutes, Seconds    string
}

// Scan fills d, which must be zero, and reports whether all of text is an xsd:duration, or would be
// but for its weeks. What the amounts come to, and how large they may be, is left to the caller.
func (d *Duration) Scan(text string) bool {
	text, d.Negative = strings.CutPrefix(text, "-")
	if len(text) < len("P0D") || text[0] != 'P' {
		return false
	}
	const units = "YMWDHMS"
	amounts := [len(units)]*string{&d.Years, &d.Months, &d.Weeks, &d.Days, &d.Hours, &d.Minutes, &d.Seconds}
	next, last := 0, len("YMWD") // units[next:last] may still come
	for start := 1; start < len(text); next++ {
		if text[start] == 'T' && last < len(units) {
			start, next, last = start+1, last, len(units)
		}
		end := digitsEnd(text, start)
		hasPoint := end < len(text) && text[end] == '.'
		if hasPoint {
			end = digitsEnd(text, end+1)
		}
		if end == start || end == len(text) || hasPoint && (end == start+1 || text[end] != 'S') {
			return false
		}
		for next < last && units[next] != text[end] {
			next++
		}
		if next == last {
			return false
		}
		*amounts[next], start = text[start:end], end+1
	}
	return true
}

func digitsEnd(text string, i int) int {
	for i < len(text) && isDigit(rune(text[i])) {
		i++
	}
	return i
}
