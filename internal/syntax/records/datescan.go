package records

import (
	"strings"
	"time"
)

// scan reports whether all of text is spelled like a date or a date-time. It has a value unless it leaves a doubt.
func (m *moment) scan(text string, anySpelling bool) bool {
	if len(text) < len("1/1/26") {
		return false
	}
	c := cursor{text}
	if len(text) >= len("2006-01-02") && text[4] == '-' && text[7] == '-' && isDigit(text[9]) {
		if !c.number(&m.year, 4, 4) || !c.accept('-') || !c.number(&m.month, 2, 2) || !c.accept('-') || !c.number(&m.day, 2, 2) {
			return false
		}
	} else if !anySpelling || !m.scanDate(&c) {
		return false
	}
	if c.rest != "" && !m.scanTime(&c) {
		return false
	}
	if m.doubt == 0 && !m.exists() {
		m.doubt = noSuchDate
	}
	return true
}

func (m *moment) scanDate(c *cursor) bool {
	if c.month(&m.month) { // Aug 1, 2014
		return c.skip(". ") && c.number(&m.day, 1, 2) && c.skip(", ") && c.number(&m.year, 4, 4)
	}
	if c.number(&m.year, 4, 4) { // 2014/8/1, but not the version 2014.8.1
		if c.accept('.') {
			return c.number(&m.month, 2, 2) && c.accept('.') && c.number(&m.day, 2, 2)
		}
		return c.skip("/-") && c.number(&m.month, 1, 2) && c.skip("/-") && c.number(&m.day, 1, 2)
	}
	if !c.number(&m.day, 1, 2) || c.rest == "" {
		return false
	}
	separator := c.rest[0]
	if !c.skip("/-. ") {
		return false
	}
	if c.month(&m.month) { // 1 Aug 2014
		return c.skip("/-., ") && m.scanYear(c)
	}
	if separator == ' ' || !c.number(&m.month, 1, 2) || !c.accept(separator) || !m.scanYear(c) {
		return false
	}
	switch {
	case m.doubt == shortYear: // 1.2.26 and 10-20-30 are other things as often as dates
		return separator == '/' || c.rest != ""
	case separator == '.': // where dates have dots, the day is first
	case m.month > 12:
		m.day, m.month = m.month, m.day
	case m.day <= 12 && m.day != m.month:
		m.doubt = dayOrMonth
	}
	return true
}

func (m *moment) scanYear(c *cursor) bool {
	if c.number(&m.year, 2, 2) {
		m.doubt = shortYear
		return true
	}
	return c.number(&m.year, 4, 4)
}

// scanTime reads all that follows a date.
func (m *moment) scanTime(c *cursor) bool {
	if m.hasClock = c.accept('T') || c.accept('t') || c.skip(", "); !m.hasClock {
		return (c.rest == "Z" || len(c.rest) == len("+01:00")) && m.scanZone(c)
	}
	if !c.number(&m.hour, 1, 2) || !c.accept(':') || !c.number(&m.minute, 2, 2) {
		return false
	}
	if c.accept(':') {
		if !c.number(&m.second, 2, 2) {
			return false
		}
		if c.accept('.') || c.accept(',') {
			if m.fraction = c.digits(); m.fraction == "" {
				return false
			}
		}
	}
	if c.rest == "" || c.rest == "Z" {
		return c.rest == "" || m.scanZone(c)
	}
	c.skip(" \u00A0\u202F")
	if afternoon := c.word("PM"); afternoon || c.word("AM") {
		if m.hour > 12 {
			return false
		}
		if m.hour %= 12; afternoon {
			m.hour += 12
		}
		c.skip(" ")
	}
	return c.rest == "" || m.scanZone(c)
}

func (m *moment) scanZone(c *cursor) bool {
	if c.word("Z") || c.word("UTC") || c.word("GMT") {
		m.zone = 'Z'
		return c.rest == ""
	}
	if m.zone = c.rest[0]; !c.accept('+') && !c.accept('-') {
		return false
	}
	if c.number(&m.zoneHour, 4, 4) {
		m.zoneHour, m.zoneMinute = m.zoneHour/100, m.zoneHour%100
		return c.rest == ""
	}
	return c.number(&m.zoneHour, 2, 2) && (!c.accept(':') || c.number(&m.zoneMinute, 2, 2)) && c.rest == ""
}

// A cursor reads a text from the left. What does not match is left unread.
type cursor struct{ rest string }

func isDigit(c byte) bool { return c-'0' <= 9 }

func (c *cursor) accept(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

// skip passes over the characters of a set, and reports whether there were any.
func (c *cursor) skip(set string) bool {
	before := len(c.rest)
	c.rest = strings.TrimLeft(c.rest, set)
	return len(c.rest) < before
}

func (c *cursor) word(word string) bool {
	if len(c.rest) < len(word) || !strings.EqualFold(c.rest[:len(word)], word) {
		return false
	}
	c.rest = c.rest[len(word):]
	return true
}

func (c *cursor) digits() (digits string) {
	i := 0
	for i < len(c.rest) && isDigit(c.rest[i]) {
		i++
	}
	digits, c.rest = c.rest[:i], c.rest[i:]
	return digits
}

// number reads a run of digits, if its length is within the bounds.
func (c *cursor) number(n *int, least, most int) bool {
	i, value := 0, 0
	for ; i < len(c.rest) && isDigit(c.rest[i]); i++ {
		value = value*10 + int(c.rest[i]-'0')
	}
	if i < least || i > most {
		return false
	}
	*n, c.rest = value, c.rest[i:]
	return true
}

// month reads an English name, or three or more of its first letters.
func (c *cursor) month(n *int) bool {
	i := 0
	for i < len(c.rest) && (c.rest[i]|' ')-'a' < 26 {
		i++
	}
	if i < 3 || i == len(c.rest) {
		return false
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); i <= len(name) && strings.EqualFold(c.rest[:i], name[:i]) {
			*n, c.rest = int(month), c.rest[i:]
			return true
		}
	}
	return false
}
