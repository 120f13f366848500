package temporal

import (
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/wire"
)

func (m *modeller) State(c *wire.Codec) {
	m.groups.State(c, func(g *box.Group[[]fitted]) {
		if c.Reading() {
			g.State = m.unfitted()
		}
		for i := range g.State {
			wire.Int(c, &g.State[i].seen)
			g.State[i].state(c)
		}
	})
}

func (m *modeller) Bytes(sizes box.Sizes) int64 {
	const estimatorBytes = 128
	return m.groups.Bytes(sizes) + int64(m.groups.Len()*len(m.Series))*estimatorBytes + m.Held*box.ValueBytes
}

func pointState(c *wire.Codec, p *point) {
	wire.Int(c, &p.time)
	c.Floats(&p.high, &p.low)
}

func (s *sums) state(c *wire.Codec) { c.Floats(&s.u, &s.v, &s.uu, &s.uv) }

// state works out the onward sums again. Those that will still be read have all their points.
func (r *rolling) state(c *wire.Codec) {
	wire.List(c, &r.slots, func(c *wire.Codec, s *slot) { pointState(c, &s.point) })
	wire.Int(c, &r.next)
	pointState(c, &r.anchor)
	r.since.state(c)
	if c.Reading() && c.Require(0 <= r.next && r.next < r.n && r.next <= len(r.slots)) && len(r.slots) == r.n {
		r.sumOnward()
	}
}

func (c *cusum) state(codec *wire.Codec) {
	c.scores.state(codec)
	codec.Floats(&c.up, &c.down)
}

func (e *ewma) state(c *wire.Codec) {
	c.Bool(&e.started)
	pointState(c, &e.latest)
	c.Float(&e.offset)
}

func (h *holtWinters) state(c *wire.Codec) {
	wire.List(c, &h.opening, pointState)
	wire.List(c, &h.seasons, (*wire.Codec).Float)
	wire.Int(c, &h.next)
	pointState(c, &h.latest)
	c.Floats(&h.offset, &h.trend)
}
