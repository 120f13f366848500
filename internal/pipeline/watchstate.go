package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
)

// watchState handles what the warnings depend on. The watches after the compiled ones are the blames of arguments.
func (n *Node) watchState(c *wire.Codec) {
	ifAlike(c, n.watches[:n.compiled], (*watch).state)
	blames := slices.Clone(n.watches[n.compiled:])
	wire.Pointers(c, &blames, func(c *wire.Codec, w *watch) {
		if c.Reading() {
			w.warning, w.failed, n.watches = n.errorAt(n.Pos, "", ""), true, append(n.watches, w)
		}
		wire.Ints(c, &w.warning.Line, &w.warning.Column)
		wire.Name(c, &w.warning.Cause)
		wire.Name(c, &w.warning.Remedy)
	})
	ifAlike(c, n.watched, (*argument).state)
	var latest []*xsd.Value
	for _, w := range n.warming {
		latest = append(latest, w.latest())
	}
	ifAlike(c, latest, func(v *xsd.Value, c *wire.Codec) {
		if c.Bool(new(!v.IsZero())) && c.Reading() {
			*v = xsd.Boolean(true) // it is computed again before an expression reads it
		}
	})
}

// ifAlike handles a list that the compiler has made. One of another length, from a release with other warnings, is read and left unused.
func ifAlike[T any](c *wire.Codec, list []*T, state func(*T, *wire.Codec)) {
	n := c.Len(len(list))
	for i := range n {
		if n == len(list) {
			state(list[i], c)
		} else {
			state(new(T), c)
		}
	}
}

func (w *watch) state(c *wire.Codec) {
	c.Bool(&w.worked)
	c.Bool(&w.failed)
	wire.Int(c, &w.excused)
}

func (a *argument) state(c *wire.Codec) {
	a.valued.state(c)
	c.Bool(&a.numbers)
	c.Bool(&a.durations)
	if !c.Bool(new(a.check != nil)) {
		a.check = nil
	}
}
