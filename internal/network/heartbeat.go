package network

import (
	"cmp"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/timestamp"
)

// A heartbeat makes a row at each multiple of a period, from the first event time of the inputs through the last.
type heartbeat struct {
	box.Arrow
	written *sparql.Heartbeat
	// next is the time of the next row, once the first event time is certain.
	next    timestamp.Instant
	started bool
}

func (n *Network) addHeartbeat(written *sparql.Heartbeat) *pipeline.Flow {
	h := &heartbeat{written: written}
	n.heartbeats, n.units = append(n.heartbeats, h), append(n.units, unitUse{written.Unit, origins{{}}})
	return &pipeline.Flow{Arrow: &h.Arrow}
}

// beat makes the rows that the slowest input has reached.
func (n *Network) beat(h *heartbeat) error {
	slowest, reached := timestamp.Max, timestamp.Min
	for _, in := range n.Inputs {
		slowest, reached = min(slowest, in.Frontier()), max(reached, in.reached())
	}
	if !h.started && n.first != timestamp.Max && n.first <= slowest {
		past := time.Duration(n.first) % h.written.Period
		if h.started, h.next = true, n.first.Add(-past); past > 0 {
			h.next = h.next.Add(h.written.Period)
		}
	}
	until := min(slowest, reached)
	for ; h.started && h.next <= until; h.next = h.next.Add(h.written.Period) {
		if err := cmp.Or(h.Emit(h.next, row.Row{Stamp: row.Stamp{Time: h.next, Unit: n.unitOf(n.origins)}}), n.busy()); err != nil {
			return err
		}
	}
	if h.started {
		until = until.Add(1)
	}
	if slowest == timestamp.Max {
		return h.End(until)
	}
	return h.Advance(until)
}
