package network

import (
	"errors"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/timestamp"
)

// A part's windows get a stand-in, with a time and no content, for the elements of the other partitions.
// So all parts have the evaluations of the undivided network. Stand-ins that could change none are left out.

// elsewhere is the place of a stand-in.
var elsewhere = diag.Pos{Line: -1}

var errOutline = errors.New("network: what a part is given does not agree with the outline of its batch")

// A partInput is an input of a part.
type partInput struct {
	*Input
	// grain divides every time at which a window on the input has a bound or an evaluation. It is 0 if
	// each element counts, and negative if the input has no window of a query.
	grain time.Duration
	// count is the number of graphs or records in the whole stream before this batch.
	count int64

	// These are about the batch under way. The marks before next have been dealt with, and own is the latest that was pushed.
	outline   partition.Outline
	positions []int32
	next, own int
	unit      time.Duration
	// newest is the latest beginning of those left out. One is, if it ends in [from, to) and begins before limit.
	newest, from, to, limit timestamp.Instant

	scratch framing.Element
}

func (n *Network) grainOf(in *Input) time.Duration {
	var grain time.Duration
	windowed := false
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if !s.origins.has(in) {
			continue
		}
		for _, w := range s.Windows {
			spec := slide.SpecOf(w.Spec)
			if windowed = true; !spec.Stepped() {
				return 0
			}
			for _, d := range []time.Duration{spec.Step, spec.Range, spec.Lag, spec.Offset, time.Duration(spec.Start)} {
				for d != 0 { // Euclid
					grain, d = d, grain%d
				}
				grain = max(grain, -grain)
			}
		}
	}
	if !windowed {
		return -1
	}
	return grain
}

// Batch gives a part one batch of a partitioned stream. push is to call [Input.Push], for each track in turn, or
// [Input.PushRecord] with the partition's own graphs or records. positions has their indexes in the outline, ascending.
func (in *Input) Batch(outline partition.Outline, positions []int32, push func() error) (err error) {
	defer in.network.catch(&err)
	if in.network.err != nil || len(outline.Marks) == 0 {
		return in.network.err
	}
	p := in.part
	p.outline, p.positions, p.next, p.own = outline, positions, 0, -1
	p.unit, p.newest, p.from, p.to, p.limit = in.units[0], timestamp.Min, timestamp.Min, timestamp.Min, timestamp.Max
	if p.grain < 0 {
		p.to = timestamp.Max
	}
	defer func() { p.outline, p.positions, p.scratch = partition.Outline{}, nil, framing.Element{} }()
	if err := push(); err != nil {
		return err
	}
	if slices.ContainsFunc(p.positions, p.timed) {
		return errOutline
	}
	if err := p.catchUp(len(outline.Marks)); err != nil {
		return err
	}
	if err := p.pass(); err != nil {
		return err
	}
	p.count += int64(len(outline.Marks))
	return in.network.endRound(in)
}

// timed also holds for a position that the outline lacks.
func (p *partInput) timed(position int32) bool {
	return position < 0 || int(position) >= len(p.outline.Marks) || p.outline.Marks[position].Unit != partition.Untimed
}

// step moves on to the partition's next graph or record, past those of the others.
func (p *partInput) step() error {
	at := slices.IndexFunc(p.positions, p.timed)
	if at < 0 || int(p.positions[at]) < p.next || int(p.positions[at]) >= len(p.outline.Marks) {
		return errOutline
	}
	p.own, p.positions = int(p.positions[at]), p.positions[at+1:]
	if err := p.catchUp(p.own); err != nil {
		return err
	}
	p.next++
	return p.countIn(p.outline.Marks[p.own].Unit)
}

// place numbers the latest of the partition's own in the whole stream.
func (p *partInput) place() (line, column int32) {
	const bits = 30
	number := p.count + int64(p.own)
	return int32(number >> bits), int32(number & (1<<bits - 1))
}

func (p *partInput) element(e *framing.Element) (*framing.Element, error) {
	if e.Track == 0 {
		if err := p.step(); err != nil {
			return nil, err
		}
	}
	if p.own < 0 || p.own >= len(p.outline.Marks) || e.Time != p.outline.Marks[p.own].Interval {
		return nil, errOutline
	}
	line, column := p.place()
	p.scratch = *e
	p.scratch.Pos = diag.Pos{Line: int(line), Column: int(column)}
	return &p.scratch, nil
}

func (p *partInput) record(r *row.Row) error {
	err := p.step()
	r.Line, r.Column = p.place()
	return err
}

func (p *partInput) catchUp(until int) error {
	for ; p.next < until; p.next++ {
		switch m := &p.outline.Marks[p.next]; {
		case m.Unit == partition.Untimed:
		case m.Unit == p.unit && p.from <= m.End && m.End < p.to && m.Begin < p.limit:
			p.newest = max(p.newest, m.Begin)
		default:
			if err := p.standIn(m); err != nil {
				return err
			}
		}
	}
	return nil
}

// countIn first makes the evaluations that are due under another unit.
func (p *partInput) countIn(unit time.Duration) error {
	if unit == p.unit {
		return nil
	}
	err := p.pass()
	p.unit = unit
	return err
}

// pass moves the frontiers as the elements that were left out would have.
func (p *partInput) pass() error {
	if p.newest == timestamp.Min {
		return nil
	}
	for track := range p.units {
		p.sequence(track).Pass(p.outline.Predicate, p.newest)
		p.units[track] = p.unit
		if err := p.update(track); err != nil {
			return err
		}
	}
	p.newest = timestamp.Min
	return p.network.run()
}

func (p *partInput) standIn(m *partition.Mark) error {
	p.network.dict.Meter.Tick()
	if err := p.countIn(m.Unit); err != nil || p.grain < 0 {
		p.newest = m.Begin
		return err
	}
	for track := range p.units {
		p.scratch = framing.Element{Track: track, Predicate: p.outline.Predicate, Time: m.Interval, Unit: m.Unit, Pos: elsewhere}
		if reason := p.sequence(track).Push(&p.scratch); reason != nil {
			return errOutline
		}
		if err := p.moved(&p.scratch); err != nil {
			return err
		}
	}
	if p.grain > 0 {
		p.from, p.to = p.stretch(m.End)
		_, p.limit = p.stretch(p.Newest().Add(-p.Policy.Lateness))
		p.limit = p.limit.Add(p.Policy.Lateness)
	}
	return nil
}

// stretch returns the times [from, to) that no window tells from t. A multiple of the grain is alone, since a window may be closed on either side.
func (p *partInput) stretch(t timestamp.Instant) (from, to timestamp.Instant) {
	past := time.Duration(t) % p.grain
	if past < 0 {
		past += p.grain
	}
	if past == 0 {
		return t, t.Add(1)
	}
	return t.Add(1 - past), t.Add(p.grain - past)
}
