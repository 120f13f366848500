package framing

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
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

// stampWith returns the unit's stamp whose track is just this predicate, or nil.
func (f *Framer) stampWith(p *predicate) *stamp {
	for i := range f.unit.stamps {
		if s := &f.unit.stamps[i]; s.predicate.key == p.key && p.times && len(f.tracks[s.track].path) == 1 {
			return s
		}
	}
	return nil
}

func (u *unit) stamped(track int) bool {
	return slices.ContainsFunc(u.stamps, func(s stamp) bool { return s.track == track })
}

// stamp notes a statement about the unit's name with which some tracks start.
func (f *Framer) stamp(s statement) error {
	for i, t := range f.tracks {
		if t.path[0] != s.predicate.key || f.unit.stamped(i) {
			continue
		}
		next := stamp{statement: s, track: i}
		if s.object.IsLiteral() && len(t.path) == 1 {
			if err := f.spoil(f.resolve(&next, nil)); err != nil {
				return err
			}
		}
		f.unit.stamps = append(f.unit.stamps, next)
	}
	return nil
}

func (f *Framer) stampArrival(pos diag.Pos) {
	for i, t := range f.tracks {
		if t.path[0] == Arrival {
			now := f.options.Now()
			s := statement{f.unit.name, term.Make(term.DateTime, now.String()), f.predicate(term.Bytes(term.GeneratedAtTime)), pos, pos}
			f.unit.stamps = append(f.unit.stamps, stamp{s, i, timestamp.Reading{Interval: timestamp.At(now), Zoned: true}, true})
		}
	}
}

// search follows a track through statements, from a subject or, if that is empty, from any.
// The stamp is not read if it leads nowhere. It is an error if it leads to different times.
func (f *Framer) search(track int, subject term.Key, statements []statement) (stamp, error) {
	var ends []statement
	for step, predicate := range f.tracks[track].path {
		from := map[term.Key]bool{subject: step == 0}
		for _, s := range ends {
			from[s.object] = true
		}
		ends = nil
		for _, s := range statements {
			if s.predicate.key == predicate && (from[s.subject] || step == 0 && subject == "") {
				ends = append(ends, s)
			}
		}
	}
	var found stamp
	for _, s := range ends {
		next := stamp{statement: s, track: track}
		if next.subject = f.unit.name; found.read && s.object == found.object {
			continue
		}
		if err := f.resolve(&next, statements); err != nil {
			return next, err
		}
		if found.read && next.reading.Interval != found.reading.Interval {
			return next, f.errorAt(s.objectPos,
				fmt.Sprintf("one element has two times by %s: %s here, and %s on line %d", f.tracks[track], next.reading.Interval, found.reading.Interval, found.objectPos.Line),
				"name a predicate or path with --timestamp that has one value in each element, or put each time in an element of its own")
		}
		found = next
	}
	return found, nil
}

func (t track) String() string {
	return strings.Join(convert(t.path, Show), "/")
}

// resolve reads a stamp's time, which statements may describe.
func (f *Framer) resolve(s *stamp, statements []statement) error {
	if s.read {
		return nil
	}
	if s.object.IsLiteral() {
		statements = nil
	}
	reading, err := f.parser(s.track).Parse(s.object.Term(), decode(statements))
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
			fmt.Sprintf("read %s as %s: %s", describeTime(s.object), reading.Interval, reading.Slip), "others like it are read in the same way"))
	}
	if reading.Integer && f.options.Unit == 0 && LooksLikeSeconds(reading.Begin) && !f.warned["seconds"] {
		f.warn("seconds", f.errorAt(s.objectPos,
			fmt.Sprintf("%s is read as milliseconds, which is %s, but looks like seconds", s.object.Value(), reading.Begin),
			"if it is, pass --time-unit s"))
	}
	return nil
}

func describeTime(object term.Key) string {
	if object.Tag() == term.Blank {
		return "this time"
	}
	return Show(object)
}

func (f *Framer) parser(track int) timestamp.Parser {
	if track < 0 {
		return timestamp.Parser{Zone: f.options.Zone}
	}
	return f.tracks[track].parser
}

// LooksLikeSeconds reports whether a time in milliseconds would, in seconds, lie in this century.
func LooksLikeSeconds(t timestamp.Instant) bool {
	count := time.Duration(t).Milliseconds()
	return 946_684_800 <= count && count < 4_102_444_800
}

func decode(statements []statement) []rdf.Triple {
	return convert(statements, func(s statement) rdf.Triple { return s.triple().Decode() })
}

func (f *Framer) timed(s stamp) *Element {
	f.element = Element{Track: s.track, Predicate: s.predicate.key, Time: s.reading.Interval, Zoned: s.reading.Zoned, Pos: s.objectPos}
	if s.reading.Integer {
		f.element.Unit = f.parser(s.track).Unit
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

// timesOfName returns the predicates among some default-graph statements that time the unit's name, followed or not.
func (f *Framer) timesOfName(about []statement) []term.Key {
	found := f.timePredicates(f.unit.name, about)
	for _, s := range about {
		if s.subject == f.unit.name && (s.predicate.times || slices.Contains(f.options.Named, s.predicate.key)) {
			found = append(found, s.predicate.key)
		}
	}
	return found
}
