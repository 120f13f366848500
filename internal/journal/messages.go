package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
)

// messages is a run of segments with one writer. Their sequences carry on from one to the next.
type messages struct {
	store    *Store
	id       string
	changing sync.Mutex
	segments []segment // oldest first, and never empty once open
	// last is the sequence of the newest segment's latest message, and size its bytes. Both are the writer's.
	last, size uint64
	// floor is the sequence of the latest message trimmed.
	floor atomic.Uint64
	gone  atomic.Bool
}

// overhead is about what JetStream stores with each message.
const overhead = 128

func (m *messages) open(ctx context.Context) error {
	for i, base := range m.store.bases.of(m.id) {
		if i > 0 && m.last < base { // a segment is missing
			return m.damaged(m.last + 1)
		}
		if err := m.extend(ctx, base); err != nil {
			return err
		}
	}
	oldest := m.all()[0]
	m.floor.Store(max(oldest.stream.CachedInfo().State.FirstSeq, oldest.base+1) - 1)
	return nil
}

// extend makes a segment the newest.
func (m *messages) extend(ctx context.Context, base uint64) error {
	g, err := m.store.openSegment(ctx, m.id, base)
	if err != nil {
		return err
	}
	state := g.stream.CachedInfo().State
	m.last, m.size = state.LastSeq, state.Bytes
	m.changing.Lock()
	defer m.changing.Unlock()
	m.segments = append(m.segments, g)
	return nil
}

func (m *messages) all() []segment {
	m.changing.Lock()
	defer m.changing.Unlock()
	return m.segments
}

func (m *messages) newest() segment {
	all := m.all()
	return all[len(all)-1]
}

// since returns the segments from the one that has a sequence, or would have.
func (m *messages) since(seq uint64) []segment {
	all := m.all()
	return all[sort.Search(len(all)-1, func(i int) bool { return all[i+1].base >= seq }):]
}

// publish writes the next message.
func (m *messages) publish(kind string, data []byte) error {
	err := m.store.publish(m.newest(), kind, data, m.last)
	if err == nil {
		m.last, m.size = m.last+1, m.size+uint64(len(data))+overhead
	}
	return err
}

// publish writes the message after a sequence exactly once, however often it has to be sent. After an error
// nothing has been written, or else the store has ended.
func (s *Store) publish(g segment, kind string, data []byte, after uint64) error {
	return s.persist(s.life, func(ctx context.Context) error {
		_, err := s.js.Publish(ctx, g.subject(kind), data, jetstream.WithExpectLastSequence(after))
		answer, ok := errors.AsType[*jetstream.APIError](err)
		if !ok || answer.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequence && answer.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequenceConstant {
			return err
		}
		switch there, err := g.stream.GetMsg(ctx, after+1); {
		case err == nil && bytes.Equal(there.Data, data): // an earlier attempt, whose answer was lost
			return nil
		case err != nil && !errors.Is(err, jetstream.ErrMsgNotFound):
			return err
		}
		s.fail(fmt.Errorf("the log %s is not as this server left it: another has written to it, or JetStream has lost writes", g.name()))
		return context.Cause(s.life)
	})
}

// getLast returns the last message of a kind, or nil.
func (m *messages) getLast(ctx context.Context, kind string) (found *jetstream.RawStreamMsg, err error) {
	for _, g := range slices.Backward(m.all()) {
		err = m.store.persist(ctx, func(ctx context.Context) (err error) {
			found, err = g.stream.GetLastMsgForSubject(ctx, g.subject(kind))
			return err
		})
		if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return found, err
		}
	}
	return nil, nil
}

// get returns the first message of a kind from a sequence on. If certain is false there may be none, which gives nil.
func (m *messages) get(ctx context.Context, kind string, from uint64, certain bool) (found *jetstream.RawStreamMsg, err error) {
	const attempts = 10 // which take four seconds
	tries := 0
	err = m.store.persist(ctx, func(ctx context.Context) (err error) {
		for _, g := range m.since(from) {
			if found, err = g.stream.GetMsg(ctx, from, jetstream.WithGetMsgSubject(g.subject(kind))); !errors.Is(err, jetstream.ErrMsgNotFound) {
				break
			}
		}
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
	return fmt.Errorf("the log %s is damaged at message %d; restore the data from a backup", streamPrefix+m.id, seq)
}

// trim removes the messages through a sequence. It goes from the oldest, so that a crash leaves no hole.
func (m *messages) trim(through uint64) error {
	m.floor.Store(through)
	kept := m.since(through + 1)[0]
	for oldest := m.all()[0]; oldest.base < kept.base; oldest = m.all()[0] {
		if err := m.store.deleteSegment(oldest); err != nil {
			return err
		}
		m.changing.Lock()
		m.segments = m.segments[1:]
		m.changing.Unlock()
	}
	if through == kept.base { // its filler is left for the seal
		return nil
	}
	return m.purge(kept, through)
}

func (m *messages) purge(g segment, through uint64) error {
	return m.store.persist(m.store.life, func(ctx context.Context) error { return g.stream.Purge(ctx, jetstream.WithPurgeSequence(through+1)) })
}
