package service

import (
	"context"
	"errors"
	"sync"

	"github.com/rdfstream/rsp/internal/journal"
)

// A side is a log beside a stream's, which is made when it is first needed.
type side[H, B any] struct {
	mu     sync.Mutex
	log    *journal.Log[H, B]
	closed bool
}

// open is for one goroutine at a time.
func (s *side[H, B]) open(ctx context.Context, store *journal.Store, id string, format journal.Format[H, B]) (*journal.Log[H, B], error) {
	log, closed := s.peek()
	if log == nil && !closed {
		opened, err := journal.OpenLog(ctx, store, id, format)
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		s.log, log, closed = opened, opened, s.closed
		s.mu.Unlock()
	}
	if closed {
		s.close()
		return nil, journal.ErrGone
	}
	return log, nil
}

// peek returns the log if it is open.
func (s *side[H, B]) peek() (log *journal.Log[H, B], closed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log, s.closed
}

func (s *side[H, B]) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.log != nil {
		s.log.Close()
	}
}

// readOn passes on the entries that a log still has after a place, which it moves to the last.
func readOn[H, B any](ctx context.Context, log *journal.Log[H, B], place *uint64, yield func(*journal.Entry[H, B])) error {
	for {
		err := each(ctx, log, max(*place, log.Floor()), log.Last(), func(e *journal.Entry[H, B]) error {
			*place = e.Seq
			yield(e)
			return nil
		})
		if !errors.Is(err, journal.ErrTrimmed) {
			return err
		}
	}
}
