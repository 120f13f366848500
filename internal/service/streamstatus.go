package service

import (
	"context"
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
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
		if status, err := s.describeStream(ctx, name); err == nil { // or else it has just been deleted
			all = append(all, status)
		}
	}
	return all
}

// Stream describes one.
func (s *Service) Stream(ctx context.Context, name string) (StreamStatus, error) {
	if err := s.SurveyStream(ctx, name); err != nil {
		return StreamStatus{}, err
	}
	return s.describeStream(ctx, name)
}

func (s *Service) describeStream(ctx context.Context, name string) (StreamStatus, error) {
	status := StreamStatus{Name: name, State: intake.Fresh, Newest: timestamp.Min, Frontier: timestamp.Min}
	s.mu.Lock()
	from := s.source(name)
	for _, q := range s.readers[name] {
		status.ReadBy = append(status.ReadBy, q.name)
	}
	switch from := from.(type) {
	case posted:
		state, rules := s.streams[name].current()
		status.State, status.Timing = *state, rules.Timing(state)
		status.Newest, status.Frontier = intake.Reach(state)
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
