package journal

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/wire"
)

// In a shared store, whoever appends to a log sends the others a note with the label. Notes may be lost, so
// they only make things quick. Who must be sure asks the log's leader.

// OnChange has a function called after each change of [Log.Latest], which must not wait for the log. It must come before any other use.
func (l *Log[H, B]) OnChange(changed func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.changed = changed
}

// learn takes the sequence of a message, whether it holds the log, and the last entry up to there.
func (l *Log[H, B]) learn(tip uint64, held bool, latest Label[H]) {
	l.mu.Lock()
	if l.heard = time.Now(); tip > l.tip {
		l.tip, l.held = tip, held
	}
	grown, changed := latest.Seq > l.latest.Seq, l.changed
	if grown {
		l.latest = latest
	}
	l.mu.Unlock()
	if grown && changed != nil {
		changed()
	}
}

func (l *Log[H, B]) topic() string { return "log." + l.id }

func (l *Log[H, B]) tell(seq uint64, e envelope) {
	if e.sections = nil; l.store.Shared() {
		l.store.Tell(l.topic(), wire.Write(func(c *wire.Codec) { wire.Int(c, &seq); e.code(c) }))
	}
}

// hear takes a note. An empty one is from a writer who has been overtaken.
func (l *Log[H, B]) hear(note []byte) {
	var seq uint64
	var e envelope
	if len(note) == 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.wanted = time.Now()
	} else if wire.Read(note, func(c *wire.Codec) { wire.Int(c, &seq); e.code(c) }) == nil {
		if label, err := l.labelOf(seq, e); err == nil {
			l.mu.Lock()
			l.wanted = time.Time{}
			l.mu.Unlock()
			l.learn(seq, false, label)
		}
	}
}

// The last writer is the first to know where a log ends, and with work enough would never let another in.
const courtesy = 100 * time.Millisecond

// tried asks the others to give way, if a write has been overtaken.
func (l *Log[H, B]) tried(outcome error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.asked = (time.Time{}); errors.Is(outcome, ErrOvertaken) {
		l.asked = time.Now()
		l.store.Tell(l.topic(), nil)
	}
}

// giveWay waits a moment for a writer who has asked before this one did.
func (l *Log[H, B]) giveWay() {
	for {
		l.mu.Lock()
		waits := time.Since(l.wanted) < courtesy && (l.asked.After(l.wanted) || time.Since(l.asked) > courtesy)
		l.mu.Unlock()
		if !waits {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// Refresh returns once [Log.Latest] is no older than the call.
func (l *Log[H, B]) Refresh(ctx context.Context) error {
	if !l.store.Shared() {
		return nil
	}
	return l.refreshing.Do(ctx, func() error {
		short := 0
		return l.store.persist(ctx, func(ctx context.Context) error {
			tip, _ := l.end()
			switch state, err := l.store.stateOf(ctx, l.newest().name()); {
			case l.gone.Load() || errors.Is(err, jetstream.ErrStreamNotFound):
				return ErrGone
			case err != nil:
				return err
			case state.LastSeq >= tip:
				l.Raise(max(state.FirstSeq, 1) - 1)
				return l.reach(ctx, state.LastSeq)
			case short < 30: // a leader that has been cut off may take that many seconds to notice
				short++
				return errBehind
			default:
				return l.store.disown(l.newest().name())
			}
		})
	})
}

// RefreshIfQuiet is [Log.Refresh], unless there has been word of the log for a while.
func (l *Log[H, B]) RefreshIfQuiet(ctx context.Context, while time.Duration) error {
	l.mu.Lock()
	quiet := time.Since(l.heard) > while
	l.mu.Unlock()
	if !quiet {
		return nil
	}
	return l.Refresh(ctx)
}

func (l *Log[H, B]) end() (tip uint64, held bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tip, l.held
}

// reach learns of a message, and of the last entry up to there.
func (l *Log[H, B]) reach(ctx context.Context, seq uint64) error {
	if tip, _ := l.end(); seq <= tip {
		l.learn(0, false, Label[H]{})
		return nil
	}
	g := l.newest()
	m, err := g.stream.GetMsg(ctx, seq)
	held, latest := false, Label[H]{}
	if err == nil && !strings.HasPrefix(m.Subject, g.subject("end.")) {
		after := markOf(m).after
		if held, m = m.Subject != g.subject(release), nil; after > l.Last() {
			m, err = g.stream.GetMsg(ctx, after)
		}
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return errBehind
	}
	if err == nil && m != nil {
		latest, _, err = l.label(m)
	}
	if err == nil {
		l.learn(seq, held, latest)
	}
	return err
}

// abandoned is how long a log may be held by a writer who writes nothing.
const abandoned = 4 * time.Second

// Await is [Log.Refresh] that also waits until nobody holds the log, or is in the middle of an entry.
// It overtakes a writer who has stopped.
func (l *Log[H, B]) Await(ctx context.Context) error {
	var seen uint64
	for since, wait := time.Now(), time.Millisecond; ; wait = min(2*wait, 20*time.Millisecond) {
		if err := l.Refresh(ctx); err != nil {
			return err
		}
		switch tip, held := l.end(); {
		case !held:
			return nil
		case tip != seen:
			seen, since = tip, time.Now()
		case l.store.Shared() && time.Since(since) > abandoned:
			if p := l.Pen(); p.nib.last == seen {
				_ = p.Release() // the next round shows what came of it
			}
		}
		if err := l.store.pause(ctx, wait); err != nil {
			return err
		}
	}
}
