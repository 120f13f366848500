package journal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A segment is one JetStream stream, with the messages of a log after the sequence base.
//
// After a crash JetStream reads the whole of each stream that was written since its index was. So the embedded
// one gets a new segment now and then, between two entries. With an outside one a log has only the first.
type segment struct {
	id     string
	base   uint64
	stream jetstream.Stream
}

const (
	streamPrefix = "RSP_"
	segmentSize  = 256 << 20
)

func (g segment) label() string {
	if g.base == 0 {
		return g.id
	}
	return g.id + "-" + strconv.FormatUint(g.base, 10)
}

func (g segment) name() string { return streamPrefix + g.label() }

func (g segment) subject(kind string) string { return "rsp.log." + g.label() + "." + kind }

// openSegment gives a segment its stream. If there is none it may create one, whose first message has a given sequence, or else 1.
func (s *Store) openSegment(ctx context.Context, g segment, first uint64, create bool) (_ segment, err error) {
	g.stream, err = s.openStream(ctx, jetstream.StreamConfig{
		Name: g.name(), Subjects: []string{g.subject(">")}, FirstSeq: first, AllowDirect: true, AllowAtomicPublish: s.Shared(),
		Duplicates: 100 * time.Millisecond, // the least allowed: a start reads this much again, for IDs that we never set
	}, create)
	if err == nil {
		s.bases.add(g.id, g.base)
	}
	return g, err
}

func (s *Store) deleteSegment(g segment) error {
	err := s.persist(s.life, func(ctx context.Context) error { return s.js.DeleteStream(ctx, g.name()) })
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	s.bases.remove(g.id, g.base)
	return nil
}

// Delete removes the log with an ID, if there is one. Its [Log] must have been closed.
func (s *Store) Delete(id string) error {
	for _, base := range s.bases.of(id) { // oldest first, so that a crash leaves no hole
		if err := s.deleteSegment(segment{id: id, base: base}); err != nil {
			return err
		}
	}
	return nil
}

// findSegments lists the streams once for all logs.
func (s *Store) findSegments(ctx context.Context) error {
	return s.persist(ctx, func(ctx context.Context) error {
		names := s.js.StreamNames(ctx)
		for name := range names.Name() {
			if label, ours := strings.CutPrefix(name, streamPrefix); ours {
				id, digits, _ := strings.Cut(label, "-")
				base, _ := strconv.ParseUint(digits, 10, 64) // the first has no digits
				s.bases.add(id, base)
			}
		}
		return names.Err()
	})
}

// bases knows those of each log's segments.
type bases struct {
	mu   sync.Mutex
	byID map[string][]uint64
}

// of returns a log's in order. One that is not known has the first segment, or will have.
func (b *bases) of(id string) []uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if known := b.byID[id]; known != nil {
		return slices.Clone(known)
	}
	return []uint64{0}
}

func (b *bases) add(id string, base uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at, found := slices.BinarySearch(b.byID[id], base); !found {
		b.byID[id] = slices.Insert(b.byID[id], at, base)
	}
}

func (b *bases) remove(id string, base uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byID[id] = slices.DeleteFunc(b.byID[id], func(other uint64) bool { return other == base }); len(b.byID[id]) == 0 {
		delete(b.byID, id)
	}
}

func (b *bases) ids() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Sorted(maps.Keys(b.byID))
}
