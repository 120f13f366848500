package network

import (
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// shareVersion numbers the format, which docs/checkpoint-parts.md describes.
const shareVersion = 1

// A piece is one item of a share.
type piece struct {
	channel int
	kind    pieceKind
	// time is that of an evaluation, or the frontier before a row or after a round.
	time    timestamp.Instant
	partial bool
	// units has those of the channel's origins. Only the first part sends them.
	units    []time.Duration
	change   string
	progress slide.Progress
	row      row.Row
	turn     box.Turn
}

type pieceKind uint8

// Every part sends the same evaluations and rounds on a channel, and only the first sends progress.
const (
	evaluationPiece pieceKind = iota
	progressPiece
	rowPiece
	roundPiece // ends the rows that a batch or a heartbeat has brought
)

func (p *piece) state(c *wire.Codec) {
	wire.Int(c, &p.channel)
	switch wire.Int(c, &p.kind); p.kind {
	case evaluationPiece:
		wire.Int(c, &p.time)
		c.Bool(&p.partial)
		wire.List(c, &p.units, wire.Int)
		wire.Text(c, &p.change)
	case progressPiece:
		p.progress.State(c)
	case rowPiece:
		wire.Int(c, &p.time)
		p.turn.State(c)
		wire.ExactRow(c, &p.row)
	default:
		c.Require(p.kind == roundPiece)
		wire.Int(c, &p.time)
		wire.List(c, &p.units, wire.Int)
	}
}

func pieceState(c *wire.Codec, p *piece) { p.state(c) }

func shareState(c *wire.Codec, pieces *[]piece) {
	if count(c, shareVersion) {
		wire.List(c, pieces, pieceState)
	}
}

func (p *piece) bytes() int64 {
	const perPiece = 200
	return int64(perPiece + len(p.change) + box.ValueBytes*len(p.row.Cells))
}
