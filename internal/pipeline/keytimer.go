package pipeline

import (
	"cmp"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/timestamp"
)

// A KeyTimer gives records the time that one of their keys has, as TIMESTAMP BY would. It is for one goroutine.
type KeyTimer struct {
	// Keys is to be told of those that the records have, which an error lists.
	Keys Records

	timer *Timer
	zone  *time.Location
	unit  time.Duration
}

// NewKeyTimer takes a key without its "?". The zone may be nil for UTC, and the unit 0 for milliseconds.
func NewKeyTimer(key string, zone *time.Location, unit time.Duration) (k *KeyTimer, err error) {
	k = &KeyTimer{zone: zone, unit: unit}
	k.timer, err = new(Compiler).Timer(&sparql.From{Timestamp: &sparql.Variable{Name: key}}, "", &k.Keys)
	return k, err
}

// Stamp sets a record's time and unit. It returns any doubt about them, or why it has none. Neither names a file.
func (k *KeyTimer) Stamp(record *row.Row) (doubt, reason *diag.Error) {
	parser := timestamp.Parser{Zone: k.zone, Unit: cmp.Or(k.unit, time.Millisecond)}
	reading, reason := k.timer.Read(*record, parser)
	if reason != nil {
		reason.Pos, reason.Remedy = record.Pos(), strings.Replace(reason.Remedy, "after TIMESTAMP BY", "as the timestamp", 1)
		return nil, reason
	}
	if record.Time = reading.End; reading.Integer {
		record.Unit = parser.Unit
	}
	if reading.Integer && k.unit == 0 && framing.LooksLikeSeconds(record.Time) {
		doubt = &diag.Error{Pos: record.Pos(), Cause: "the time is read as milliseconds, but looks like seconds", Remedy: "if it is, pass --time-unit s"}
	}
	return doubt, nil
}
