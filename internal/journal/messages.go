package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// messages is a run of segments. Their sequences carry on from one to the next.
type messages struct {
	store    *Store
	id       string
	changing sync.Mutex
	segments []segment // oldest first, and never empty once open
	// size is the bytes of the newest segment. It is the writer's, and counts only in an embedded store.
	size uint64
	// floor is the sequence of the latest message that is not to be read. purged is that of the latest known to be removed.
	floor  atomic.Uint64
	purged uint64
	gone   atomic.Bool
}

// A message is one that is yet to be written.
type message struct {
	kind string
	data []byte
}

// A nib is what a writer knows: its mark, and the sequence that its next message must follow.
type nib struct {
	mark
	last uint64
}

// overhead is about what JetStream stores with each message.
const overhead = 128

// open returns the sequence of the newest segment's last message.
func (m *messages) open(ctx context.Context, create bool) (last uint64, err error) {
	for i, base := range m.store.bases.of(m.id) {
		if i > 0 && last < base { // a segment is missing
			return 0, m.damaged(last + 1)
		}
		if last, err = m.extend(ctx, base, create); err != nil {
			return 0, err
		}
	}
	oldest := m.all()[0]
	m.purged = max(oldest.stream.CachedInfo().State.FirstSeq, oldest.base+1) - 1
	m.Raise(m.purged)
	return last, nil
}

// extend makes a segment the newest, and returns the sequence of its last message.
func (m *messages) extend(ctx context.Context, base uint64, create bool) (last uint64, err error) {
	g, err := m.store.openSegment(ctx, segment{id: m.id, base: base}, base, create)
	if err != nil {
		return 0, err
	}
	state := g.stream.CachedInfo().State
	m.size = state.Bytes
	m.changing.Lock()
	defer m.changing.Unlock()
	m.segments = append(m.segments, g)
	return state.LastSeq, nil
}

// Raise takes the entries through a place as removed, since somebody is about to do that or has done it.
func (m *messages) Raise(floor uint64) {
	for old := m.floor.Load(); old < floor && !m.floor.CompareAndSwap(old, floor); {
		old = m.floor.Load()
	}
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

// atomicSize is the most that is sent to a shared store as one batch, which no other writer can interrupt.
const atomicSize = 16 << 20

// write appends messages. After an error some may have been written, but not the last.
func (m *messages) write(n *nib, batch []message) error {
	size, together := 0, 1
	for _, next := range batch {
		size += len(next.data) + overhead
	}
	if !m.store.Shared() {
		m.size += uint64(size)
	} else if size <= atomicSize {
		together = len(batch)
	}
	for some := range slices.Chunk(batch, together) {
		if err := m.writeTo(m.newest(), n, some...); err != nil {
			return err
		}
	}
	return nil
}

func (m *messages) writeTo(g segment, n *nib, batch ...message) error {
	var all []*nats.Msg
	for _, next := range batch {
		all = append(all, &nats.Msg{Subject: g.subject(next.kind), Data: next.data})
	}
	switch err := m.store.publish(g.stream, all, n.mark, n.last, m.gone.Load); {
	case errors.Is(err, ErrOvertaken) && !m.store.Shared():
		return m.store.disown(g.name())
	case err != nil:
		return err
	}
	n.last += uint64(len(batch))
	return nil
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
		if certain && errors.Is(err, jetstream.ErrMsgNotFound) {
			tries++
		}
		switch {
		case m.gone.Load():
			return ErrGone
		case from <= m.floor.Load():
			return ErrTrimmed
		case !errors.Is(err, jetstream.ErrMsgNotFound):
			return err
		case !certain:
			return nil
		}
		// A replica of a shared store may take a minute to catch up.
		if err = m.missing(ctx, from); errors.Is(err, errDamaged) && (tries < attempts || m.store.Shared() && tries < 6*attempts) {
			return errBehind
		}
		return err
	})
	return found, err
}

// missing returns why there is no message with a sequence.
func (m *messages) missing(ctx context.Context, seq uint64) error {
	if m.store.Shared() {
		err := m.store.persist(ctx, func(ctx context.Context) error {
			state, err := m.store.stateOf(ctx, m.newest().name())
			m.Raise(max(state.FirstSeq, 1) - 1)
			return err
		})
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return ErrGone
		} else if err != nil {
			return err
		}
	}
	if seq <= m.floor.Load() {
		return ErrTrimmed
	}
	return m.damaged(seq)
}

var errDamaged = errors.New("damaged")

func (m *messages) damaged(seq uint64) error {
	return fmt.Errorf("the log %s is %w at message %d; restore the data from a backup", streamPrefix+m.id, errDamaged, seq)
}

// trim removes the messages through a sequence. It goes from the oldest, so that a crash leaves no hole.
func (m *messages) trim(through uint64) error {
	m.Raise(through)
	kept := m.since(through + 1)[0]
	for oldest := m.all()[0]; oldest.base < kept.base; oldest = m.all()[0] {
		if err := m.store.deleteSegment(oldest); err != nil {
			return err
		}
		m.changing.Lock()
		m.segments = m.segments[1:]
		m.changing.Unlock()
	}
	if through != kept.base { // or else its filler is left for the seal
		if err := m.purge(kept, through); err != nil {
			return err
		}
	}
	m.purged = through
	return nil
}

func (m *messages) purge(g segment, through uint64) error {
	err := m.store.persist(m.store.life, func(ctx context.Context) error { return g.stream.Purge(ctx, jetstream.WithPurgeSequence(through+1)) })
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return ErrGone
	}
	return err
}
