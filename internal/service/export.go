package service

import (
	"context"
	"errors"
	"math"

	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/order"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/stored"
	streams "github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/timestamp"
)

// An Export is what a stream held when it was asked for.
type Export struct {
	Kind    stored.Kind
	from    streamSource
	through uint64
}

// Export returns the stream of a name. If a query makes it, that first catches up with what has been posted.
func (s *Service) Export(ctx context.Context, name string) (*Export, error) {
	if err := s.SurveyStream(ctx, name); err != nil {
		return nil, err
	}
	s.mu.Lock()
	from, maker := s.source(name), s.makers[name]
	s.mu.Unlock()
	if from == nil {
		return nil, noStream(name)
	}
	if maker != nil {
		waiting, cancel := context.WithTimeout(ctx, settleTime)
		defer cancel()
		s.settle(waiting, maker)
	}
	return &Export{from.nature().kind, from, from.Last()}, nil
}

// Graphs passes on the elements. Those that came out of order, as far as the stream allows, are sorted, if it has one timestamp.
func (e *Export) Graphs(ctx context.Context, yield func(streams.Graph) error) error {
	return inOrder(ctx, e, yield, func(b *stored.Batch, add func(timestamp.Instant, streams.Graph)) {
		for _, g := range b.Graphs {
			add(streams.Graph(g).At(), g)
		}
	})
}

// Records is like [Export.Graphs].
func (e *Export) Records(ctx context.Context, yield func(row.Row) error) error {
	return inOrder(ctx, e, yield, func(b *stored.Batch, add func(timestamp.Instant, row.Row)) {
		for _, r := range b.Records {
			add(r.Time, r)
		}
	})
}

func inOrder[T any](ctx context.Context, e *Export, yield func(T) error, items func(*stored.Batch, func(timestamp.Instant, T))) (err error) {
	pass := func(item T) {
		if err == nil {
			err = yield(item)
		}
	}
	held, count := map[int]T{}, 0
	sequence := order.New(order.Policy{Lateness: math.MaxInt64}, func(standIn *framing.Element) {
		pass(held[standIn.Track])
		delete(held, standIn.Track)
	})
	take := func(d *delivery) error {
		for i := range d.batches {
			items(&d.batches[i], func(t timestamp.Instant, item T) {
				count++
				if held[count] = item; !d.disordered || sequence.Push(&framing.Element{Track: count, Time: timestamp.At(t)}) != nil {
					delete(held, count)
					pass(item)
				}
			})
		}
		sequence.Advance(d.frontier)
		return err
	}
	failure := deliver(ctx, e.from, e.from.Floor(), e.through, take)
	for errors.Is(failure, journal.ErrTrimmed) && count == 0 { // which leaves no gap yet
		failure = deliver(ctx, e.from, e.from.Floor(), e.through, take)
	}
	if errors.Is(failure, journal.ErrTrimmed) {
		return refuse(Unavailable, "ask again", "retention has removed a part of the stream while it was being read")
	} else if failure != nil {
		return failure
	}
	sequence.Advance(timestamp.Max)
	return err
}

// Rejects passes on what a stream has left out and still keeps, with when it came. Unless limit is 0, it gives only so many of the newest.
func (s *Service) Rejects(ctx context.Context, name string, limit int, yield func(timestamp.Instant, stored.Reject) error) (err error) {
	from, err := s.freshSource(ctx, name)
	log, isPosted := from.(posted)
	if !isPosted {
		return err
	}
	after, latest, older := log.Floor(), log.Latest(), int64(0)
	if limit > 0 {
		older = latest.Head.Rejected - int64(limit)
		if after, err = log.Search(ctx, func(l journal.Label[stored.Stream]) bool { return l.Head.Rejected <= older }); err != nil {
			return err
		}
	}
	for after < latest.Seq {
		e, err := log.NextMarked(ctx, after)
		if errors.Is(err, journal.ErrTrimmed) {
			after = log.Floor()
			continue
		} else if e == nil || e.Seq > latest.Seq {
			return err
		}
		if err := eachReject(e, older, yield); err != nil {
			return err
		}
		after = e.Seq
	}
	return nil
}

// eachReject passes on those of an entry that come after so many of the stream's.
func eachReject(e *journal.Entry[stored.Stream, []stored.Batch], older int64, yield func(timestamp.Instant, stored.Reject) error) error {
	number := e.Head.Rejected
	for _, b := range e.Body {
		number -= int64(len(b.Rejects))
	}
	for _, b := range e.Body {
		for _, reject := range b.Rejects {
			if number++; number <= older {
				continue
			}
			if err := yield(b.Arrival, reject); err != nil {
				return err
			}
		}
	}
	return nil
}
