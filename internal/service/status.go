package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A StreamStatus describes a stream. Of one that a query makes, only the name, the kind, the frontier and the queries are set.
type StreamStatus struct {
	Name   string
	State  stored.Stream
	Timing []string
	// Newest and Frontier are by the followed timestamp.
	Newest, Frontier timestamp.Instant
	// Bytes is what its log takes.
	Bytes  int64
	MadeBy string
	ReadBy []string
}

// streamNames is called with mu held.
func (s *Service) streamNames() []string {
	names := slices.Concat(slices.Collect(maps.Keys(s.streams)), slices.Collect(maps.Keys(s.makers)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return s.source(name) == nil })
}

// Streams describes all, in the order of their names.
func (s *Service) Streams(ctx context.Context) (all []StreamStatus) {
	s.mu.Lock()
	names := s.streamNames()
	s.mu.Unlock()
	for _, name := range names {
		if status, err := s.Stream(ctx, name); err == nil { // or else it has just been deleted
			all = append(all, status)
		}
	}
	return all
}

// Stream describes one.
func (s *Service) Stream(ctx context.Context, name string) (StreamStatus, error) {
	status := StreamStatus{Name: name, State: intake.Fresh, Newest: timestamp.Min, Frontier: timestamp.Min}
	s.mu.Lock()
	from := s.source(name)
	for _, q := range s.readers[name] {
		status.ReadBy = append(status.ReadBy, q.name)
	}
	switch from := from.(type) {
	case posted:
		st := s.streams[name]
		status.State, status.Timing = st.state, st.rules.Timing(&st.state)
		status.Newest, status.Frontier = intake.Reach(&st.state)
	case made:
		if mark, ok := from.Latest().Head.Marks[name]; ok {
			status.Newest, status.Frontier = mark.Latest, mark.Frontier
		}
		status.MadeBy, status.State.Kind = s.makers[name].name, from.is.kind
	}
	s.mu.Unlock()
	if log, ok := from.(posted); ok {
		status.Bytes = bytesAfter(ctx, log.streamLog, log.Floor())
	} else if from == nil {
		return status, noStream(name)
	}
	slices.Sort(status.ReadBy)
	return status, nil
}

// bytesAfter returns the size of a log's entries after a place, or 0 if that cannot be read just now.
func bytesAfter[H, B any](ctx context.Context, log *journal.Log[H, B], place uint64) int64 {
	if place == 0 {
		return log.Latest().Total
	}
	if next, err := log.NextLabel(ctx, place); err == nil && next.Seq > 0 {
		return log.Latest().Total - next.Total + next.Size
	}
	return 0
}

// A QueryStatus describes a query.
type QueryStatus struct {
	Name  string
	State State
	// Reason says why it is paused, or does not read what there is.
	Reason     *diag.Error
	Generation int64
	// Results is the latest ID, and Latest the latest time of a result.
	Results uint64
	Latest  timestamp.Instant
	// Lag counts the messages of its streams' logs that it has yet to read, and Skipped what it has been unable to use.
	Lag           uint64
	Skipped       int64
	Bytes, Budget int64
	Subscribers   int
	Reads, Makes  []string
}

// Queries describes all, in the order of their names.
func (s *Service) Queries() (all []QueryStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range sorted(s.queries) {
		all = append(all, q.status())
	}
	return all
}

// status is called with the service's mutex held.
func (q *query) status() QueryStatus {
	s, last := q.service, q.results.Latest()
	q.mu.Lock()
	stand, subscribers := q.stand, q.subscribers
	q.mu.Unlock()
	status := QueryStatus{
		Name: q.name, State: stand.state, Generation: q.def.Generation, Results: last.Head.Count, Latest: timestamp.Min, Skipped: stand.skipped,
		Bytes: stand.bytes, Budget: s.budgetOf(q.def), Subscribers: subscribers,
		Reads: slices.Sorted(maps.Keys(q.outline.inputs)), Makes: slices.Sorted(maps.Keys(q.outline.outputs)),
	}
	if last.Seq > 0 {
		status.Latest = last.Head.Latest
	}
	if reason, ok := errors.AsType[*diag.Error](stand.reason); ok {
		status.Reason = reason
	} else if stand.reason != nil {
		status.Reason = &diag.Error{Cause: stand.reason.Error()}
	}
	for name, place := range stand.progress.Inputs {
		if from := s.source(name); from != nil && (place.Log == "" || place.Log == from.ID()) {
			status.Lag += from.Last() - min(place.Seq, from.Last())
		}
	}
	return status
}

