// Package advice finds out what a document is, and how to read it as a stream.
// What it suggests, it has tried.
package advice

import (
	"errors"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/dump"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/streamio"
	"github.com/rdfstream/rsp/internal/term"
)

// An Examiner reads a document in as many ways as it takes.
type Examiner struct {
	Policy   order.Policy
	DropLate bool
	Space    dump.Space
}

// A Reading is the outcome of one way to read a document.
type Reading struct {
	Source streamio.Source
	// Flags are what it adds to the caller's way, and Gathered is set if it treats the document as a dump.
	Flags    []streamio.Flag
	Gathered bool

	stream.Census
	streamio.Found
	Warnings []*diag.Error
	// Refusal is the first element that is out of place under the policy.
	Refusal *diag.Error
	// Err is what ended the reading early.
	Err error

	ambiguous bool // the first graph has several timestamps, and none that windows follow by default
}

// A Verdict is what an examination found.
type Verdict struct {
	// Given is the reading that the caller asked for. Best is the one that loses least, or Given if none works.
	Given, Best *Reading
	// Candidates are what might time the elements. They are sought only if Given does not work.
	Candidates []*Candidate
}

// maxTried bounds the candidates that are tried, since each takes up to four readings.
const maxTried = 4

// Examine judges a source, which it may open many times. The error is a failure to read at all.
func (x Examiner) Examine(source streamio.Source) (Verdict, error) {
	given := x.read(source, nil, false)
	v := Verdict{Given: given, Best: given}
	if _, isData := errors.AsType[*diag.Error](given.Err); given.Err != nil && !isData {
		return v, given.Err
	}
	if given.Err == nil && (given.Elements > 0 || given.loss()+given.Skipped == 0) {
		return v, nil
	}
	var flags []streamio.Flag
	survey, err := look(source)
	if err != nil {
		other, with, otherSurvey := otherSyntax(source)
		if otherSurvey == nil {
			given.Err = err // a fault of syntax comes before any other
			other, with = skipping(source, nil)
			if otherSurvey, err = look(other); err != nil {
				return v, nil //nolint:nilerr // it is the verdict
			}
		}
		source, flags, survey = other, with, otherSurvey
	}
	best := x.variants(source, flags, false)
	v.Candidates = survey.ranked()
	// Other predicates are no cure for a fault in the middle of a stream.
	for _, c := range v.Candidates[:min(len(v.Candidates), maxTried)] {
		if given.Elements > 0 || best.works() && (best.loss() == 0 || survey.declared) {
			break
		}
		timed, with := source, append(slices.Clip(flags), streamio.Flag{Name: "timestamp", Value: c.String()})
		timed.Framing.Tracks = []framing.Track{c.Track}
		if c.Unit != 0 && c.Unit != time.Millisecond && source.Framing.Unit == 0 {
			timed.Framing.Unit, with = c.Unit, append(with, streamio.Flag{Name: "time-unit", Value: streamio.UnitName(c.Unit)})
		}
		if r := x.variants(timed, with, survey.graphs && c.Values == max(1, survey.messages)); r.beats(best) {
			best = r
		}
	}
	if !best.works() && !source.SkipMalformed {
		source, flags = skipping(source, flags)
		best = x.variants(source, flags, false)
	}
	if best.works() {
		v.Best = best
	}
	return v, nil
}

func skipping(source streamio.Source, flags []streamio.Flag) (streamio.Source, []streamio.Flag) {
	source.SkipMalformed = true
	return source, append(slices.Clip(flags), streamio.Flag{Name: "on-error", Value: "skip"})
}

func look(source streamio.Source) (*survey, error) {
	s := newSurvey()
	source.Document.Warn = nil
	return s, source.Statements(s, &streamio.Skips{})
}

// otherSyntax returns the source in a syntax in which it can be read, or a nil survey.
func otherSyntax(source streamio.Source) (streamio.Source, []streamio.Flag, *survey) {
	for _, name := range []string{streamio.TriG, streamio.NQuads, streamio.JSONLD, streamio.JSONLDLines} {
		other := source
		other.Format, _ = source.Format.Override(name) // these names are known
		if other.Format == source.Format {
			continue
		}
		if s, err := look(other); err == nil && s.statements > 0 {
			return other, []streamio.Flag{{Name: "input-format", Value: name}}, s
		}
	}
	return source, nil, nil
}

// variants returns the best reading with the source's timestamps. If once is set, each message or the document has just one.
func (x Examiner) variants(source streamio.Source, flags []streamio.Flag, once bool) *Reading {
	flags = slices.Clip(flags)
	plain := x.read(source, flags, false)
	if plain.works() && plain.Spoilt == 0 || source.Framing.Whole && plain.Elements == 0 {
		return plain
	}
	if once {
		whole := source
		whole.Framing.Whole = true
		if r := x.read(whole, append(flags, streamio.Flag{Name: "element", Value: "document"}), false); r.works() {
			return r
		}
	}
	lenient := flags
	if source.Framing.Static == nil && !source.Framing.SkipUntimed {
		source.Framing.Static = func([]term.Triple) error { return nil }
		lenient = append(lenient, streamio.Flag{Name: "untimed", Value: "static"})
	}
	direct := x.read(source, lenient, false)
	if plain.works() && plain.Spoilt <= direct.Spoilt {
		direct = plain
	}
	if source.Framing.Whole {
		return direct
	}
	gathered := x.read(source, lenient, true)
	if !gathered.beats(direct) {
		return direct
	}
	if gathered.Untimed == 0 {
		gathered.Flags = flags
	}
	return gathered
}

func (r *Reading) works() bool { return r.Err == nil && r.Elements > 0 }

// beats reports whether r is clearly better than a likelier reading. A few more statements in its elements are no reason to prefer it.
func (r *Reading) beats(likelier *Reading) bool {
	return r.works() && (!likelier.works() || 2*r.loss() < likelier.loss())
}

// loss counts what is in no element.
func (r *Reading) loss() int { return r.Untimed + r.Elsewhere + r.Spoilt }

func (x Examiner) read(source streamio.Source, flags []streamio.Flag, gather bool) *Reading {
	r := &Reading{Source: source, Flags: flags, Gathered: gather, Census: stream.Census{File: source.Document.File, Orders: x.Policy.Orders}}
	source.Document.Warn = func(warning *diag.Error) { r.Warnings = append(r.Warnings, warning) }
	policy := streamio.Reorderer{Policy: x.Policy, Yield: func(stream.Graph) error { return nil }, Late: func(reason *diag.Error) error {
		if reason.File = r.File; r.Refusal == nil && !x.DropLate {
			r.Refusal = reason
		}
		return nil
	}}
	count := func(g stream.Graph) error {
		if r.Elements == 0 {
			r.ambiguous = len(g) > 1 && len(source.Framing.Tracks) == 0 && g[0].Predicate != term.GeneratedAtTime
		}
		for i := range g {
			r.Add(&g[i])
		}
		lead := stream.Graph{g[0]}
		lead[0].About, lead[0].Graph = nil, nil // only its time has to be held
		return policy.Push(lead)
	}
	if gather {
		r.Found, r.Err = dump.Gather(source, x.Space, count)
	} else {
		r.Found, r.Err = source.Read(count)
	}
	return r
}
