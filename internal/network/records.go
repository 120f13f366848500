package network

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
)

// RecordOptions are the settings of an input that has records. They may be set before the first.
type RecordOptions struct {
	// Zone applies to times without one. Unit is what numbers count; 0 means milliseconds.
	Zone *time.Location
	Unit time.Duration
	// Arrival says that a record without TIMESTAMP BY has the time and unit with which it is pushed, and not its position.
	Arrival bool
	// LateRecord is like [Input.Late].
	LateRecord func(r row.Row, reason *diag.Error) error
	// Untimed, if set, takes the place of [Input.Malformed] for a record that has no timestamp.
	Untimed func(reason *diag.Error) error
	// Warn, which may be nil, is told once of each kind of doubtful timestamp. The warning names no file.
	Warn func(*diag.Error)
}

// recordState is what an input has if it has records. There is a track for each way of timing them.
type recordState struct {
	timers   []*pipeline.Timer
	lanes    []*order.Rows
	position int64
	warned   []string // the kinds of doubtful timestamp
	failure  error    // of a box, while a lane was releasing rows
}

func (in *Input) timeBy(from *sparql.From, base string) (track int, err error) {
	timer, err := in.network.compiler.Timer(from, base, in.Records)
	if err != nil {
		return 0, err
	}
	if track = slices.IndexFunc(in.timers, func(other *pipeline.Timer) bool { return other.Text == timer.Text }); track < 0 {
		timer.Flow.Stepped = timer.Text == "" && in.stepped()
		track, in.timers = in.addTrack(), append(in.timers, timer)
	}
	return track, nil
}

func (in *Input) positional(track int) bool {
	return in.Records != nil && in.timers[track].Text == "" && !in.Arrival
}

// Positional reports whether some reader takes the positions of the input's records for their times.
func (in *Input) Positional() bool {
	return !in.Arrival && slices.ContainsFunc(in.timers, func(t *pipeline.Timer) bool { return t.Text == "" })
}

// Keys returns a function that says which keys can matter, for any goroutine to call. Outputs must have been set.
func (in *Input) Keys() func(key string) bool {
	for _, p := range in.network.Products {
		if p.Output != nil && p.flow != nil {
			p.flow.KeepAll()
		}
	}
	return in.Records.Wanted()
}

func (in *Input) openLanes() {
	for _, timer := range in.timers {
		lane := order.NewRows(in.Policy, func(r row.Row) {
			if in.network.first = min(in.network.first, r.Time); in.failure == nil {
				in.failure = timer.Flow.Emit(r.Time, r)
			}
		})
		in.lanes, in.sequences = append(in.lanes, lane), append(in.sequences, lane.Sequence)
	}
}

// PushRecord adds a record, and emits what it completes. Its keys should have been passed to Records.Saw.
func (in *Input) PushRecord(r row.Row) (err error) {
	defer in.network.catch(&err)
	if in.network.err != nil {
		return in.network.err
	}
	in.network.dict.Meter.Tick()
	if in.sequence(0); in.part != nil {
		if err := in.part.record(&r); err != nil {
			return err
		}
	}
	in.position++
	r.Input = in.number
	accepted, arrival := false, r.Stamp
	for track, lane := range in.lanes {
		r.Time, r.Unit = arrival.Time, arrival.Unit
		if reason := in.stamp(track, &r); reason != nil {
			reason.Pos, r.Time = r.Pos(), lane.Newest()
			err = in.refuseUntimed(r, reason)
		} else if reason := in.admit(lane, r); reason == nil {
			accepted, in.units[track] = true, r.Unit
			err = in.update(track)
		} else if err = reason; in.LateRecord != nil {
			err = in.LateRecord(r, reason)
		}
		if err != nil {
			return err
		}
	}
	if accepted {
		in.Elements++
	}
	return in.network.run()
}

func (in *Input) admit(lane *order.Rows, r row.Row) *diag.Error {
	if reason := in.tooFar("record", r.Time, r.Unit, r.Pos()); reason != nil {
		return reason
	}
	return lane.Push(r)
}

func (in *Input) refuseUntimed(r row.Row, reason *diag.Error) error {
	if in.Untimed != nil {
		return in.Untimed(reason)
	}
	return in.refuse(r, reason)
}

func (in *Input) refuse(r row.Row, reason *diag.Error) error {
	if in.Malformed == nil {
		return reason
	}
	return in.Malformed(r, reason)
}
