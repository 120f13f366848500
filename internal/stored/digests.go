package stored

import (
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A Block is the head of an entry of digests. Its body sums up the stream's entries between two places.
type Block struct{ After, Through uint64 }

// Code describes the head.
func (b *Block) Code(c *wire.Codec) { ints(c, &b.After, &b.Through) }

// Sums are the body of an entry of digests. Cells are in order of time, and stretches in that of the log.
type Sums struct {
	Cells     []reconcile.Cell
	Stretches []Stretch
}

// A Stretch is a part of a block, whose elements lie from First through Last.
type Stretch struct {
	Block
	First, Last timestamp.Instant
}

func sums(c *wire.Codec, s *Sums) {
	wire.List(c, &s.Cells, func(c *wire.Codec, cell *reconcile.Cell) {
		ints(c, &cell.First, &cell.Last)
		wire.Int(c, &cell.Count)
		ints(c, &cell.Words[0], &cell.Words[1], &cell.Words[2], &cell.Words[3])
	})
	wire.List(c, &s.Stretches, func(c *wire.Codec, stretch *Stretch) {
		stretch.Code(c)
		ints(c, &stretch.First, &stretch.Last)
	})
}
