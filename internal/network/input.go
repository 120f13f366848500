package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/plan"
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
	// Elements counts the elements accepted.
	Elements int

	network   *Network
	logs      []*slide.Log
	sequences []*order.Sequence
}

func (n *Network) input(w *sparql.Window) *Input {
	at := slices.IndexFunc(n.Inputs, func(in *Input) bool { return in.Stream == w.Stream })
	if at < 0 {
		at, n.Inputs = len(n.Inputs), append(n.Inputs, &Input{Stream: w.Stream, Pos: w.StreamPos, network: n})
	}
	return n.Inputs[at]
}

func (in *Input) attach(c *cohort, i int) {
	var track framing.Track
	if by := c.declared[i].By; by != "" {
		track = framing.Track{term.Make(term.IRI, by)}
	}
	at := slices.IndexFunc(in.Tracks, func(other framing.Track) bool { return slices.Equal(other, track) })
	if at < 0 {
		at, in.Tracks, in.logs = len(in.Tracks), append(in.Tracks, track), append(in.logs, slide.NewLog(in.network.dict))
	}
	in.Reads.Include(c.open(i, in.logs[at], slide.Spec(c.declared[i].Spec)))
}

func (in *Input) sequence(track int) *order.Sequence {
	if in.sequences == nil {
		for _, log := range in.logs {
			in.sequences = append(in.sequences, order.New(in.Policy, func(e *framing.Element) {
				content := e.Element
				if e.AboutInGraph {
					content.About = nil // a second copy would look like a triple that two elements carry
				}
				log.Append(e.Time.End, &content)
			}))
		}
	}
	return in.sequences[track]
}

// Push adds an element, and makes the evaluations that it completes.
func (in *Input) Push(e *framing.Element) error {
	if reason := in.sequence(e.Track).Push(e); reason != nil {
		if in.Late == nil {
			return reason
		}
		return in.Late(e, reason)
	}
	in.Elements++
	return in.moved(e)
}

// Expect announces the time of the element that will be pushed next.
func (in *Input) Expect(e *framing.Element) error {
	in.sequence(e.Track).Expect(e)
	return in.moved(e)
}

func (in *Input) moved(e *framing.Element) error {
	in.network.unit = e.Unit
	in.update(e.Track)
	return in.network.run()
}

func (in *Input) update(track int) {
	s := in.sequences[track]
	in.logs[track].Progress = slide.Progress{Frontier: s.Frontier(), Filled: s.Reached(), Horizon: s.Reached()}
}

// Advance promises that no element before t will come, and makes the evaluations that this completes.
func (in *Input) Advance(t timestamp.Instant) error {
	for track := range in.Tracks {
		in.sequence(track).Advance(t)
		in.update(track)
	}
	return in.network.run()
}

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
	frontier := timestamp.Max
	for _, log := range in.logs {
		frontier = min(frontier, log.Frontier)
	}
	return frontier
}