// A QueryDetail is all that can be said of a query. What follows Inputs is left out if it is paused, or is too busy to ask.
type QueryDetail struct {
	QueryStatus
	Text, Plan string
	// After is the time of the last result of the text that this one has replaced.
	After    timestamp.Instant
	Warnings []*diag.Error
	Inputs   []InputStatus

	Waits            []Wait
	Windows          []network.WindowState
	Boxes            []network.BoxCounts
	Unmatched        []network.Pattern
	ExpressionErrors []network.ExpressionError
}

// An InputStatus describes the queue between a stream and a query.
type InputStatus struct {
	Stream string
	Exists bool
	// Lag is as for the query. Held counts the elements or records that wait in case earlier ones come.
	Lag        uint64
	Read, Held int
	Frontier   timestamp.Instant
	Skipped    int64
	Reasons    []diag.Error
}

// A Wait says that the statement at Pos waits for a stream's frontier to pass a time, which is [timestamp.Max] if it is unknown.
type Wait struct {
	Pos             diag.Pos
	Stream          string
	Frontier, Until timestamp.Instant
}

// Query describes one, after it has had a moment to catch up.
func (s *Service) Query(ctx context.Context, name string) (*QueryDetail, error) {
	q, err := s.query(name)
	if err != nil {
		return nil, err
	}
	settling, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	s.settle(settling, q)
	d := s.outlineDetail(q)
	asking, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	q.call(asking, d.inspect)
	return d, nil
}

func (s *Service) outlineDetail(q *query) *QueryDetail {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := &QueryDetail{QueryStatus: q.status(), Text: q.def.Text, Plan: q.outline.plan, Warnings: slices.Clone(q.outline.doubts)}
	if d.After = timestamp.Min; len(q.def.Marks) > 0 {
		d.After = q.def.Marks[anyOutput].Latest
	}
	for _, name := range d.Reads {
		in := InputStatus{Stream: name, Frontier: timestamp.Min}
		if from := s.source(name); from != nil {
			in.Exists, in.Lag = true, from.Last()-min(q.standing().progress.Inputs[name].Seq, from.Last())
		} else if near := s.near(name); near != "" {
			d.Warnings = append(d.Warnings, &diag.Error{
				Cause: fmt.Sprintf("there is no stream %s yet, but there is %s", diag.Quote(name), diag.Quote(near)), Remedy: "a stream has one name: its IRI, percent-encoded in a URL, or a word that a query writes as <word>",
			})
		}
		d.Inputs = append(d.Inputs, in)
	}
	for _, name := range d.Makes {
		if s.source(name).ID() != q.results.ID() {
			d.Warnings = append(d.Warnings, &diag.Error{
				Cause: "another stream already has the name " + diag.Quote(name) + ", so queries cannot read this output", Remedy: "if any is to, give it a name of its own",
			})
		}
	}
	return d
}

// near returns a stream whose name ends as another does. The caller holds mu.
func (s *Service) near(name string) string {
	for _, other := range s.streamNames() {
		if network.LastSegment(other) == network.LastSegment(name) {
			return other
		}
	}
	return ""
}

func (d *QueryDetail) inspect(r *run) {
	n := r.net
	d.Warnings = append(d.Warnings, n.Warnings()...)
	if missing, ok := errors.AsType[*diag.Error](n.CheckGraphs()); ok {
		missing.Remedy = "PUT it at /graphs?graph=IRI"
		d.Warnings = append(d.Warnings, missing)
	}
	for _, in := range r.inputs {
		if at := slices.IndexFunc(d.Inputs, func(status InputStatus) bool { return status.Stream == in.Stream }); at >= 0 {
			status := &d.Inputs[at]
			status.Read, status.Held, status.Frontier, status.Skipped, status.Reasons = in.Elements, in.Held(), in.Frontier(), in.Skipped, slices.Clone(in.Reasons)
		}
	}
	for _, w := range n.Waits() {
		d.Waits = append(d.Waits, Wait{w.Pos, w.Input.Stream, w.Input.Frontier(), w.Until})
	}
	if last := slowest(r.inputs); len(d.Waits) == 0 && last != nil { // nothing is pending, so it waits for anything at all
		d.Waits = []Wait{{last.Pos, last.Stream, last.Frontier(), timestamp.Max}}
	}
	d.Windows, d.Boxes, d.Unmatched, d.ExpressionErrors = n.Windows(), n.Boxes(), n.Unmatched(), n.ExpressionErrors()
}
