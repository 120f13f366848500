package pipeline

import "github.com/rdfstream/rsp/internal/wire"

// State saves the box and its outputs between two inputs, or restores them before the first.
func (n *Node) State(c *wire.Codec) {
	n.Box.State(c)
	for _, flow := range n.Out {
		flow.State(c)
	}
}

// State saves or restores a flow that is no output of a [Node].
func (f *Flow) State(c *wire.Codec) { f.Arrow.State(c) }

// State saves or restores the keys seen.
func (r *Records) State(c *wire.Codec) {
	if wire.List(c, &r.seen, wire.Text); c.Reading() {
		r.has = map[string]bool{}
		for _, key := range r.seen {
			r.has[key] = true
		}
	}
}

// Bytes estimates the memory that the box holds.
func (n *Node) Bytes() int64 { return n.Held * 256 }
