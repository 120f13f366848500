package xsd

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/term"
)

// A moment is a dateTime, a date or a time. Its seconds count in UTC from 1970:
// to the start of a date, and to a time on the first day of that year. One with
// no zone counts as if it were in UTC.

const (
	secondsPerDay = 24 * 60 * 60
	maxYear       = 999_999_999
	maxYearDigits = 9
	maxZone       = 14 * 60       // minutes east or west of UTC
	noZone        = math.MinInt16 // in place of a zone's minutes
)

// DateTime returns the xsd:dateTime of t, in UTC.
func DateTime(t time.Time) Value { return moment(term.DateTime, t.UTC(), 0) }

// moment returns the part that kind keeps of a clock's reading, which is given as if in UTC.
func moment(kind term.Tag, reading time.Time, zone int16) Value {
	if year := reading.Year(); year < -maxYear || year > maxYear {
		return Value{}
	}
	v := newValue(kind, reading.Unix(), zone)
	v.nanos = int32(reading.Nanosecond())
	ofDay := (v.n%secondsPerDay + secondsPerDay) % secondsPerDay
	switch kind {
	case term.Date:
		v.n, v.nanos = v.n-ofDay, 0
	case term.Time:
		v.n = ofDay
	}
	v.n -= v.offset()
	return v
}

func (v Value) isMoment() bool { return term.DateTime <= v.kind && v.kind <= term.Time }

// offset returns the seconds by which a moment's zone is ahead of UTC.
func (v Value) offset() int64 {
	if v.extra == noZone {
		return 0
	}
	return int64(v.extra) * 60
}

// Reading returns what the calendar and clock of a dateTime, date or time show
// in its own zone, as the fields of a time in UTC.
func (v Value) Reading() time.Time { return time.Unix(v.n+v.offset(), int64(v.nanos)).UTC() }

// Seconds returns the seconds on the clock of a dateTime, date or time, as an xsd:decimal.
func (v Value) Seconds() Value {
	return newValue(term.Decimal, int64(v.Reading().Second())*nanosPerSecond+int64(v.nanos), nanoDigits)
}

// Timezone returns the zone of a dateTime, date or time as an xsd:dayTimeDuration, if it has one.
func Timezone(v Value) Value {
	if !v.isMoment() || v.extra == noZone {
		return Value{}
	}
	return newValue(term.DayTimeDuration, v.offset(), 0)
}

// TZ returns the zone of a dateTime, date or time as a string, which is empty if it has none.
func TZ(v Value) Value {
	if !v.isMoment() {
		return Value{}
	}
	return String(string(appendZone(nil, v.extra)))
}

// shift returns the moment v plus the duration d.
func (v Value) shift(d Value) Value {
	if v.kind == term.Time && d.kind == term.YearMonthDuration {
		return Value{}
	}
	by := d.duration()
	if v.kind == term.Time {
		by.months, by.seconds = 0, by.seconds%secondsPerDay
	}
	return moment(v.kind, by.after(v.Reading()), v.extra)
}

func daysIn(year int, month time.Month) int {
	switch {
	case month != time.February:
		return 30 + int((month+month/8)%2)
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	default:
		return 28
	}
}

func parseMoment(kind term.Tag, text string) Value {
	s := fieldScanner{rest: text, ok: true}
	year, month, day := 1970, time.January, 1
	var clock span
	if kind != term.Time {
		year, month, day = s.date()
	}
	if kind != term.Date {
		if kind != term.Time {
			s.expect('T')
		}
		clock = s.clock()
	}
	zone := s.zone()
	if !s.ok || s.rest != "" || kind == term.DateTimeStamp && zone == noZone {
		return Value{}
	}
	if kind == term.DateTimeStamp {
		kind = term.DateTime
	}
	return moment(kind, time.Date(year, month, day, 0, 0, int(clock.seconds), int(clock.nanos), time.UTC), zone)
}

// A fieldScanner reads the parts of a moment. After a mismatch, ok stays false.
type fieldScanner struct {
	rest string
	ok   bool
}

func (s *fieldScanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *fieldScanner) require(condition bool) { s.ok = s.ok && condition }

func (s *fieldScanner) expect(c byte) { s.require(s.accept(c)) }

func (s *fieldScanner) digits() (digits string) {
	digits, s.rest = cutDigits(s.rest)
	return digits
}

// field reads two digits.
func (s *fieldScanner) field(least, most int) int {
	digits := s.digits()
	n := int(accumulate(0, digits))
	s.require(len(digits) == 2 && least <= n && n <= most)
	return n
}

func (s *fieldScanner) date() (year int, month time.Month, day int) {
	negative := s.accept('-')
	digits := s.digits()
	s.require(len(digits) == 4 || len(digits) > 4 && len(digits) <= maxYearDigits && digits[0] != '0')
	if year = int(accumulate(0, digits)); negative {
		year = -year
	}
	s.expect('-')
	month = time.Month(s.field(1, 12))
	s.expect('-')
	return year, month, s.field(1, daysIn(year, month))
}

func (s *fieldScanner) clock() span {
	hour := s.field(0, 24)
	s.expect(':')
	minute := s.field(0, 59)
	s.expect(':')
	second := s.field(0, 59)
	fraction := ""
	if s.accept('.') {
		fraction = s.digits()
		s.require(fraction != "")
	}
	s.require(hour < 24 || minute == 0 && second == 0 && strings.Trim(fraction, "0") == "")
	return span{int64(hour*3600 + minute*60 + second), nanosOf(fraction)}
}

func (s *fieldScanner) zone() int16 {
	if s.rest == "" {
		return noZone
	}
	if s.accept('Z') {
		return 0
	}
	west := s.accept('-')
	s.require(west || s.accept('+'))
	minutes := s.field(0, 14) * 60
	s.expect(':')
	minutes += s.field(0, 59)
	s.require(minutes <= maxZone)
	if west {
		minutes = -minutes
	}
	return int16(minutes)
}

func (v Value) appendMoment(dst []byte) []byte {
	reading := v.Reading()
	if v.kind != term.Time {
		year, month, day := reading.Date()
		if year < 0 {
			dst, year = append(dst, '-'), -year
		}
		if year < 1000 {
			dst = appendField(dst, year/100)
		} else {
			dst = strconv.AppendInt(dst, int64(year/100), 10)
		}
		dst = appendField(dst, year%100)
		dst = appendField(append(dst, '-'), int(month))
		dst = appendField(append(dst, '-'), day)
	}
	if v.kind == term.DateTime {
		dst = append(dst, 'T')
	}
	if v.kind != term.Date {
		dst = appendFraction(reading.AppendFormat(dst, time.TimeOnly), int64(v.nanos), nanosPerSecond)
	}
	return appendZone(dst, v.extra)
}

func appendField(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendZone(dst []byte, zone int16) []byte {
	switch {
	case zone == noZone:
		return dst
	case zone == 0:
		return append(dst, 'Z')
	case zone < 0:
		dst, zone = append(dst, '-'), -zone
	default:
		dst = append(dst, '+')
	}
	return appendField(append(appendField(dst, int(zone/60)), ':'), int(zone%60))
}
