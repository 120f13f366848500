package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// patience is the longest that one request to JetStream may take. The first to a cluster gets less, since one to a dying server is never answered.
const (
	patience      = 10 * time.Second
	firstPatience = 2 * time.Second
)

// persist repeats an operation until JetStream answers it, one way or the other, or ctx or the store ends.
func (s *Store) persist(ctx context.Context, operation func(context.Context) error) error {
	limit := patience
	if s.Shared() {
		limit = firstPatience
	}
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		attempt, cancel := context.WithTimeout(ctx, limit)
		err := operation(attempt)
		if cancel(); err == nil || !unanswered(err) {
			return translate(err)
		}
		if s.embedded != nil && !s.embedded.server.JetStreamEnabled() {
			s.fail(fmt.Errorf("JetStream has stopped: %w", ErrFull))
		}
		if errors.Is(err, context.DeadlineExceeded) {
			limit = min(limit+time.Second, patience)
		}
		if err := s.pause(ctx, wait); err != nil {
			return err
		}
		s.log.Debug("JetStream does not answer", "error", err)
	}
}

func (s *Store) pause(ctx context.Context, while time.Duration) error {
	select {
	case <-time.After(while):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.life.Done():
		return context.Cause(s.life)
	}
}

// errBehind stands for the answer of a replica that has yet to catch up.
var errBehind = errors.New("the message is not there yet")

func unanswered(err error) bool {
	if code := codeOf(err); code != 0 {
		return slices.Contains([]jetstream.ErrorCode{
			codeUnavailable, codeNotLeader, codeOffline, codeTooManyRequests, jetstreamext.JSErrCodeBatchPublishIncomplete, jetstreamext.JSErrCodeAtomicPublishTooManyInflight,
		}, code)
	}
	return slices.ContainsFunc([]error{
		context.DeadlineExceeded, context.Canceled, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrConnectionClosed, nats.ErrDisconnected,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, jetstream.ErrNoStreamResponse, errBehind,
	}, func(silence error) bool { return errors.Is(err, silence) })
}

// Codes of JetStream's errors that its client has no names for.
const (
	codeAccountExceeded = 10002
	codeNoPeers         = 10005
	codeUnavailable     = 10008
	codeNotLeader       = 10009
	codeNoResources     = 10023
	codeNoStorage       = 10047
	codeNotClustered    = 10074
	codeOffline         = 10118
	codeTooManyRequests = 10167
)

func codeOf(err error) jetstream.ErrorCode {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		return answer.ErrorCode
	}
	return 0
}

func translate(err error) error {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch answer.ErrorCode {
		case codeAccountExceeded, codeNoResources, codeNoStorage:
			return fmt.Errorf("%w: %s", ErrFull, answer.Description)
		case codeNoPeers:
			return fmt.Errorf("%w: %s", ErrNoPeers, answer.Description)
		}
	}
	return err
}
