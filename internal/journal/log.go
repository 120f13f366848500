package journal

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/turn"
	"github.com/rdfstream/rsp/internal/wire"
)

// A Format describes the entries of a log. A head is small, and can be read without its body.
type Format[H, B any] struct {
	Head func(*wire.Codec, *H)
	Body func(*wire.Codec, *B)
	// Split, if set, cuts a body into at most 65 sections, which can be read apart. Join takes them, or the first
	// and one other with zero values for the rest.
	Split func(B) []B
	Join  func([]B) (B, bool)
}

// A Label is what is known of an entry without its body.
type Label[H any] struct {
	// Seq ascends, with gaps. It is 0 for no entry. After is that of the entry before.
	Seq, After uint64
	// Written, in nanoseconds since 1970, never goes back.
	Written int64
	// Size is the entry's, and Total that of it and all before.
	Size, Total int64
	Head        H
}

// An Entry is written whole or not at all. It never changes, and all its readers may share it.
type Entry[H, B any] struct {
	Label[H]
	Body B
}

// A Log is a sequence of entries, to which a [Pen] appends. It is safe for concurrent use.
type Log[H, B any] struct {
	messages
	format     Format[H, B]
	refreshing turn.Errand
	deafen     func()

	mu     sync.Mutex
	latest Label[H]
	// tip is the sequence of the last message that is known. held is set if that is a part or a fence.
	tip     uint64
	held    bool
	recent  recent[H, B]
	changed func()
	// heard is when there was last word of the log. wanted is when another writer asked for its turn, and asked when this one did.
	heard, wanted, asked time.Time
}

// OpenLog returns the log with an ID of letters and digits, which is empty if it is new. It must be closed.
func OpenLog[H, B any](ctx context.Context, s *Store, id string, format Format[H, B]) (*Log[H, B], error) {
	return openLog(ctx, s, id, format, true)
}

// FindLog is [OpenLog] for one that has been made. If another process has deleted it, the error is [ErrGone].
func FindLog[H, B any](ctx context.Context, s *Store, id string, format Format[H, B]) (*Log[H, B], error) {
	return openLog(ctx, s, id, format, !s.Shared())
}

func openLog[H, B any](ctx context.Context, s *Store, id string, format Format[H, B], create bool) (*Log[H, B], error) {
	l := &Log[H, B]{messages: messages{store: s, id: id}, format: format, recent: recent[H, B]{fetching: map[uint64]chan struct{}{}}}
	l.deafen = s.Hear(l.topic(), l.hear)
	tip, err := l.open(ctx, create)
	if err == nil && !s.Shared() {
		l.tip = tip
		err = l.findLatest(ctx)
	} else if err == nil && tip > 0 {
		err = l.Refresh(ctx)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Log[H, B]) findLatest(ctx context.Context) error {
	end, err := l.getLast(ctx, anyEnd)
	if end != nil {
		l.latest, _, err = l.label(end)
	}
	return err
}

// ID returns the log's.
func (l *Log[H, B]) ID() string { return l.id }

// Latest returns the label of the last entry.
func (l *Log[H, B]) Latest() Label[H] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest
}

// Last returns the sequence of the last entry.
func (l *Log[H, B]) Last() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest.Seq
}

// Floor returns the place before the oldest entry that is kept.
func (l *Log[H, B]) Floor() uint64 { return l.floor.Load() }

// Close makes reading and writing fail with [ErrGone].
func (l *Log[H, B]) Close() {
	l.gone.Store(true)
	l.deafen()
}

func (l *Log[H, B]) label(end *jetstream.RawStreamMsg) (Label[H], envelope, error) {
	var e envelope
	if wire.Read(end.Data, e.code) != nil || len(e.sections) == 0 || e.partsFrom(0) >= end.Sequence {
		return Label[H]{}, e, l.damaged(end.Sequence)
	}
	label, err := l.labelOf(end.Sequence, e)
	return label, e, err
}

func (l *Log[H, B]) labelOf(seq uint64, e envelope) (Label[H], error) {
	label := Label[H]{Seq: seq, After: e.after, Written: e.written, Size: e.size, Total: e.total}
	if wire.Read([]byte(e.head), func(c *wire.Codec) { l.format.Head(c, &label.Head) }) != nil {
		return Label[H]{}, l.damaged(seq)
	}
	return label, nil
}

