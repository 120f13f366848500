package network

import (
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A gatherer is what the last stage has beside the rest of a network. It takes the pieces in the first
// part's order, each once the other parts have sent what goes with it.
type gatherer struct {
	inputs   []*Input // of the parts
	channels []*channel
	parts    int
	// queues[0] is the first part's. Each other part has one for each channel.
	queues []box.Queue[*piece]
	bytes  int64
}

var errOutOfStep = errors.New("network: the parts have not had the same input")

func (n *Network) wireLast() {
	g := n.gatherer
	g.inputs, n.Inputs = n.Inputs, nil
	g.channels, g.parts = n.openChannels(), n.division.count
	g.queues = make([]box.Queue[*piece], 1+len(g.channels)*(g.parts-1))
	n.sorted = slices.DeleteFunc(n.sorted, func(c *cohort) bool { return n.leavesToParts(c.statements[0].Query.Query) })
}

func (g *gatherer) queue(channel, part int) *box.Queue[*piece] {
	if part == 0 {
		return &g.queues[0]
	}
	return &g.queues[channel*(g.parts-1)+part]
}

func (g *gatherer) head(channel, part int) *piece { return g.queue(channel, part).Items()[0] }

func (g *gatherer) pop(channel, part int) *piece {
	p := g.queue(channel, part).Pop()
	g.bytes -= p.bytes()
	return p
}

// fits reports whether a piece is one that a part can have sent.
func (g *gatherer) fits(p *piece) bool {
	return 0 <= p.channel && p.channel < len(g.channels) && (g.channels[p.channel].stage != nil) == (p.kind >= rowPiece) && int(p.row.Input) <= len(g.inputs)
}

// Waiting reports whether the last stage cannot go on without another share of a part.
func (n *Network) Waiting(part int) bool {
	g := n.gatherer
	if g.queues[0].Len() == 0 {
		return part == 0
	}
	return g.queue(g.head(0, 0).channel, part).Len() == 0
}

// Gather gives the last stage a part's next share, and emits the results that this completes.
func (n *Network) Gather(part int, share []byte) (err error) {
	defer n.catch(&err)
	if n.err != nil {
		return n.err
	}
	g := n.gatherer
	var pieces []piece
	if err := wire.Read(share, func(c *wire.Codec) { shareState(c, &pieces) }); err != nil {
		return err
	}
	for i := range pieces {
		if !g.fits(&pieces[i]) {
			return wire.ErrDamaged
		}
		g.queue(pieces[i].channel, part).Push(&pieces[i])
		g.bytes += pieces[i].bytes()
	}
	for g.ready() {
		n.dict.Meter.Tick()
		if err := n.takeNext(); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer) ready() bool {
	if g.queues[0].Len() == 0 {
		return false
	}
	next := g.head(0, 0)
	for part := 1; part < g.parts && next.kind != progressPiece; part++ {
		if g.queue(next.channel, part).Len() == 0 {
			return false
		}
	}
	return true
}

func (n *Network) takeNext() error {
	g := n.gatherer
	switch next := g.head(0, 0); next.kind {
	case evaluationPiece:
		return n.takeEvaluation(g.channels[next.channel])
	case progressPiece:
		ch := g.channels[next.channel]
		if ch.progress = g.pop(0, 0).progress; ch.statement.read {
			if err := ch.statement.progress(ch.progress); err != nil {
				return err
			}
		}
		return n.run()
	default:
		return n.takeRow(g.channels[next.channel])
	}
}

func (p *piece) setUnits(of origins) {
	for i := range min(len(of), len(p.units)) {
		of[i].input.units[of[i].track] = p.units[i]
	}
}

func (n *Network) takeEvaluation(ch *channel) error {
	g, s := n.gatherer, ch.statement
	first := g.head(0, 0)
	for part := range g.parts {
		p := g.pop(ch.number, part)
		if p.kind != evaluationPiece || p.time != first.time {
			return errOutOfStep
		}
		if err := s.answerer.Inlets.Take(part, []byte(p.change)); err != nil {
			return err
		}
	}
	first.setUnits(s.origins)
	if err := s.evaluate(slide.Evaluation{Time: first.time, Partial: first.partial}); err != nil {
		return err
	}
	n.sweep()
	return n.busy()
}

// takeRow passes on the row whose turn it is or, if all parts have ended the round, the lowest of their frontiers.
func (n *Network) takeRow(ch *channel) error {
	g, from := n.gatherer, -1
	for part := range g.parts {
		if p := g.head(ch.number, part); p.kind == rowPiece && (from < 0 || p.turn.Before(&g.head(ch.number, from).turn)) {
			from = part
		}
	}
	if from >= 0 {
		p := g.pop(ch.number, from)
		return ch.stage.flow.Emit(p.time, p.row)
	}
	frontier := timestamp.Max
	for part := range g.parts {
		p := g.pop(ch.number, part)
		p.setUnits(ch.stage.origins)
		frontier = min(frontier, p.time)
	}
	if err := ch.stage.flow.Advance(frontier); err != nil {
		return err
	}
	if err := n.run(); err != nil {
		return err
	}
	return n.busy()
}

func (n *Network) refuseGathered(in *Input, reason *diag.Error) error {
	if n.Malformed == nil {
		return nil
	}
	return n.Malformed(in.Stream, reason)
}

func (g *gatherer) state(c *wire.Codec) {
	for _, in := range g.inputs {
		for track := range in.units {
			wire.Int(c, &in.units[track])
		}
	}
	for i := range g.queues {
		g.queues[i].State(c, func(c *wire.Codec, p **piece) {
			if c.Reading() {
				*p = &piece{}
			}
			if (*p).state(c); c.Reading() && c.Require(g.fits(*p)) {
				g.bytes += (*p).bytes()
			}
		})
	}
}
