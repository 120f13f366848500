package journal

import (
	"cmp"
	"slices"
	"time"
)

// recent keeps a log's last entries in memory, so that readers who keep up share them and cost no I/O.
type recent[H, B any] struct {
	after   uint64 // the place before the first
	entries []*Entry[H, B]
	size    int64
}

const (
	recentSize = 2 << 20
	recentAge  = 2 * time.Second
)

func (r *recent[H, B]) add(after uint64, e *Entry[H, B]) {
	if len(r.entries) == 0 {
		r.after = after
	}
	r.entries, r.size = append(r.entries, e), r.size+e.Size
	r.dropWhile(func(*Entry[H, B]) bool { return r.size > recentSize && len(r.entries) > 1 })
}

func (r *recent[H, B]) dropWhile(old func(*Entry[H, B]) bool) {
	for len(r.entries) > 0 && old(r.entries[0]) {
		r.after, r.size, r.entries[0] = r.entries[0].Seq, r.size-r.entries[0].Size, nil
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
	if after < l.recent.after || len(l.recent.entries) == 0 || after < l.Floor() {
		return nil, false
	}
	at, _ := slices.BinarySearchFunc(l.recent.entries, after+1, func(e *Entry[H, B], seq uint64) int { return cmp.Compare(e.Seq, seq) })
	return l.recent.entries[at], true
}

// Forget frees the memory of entries that readers have had time to take. Call it now and then.
func (l *Log[H, B]) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	cutoff := time.Now().Add(-recentAge).UnixNano()
	l.recent.dropWhile(func(e *Entry[H, B]) bool { return e.Written < cutoff })
}
