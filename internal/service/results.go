package service

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/wire"
)

type resultLog = journal.Log[stored.Commit, *committed]

// committed is the results of one commit. They are written as JSON once, for all the subscribers who keep up.
type committed struct {
	results []stored.Result
	once    sync.Once
	lines   []Result
}

var resultFormat = journal.Format[stored.Commit, *committed]{Head: stored.CommitHead, Body: func(c *wire.Codec, body **committed) {
	if c.Reading() {
		*body = &committed{}
	}
	stored.Results(c, &(*body).results)
}}

// A Result is one for subscribers. Nothing in it may be changed.
type Result struct {
	*stored.Result
	// Line is its JSON, with a line feed.
	Line []byte
}

func (c *committed) render() []Result {
	c.once.Do(func() {
		to := newRenderer()
		for i := range c.results {
			if r := &c.results[i]; r.ID > 0 {
				c.lines = append(c.lines, Result{r, to.line(r)})
			}
		}
	})
	return c.lines
}

// grew wakes the subscribers.
func (q *query) grew() {
	q.mu.Lock()
	defer q.mu.Unlock()
	close(q.grown)
	q.grown = make(chan struct{})
}

func (q *query) subscribed() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.subscribers
}

// A Span says which results to give.
type Span struct {
	// After is the ID to go on from. If it is nil, the span starts at the oldest that is kept or, with FromNow, at the next to come.
	After   *uint64
	FromNow bool
	// Follow goes on for ever. Otherwise the span ends with the results of what has been posted so far.
	Follow bool
}

// A Subscription reads a query's results. It is for one goroutine, and must be closed.
type Subscription struct {
	query *query
	// after is the latest ID given. The entry after place has the next, if that is there yet.
	after, place uint64
	through      uint64 // the last ID to give
}

// settleTime is how long a request waits for a query to catch up with what has been posted.
const settleTime = 10 * time.Second

// Subscribe returns a span of a query's results.
func (s *Service) Subscribe(ctx context.Context, name string, span Span) (*Subscription, error) {
	q, err := s.freshQuery(ctx, name)
	if err != nil {
		return nil, err
	}
	sub := &Subscription{query: q, through: ^uint64(0), place: q.results.Floor()}
	if !span.Follow {
		waiting, cancel := context.WithTimeout(ctx, settleTime)
		defer cancel()
		s.settle(waiting, q)
		sub.through = q.results.Latest().Head.Count
	}
	if last := q.results.Latest(); span.After != nil {
		err = sub.seek(ctx, *span.After)
	} else if span.FromNow {
		sub.after, sub.place = last.Head.Count, last.Seq
	}
	if err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.subscribers++
	return sub, nil
}

func (sub *Subscription) seek(ctx context.Context, after uint64) (err error) {
	log := sub.query.results
	if newest := log.Latest().Head.Count; after > newest {
		return refuse(Conflict, "if the query has been deleted and made anew, start again with no ID", "there is no result %d: the newest is %d", after, newest)
	}
	if sub.place, err = log.Search(ctx, func(l journal.Label[stored.Commit]) bool { return l.Head.Count <= after }); err != nil {
		return err
	}
	sub.after = after
	next, err := log.Next(ctx, sub.place)
	if next != nil {
		if lines := next.Body.render(); len(lines) > 0 && lines[0].ID > after+1 {
			err = journal.ErrTrimmed
		}
	}
	return sub.explain(err)
}

func (sub *Subscription) explain(err error) error {
	switch {
	case errors.Is(err, journal.ErrTrimmed):
		return refuse(Expired, "start again with no ID, at the oldest that is kept", "retention has removed the results after %d", sub.after)
	case errors.Is(err, journal.ErrGone):
		return io.EOF
	default:
		return err
	}
}

// Next returns the next results, or none if it would have to wait for them. It then returns a
// channel that is closed once there may be more. The error is io.EOF at the end of the span, or of the query.
func (sub *Subscription) Next(ctx context.Context) ([]Result, <-chan struct{}, error) {
	q := sub.query
	for sub.after < sub.through {
		q.mu.Lock()
		grown, deleted := q.grown, q.deleted
		q.mu.Unlock()
		e, err := q.results.Next(ctx, sub.place)
		switch {
		case deleted:
			return nil, nil, io.EOF
		case errors.Is(err, journal.ErrTrimmed) && sub.after == 0:
			sub.place = q.results.Floor()
			continue
		case errors.Is(err, journal.ErrTrimmed): // perhaps only of entries that had nothing new
			if err := sub.seek(ctx, sub.after); err != nil {
				return nil, nil, err
			}
			continue
		case err != nil:
			return nil, nil, sub.explain(err)
		case e == nil && sub.through != ^uint64(0):
			return nil, nil, io.EOF
		case e == nil:
			return nil, grown, nil
		}
		lines := e.Body.render()
		for len(lines) > 0 && lines[0].ID <= sub.after {
			lines = lines[1:]
		}
		if sub.place = e.Seq; len(lines) > 0 {
			sub.after = lines[len(lines)-1].ID
			return lines, nil, nil
		}
	}
	return nil, nil, io.EOF
}

// After returns the ID that the next result follows, or 0 if it is the oldest that is kept.
func (sub *Subscription) After() uint64 { return sub.after }

// Over reports whether the span has no more results.
func (sub *Subscription) Over() bool { return sub.after >= sub.through }

// Close ends the subscription.
func (sub *Subscription) Close() {
	sub.query.mu.Lock()
	defer sub.query.mu.Unlock()
	sub.query.subscribers--
}
