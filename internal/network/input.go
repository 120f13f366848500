package network

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An Input is a stream that the program reads.
type Input struct {
	// Stream is its IRI or plain word, and Pos where the program first names it.
	Stream string
	Pos    diag.Pos
	// Tracks has an entry for each way in which windows time its elements. The
	// empty one serves the windows without BY. An element's Track indexes it.
	Tracks []framing.Track
	// Reads says which triples can matter. The others need not be pushed.
	Reads plan.Reads

	// Policy and Late may be set before the first element. Late is told of each
	// element that is out of place, and returns nil to drop it. If Late is nil,
	// Push returns the reason, which names no file.
	Policy order.Policy
	Late   func(e *framing.Element, reason *diag.Error) error
	// Ceiling, unless it is 0, is the latest time at which an element may end. A later one is out of place. It may change at any time.
	Ceiling timestamp.Instant
	// Malformed, if set, is told of each row from this input that a box cannot use, and returns
	// nil to skip it. The reason names no file if its place is in the input.
	Malformed func(r row.Row, reason *diag.Error) error
	// Elements counts the elements or records accepted.
	Elements int

	// Records is set if the input has records, and not elements. Tracks is then empty.
	Records *pipeline.Records
	RecordOptions
	recordState

	network   *Network
	number    uint16 // from 1
	units     []time.Duration
	matches   []*Statement // that run MATCH on it
	matched   int          // their track
	logs      []*slide.Log
	sequences []*order.Sequence
	part      *partInput // nil unless the network is a part
}

func (n *Network) input(stream sparql.StreamName, records bool) (*Input, error) {
	at := slices.IndexFunc(n.Inputs, func(in *Input) bool { return in.Stream == stream.Name })
	switch {
	case at >= 0 && records != (n.Inputs[at].Records != nil):
		return nil, n.errorAt(stream.Pos,
			fmt.Sprintf("stream %s is read both as records and as RDF, here and on line %d", n.Prefixes.IRI(stream.Name), n.Inputs[at].Pos.Line),
			"make rows of RDF with FROM … MATCH { … }, or make RDF of records with CONSTRUCT")
	case at >= 0:
		return n.Inputs[at], nil
	case len(n.Inputs) == math.MaxUint16:
		return nil, n.errorAt(stream.Pos, fmt.Sprintf("the program passes the limit of %d inputs", math.MaxUint16), "merge some")
	}
	in := &Input{Stream: stream.Name, Pos: stream.Pos, network: n, number: uint16(len(n.Inputs) + 1)}
	if n.Inputs = append(n.Inputs, in); records {
		in.Records = &pipeline.Records{}
	}
	return in, nil
}

func (in *Input) addTrack() int {
	in.network.origins, in.units = append(in.network.origins, origin{in, len(in.units)}), append(in.units, unknownUnit)
	return len(in.units) - 1
}

// attach puts a cohort's i-th window on the input, and returns its track.
func (in *Input) attach(c *cohort, i int) int {
	var track framing.Track
	if by := c.declared[i].By; by != "" {
		track = framing.Track{term.Make(term.IRI, by)}
	}
	at := slices.IndexFunc(in.Tracks, func(other framing.Track) bool { return slices.Equal(other, track) })
	if at < 0 {
		at, in.Tracks, in.logs = in.addTrack(), append(in.Tracks, track), append(in.logs, slide.NewLog(in.network.dict))
	}
	for _, s := range c.statements {
		if s.Match {
			in.matches, in.matched = append(in.matches, s), at
		}
	}
	in.Reads.Include(c.open(i, in.logs[at], byGeneration(c.declared[i]) && in.stepped()))
	return at
}

func (in *Input) stepped() bool {
	return in.network.options.Stepped != nil && in.network.options.Stepped(in.Stream)
}

func (in *Input) sequence(track int) *order.Sequence {
	if in.sequences == nil {
		for range in.logs {
			in.sequences = append(in.sequences, order.New(in.Policy, in.release))
		}
		in.openLanes()
	}
	return in.sequences[track]
}

func (in *Input) release(e *framing.Element) {
	content := e.Element
	if e.AboutInGraph {
		content.About = nil // a second copy would look like a triple that two elements carry
	}
	if e.Pos == elsewhere {
		in.logs[e.Track].StandIn(e.Time.End)
	} else {
		in.logs[e.Track].Append(e.Time.End, &content)
	}
	if in.network.first = min(in.network.first, e.Time.End); e.Track == in.matched {
		for _, s := range in.matches {
			s.places.Push(e.Pos)
		}
	}
}

