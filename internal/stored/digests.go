package stored

import (
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/wire"
)

// A Block is the head of an entry of digests. Its body sums up the stream's entries between two places.
type Block struct{ After, Through uint64 }

// Code describes the head.
func (b *Block) Code(c *wire.Codec) { ints(c, &b.After, &b.Through) }

// Cells describes the body of an entry of digests.
func Cells(c *wire.Codec, cells *[]reconcile.Cell) {
	wire.List(c, cells, func(c *wire.Codec, cell *reconcile.Cell) {
		ints(c, &cell.First, &cell.Last)
		wire.Int(c, &cell.Count)
		ints(c, &cell.Words[0], &cell.Words[1], &cell.Words[2], &cell.Words[3])
	})
}
