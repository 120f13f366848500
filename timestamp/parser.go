package timestamp

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A Parser reads times from terms. The zero Parser takes times without a zone
// to be in UTC, and takes no integer for a time.
type Parser struct {
	// Zone applies to times that state none; nil means UTC. A local time that
	// the zone skips or repeats when its clocks change is read with the offset
	// in force before the change, and counts as a slip.
	Zone *time.Location
	// Unit is what integers count since 1970. Unless it is positive, integers are not times.
	Unit time.Duration
}

// A Reading is a time and what its spelling showed.
type Reading struct {
	Interval
	// Zoned says that the time, at each bound that is given, states its time zone.
	Zoned bool
	// Integer says that the time, at each bound that is given, is an integer.
	Integer bool
	// Slip describes the first mistake that was read all the same, or is empty.
	// It does not mention the value, so equal slips can share one warning.
	// It is for people to read, and its wording may change.
	Slip string
}

// A point is an instant together with the offset it was written in, which
// decides the calendar on which days and months are added to it. With no more
// than four fields, the compiler keeps it in registers.
type point struct {
	at       Instant
	offset   int32 // seconds east of UTC, if zoned
	spelling spelling
	slip     string
}

type spelling uint8

const (
	asLocal spelling = iota
	asZoned
	asInteger
)

// setInstant fills r in place, which spares the hot path a copy.
func (r *Reading) setInstant(t point) {
	r.Begin, r.End = t.at, t.at
	r.Zoned, r.Integer, r.Slip = t.spelling == asZoned, t.spelling == asInteger, t.slip
}

// Parse reads object as a time. A literal is an instant: an xsd:dateTime,
// xsd:dateTimeStamp or xsd:date, a string in one of their forms or, if p has a
// Unit, an integer. A date is the start of its day. An IRI or a blank node is
// looked up in about as an OWL-Time instant or interval. Parse keeps no part of
// its arguments, not even in an error.
//
// An error quotes the value and offers a remedy. It wraps [ErrNotTime] if the
// term is no time at all, and not if it is a malformed one.
func (p Parser) Parse(object rdf.Term, about []rdf.Triple) (r Reading, err error) {
	if object.Kind() != rdf.KindLiteral {
		return p.described(node{object, about})
	}
	t, err := p.literal(object.Value(), object.Datatype())
	r.setInstant(t)
	return r, err
}

func (p Parser) literal(text, datatype string) (point, error) {
	switch datatype {
	case term.XSD + "dateTime":
		return p.dateTime(text, formDateTime)
	case term.XSD + "dateTimeStamp":
		return p.dateTime(text, formStamp)
	case term.XSD + "date":
		return p.dateTime(text, formDate)
	case term.XSD + "string":
		return p.plain(text)
	}
	name, inXSD := strings.CutPrefix(datatype, term.XSD)
	switch {
	case datatype == term.RDF+"langString":
		return point{}, notTime(text, ", since it has a language tag", writeDateTime)
	case inXSD && isInteger(name):
		return p.integer(text)
	case p.Unit > 0 && inXSD && (name == "decimal" || name == "double" || name == "float"):
		return point{}, malformed(text, "is a number but not an xsd:integer", "write a whole number of the time unit, or an xsd:dateTime")
	case namesTime(datatype):
		t, err := p.dateTime(text, formAny)
		t.slip = slipDatatype
		return t, err
	default:
		return point{}, notTime(text, ", since its datatype is none that times have", writeDateTime)
	}
}

func (p Parser) plain(text string) (point, error) {
	if trimmed := strings.Trim(text, spaces); trimmed == "" || !isDigit(trimmed[0]) {
		return point{}, notTime(text, "", writeDateTime)
	}
	var c civil
	if c.scan(text) {
		return p.resolve(&c, text, formAny)
	}
	if datelike.MatchString(text) {
		return point{}, unreadable(text)
	}
	return point{}, notTime(text, "", writeDateTime+", or give a number the datatype xsd:integer")
}

// namesTime recognises a misspelt or borrowed datatype, such as xsd:datetime or schema:Date.
func namesTime(datatype string) bool {
	name := datatype[strings.LastIndexAny(datatype, "#/:")+1:]
	return strings.EqualFold(name, "dateTime") || strings.EqualFold(name, "dateTimeStamp") || strings.EqualFold(name, "date")
}

func isInteger(xsdName string) bool {
	switch xsdName {
	case "integer", "long", "int", "short", "byte",
		"unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte",
		"nonNegativeInteger", "positiveInteger", "nonPositiveInteger", "negativeInteger":
		return true
	default:
		return false
	}
}

func (p Parser) integer(text string) (point, error) {
	if p.Unit <= 0 {
		return point{}, notTime(text, " unless its predicate is named as the timestamp", "name the predicate with --timestamp")
	}
	digits := strings.Trim(text, spaces)
	n, err := strconv.ParseInt(digits, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return point{}, malformed(text, "is not a valid integer", "write digits only")
	}
	most := math.MaxInt64 / int64(p.Unit)
	t := point{at: Instant(n * int64(p.Unit)), spelling: asInteger}
	if err != nil || n > most || n < -most || t.at < firstSecond*1e9 || t.at >= (lastSecond+1)*1e9 {
		return point{}, beyondLimit(text, "it was counted in units of "+p.Unit.String()+", so give the right unit with --time-unit")
	}
	if len(digits) != len(text) {
		t.slip = slipSpaces
	}
	return t, nil
}

// zone returns the zone on whose calendar t was written.
func (p Parser) zone(t point) *time.Location {
	if t.spelling != asLocal {
		return time.FixedZone("", int(t.offset))
	}
	return cmp.Or(p.Zone, time.UTC)
}
