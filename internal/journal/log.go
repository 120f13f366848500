package journal

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/wire"
)

// A Format describes the entries of a log. A head is small, and can be read without its body.
type Format[H, B any] struct {
	Head func(*wire.Codec, *H)
	Body func(*wire.Codec, *B)
}

// A Label is what is known of an entry without its body.
type Label[H any] struct {
	// Seq ascends, with gaps. It is 0 for no entry.
	Seq uint64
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

// A Log is a sequence of entries. One goroutine at a time may append to it and any may read.
type Log[H, B any] struct {
	messages
	format Format[H, B]

	mu     sync.Mutex
	latest Label[H]
	recent recent[H, B]
}

// The kinds of message. An entry is any number of parts and then an end. Parts with no end count for nothing.
const (
	part   = "part"
	plain  = "end.plain"
	marked = "end.marked"
	anyEnd = "end.*"
)

// partSize leaves room for a head within the 1 MiB that NATS allows by default.
const partSize = 512 << 10

// An envelope is an end's payload.
type envelope struct {
	parts                uint64
	written, size, total int64
	head, rest           string
}

func (e *envelope) code(c *wire.Codec) {
	wire.Int(c, &e.parts)
	wire.Int(c, &e.written)
	wire.Int(c, &e.size)
	wire.Int(c, &e.total)
	wire.Text(c, &e.head)
	wire.Text(c, &e.rest)
}

// OpenLog returns the log with an ID of letters and digits, which is empty if it is new.
func OpenLog[H, B any](ctx context.Context, s *Store, id string, format Format[H, B]) (*Log[H, B], error) {
	l := &Log[H, B]{messages: messages{store: s, id: id}, format: format}
	if err := l.open(ctx); err != nil {
		return nil, err
	}
	end, err := l.getLast(ctx, anyEnd)
	if end != nil {
		l.latest, _, err = l.label(end)
	}
	return l, err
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

// Close makes reading fail with [ErrGone].
func (l *Log[H, B]) Close() { l.gone.Store(true) }

// Append returns once an entry is on disk. A marked one can be found by [Log.NextMarked]. The log keeps head and body.
func (l *Log[H, B]) Append(head H, body B, mark bool) (*Entry[H, B], error) {
	before, data := l.Latest(), wire.Write(func(c *wire.Codec) { l.format.Body(c, &body) })
	e := envelope{written: max(before.Written, time.Now().UnixNano()), head: string(wire.Write(func(c *wire.Codec) { l.format.Head(c, &head) }))}
	e.size = int64(len(e.head) + len(data))
	e.total = before.Total + e.size
	if err := l.store.room(int(e.size), 8); err != nil {
		return nil, err
	}
	if err := l.prepare(); err != nil {
		return nil, err
	}
	for ; len(data) > 0 && len(e.head)+len(data) > partSize; e.parts++ {
		size := min(len(data), partSize)
		if err := l.publish(part, data[:size]); err != nil {
			return nil, err
		}
		data = data[size:]
	}
	kind := plain
	if e.rest = string(data); mark {
		kind = marked
	}
	if err := l.publish(kind, wire.Write(e.code)); err != nil {
		return nil, err
	}
	entry := &Entry[H, B]{Label[H]{l.last, e.written, e.size, e.total, head}, body}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.latest = entry.Label
	l.recent.add(before.Seq, entry)
	return entry, nil
}

func (l *Log[H, B]) label(end *jetstream.RawStreamMsg) (Label[H], envelope, error) {
	var e envelope
	var head H
	if cmp.Or(wire.Read(end.Data, e.code), wire.Read([]byte(e.head), func(c *wire.Codec) { l.format.Head(c, &head) })) != nil || e.parts >= end.Sequence {
		return Label[H]{}, e, l.damaged(end.Sequence)
	}
	return Label[H]{end.Sequence, e.written, e.size, e.total, head}, e, nil
}

// Next returns the first entry after a place, or nil.
func (l *Log[H, B]) Next(ctx context.Context, after uint64) (*Entry[H, B], error) {
	if entry, known := l.remembered(after); known {
		return entry, nil
	}
	end, err := l.get(ctx, anyEnd, after+1, true)
	if err != nil {
		return nil, err
	}
	return l.assemble(ctx, end)
}

// NextMarked is like [Log.Next] for the marked entries alone.
func (l *Log[H, B]) NextMarked(ctx context.Context, after uint64) (*Entry[H, B], error) {
	end, err := l.get(ctx, marked, after+1, false)
	if end == nil || err != nil {
		return nil, err
	}
	return l.assemble(ctx, end)
}

// NextLabel is like [Log.Next], but leaves the body unread.
func (l *Log[H, B]) NextLabel(ctx context.Context, after uint64) (Label[H], error) {
	switch entry, known := l.remembered(after); {
	case entry != nil:
		return entry.Label, nil
	case known:
		return Label[H]{}, nil
	}
	end, err := l.get(ctx, anyEnd, after+1, true)
	if err != nil {
		return Label[H]{}, err
	}
	label, _, err := l.label(end)
	return label, err
}

func (l *Log[H, B]) assemble(ctx context.Context, end *jetstream.RawStreamMsg) (*Entry[H, B], error) {
	label, e, err := l.label(end)
	if err != nil {
		return nil, err
	}
	var data []byte
	for seq := end.Sequence - e.parts; seq < end.Sequence; seq++ {
		piece, err := l.get(ctx, part, seq, true)
		if err != nil {
			return nil, err
		}
		data = append(data, piece.Data...)
	}
	entry := &Entry[H, B]{Label: label}
	if data = append(data, e.rest...); int64(len(e.head)+len(data)) != e.size || wire.Read(data, func(c *wire.Codec) { l.format.Body(c, &entry.Body) }) != nil {
		return nil, l.damaged(end.Sequence)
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
	if through <= l.Floor() {
		return nil
	}
	return l.trim(through)
}
