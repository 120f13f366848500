package network

import (
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A sender is what a part has beside the rest of a network.
type sender struct {
	channels []*channel
	turns    map[*sparql.Pipeline]*box.Turn
	pieces   []piece
	// load counts the pieces, and the solutions behind their evaluations. Unlike their bytes, it is the same after a restart.
	load int64
}

// shareLoad is the load at which a share is cut off before the end of its step.
const shareLoad = 1 << 13

// follow has the turns of a pipeline noted, by a stage that has just been built and has no readers yet.
func (s *sender) follow(st *stage) {
	if st.before == nil {
		s.turns[st.line] = &box.Turn{}
		st.flow.Connect(s.turns[st.line])
	} else {
		st.node.Turn = s.turns[st.line]
	}
}

func (n *Network) wirePart() {
	n.Products, n.sender.channels = nil, n.openChannels()
	chained := false
	for _, stream := range n.division.reads() {
		chained = chained || n.division.isMade(stream)
	}
	for _, ch := range n.sender.channels {
		if ch.stage != nil {
			ch.turn = n.sender.turns[ch.stage.line]
			ch.stage.flow.Connect(rowSender{n, ch})
		} else if chained { // so that its readers keep up with it within a batch
			ch.statement.cohort.producers = append(ch.statement.cohort.producers, ch.statement)
		}
	}
	for _, in := range n.Inputs {
		in.part = &partInput{Input: in, grain: n.grainOf(in)}
		for _, log := range in.logs {
			log.Partition = true
		}
	}
}

func (n *Network) post(p *piece, load int64) error {
	s := n.sender
	if s.pieces, s.load = append(s.pieces, *p), s.load+1+load; s.load < shareLoad {
		return nil
	}
	return n.EndStep()
}

// EndStep has a part share all that it has not. Call it after each entry of an input's log, and before [Network.Save].
func (n *Network) EndStep() error {
	s := n.sender
	if n.err != nil || s == nil || len(s.pieces) == 0 {
		return n.err
	}
	data := wire.Write(func(c *wire.Codec) { shareState(c, &s.pieces) })
	clear(s.pieces)
	if s.pieces, s.load = s.pieces[:0], 0; n.Share == nil {
		return nil
	}
	return n.Share(data)
}

func (n *Network) leads() bool { return n.options.Role.Part == 0 }

func (n *Network) unitsToSend(from origins) (units []time.Duration) {
	for i := 0; i < len(from) && n.leads(); i++ {
		units = append(units, from[i].input.units[from[i].track])
	}
	return units
}

func (s *Statement) share(at slide.Evaluation) error {
	n := s.network
	s.Evaluations, s.removalsSeen, s.channel.due = s.Evaluations+1, n.static.removed(), true
	change, size := s.answerer.Share(at.Time)
	return n.post(&piece{channel: s.channel.number, time: at.Time, partial: at.Partial, units: n.unitsToSend(s.origins), change: string(change)}, size)
}

// shareProgress tells of it only after evaluations, and at the end of a round.
func (s *Statement) shareProgress(p slide.Progress) error {
	ch := s.channel
	due := ch.due
	if ch.due = false; !due || !s.network.leads() || p == ch.progress {
		return nil
	}
	ch.progress = p
	return s.network.post(&piece{channel: ch.number, kind: progressPiece, progress: p}, 0)
}

// endRound says how far a batch or a heartbeat has brought the channels that an input feeds.
func (n *Network) endRound(in *Input) (err error) {
	for _, ch := range n.sender.channels {
		switch s, st := ch.statement, ch.stage; {
		case s != nil && s.origins.has(in):
			ch.due = true
			err = s.shareProgress(s.cohort.schedule.Progress())
		case st != nil && st.origins.has(in):
			err = n.post(&piece{channel: ch.number, kind: roundPiece, time: st.flow.Frontier(), units: n.unitsToSend(st.origins)}, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A rowSender reads the end of a prefix.
type rowSender struct {
	network *Network
	*channel
}

func (s rowSender) Push(r row.Row) error {
	p := piece{channel: s.number, kind: rowPiece, time: timestamp.Min, turn: *s.turn, row: r}
	if !s.holds {
		p.time = s.stage.flow.Frontier()
	}
	return s.network.post(&p, 0)
}

func (rowSender) Advance(timestamp.Instant) error { return nil }
