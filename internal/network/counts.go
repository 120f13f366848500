package network

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// BoxCounts says what a box has done. Held is what it holds now, and MostHeld the peak of that.
type BoxCounts struct {
	Keyword                            string
	Pos                                diag.Pos
	In, Out, Held, MostHeld, Discarded int64
	// Unmatched counts the rows for which LOOKUP found nothing. If it is OPTIONAL, they are kept.
	Unmatched int64
	// Queued has the part of Held that waits at each input.
	Queued []int
}

func (c BoxCounts) String() string {
	text := fmt.Sprintf("in %d, out %d, held at most %d, discarded %d", c.In, c.Out, c.MostHeld, c.Discarded)
	if c.Keyword == "LOOKUP" {
		text += fmt.Sprintf(", unmatched %d", c.Unmatched)
	}
	return text
}

// Boxes returns the counts of each box, in the order of the text. The last stage of a division leaves out those that the parts run.
func (n *Network) Boxes() []BoxCounts {
	var all []BoxCounts
	for _, st := range n.stages {
		if st.node != nil && !n.runByParts(st) {
			all = append(all, *st.counts())
		}
	}
	return all
}

func (st *stage) counts() *BoxCounts {
	node := st.node
	if node == nil {
		return nil
	}
	c := &BoxCounts{Keyword: node.Name, Pos: node.Written.Pos, Held: node.Held, MostHeld: node.MostHeld, Discarded: node.Discarded}
	for _, flow := range node.In {
		c.In += flow.Rows
	}
	c.Queued = make([]int, len(node.In))
	for i, sink := range node.Sinks {
		c.Queued[i] = box.Queued(sink)
	}
	for _, flow := range node.Out {
		c.Out += flow.Rows
	}
	if node.Elements != nil {
		c.Out = node.Elements.Count
	}
	if node.Lookup != nil {
		c.Unmatched = node.Lookup.Unmatched
	}
	return c
}

// routed counts the rows that have left by the i-th output, if the stage is a FILTER with INTO.
func (st *stage) routed(i int) (rows int64, ok bool) {
	if _, ok = st.written.(*sparql.Split); ok {
		rows = st.node.Out[i].Rows
	}
	return rows, ok
}
