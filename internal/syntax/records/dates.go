package records

import (
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A moment is a date or a date-time as it was written.
type moment struct {
	year, month, day     int
	hour, minute, second int
	fraction             string
	hasClock             bool
	// zone is 0, 'Z' or the sign of the offset.
	zone                 byte
	zoneHour, zoneMinute int
	doubt                doubt
}

// AsTime returns the date, date-time or whole number that a string would be in a CSV cell, or else the string.
func AsTime(v xsd.Value) xsd.Value {
	var m moment
	switch text := trim(v.Text()); {
	case text != "" && strings.Trim(text, "0123456789") == "":
		return xsd.Parse(term.Make(term.Integer, text))
	case m.scan(text, true) && m.doubt == 0:
		return xsd.Parse(term.Key(m.appendKey(nil)))
	default:
		return v
	}
}

// addMoment adds text if it is a date or a date-time. Unless anySpelling is set, it must start as ISO 8601 has it.
func (b *builder) addMoment(v *variable, text string, anySpelling bool) bool {
	var m moment
	if !m.scan(text, anySpelling) {
		return false
	}
	if m.doubt != 0 {
		b.doubt(v, m.doubt, text)
		return false
	}
	start := len(b.text)
	b.text = m.appendKey(b.text)
	if b.Zone != nil && m.hasClock && m.zone == 0 {
		b.localize(v, &m, start, text)
	}
	b.endCell(v)
	return true
}

// localize gives an offset to the date-time whose key is at start, just as the timestamp of an element gets one.
func (b *builder) localize(v *variable, m *moment, start int, text string) {
	wall := time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second, 0, time.UTC)
	_, offset := wall.In(b.Zone).Zone() // this serves for years that no timestamp has
	whole := view(b.text[start+1:])[:len("2006-01-02T15:04:05")]
	if reading, err := (timestamp.Parser{Zone: b.Zone}).Parse(rdf.Literal(whole, term.XSD+"dateTime"), nil); err == nil {
		if offset = int(wall.Unix() - reading.End.Time().Unix()); reading.Slip != "" {
			b.doubt(v, clockChange, text)
		}
	}
	const widest = 14 * 3600
	if offset%60 != 0 || offset > widest || offset < -widest { // as before there were zones; XSD cannot write it
		local := xsd.Parse(term.Bytes(b.text[start:]).View()).Reading()
		b.text = xsd.DateTime(local.Add(-time.Duration(offset) * time.Second)).AppendKey(b.text[:start])
		return
	}
	switch {
	case offset == 0:
		m.zone = 'Z'
	case offset < 0:
		m.zone, offset = '-', -offset
	default:
		m.zone = '+'
	}
	m.zoneHour, m.zoneMinute = offset/3600, offset/60%60
	b.text = m.appendZone(b.text)
}

func (m *moment) appendKey(dst []byte) []byte {
	tag := term.Date
	if m.hasClock {
		tag = term.DateTime
	}
	dst = appendField(dst, byte(tag), m.year/100)
	dst = append(dst, byte('0'+m.year/10%10), byte('0'+m.year%10))
	dst = appendField(appendField(dst, '-', m.month), '-', m.day)
	if m.hasClock {
		dst = appendField(appendField(appendField(dst, 'T', m.hour), ':', m.minute), ':', m.second)
		if m.fraction != "" {
			dst = append(append(dst, '.'), m.fraction...)
		}
	}
	return m.appendZone(dst)
}

func (m *moment) appendZone(dst []byte) []byte {
	switch m.zone {
	case 0:
		return dst
	case 'Z':
		return append(dst, 'Z')
	default:
		return appendField(appendField(dst, m.zone, m.zoneHour), ':', m.zoneMinute)
	}
}

func appendField(dst []byte, before byte, n int) []byte {
	return append(dst, before, byte('0'+n/10), byte('0'+n%10))
}

// exists reports whether the calendar and the clock have m.
func (m *moment) exists() bool {
	endOfDay := m.hour == 24 && m.minute == 0 && m.second == 0 && strings.Trim(m.fraction, "0") == ""
	return 1 <= m.month && m.month <= 12 && 1 <= m.day &&
		(m.day <= 28 || m.day <= time.Date(m.year, time.Month(m.month)+1, 0, 0, 0, 0, 0, time.UTC).Day()) &&
		(m.hour < 24 || endOfDay) && m.minute < 60 && m.second < 60 &&
		m.zoneMinute < 60 && m.zoneHour*60+m.zoneMinute <= 14*60
}
