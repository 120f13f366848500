package lexical

import "strings"

// A Duration is the parts of an ISO 8601 duration as they are written. Each amount is digits,
// or empty if it is left out. Only Seconds may have a point, with digits on at least one side.
type Duration struct {
	Negative                   bool
	Years, Months, Weeks, Days string
	Hours, Minutes, Seconds    string
}

// ScanDuration reports whether all of text is an xsd:duration, or would be but for its weeks.
// What the amounts come to, and how large they may be, is left to the caller.
func ScanDuration(text string) (d Duration, ok bool) {
	text, d.Negative = strings.CutPrefix(text, "-")
	if text, ok = strings.CutPrefix(text, "P"); !ok || text == "" {
		return d, false
	}
	d.Years, text = cutAmount(text, 'Y')
	d.Months, text = cutAmount(text, 'M')
	d.Weeks, text = cutAmount(text, 'W')
	d.Days, text = cutAmount(text, 'D')
	if len(text) > 1 && text[0] == 'T' {
		d.Hours, text = cutAmount(text[1:], 'H')
		d.Minutes, text = cutAmount(text, 'M')
		d.Seconds, text = cutAmount(text, 'S')
	}
	return d, text == ""
}

// cutAmount cuts a number and its unit from the start of text, if they are there.
func cutAmount(text string, unit byte) (amount, rest string) {
	end := digitsEnd(text, 0)
	if unit == 'S' && end < len(text) && text[end] == '.' {
		end = digitsEnd(text, end+1)
	}
	if end == 0 || end == len(text) || text[end] != unit || text[:end] == "." {
		return "", text
	}
	return text[:end], text[end+1:]
}

func digitsEnd(text string, i int) int {
	for i < len(text) && isDigit(rune(text[i])) {
		i++
	}
	return i
}
