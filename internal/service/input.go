package service

import (
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stored"
	streams "github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// An input feeds one stream's entries to a network. In a last stage it has a part's shares, and no [network.Input].
type input struct {
	*network.Input
	stored.Reading
	name string
	// waiting says whether the last stage needs more of it.
	waiting func() bool
	slice
	rules *intake.Rules
	// source is nil while the stream does not exist. last is its last entry, when the run looked.
	source source
	last   uint64
	ahead  journal.Ahead
	// cut is where the next change to the static data takes effect.
	cut uint64
	// latest is the latest end of an element that has been accepted since the run began.
	latest timestamp.Instant

	shape   *row.Shape
	triples []term.Triple // room for those that the network wants
}

func (r *run) openInputs(saved map[string]stored.Reading) error {
	if r.gathers() {
		for part := range r.def.Parts {
			name := partName(part)
			r.inputs = append(r.inputs, &input{Reading: saved[name], name: name, cut: undecided, waiting: func() bool { return r.net.Waiting(part) }})
		}
		r.net.Malformed = func(_ string, reason *diag.Error) error { return r.inputs[0].skip(reason) }
		return nil
	}
	for _, of := range r.net.Inputs {
		in := &input{Input: of, Reading: saved[of.Stream], name: of.Stream, slice: r.sliceOf(of.Stream), cut: undecided, latest: timestamp.Min}
		if err := in.open(); err != nil {
			return err
		}
		r.inputs = append(r.inputs, in)
	}
	return nil
}

func (in *input) String() string {
	if in.Input == nil {
		return "partition " + in.name[1:]
	}
	return "stream " + diag.Quote(in.name)
}

// frontier is least for the input that the run most needs more of.
func (in *input) frontier() timestamp.Instant {
	switch {
	case in.Input != nil:
		return in.Frontier()
	case in.waiting():
		return timestamp.Min
	default:
		return timestamp.Max
	}
}

func (in *input) newest() timestamp.Instant {
	if in.Input == nil {
		return timestamp.Min
	}
	return in.Newest()
}

func (in *input) open() error {
	in.Trail = slices.Clone(in.Trail)
	// The stream has judged the times that it knows of. What is out of place by the query's own can only be left out here.
	in.Late = func(_ *framing.Element, reason *diag.Error) error {
		remedy := `name this timestamp in the stream's settings, so that such posts are refused, or raise its "lateness"`
		if in.rules == madeRules {
			remedy = "the query that makes this stream had promised a later time; sort its rows by this timestamp, or if it was replaced, delete and register it instead"
		}
		return in.skip(&diag.Error{Cause: reason.Cause, Remedy: remedy})
	}
	in.LateRecord = func(_ row.Row, reason *diag.Error) error { return in.Late(nil, reason) }
	in.Malformed = func(_ row.Row, reason *diag.Error) error { return in.skip(reason) }
	return in.follow(in.Settings)
}

const keptReasons = 10

func (in *input) skip(reason *diag.Error) error {
	if reason.File == "" {
		reason.Pos = diag.Pos{} // a place in some post
	}
	in.Skipped, in.Reasons = in.Skipped+1, append(slices.Clip(in.Reasons[max(0, len(in.Reasons)+1-keptReasons):]), *reason)
	return nil
}

// follow takes up a stream's settings.
func (in *input) follow(settings string) (err error) {
	if in.rules, err = rulesOf(settings); err == nil {
		in.Settings, in.Zone, in.Unit = settings, in.rules.Zone, in.rules.Unit
		in.SetPolicy(in.rules.Policy)
	}
	return err
}

func (in *input) take(d *delivery) error {
	err := checkKind(in.Stream, d.kind, kindOf(in.Records == nil))
	if err == nil && d.settings != in.Settings {
		err = in.follow(d.settings)
	}
	for i := 0; i < len(d.batches) && err == nil; i++ {
		err = in.takeBatch(&d.batches[i])
	}
	return err
}

func (in *input) takeBatch(b *stored.Batch) (err error) {
	ceiling := b.Arrival.Add(in.rules.MaxFuture)
	if in.Count == 0 {
		err = in.pushAll(b.Graphs, b.Records, ceiling)
	} else if own, doubts := in.of(b, in.rules); len(own.Parts) > 0 {
		graphs, records, positions := own.Own(in.Part)
		for _, doubt := range doubts {
			_ = in.skip(doubt) // it only counts
		}
		err = in.Batch(own.Outline, positions, func() error { return in.pushAll(graphs, records, ceiling) })
	}
	switch {
	case err != nil:
		return err
	case b.Silence > 0:
		return in.Idle(b.Heartbeat, b.Silence)
	case b.Heartbeat != timestamp.Min:
		return in.Advance(b.Heartbeat)
	default:
		return nil
	}
}

func (in *input) pushAll(graphs [][]framing.Element, records []row.Row, ceiling timestamp.Instant) error {
	for _, g := range graphs {
		for track := range in.Tracks {
			if err := in.push(g, track, ceiling); err != nil {
				return err
			}
		}
	}
	in.Ceiling = ceiling
	for _, record := range records {
		if record.Shape != in.shape {
			in.shape = record.Shape
			for name := range slices.Values(record.Shape.Names()) {
				if !row.Hidden(name) {
					in.Records.Saw(name)
				}
			}
		}
		if err := in.PushRecord(record); err != nil {
			return err
		}
	}
	return nil
}

// timed returns a graph's element on a track, or nil.
func timed(g streams.Graph, track framing.Track, rules *intake.Rules) (*framing.Element, error) {
	if len(track) > 0 {
		return rules.Retime(g, track[0])
	}
	if e := g.Followed(); e.Track == 0 {
		return e, nil
	}
	return nil, nil
}

func (in *input) push(g []framing.Element, track int, ceiling timestamp.Instant) error {
	found, err := timed(g, in.Tracks[track], in.rules)
	if reason, ok := errors.AsType[*diag.Error](err); ok {
		return in.skip(reason)
	}
	if found == nil {
		return err
	}
	if in.Ceiling = ceiling; len(in.Tracks[track]) == 0 {
		in.Ceiling = 0 // the stream has judged it, by its beginning
	}
	e := *found
	e.Track, e.About, e.Graph = track, in.wanted(e.About), in.wanted(e.Graph)
	accepted := in.Elements
	if err = in.Push(&e); in.Elements > accepted {
		in.latest = max(in.latest, found.Time.End)
	}
	return err
}

// wanted returns the triples that can matter to the program.
func (in *input) wanted(triples []term.Triple) []term.Triple {
	if in.Reads.All {
		return triples
	}
	if cap(in.triples) < len(triples) {
		in.triples = make([]term.Triple, 0, max(len(triples), 256))
	}
	kept := in.triples
	for _, t := range triples {
		if in.Reads.Wants(t.Predicate) {
			kept = append(kept, t)
		}
	}
	in.triples = kept[len(kept):]
	return slices.Clip(kept)
}
