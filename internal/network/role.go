package network

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/wire"
)

// A Role is a place in a divided program. Its streams never end, have no slack, carry no static data, and time their records.
// All parts get the same batches and heartbeats of each input, and each change of the static data at the same progress.
type Role struct {
	Layouts map[string]Layout
	// Part is the number of a partition, from 0, or [Last].
	Part int
}

// Last is the stage that merges what the parts share, and emits the results.
const Last = incremental.Last

// A channel carries one divided statement, or the rows at the end of one prefix, to the last stage.
// The statements are numbered first, and each kind in the order of the text.
type channel struct {
	number    int
	statement *Statement
	// progress is the statement's, as the first part has last told it. due is set there after an evaluation.
	progress slide.Progress
	due      bool

	stage *stage
	// turn is that of the rows which are now leaving the stage. holds is set if the parts' frontiers there differ.
	turn  *box.Turn
	holds bool
}

// takeRole finds the division. A part keeps only its share of the program.
func (n *Network) takeRole() error {
	role := n.options.Role
	d, reason := divide(n.program, role.Layouts, n.options.Functions)
	switch {
	case reason != nil:
		return reason
	case role.Part < Last || role.Part >= d.count || n.options.Snapshot:
		return fmt.Errorf("network: no role %d with these options among %d parts", role.Part, d.count)
	}
	if n.division = d; role.Part == Last {
		n.gatherer = &gatherer{}
		return nil
	}
	own := *n.program
	own.Statements = slices.DeleteFunc(slices.Clone(own.Statements), func(q *sparql.Query) bool { return d.queries[q] == nil })
	own.Pipelines = nil
	for _, line := range n.program.Pipelines {
		if p, ok := d.prefixes[line]; ok {
			short := &sparql.Pipeline{Pos: line.Pos, Base: line.Base, Boxes: line.Boxes[:p.length]}
			own.Pipelines, d.prefixes[short] = append(own.Pipelines, short), p
		}
	}
	n.program, n.sender = &own, &sender{turns: map[*sparql.Pipeline]*box.Turn{}}
	return nil
}

func (n *Network) openChannels() (channels []*channel) {
	for _, s := range n.Statements {
		if n.division.queries[s.Query.Query] != nil {
			s.channel = &channel{number: len(channels), statement: s, progress: slide.Start}
			channels = append(channels, s.channel)
		}
	}
	for _, st := range n.stages {
		if p, ok := n.division.prefixes[st.line]; ok && st.written == st.line.Boxes[p.length-1] {
			channels = append(channels, &channel{number: len(channels), stage: st, holds: p.effect == holding})
		}
	}
	return channels
}

// leavesToParts reports whether this is the last stage, and the windows of a query or MATCH are in the parts.
func (n *Network) leavesToParts(q *sparql.Query) bool {
	return n.gatherer != nil && len(q.Windows) > 0 && !n.division.made[q.Windows[0].Stream]
}

// runByParts reports whether this is the last stage, and a box is in the parts.
func (n *Network) runByParts(st *stage) bool {
	return n.gatherer != nil && slices.Contains(st.line.Boxes[:n.division.prefixes[st.line].length], st.written)
}

// inputs returns [Network.Inputs], or in the last stage those of the parts.
func (n *Network) inputs() []*Input {
	if n.gatherer != nil {
		return n.gatherer.inputs
	}
	return n.Inputs
}

func (n *Network) roleState(c *wire.Codec) {
	if !count(c, n.division.count) || !count(c, n.options.Role.Part) {
		return
	}
	for _, s := range n.Statements {
		if s.channel != nil {
			s.channel.progress.State(c)
		}
	}
	for _, in := range n.Inputs {
		wire.Int(c, &in.part.count)
	}
	if n.gatherer != nil {
		n.gatherer.state(c)
	}
}