// endAfter reads the end of the first entry after a place, which must be before the last.
func (l *Log[H, B]) endAfter(ctx context.Context, after uint64) (Label[H], envelope, error) {
	end, err := l.get(ctx, anyEnd, after+1, true)
	if err != nil {
		return Label[H]{}, envelope{}, err
	}
	label, e, err := l.label(end)
	if err == nil && label.After > after {
		err = l.missing(ctx, after+1)
	}
	return label, e, err
}

// Next returns the first entry after a place, or nil.
func (l *Log[H, B]) Next(ctx context.Context, after uint64) (*Entry[H, B], error) {
	if entry, known := l.remembered(after); known {
		return entry, nil
	}
	return l.share(ctx, after, func() (*Entry[H, B], error) {
		label, e, err := l.endAfter(ctx, after)
		if err != nil {
			return nil, err
		}
		return l.assemble(ctx, label, e, 0, nil)
	})
}

// NextMarked is like [Log.Next] for the marked entries alone.
func (l *Log[H, B]) NextMarked(ctx context.Context, after uint64) (*Entry[H, B], error) {
	end, err := l.get(ctx, marked, after+1, false)
	if end == nil || err != nil {
		return nil, err
	}
	label, e, err := l.label(end)
	if err != nil {
		return nil, err
	}
	return l.assemble(ctx, label, e, 0, nil)
}

// NextLabel is like [Log.Next], but leaves the body unread.
func (l *Log[H, B]) NextLabel(ctx context.Context, after uint64) (Label[H], error) {
	switch entry, known := l.remembered(after); {
	case entry != nil:
		return entry.Label, nil
	case known:
		return Label[H]{}, nil
	}
	label, _, err := l.endAfter(ctx, after)
	return label, err
}

// assemble reads the sections that [envelope.chosen] gives. It takes the parts that have been fetched out of that map.
func (l *Log[H, B]) assemble(ctx context.Context, label Label[H], e envelope, wanted int, fetched map[uint64][]byte) (*Entry[H, B], error) {
	bodies := make([]B, len(e.sections))
	for i, s := range e.chosen(wanted) {
		var data []byte
		for n, first := uint64(0), label.Seq-e.partsFrom(i); n < s.parts; n++ {
			piece, there := fetched[first+n]
			if delete(fetched, first+n); !there {
				m, err := l.get(ctx, part, first+n, true)
				if err == nil && m.Sequence != first+n {
					err = l.missing(ctx, first+n)
				}
				if err != nil {
					return nil, err
				}
				piece = m.Data
			}
			data = append(data, piece...)
		}
		if data = append(data, s.rest...); len(data) != s.size || wire.Read(data, func(c *wire.Codec) { l.format.Body(c, &bodies[i]) }) != nil {
			return nil, l.damaged(label.Seq)
		}
	}
	entry, whole := &Entry[H, B]{label, bodies[0]}, len(bodies) == 1
	if !whole && l.format.Join != nil {
		entry.Body, whole = l.format.Join(bodies)
	}
	if !whole {
		return nil, l.damaged(label.Seq)
	}
	return entry, nil
}

// Search returns the place after the last entry that passes a test, or the floor. Those that pass must come before those that do not.
func (l *Log[H, B]) Search(ctx context.Context, passes func(Label[H]) bool) (uint64, error) {
	low, latest := l.Floor(), l.Latest()
	if latest.Seq > 0 && passes(latest) {
		return latest.Seq, nil
	}
	// Entries through low pass, and those after high do not. The oldest is tried first, since most searches end there.
	for high, probe := latest.Seq, low; low < high; probe = low + (high-low)/2 {
		switch label, err := l.NextLabel(ctx, probe); {
		case errors.Is(err, ErrTrimmed):
			low = l.Floor()
		case err != nil:
			return 0, err
		case passes(label):
			low = label.Seq
		default:
			high = probe
		}
	}
	return low, nil
}

// Trim removes the entries through a place that [Log.Search] or an entry has given. That must be before the last.
// One goroutine at a time may call it.
func (l *Log[H, B]) Trim(through uint64) error {
	if through <= l.purged {
		return nil
	}
	return l.trim(through)
}
