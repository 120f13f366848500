package box

import "github.com/rdfstream/rsp/internal/wire"

// State saves or restores how far the arrow has come.
func (a *Arrow) State(c *wire.Codec) {
	frontier := a.Frontier()
	wire.Int(c, &a.Rows)
	if wire.Int(c, &frontier); c.Reading() {
		a.frontier, a.moved = frontier, true
	}
}

// State saves the box between two inputs, or restores it before the first.
func (b *Box) State(c *wire.Codec) {
	wire.Int(c, &b.Held)
	wire.Int(c, &b.MostHeld)
	wire.Int(c, &b.Discarded)
}
