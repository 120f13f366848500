package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/wire"
)

// checkpointVersion numbers the format, which docs/checkpoints.md describes.
const checkpointVersion = 1

// Save returns the state, without the static data, and changes nothing. Call it between inputs, while no stream has ended.
func (n *Network) Save() []byte {
	if n.options.Unsaved {
		panic("network: Save breaks the promise of Options.Unsaved")
	}
	return wire.Write(func(c *wire.Codec) {
		wire.Int(c, new(checkpointVersion))
		n.state(c)
		for _, s := range n.Statements {
			wire.Map(c, new(s.notes()), wire.Int)
		}
	})
}

// Restore takes up what [Network.Save] returned for the same program, options and input settings. Call it before
// the first input, once the static data is as it was then. After an error the network must be discarded.
func (n *Network) Restore(data []byte) (err error) {
	defer func() {
		if caught := recover(); caught != nil {
			err = fmt.Errorf("%w: %v", wire.ErrDamaged, caught)
		}
	}()
	defer n.catch(&err)
	if n.err != nil {
		return n.err
	}
	version, notes := checkpointVersion, make([]map[string]int64, len(n.Statements))
	err = wire.Read(data, func(c *wire.Codec) {
		if wire.Int(c, &version); version == checkpointVersion {
			n.state(c)
			for i := range notes {
				wire.Map(c, &notes[i], wire.Int)
			}
		}
	})
	switch {
	case version > checkpointVersion:
		return &diag.Error{Cause: fmt.Sprintf("the checkpoint has format %d, and this rsp reads format %d", version, checkpointVersion), Remedy: "use the release of rsp that wrote it, or a later one"}
	case err != nil || version < checkpointVersion || slices.ContainsFunc(n.sorted, func(c *cohort) bool { return !c.schedule.Refill() }):
		return wire.ErrDamaged
	}
	for i, s := range n.Statements {
		s.answerer.Settle()
		s.recall(notes[i])
	}
	for i := 0; i < len(n.origins) && len(n.watched) > 0; i++ {
		err = errors.Join(err, n.checkMeetings(n.origins[i]))
	}
	return err
}

// count handles the length of a list that the program fixes, and reports whether it agrees.
func count(c *wire.Codec, want int) bool {
	got := want
	wire.Int(c, &got)
	return c.Require(got == want)
}

// all handles a list whose length the program fixes.
func all[T any](c *wire.Codec, items []T, state func(T, *wire.Codec)) {
	count(c, len(items))
	for i := 0; i < len(items) && c.Require(true); i++ {
		state(items[i], c)
	}
}

func (n *Network) state(c *wire.Codec) {
	wire.Int(c, &n.first)
	all(c, n.Inputs, (*Input).state)
	all(c, n.Statements, (*Statement).state)
	all(c, n.stages, (*stage).state)
	if all(c, n.heartbeats, (*heartbeat).state); n.division != nil {
		n.roleState(c)
	}
}

func (in *Input) state(c *wire.Codec) {
	stream := in.Stream
	if wire.Text(c, &stream); !c.Require(stream == in.Stream) || !count(c, len(in.units)) {
		return
	}
	wire.Int(c, &in.Elements)
	for track := range in.units {
		wire.Int(c, &in.units[track])
		if sequence := in.sequence(track); in.Records == nil {
			sequence.State(c)
			in.logs[track].State(c)
		} else {
			in.lanes[track].State(c)
			in.timers[track].Flow.State(c)
		}
	}
	if in.Records != nil {
		wire.Int(c, &in.position)
		wire.List(c, &in.warned, wire.Name)
		in.Records.State(c)
	}
}

// state writes the schedule for each statement, since which of them share one is no part of the format.
func (s *Statement) state(c *wire.Codec) {
	wire.Ints(c, &s.Evaluations, &s.Withheld)
	if s.cohort.schedule != nil {
		s.cohort.schedule.State(c)
	}
	s.answerer.State(c)
	s.places.State(c, func(c *wire.Codec, pos *diag.Pos) { wire.Ints(c, &pos.Line, &pos.Column) })
	if s.Product.state(c); s.flow != nil {
		s.flow.State(c)
	}
}

func (p *Product) state(c *wire.Codec) {
	if wire.Int(c, &p.Emitted); p.derived != nil {
		p.derived.State(c)
	}
	if p.printer != nil {
		wire.List(c, &p.printer.table.Vars, wire.Name)
	}
}

func (st *stage) state(c *wire.Codec) {
	if st.node != nil {
		st.node.State(c)
	}
	if st.node != nil && st.elements != nil {
		st.elements.progress.State(c)
		c.Bool(&st.elements.partial)
	}
	for _, p := range st.products {
		p.state(c)
	}
}

func (h *heartbeat) state(c *wire.Codec) {
	h.State(c)
	c.Bool(&h.started)
	wire.Int(c, &h.next)
}
