package network

import (
	"cmp"
	"time"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// RecordTime returns what the input's first TIMESTAMP BY makes of a record, without pushing it.
func (in *Input) RecordTime(r row.Row) (timestamp.Instant, bool) {
	for _, timer := range in.timers {
		if timer.Text != "" {
			reading, reason := timer.Read(r, timestamp.Parser{Zone: in.Zone, Unit: cmp.Or(in.Unit, time.Millisecond)})
			return reading.End, reason == nil
		}
	}
	return 0, false
}
