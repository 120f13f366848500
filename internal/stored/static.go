package stored

import (
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
)

// Static is the head of an entry in the log of static data.
type Static struct {
	// Snapshot is set if the body has all the data, and changes nothing.
	Snapshot bool
	// Base is the latest snapshot before this entry, or 0. Since is what reading on from there costs.
	Base  uint64
	Since int64
	// Cut has the last entry of each posted stream when the change was made. It takes effect after those, and before any later ones.
	Cut map[string]uint64
}

// Code describes the head.
func (s *Static) Code(c *wire.Codec) {
	c.Bool(&s.Snapshot)
	wire.Int(c, &s.Base)
	wire.Int(c, &s.Since)
	wire.Map(c, &s.Cut, wire.Int)
}

// A Change is to one graph, the default graph if its name is empty. It removes only what is there, and adds only what is not.
type Change struct {
	Graph          term.Key
	Removed, Added []term.Triple
	// Dropped is set if the graph no longer exists. Otherwise it does, even if it is empty.
	Dropped bool
}

// codeChanges describes the body of an entry of static data.
func codeChanges(c *wire.Codec, changes *[]Change) {
	wire.List(c, changes, func(c *wire.Codec, change *Change) {
		wire.Key(c, &change.Graph)
		wire.Triples(c, &change.Removed)
		wire.Triples(c, &change.Added)
		c.Bool(&change.Dropped)
	})
}
