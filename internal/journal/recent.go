package journal

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// recent keeps a log's last entries in memory, so that readers who keep up share them and cost no I/O.
type recent[H, B any] struct {
	entries []*Entry[H, B] // in order, perhaps with gaps
	size    int64
	// fetching has the places after which somebody is reading. Each channel is closed when that is done.
	fetching map[uint64]chan struct{}
}

const (
	recentSize = 2 << 20
	recentAge  = 2 * time.Second
)

func (r *recent[H, B]) search(seq uint64) (int, bool) {
	return slices.BinarySearchFunc(r.entries, seq, func(e *Entry[H, B], seq uint64) int { return cmp.Compare(e.Seq, seq) })
}

func (l *Log[H, B]) keep(e *Entry[H, B]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &l.recent
	if at, there := r.search(e.Seq); !there {
		r.entries, r.size = slices.Insert(r.entries, at, e), r.size+e.Size
		r.dropWhile(func(*Entry[H, B]) bool { return r.size > recentSize && len(r.entries) > 1 })
	}
}

func (r *recent[H, B]) dropWhile(old func(*Entry[H, B]) bool) {
	for len(r.entries) > 0 && old(r.entries[0]) {
		r.size, r.entries[0] = r.size-r.entries[0].Size, nil
		r.entries = r.entries[1:]
	}
}

// remembered returns the entry after a place, or nil for none, if that is known without reading.
func (l *Log[H, B]) remembered(after uint64) (entry *Entry[H, B], known bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if after >= l.latest.Seq {
		return nil, true
	}
	at, _ := l.recent.search(after + 1)
	if at == len(l.recent.entries) || after < l.recent.entries[at].After || after < l.Floor() {
		return nil, false
	}
	return l.recent.entries[at], true
}

// share is fetch for all who want the entry after a place at the same time.
func (l *Log[H, B]) share(ctx context.Context, after uint64, fetch func() (*Entry[H, B], error)) (*Entry[H, B], error) {
	l.mu.Lock()
	done, begun := l.recent.fetching[after]
	if !begun {
		done = make(chan struct{})
		l.recent.fetching[after] = done
		defer func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.recent.fetching, after)
			close(done)
		}()
	}
	if l.mu.Unlock(); begun {
		select {
		case <-done:
		case <-ctx.Done():
		}
		if entry, known := l.remembered(after); known {
			return entry, nil
		}
	}
	entry, err := fetch()
	if err == nil && time.Since(time.Unix(0, entry.Written)) < recentAge {
		l.keep(entry)
	}
	return entry, err
}

// Forget frees the memory of entries that readers have had time to take. Call it now and then.
func (l *Log[H, B]) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	cutoff := time.Now().Add(-recentAge).UnixNano()
	l.recent.dropWhile(func(e *Entry[H, B]) bool { return e.Written < cutoff })
}
