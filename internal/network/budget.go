package network

import (
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/timestamp"
)

// Bytes estimates the memory that the state takes, in time that follows the size of the program.
func (n *Network) Bytes() int64 { return n.dict.Meter.Bytes() }

// Err returns the error of [Options.Guard] that has stopped the network, if one has.
func (n *Network) Err() error { return n.err }

// A halt is the panic that carries the guard's error out of an evaluation.
type halt struct{ err error }

func (n *Network) meter() {
	n.dict.Meter.Track(n.ownBytes)
	if guard := n.options.Guard; guard != nil {
		n.dict.Meter.Guard = func(bytes int64) {
			if err := guard(bytes); err != nil {
				panic(halt{err})
			}
		}
	}
}

// catch is deferred by each method through which work comes in. err may be nil.
func (n *Network) catch(err *error) {
	if n.options.Guard == nil {
		return
	}
	switch caught := recover().(type) {
	case nil:
	case halt:
		if n.err = caught.err; err != nil {
			*err = caught.err
		}
	default:
		panic(caught)
	}
}

// ownBytes is the part of the estimate that nothing else has given to the meter.
func (n *Network) ownBytes() int64 {
	const perName = 32
	bytes := store.SliceBytes(n.static.removals) + perName*int64(len(n.static.names))
	if n.gatherer != nil {
		bytes += n.gatherer.bytes
	}
	for _, in := range n.Inputs {
		for _, s := range in.sequences {
			bytes += s.Bytes()
		}
	}
	for _, s := range n.Statements {
		bytes += store.SliceBytes(s.table.Cells) + store.SliceBytes(s.element.Graph)
	}
	for _, st := range n.stages {
		if st.node != nil {
			bytes += st.node.Bytes()
		}
	}
	return bytes
}

// A ticker reads an arrow, so that the guard is called while boxes work.
type ticker struct{ meter *store.Meter }

func (t ticker) Push(row.Row) error {
	t.meter.Tick()
	return nil
}

func (ticker) Advance(timestamp.Instant) error { return nil }
