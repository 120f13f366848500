package timestamp

import "strings"

const spaces = " \t\r\n"

// A civil is the fields of a date or date-time as written, not yet checked against the calendar.
type civil struct {
	year, month, day            int
	hour, minute, second, nanos int
	offset                      int // seconds east of UTC
	hasClock, zoned             bool
	slip                        string
}

func (c *civil) note(slip string) {
	if c.slip == "" {
		c.slip = slip
	}
}

// scan fills c, and reports whether all of text has the shape of a date or a date-time.
func (c *civil) scan(text string) bool {
	if text != "" && (text[0] <= ' ' || text[len(text)-1] <= ' ') {
		text = strings.Trim(text, spaces)
		c.note(slipSpaces)
	}
	if len(text) < len("2006-01-02") || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year := twoDigits(text), twoDigits(text[2:])
	c.year, c.month, c.day = century*100+year, twoDigits(text[5:]), twoDigits(text[8:])
	if century|year|c.month|c.day < 0 {
		return false
	}
	rest := text[10:]
	if len(rest) >= len("T15:04") && rest[3] == ':' && c.scanSeparator(rest[0]) {
		if rest, c.hasClock = c.scanClock(rest[1:]); !c.hasClock {
			return false
		}
	}
	c.zoned = rest != ""
	return !c.zoned || c.scanZone(rest)
}

func (c *civil) scanSeparator(separator byte) bool {
	switch separator {
	case 'T':
	case 't':
		c.note(slipLowerCase)
	case ' ':
		c.note(slipSpaceForT)
	default:
		return false
	}
	return true
}

func (c *civil) scanClock(text string) (rest string, ok bool) {
	c.hour, c.minute, rest = twoDigits(text), twoDigits(text[3:]), text[5:]
	if len(rest) < len(":05") || rest[0] != ':' {
		c.note(slipNoSeconds)
	} else {
		c.second = twoDigits(rest[1:])
		rest = c.scanFraction(rest[3:])
	}
	return rest, c.hour|c.minute|c.second >= 0
}

func (c *civil) scanFraction(text string) (rest string) {
	if len(text) < len(".0") || text[0] != '.' && text[0] != ',' || !isDigit(text[1]) {
		return text
	}
	if text[0] == ',' {
		c.note(slipComma)
	}
	i := 1
	for weight := int(1e8); i < len(text) && isDigit(text[i]); i, weight = i+1, weight/10 {
		c.nanos += int(text[i]-'0') * weight
		if weight == 0 && text[i] != '0' {
			c.note(slipPrecision)
		}
	}
	return text[i:]
}

func (c *civil) scanZone(text string) bool {
	switch {
	case text == "Z":
		return true
	case text == "z":
		c.note(slipLowerCase)
		return true
	case len(text) == len("+07:00") && text[3] == ':':
		return c.setOffset(text[0], text[1:3], text[4:])
	case !c.hasClock: // in 2026-01-01-05, the 05 could be an hour
		return false
	}
	c.note(slipOffset)
	switch text = strings.TrimPrefix(text, " "); {
	case text == "Z" || text == "UTC" || text == "GMT":
		return true
	case len(text) == len("+07"):
		return c.setOffset(text[0], text[1:], "00")
	case len(text) == len("+0700") || len(text) == len("+07:00") && text[3] == ':':
		return c.setOffset(text[0], text[1:3], text[len(text)-2:])
	default:
		return false
	}
}

func (c *civil) setOffset(sign byte, hh, mm string) bool {
	hours, minutes := twoDigits(hh), twoDigits(mm)
	c.offset = hours*3600 + minutes*60
	if sign == '-' {
		c.offset = -c.offset
	}
	return (sign == '+' || sign == '-') && hours|minutes >= 0 && minutes < 60
}

// twoDigits returns the number that text's first two bytes spell, or -1.
func twoDigits(text string) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(tens*10 + ones)
}

func isDigit(c byte) bool { return c-'0' <= 9 }
