// Package squal is Aurora's stream query algebra: Filter, Map, Union, BSort,
// Aggregate, Join and Resample, with predicates and window functions written in
// Go. They are the boxes that the pipelines of a program use.
//
// Start with an [Input], connect operators to its [Stream], and read results
// with [Stream.Each]. Then push rows. Each operator emits as soon as its [Order]
// allows, during the call that makes this so, and forgets what can no longer
// matter. One that would hold more than 5,000,000 rows, windows and groups fails.
//
// The package reads no clock and starts no goroutine. Connect all operators before
// the first row, and use streams that are connected from one goroutine at a time.
//
// A nil stream or function, other than a [Predicate], is an error. Map, Union and
// Each, which return none, leave it to the first call on the Input.
package squal

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

// A Stream is an arrow of the network. Any number of operators may read it.
type Stream struct {
	box   box.Box
	input *Stream // that all its rows come from; nil in an Input's own
	mixed bool    // they come from several
}

// next returns the output of an operator that reads s and others.
func (s *Stream) next(operator string, others ...*Stream) *Stream {
	out := &Stream{input: cmp.Or(s.input, s), mixed: s.mixed}
	for _, other := range others {
		out.mixed = out.mixed || other.mixed || cmp.Or(other.input, other) != out.input
	}
	out.box.Name, out.box.FixedSteps = operator, !out.mixed
	return out
}

func missing(operator, argument string) error {
	return &diag.Error{Cause: operator + " was given a nil " + argument, Remedy: "pass one"}
}

// A broken operator could not be made, and has no other way to say so than to stop its input.
type broken struct{ err error }

func (b broken) Push(row.Row) error              { return b.err }
func (b broken) Advance(timestamp.Instant) error { return b.err }

func (s *Stream) refuse(operator, argument string) *Stream {
	s.box.Out.Connect(broken{missing(operator, argument)})
	return s.next(operator)
}

// Each passes every row to emit. An error from it is returned by the call on the [Input], and stops that input.
func (s *Stream) Each(emit func(Row) error) {
	if emit == nil {
		s.refuse("Each", "function")
		return
	}
	s.box.Out.Connect(reader(emit))
}

// Discarded counts the rows that the operator which makes s has left out, because they broke its order or came after the timeout of one of their windows.
func (s *Stream) Discarded() int64 { return s.box.Discarded }

type reader func(Row) error

func (emit reader) Push(r row.Row) error       { return emit(decode(r)) }
func (reader) Advance(timestamp.Instant) error { return nil }

// An Input is a stream that the caller feeds. The zero Input is ready to use, and must not be copied.
//
// An error from an operator stops it: all later calls return that error.
type Input struct {
	Stream
	// Lateness is how far a row's time may be behind the newest.
	Lateness time.Duration

	encoder row.Encoder
	newest  timestamp.Instant // once there has been a row
	failure error
}

// Push adds a row. One that is late is refused, and the input can go on without it.
//
// Rows may all have the same time, if operators are ordered on their values. But Union, Join
// and Resample then hold the rows of a later input until the earlier ones have moved past
// that time or ended. For prompt results, give rows ascending times, such as their numbers.
func (in *Input) Push(r Row) error {
	switch frontier := in.box.Out.Frontier(); {
	case in.failure != nil:
		return in.failure
	case frontier == timestamp.Max:
		return &diag.Error{Cause: "the input has ended", Remedy: "push all rows before Close"}
	case r.Time == timestamp.Min || r.Time == timestamp.Max:
		return &diag.Error{Cause: "the row lacks a real time", Remedy: "set its Time with timestamp.FromTime"}
	case r.Time < frontier:
		return &diag.Error{Cause: fmt.Sprintf("the row at %s is late, since the input has reached %s", r.Time, frontier), Remedy: "push rows in order of time, or raise Lateness"}
	}
	if in.box.Out.Rows == 0 || r.Time > in.newest {
		in.newest = r.Time
	}
	encoded := in.encoder.Encode(r.Values)
	encoded.Time, encoded.Partial = r.Time, r.Partial
	in.failure = in.box.Out.Emit(r.Time.Add(-max(in.Lateness, 0)), encoded)
	return in.failure
}

// Advance promises that no row before t will come, which lets windows close while the input is silent.
func (in *Input) Advance(t timestamp.Instant) error {
	if in.failure == nil {
		in.failure = in.box.Out.Advance(t)
	}
	return in.failure
}

// Close ends the input. An operator whose inputs have all ended emits what it still holds.
func (in *Input) Close() error {
	if in.failure == nil && in.box.Out.Rows > 0 {
		in.failure = in.box.Out.Advance(in.newest) // windows that end by then are not partial
	}
	return in.Advance(timestamp.Max)
}
