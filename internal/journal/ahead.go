package journal

import (
	"context"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// Ahead holds the entries that one reader of one log will want next. A shared store is a round trip away,
// so a reader who is behind fetches many in two trips. The zero value is ready for use.
type Ahead struct {
	ends  []*jetstream.RawStreamMsg
	parts map[uint64][]byte
}

const (
	// farBehind is the number of messages from which a reader fetches ahead, up to so many entries or bytes.
	farBehind    = 16
	aheadEntries = 64
	aheadSize    = 4 << 20
)

// NextSection is like [Log.Next] for a reader who goes through a log in order. Unless choose is nil or gives 0,
// it may read no more than the first section and the one chosen.
func (l *Log[H, B]) NextSection(ctx context.Context, after uint64, a *Ahead, choose func(H) int) (*Entry[H, B], error) {
	if entry, known := l.remembered(after); known {
		*a = Ahead{}
		return entry, nil
	}
	wanted := func(label Label[H]) int {
		if choose == nil {
			return 0
		}
		return choose(label.Head)
	}
	if len(a.ends) == 0 && l.store.Shared() && l.Last()-after >= farBehind {
		l.fetchAhead(ctx, after, a, wanted)
	}
	if len(a.ends) > 0 && !l.gone.Load() {
		label, e, err := l.label(a.ends[0])
		if a.ends[0], a.ends = nil, a.ends[1:]; err == nil && label.After == after {
			return l.assemble(ctx, label, e, wanted(label), a.parts)
		}
	}
	if *a = (Ahead{}); choose == nil {
		return l.Next(ctx, after)
	}
	label, e, err := l.endAfter(ctx, after)
	if err != nil {
		return nil, err
	}
	return l.assemble(ctx, label, e, wanted(label), nil)
}

// fetchAhead takes what comes readily. What does not is asked for again by itself, which also finds out why.
func (l *Log[H, B]) fetchAhead(ctx context.Context, after uint64, a *Ahead, wanted func(Label[H]) int) {
	ctx, cancel := context.WithTimeout(ctx, firstPatience)
	defer cancel()
	g := l.newest()
	ends, err := jetstreamext.GetBatch(ctx, l.store.js, g.name(), aheadEntries,
		jetstreamext.GetBatchSeq(after+1), jetstreamext.GetBatchSubject(g.subject(anyEnd)), jetstreamext.GetBatchMaxBytes(aheadSize))
	if err != nil {
		return
	}
	var fetching sync.WaitGroup
	var mu sync.Mutex
	defer fetching.Wait()
	a.parts = map[uint64][]byte{}
	room := aheadSize
	for end, err := range ends {
		if err != nil {
			return
		}
		label, e, err := l.label(end)
		if err != nil {
			return
		}
		for i, s := range e.chosen(wanted(label)) {
			if room -= s.size; room < 0 {
				return
			}
			for n := range s.parts {
				fetching.Go(func() {
					if m, err := g.stream.GetMsg(ctx, label.Seq-e.partsFrom(i)+n); err == nil && m.Subject == g.subject(part) {
						mu.Lock()
						defer mu.Unlock()
						a.parts[m.Sequence] = m.Data
					}
				})
			}
		}
		a.ends = append(a.ends, end)
	}
}
