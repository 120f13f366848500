package partition

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// An Outline is a batch without its content: when each element or record is, by the stream's first
// timestamp. The times of the whole stream decide when a window is evaluated, and which elements it counts.
type Outline struct {
	// Predicate is that of the timestamps, and is empty for records.
	Predicate term.Key
	// Marks has one for each graph or record, in order.
	Marks []Mark
}

// A Mark is the time of a graph or a record.
type Mark struct {
	timestamp.Interval
	// Unit is what the timestamp counts if that is an integer, 0 if it is not, or [Untimed].
	Unit time.Duration
}

// Untimed is the unit of a graph that lacks the stream's first timestamp.
const Untimed = time.Duration(-1)

// OutlineOf returns the outline of a whole batch.
func OutlineOf(graphs [][]framing.Element, records []row.Row) Outline {
	o := Outline{Marks: slices.Grow([]Mark(nil), len(graphs)+len(records))}
	for _, g := range graphs {
		mark := Mark{Unit: Untimed}
		if e := stream.Graph(g).Followed(); e.Track == 0 {
			o.Predicate, mark = e.Predicate, Mark{e.Time, e.Unit}
		}
		o.Marks = append(o.Marks, mark)
	}
	for i := range records {
		o.Marks = append(o.Marks, Mark{timestamp.At(records[i].Time), records[i].Unit})
	}
	return o
}

// Code writes or reads the outline. An evenly spaced mark takes one byte. docs/checkpoint-parts.md has the format.
func (o *Outline) Code(c *wire.Codec) {
	wire.Key(c, &o.Predicate)
	var last Mark
	plain := !slices.ContainsFunc(o.Marks, func(m Mark) bool { return m.Begin != m.End || m.Unit != o.Marks[0].Unit })
	if len(o.Marks) > 0 {
		last.Unit = o.Marks[0].Unit
	}
	if c.Bool(&plain) {
		wire.Int(c, &last.Unit)
	}
	var pace timestamp.Instant // differences may wrap around, and then wrap back
	wire.List(c, &o.Marks, func(c *wire.Codec, m *Mark) {
		change, length, unit := m.End-last.End-pace, m.End-m.Begin, m.Unit
		if wire.Int(c, &change); plain {
			unit = last.Unit
		} else {
			wire.Int(c, &length)
			wire.Int(c, &unit)
		}
		pace += change
		if last.End += pace; c.Reading() {
			*m = Mark{timestamp.Interval{Begin: last.End - length, End: last.End}, unit}
		}
	})
}