// Push adds an element, and makes the evaluations that it completes.
func (in *Input) Push(e *framing.Element) (err error) {
	defer in.network.catch(&err)
	if in.network.err != nil {
		return in.network.err
	}
	if in.network.dict.Meter.Tick(); in.part != nil {
		if e, err = in.part.element(e); err != nil {
			return err
		}
	}
	reason := in.tooFar("element", e.Time.End, e.Unit, e.Pos)
	if reason == nil {
		reason = in.sequence(e.Track).Push(e)
	}
	if reason != nil {
		if in.Late == nil {
			return reason
		}
		return in.Late(e, reason)
	}
	in.Elements++
	return in.moved(e)
}

// tooFar returns why a time is refused, if it is past the ceiling.
func (in *Input) tooFar(what string, t timestamp.Instant, unit time.Duration, pos diag.Pos) *diag.Error {
	if in.Ceiling == 0 || t <= in.Ceiling || in.part != nil { // all parts must take what the stream has
		return nil
	}
	return &diag.Error{
		Pos:    pos,
		Cause:  fmt.Sprintf("the %s at %s is too far ahead of the server's clock, which allows times up to %s", what, framing.Format(t, unit), framing.Format(in.Ceiling, unit)),
		Remedy: "correct the sender's clock, or the zone or unit of its times",
	}
}

// Expect announces the time of the element that will be pushed next.
func (in *Input) Expect(e *framing.Element) (err error) {
	defer in.network.catch(&err)
	if in.network.err != nil || in.tooFar("element", e.Time.End, e.Unit, e.Pos) != nil {
		return in.network.err
	}
	in.sequence(e.Track).Expect(e)
	return in.moved(e)
}

func (in *Input) moved(e *framing.Element) error {
	in.units[e.Track] = e.Unit
	if err := in.update(e.Track); err != nil {
		return err
	}
	return in.network.run()
}

// update tells a track's readers how far it has come.
func (in *Input) update(track int) error {
	if len(in.network.watched) > 0 {
		if err := in.network.checkMeetings(origin{in, track}); err != nil {
			return err
		}
	}
	switch s := in.sequences[track]; {
	case in.Records == nil:
		in.logs[track].Progress = slide.Progress{Frontier: s.Frontier(), Filled: s.Reached(), Horizon: s.Reached()}
		return nil
	case in.failure != nil:
		return in.failure
	case s.Frontier() == timestamp.Max:
		return in.timers[track].Flow.End(s.Reached())
	default:
		return in.timers[track].Flow.Advance(s.Frontier())
	}
}

// Advance promises that no element before t will come, and makes the evaluations that this completes.
func (in *Input) Advance(t timestamp.Instant) error {
	return in.advance(func(int) timestamp.Instant { return t })
}

// Idle is [Input.Advance] for a stream that has been silent for a while. Records that the
// program times in a way of its own advance to the newest such time plus the silence instead.
func (in *Input) Idle(t timestamp.Instant, silence time.Duration) error {
	return in.advance(func(track int) timestamp.Instant {
		if in.Records != nil && in.timers[track].Text != "" {
			return in.sequence(track).Newest().Add(silence - in.Policy.Lateness)
		}
		return t
	})
}

// SetPolicy changes the policy for what is pushed from now on. No frontier goes back.
func (in *Input) SetPolicy(policy order.Policy) {
	in.Policy = policy
	for _, s := range in.sequences {
		s.SetPolicy(policy)
	}
}

func (in *Input) advance(to func(track int) timestamp.Instant) (err error) {
	defer in.network.catch(&err)
	if in.network.err != nil {
		return in.network.err
	}
	moved := false
	for track := range in.units {
		s, t := in.sequence(track), to(track)
		moved = moved || t > s.Frontier()
		s.Advance(t)
		if err := in.update(track); err != nil {
			return err
		}
	}
	if err := in.network.run(); err != nil || in.part == nil || !moved {
		return err
	}
	return in.network.endRound(in)
}

// Matched reports whether a pipeline reads the input with MATCH.
func (in *Input) Matched() bool { return len(in.matches) > 0 }

// End says that the stream is over, which flushes the windows that wait only for it.
func (in *Input) End() error { return in.Advance(timestamp.Max) }

// Newest returns the latest time at which an accepted element begins, or [timestamp.Min].
func (in *Input) Newest() timestamp.Instant {
	newest := timestamp.Min
	for _, s := range in.sequences {
		newest = max(newest, s.Newest())
	}
	return newest
}

// Frontier returns the time below which nothing more can arrive.
func (in *Input) Frontier() timestamp.Instant {
	if in.sequences == nil {
		return timestamp.Min
	}
	frontier := timestamp.Max
	for _, s := range in.sequences {
		frontier = min(frontier, s.Frontier())
	}
	return frontier
}

// reached returns the time up to which the input is known to extend.
func (in *Input) reached() timestamp.Instant {
	reached := timestamp.Min
	for _, s := range in.sequences {
		reached = max(reached, s.Reached())
	}
	return reached
}
