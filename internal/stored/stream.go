// Package stored describes what the server keeps: the entries of each kind of log,
// and the values in the catalog. A change here is a change of docs/storage.md and of the format's version.
package stored

import (
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// A Kind is what a stream holds.
type Kind uint8

// The kinds. A stream is Undecided until its first element or record.
const (
	Undecided Kind = iota
	Elements
	Records
)

// A Stream is the state of one after an entry of its log, and that entry's head.
type Stream struct {
	// Settings is JSON. They change only in an entry with no batches.
	Settings string
	Kind     Kind
	// Followed is the first timestamp, as the setting would name it. It is fixed by the first element.
	Followed string
	// Lanes has one for each timestamp that has been checked.
	Lanes []Lane
	// Promised is the latest heartbeat, and Arrival the latest arrival time.
	Promised, Arrival timestamp.Instant
	// Latest is the latest end of any graph's first timestamp, and Before what that was before this entry.
	Latest, Before timestamp.Instant
	// Unit is what the followed timestamp counts, if it is an integer.
	Unit time.Duration
	// Silence is how long it had been idle at the latest heartbeat that came of that, and 0 after a post.
	Silence time.Duration
	// These count since the stream began.
	Accepted, Triples, Rejected int64
	// Spread counts the elements or records of each partition, since the stream has had so many.
	Spread []int64
	// Keys are the idempotency keys that the stream's log of keys may lack. Moved is set once that has any.
	Keys  []Key
	Moved bool
	// Cursors say how far each connector has delivered.
	Cursors map[string]string
}

// A Lane is how far one timestamp has come.
type Lane struct {
	Timestamp        string
	Newest, Frontier timestamp.Instant
	// Maxima are the times that nothing so far is greater than, under the order "bounds".
	Maxima []timestamp.Interval
}

// A Key is 12 bytes of the hash of an idempotency key, and then 4 of that of its post's body.
type Key string

// Code describes the state.
func (s *Stream) Code(c *wire.Codec) {
	wire.Text(c, &s.Settings)
	wire.Int(c, &s.Kind)
	wire.Text(c, &s.Followed)
	wire.List(c, &s.Lanes, func(c *wire.Codec, l *Lane) {
		wire.Text(c, &l.Timestamp)
		ints(c, &l.Newest, &l.Frontier)
		wire.List(c, &l.Maxima, interval)
	})
	ints(c, &s.Promised, &s.Arrival, &s.Latest, &s.Before)
	ints(c, &s.Unit, &s.Silence)
	ints(c, &s.Accepted, &s.Triples, &s.Rejected)
	wire.List(c, &s.Spread, wire.Int)
	codeKeys(c, &s.Keys)
	c.Bool(&s.Moved)
	wire.Map(c, &s.Cursors, wire.Text)
}

// codeKeys describes a list of them.
func codeKeys(c *wire.Codec, keys *[]Key) { wire.List(c, keys, wire.Text) }

func ints[T wire.Integer](c *wire.Codec, numbers ...*T) {
	for _, n := range numbers {
		wire.Int(c, n)
	}
}

func interval(c *wire.Codec, t *timestamp.Interval) {
	length := t.End - t.Begin
	if ints(c, &t.Begin, &length); c.Reading() {
		t.End = t.Begin + length
	}
}

// A Batch is one post, or one heartbeat. Its elements or records take effect first, and then its heartbeat.
type Batch struct {
	Arrival timestamp.Instant
	// Graphs has, for each, its elements. Their Track is an index in the stream's timestamps, or −1.
	Graphs  [][]framing.Element
	Records []row.Row
	Rejects []Reject
	// Heartbeat is [timestamp.Min] if there is none. Silence is positive if it comes of the stream
	// being idle that long, and is for the readers who time records in a way of their own.
	Heartbeat timestamp.Instant
	Silence   time.Duration

	// Partitions is 0 unless the stream has some. Parts then has that of each graph or record, and Outline the times of all.
	Partitions int
	Parts      []uint8
	Outline    partition.Outline
	// Partial is set if Graphs and Records have those of one partition alone. It is not stored.
	Partial bool
}

// A Reject is input that was left out, with why. Its text is N-Quads, a JSON record, or whatever could not be read.
type Reject struct {
	Reason diag.Error
	Text   string
}

// codeBatches describes the body of an entry of a stream.
func codeBatches(c *wire.Codec, batches *[]Batch) {
	wire.List(c, batches, func(c *wire.Codec, b *Batch) {
		wire.Int(c, &b.Arrival)
		wire.List(c, &b.Graphs, graph)
		wire.List(c, &b.Records, wire.Row)
		wire.List(c, &b.Rejects, func(c *wire.Codec, r *Reject) {
			reason(c, &r.Reason)
			wire.Text(c, &r.Text)
		})
		wire.Int(c, &b.Heartbeat)
		wire.Int(c, &b.Silence)
		if wire.Int(c, &b.Partitions); b.Partitions > 0 {
			parts := string(b.Parts)
			if wire.Text(c, &parts); c.Reading() {
				b.Parts = []uint8(parts)
			}
			b.Outline.Code(c)
		}
	})
}

func graph(c *wire.Codec, elements *[]framing.Element) {
	var shared framing.Element
	if !c.Reading() {
		shared = (*elements)[0]
	}
	wire.Key(c, &shared.Name)
	wire.Triples(c, &shared.Graph)
	wire.List(c, elements, func(c *wire.Codec, e *framing.Element) {
		if wire.Triples(c, &e.About); c.Reading() && c.Require(len(e.About) > 0) {
			e.Name, e.Graph, e.Predicate = shared.Name, shared.Graph, e.About[0].Predicate
		}
		c.Bool(&e.AboutInGraph)
		wire.Int(c, &e.Track)
		interval(c, &e.Time)
		wire.Int(c, &e.Unit)
	})
	c.Require(len(*elements) > 0)
}

func reason(c *wire.Codec, e *diag.Error) {
	for _, text := range []*string{&e.File, &e.Cause, &e.Remedy} {
		if wire.Text(c, text); c.Reading() {
			*text = strings.Clone(*text)
		}
	}
	ints(c, &e.Line, &e.Column)
}
