package journal

import (
	"context"
	"errors"
	"time"

	"github.com/rdfstream/rsp/internal/wire"
)

// A Pen appends to a log for as long as nobody else does. After that its writes fail with [ErrOvertaken].
// It is for one goroutine. In a store that is not shared, one pen at a time may be in use on a log.
type Pen[H, B any] struct {
	// Before is the entry that the next will follow.
	Before Label[H]
	log    *Log[H, B]
	nib    nib
}

// Pen returns one that writes after all that is known of the log.
func (l *Log[H, B]) Pen() *Pen[H, B] {
	l.giveWay()
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Pen[H, B]{l.latest, l, nib{mark{NewID(), l.latest.Seq}, l.tip}}
}

// Seize returns a pen at the log's very end, and overtakes every other. The log is held until that pen appends or lets go.
func (l *Log[H, B]) Seize(ctx context.Context) (*Pen[H, B], error) {
	for {
		if err := l.Refresh(ctx); err != nil {
			return nil, err
		}
		p := l.Pen()
		switch err := p.put(fence); {
		case err == nil:
			return p, nil
		case !errors.Is(err, ErrOvertaken) && !errors.Is(err, ErrUncertain):
			return nil, err
		}
	}
}

// Release ends the hold of a pen that has nothing to append. It too fails if the pen has been overtaken.
func (p *Pen[H, B]) Release() error { return p.put(release) }

func (p *Pen[H, B]) put(kind string) error {
	l := p.log
	if l.store.Shared() {
		if err := p.write([]message{{kind: kind}}); err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.nib.last >= l.tip {
		l.tip, l.held = p.nib.last, kind == fence
	}
	return nil
}

func (p *Pen[H, B]) write(batch []message) error {
	err := p.log.write(&p.nib, batch)
	p.log.tried(err)
	return err
}

// Append returns once an entry is on disk. A marked one can be found by [Log.NextMarked]. The log keeps head and body.
func (p *Pen[H, B]) Append(head H, body B, mark bool) (*Entry[H, B], error) {
	l, sections := p.log, []B{body}
	e := envelope{after: p.Before.Seq, written: max(p.Before.Written, time.Now().UnixNano()), head: string(wire.Write(func(c *wire.Codec) { l.format.Head(c, &head) }))}
	if e.size = int64(len(e.head)); l.format.Split != nil {
		sections = l.format.Split(body)
	}
	var batch []message
	for i := range sections {
		batch = append(batch, e.add(wire.Write(func(c *wire.Codec) { l.format.Body(c, &sections[i]) }))...)
	}
	kind := plain
	if e.total = p.Before.Total + e.size; mark {
		kind = marked
	}
	if err := l.store.room(int(e.size), 8); err != nil {
		return nil, err
	}
	if err := l.prepare(&p.nib); err != nil {
		return nil, err
	}
	if err := p.write(append(batch, message{kind, wire.Write(e.code)})); err != nil {
		return nil, err
	}
	entry := &Entry[H, B]{Label[H]{p.nib.last, e.after, e.written, e.size, e.total, head}, body}
	p.Before, p.nib.after = entry.Label, entry.Seq
	l.keep(entry)
	l.learn(entry.Seq, false, entry.Label)
	l.tell(entry.Seq, e)
	return entry, nil
}
