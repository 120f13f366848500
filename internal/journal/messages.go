package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
)

// messages is one JetStream stream with one writer.
type messages struct {
	store  *Store
	id     string
	stream jetstream.Stream
	// last is the sequence of the latest message, and floor that of the latest one trimmed.
	last, floor atomic.Uint64
	gone        atomic.Bool
}

func streamName(id string) string { return "RSP_" + id }

func (m *messages) subject(kind string) string { return "rsp.log." + m.id + "." + kind }

func (m *messages) open(ctx context.Context) error {
	err := m.store.persist(ctx, func(ctx context.Context) (err error) {
		if m.stream, err = m.store.js.Stream(ctx, streamName(m.id)); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		if err := m.store.room(0, 16); err != nil {
			return err
		}
		m.stream, err = m.store.js.CreateStream(ctx, jetstream.StreamConfig{Name: streamName(m.id), Subjects: []string{m.subject(">")}, AllowDirect: true})
		return err
	})
	if err == nil {
		state := m.stream.CachedInfo().State
		m.last.Store(state.LastSeq)
		m.floor.Store(max(state.FirstSeq, 1) - 1)
	}
	return err
}

// Delete removes the log with an ID, if there is one. Its [Log] must have been closed.
func (s *Store) Delete(id string) error {
	err := s.persist(s.life, func(ctx context.Context) error { return s.js.DeleteStream(ctx, streamName(id)) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	}
	return err
}

// publish writes the next message exactly once, however often it has to be sent. After an error
// nothing has been written, or else the store has ended.
func (m *messages) publish(kind string, data []byte) error {
	after := m.last.Load()
	err := m.store.persist(m.store.life, func(ctx context.Context) error {
		_, err := m.store.js.Publish(ctx, m.subject(kind), data, jetstream.WithExpectLastSequence(after))
		answer, ok := errors.AsType[*jetstream.APIError](err)
		if !ok || answer.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequence && answer.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequenceConstant {
			return err
		}
		switch there, err := m.stream.GetMsg(ctx, after+1); {
		case err == nil && bytes.Equal(there.Data, data): // an earlier attempt, whose answer was lost
			return nil
		case err != nil && !errors.Is(err, jetstream.ErrMsgNotFound):
			return err
		}
		m.store.fail(fmt.Errorf("the log %s is not as this server left it: another has written to it, or JetStream has lost writes", streamName(m.id)))
		return context.Cause(m.store.life)
	})
	if err == nil {
		m.last.Store(after + 1)
	}
	return err
}

// get returns the first message of a kind from a sequence on. If certain is false there may be none, which gives nil.
func (m *messages) get(ctx context.Context, kind string, from uint64, certain bool) (found *jetstream.RawStreamMsg, err error) {
	const attempts = 10 // which take four seconds
	tries := 0
	err = m.store.persist(ctx, func(ctx context.Context) (err error) {
		found, err = m.stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(m.subject(kind)))
		switch tries++; {
		case m.gone.Load():
			return ErrGone
		case from <= m.floor.Load():
			return ErrTrimmed
		case !errors.Is(err, jetstream.ErrMsgNotFound):
			return err
		case !certain:
			return nil
		case tries < attempts:
			return errBehind
		default:
			return m.damaged(from)
		}
	})
	return found, err
}

func (m *messages) damaged(seq uint64) error {
	return fmt.Errorf("the log %s is damaged at message %d; restore the data from a backup", streamName(m.id), seq)
}

// trim removes the messages through a sequence.
func (m *messages) trim(through uint64) error {
	m.floor.Store(through)
	return m.store.persist(m.store.life, func(ctx context.Context) error { return m.stream.Purge(ctx, jetstream.WithPurgeSequence(through+1)) })
}
