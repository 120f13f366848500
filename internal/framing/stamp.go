package framing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/timestamp"
)

// A stamp is the statement that times a unit on one track.
type stamp struct {
	statement
	track   int
	reading timestamp.Reading
	// read is false until the statements that describe the time have been seen.
	read bool
}

const owlTime = "http://www.w3.org/2006/time#"

func (p *predicate) leadsToTime() bool { return p.times || strings.HasPrefix(p.key.Value(), owlTime) }

func (f *Framer) stamp(s statement) error {
	for i, t := range f.tracks {
		if t.path[0] != s.predicate.key {
			continue
		}
		next := stamp{statement: s, track: i}
		if s.object.IsLiteral() {
			if err := f.resolve(&next, nil); err != nil {
				return err
			}
		}
		f.unit.stamps = append(f.unit.stamps, next)
	}
	return nil
}

// resolve reads a stamp's time, which statements may describe.
func (f *Framer) resolve(s *stamp, statements []statement) error {
	if s.read {
		return nil
	}
	parser := f.tracks[s.track].parser
	reading, err := parser.Parse(s.object.Term(), decode(statements))
	if err != nil {
		placed := f.errorAt(s.objectPos, err.Error(), "")
		if cause, ok := errors.AsType[*diag.Error](err); ok {
			placed.Cause, placed.Remedy = cause.Cause, cause.Remedy
		}
		return placed
	}
	s.reading, s.read = reading, true
	if reading.Slip != "" && !f.warned[reading.Slip] {
		f.warn(reading.Slip, f.errorAt(s.objectPos,
			fmt.Sprintf("read %s as %s: %s", show(s.object), reading.Interval, reading.Slip), "others like it are read in the same way"))
	}
	if reading.Integer && f.options.Unit == 0 && looksLikeSeconds(reading.Begin) && !f.warned["seconds"] {
		f.warn("seconds", f.errorAt(s.objectPos,
			fmt.Sprintf("%s is read as milliseconds, which is %s, but looks like seconds", s.object.Value(), reading.Begin),
			"if it is, pass --time-unit s"))
	}
	return nil
}

// looksLikeSeconds reports whether a time in milliseconds would, in seconds, lie in this century.
func looksLikeSeconds(t timestamp.Instant) bool {
	count := time.Duration(t).Milliseconds()
	return 946_684_800 <= count && count < 4_102_444_800
}

func decode(statements []statement) []rdf.Triple {
	var triples []rdf.Triple
	for i := range statements {
		triples = append(triples, statements[i].triple().Decode())
	}
	return triples
}

func (f *Framer) timed(s stamp) *Element {
	f.element = Element{Track: s.track, Predicate: s.predicate.key, Time: s.reading.Interval, Zoned: s.reading.Zoned, Pos: s.objectPos}
	if s.reading.Integer {
		f.element.Unit = f.tracks[s.track].parser.Unit
	}
	return &f.element
}

// timePredicates returns the predicates that give a subject a time, even a malformed one. With no subject, any counts.
func (f *Framer) timePredicates(subject term.Key, statements []statement) []term.Key {
	var found []term.Key
	var triples []rdf.Triple
	for _, s := range statements {
		if subject != "" && s.subject != subject || slices.Contains(found, s.predicate.key) {
			continue
		}
		if !s.object.IsLiteral() && subject != "" && triples == nil {
			triples = decode(statements)
		}
		if _, err := (timestamp.Parser{}).Parse(s.object.Term(), triples); !errors.Is(err, timestamp.ErrNotTime) {
			found = append(found, s.predicate.key)
		}
	}
	return found
}

var wellKnown = write.NewPrefixes(term.WellKnown())

// show writes a term for a message. A blank node loses the scope that its reader gave it.
func show(key term.Key) string {
	switch key.Tag() {
	case term.IRI:
		return wellKnown.IRI(key.Value())
	case term.Blank:
		if _, label, ok := strings.Cut(key.Value(), "_"); ok {
			return "_:" + label
		}
		return "[]"
	default:
		return diag.Quote(key.Value())
	}
}
