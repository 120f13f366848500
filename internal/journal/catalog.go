package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/turn"
)

// A Catalog maps keys of letters, digits and dots to values of under 900 KB. It is a stream that keeps the
// last message of each subject, and is read from its leader, as the changes since it was last read.
type Catalog struct {
	store  *Store
	stream jetstream.Stream
	prefix string

	apply    func(ctx context.Context, key string, value []byte) error
	read     atomic.Uint64 // the sequence of the last change applied
	reading  turn.Errand
	amending turn.Lock
}

func (s *Store) openCatalog(ctx context.Context, name, prefix string) (c *Catalog, err error) {
	c = &Catalog{store: s, prefix: prefix}
	c.stream, err = s.openStream(ctx, jetstream.StreamConfig{Name: name, Subjects: []string{prefix + ">"}, MaxMsgsPerSubject: 1}, true)
	return c, err
}

// establish returns a key's value, which it sets if there is none.
func (c *Catalog) establish(ctx context.Context, key, initial string) (value string, err error) {
	err = c.store.persist(ctx, func(ctx context.Context) error {
		there, err := c.stream.GetLastMsgForSubject(ctx, c.prefix+key)
		if err == nil {
			value = string(there.Data)
		} else if errors.Is(err, jetstream.ErrMsgNotFound) {
			value = initial
			if _, err = c.store.js.Publish(ctx, c.prefix+key, []byte(initial), jetstream.WithExpectLastSequencePerSubject(0)); overtaken(err) {
				return errBehind
			}
		}
		return err
	})
	return value, err
}

// NewID returns one for a log, which no other has.
func NewID() string { return rand.Text()[:12] }

// Follow has apply told of each key's value, and then of each change, one at a time. The value of a key that has been
// removed is empty. A value that was soon replaced may be left out. It must come before any other use.
func (c *Catalog) Follow(ctx context.Context, apply func(ctx context.Context, key string, value []byte) error) error {
	c.apply = apply
	c.read.Store(0)
	return c.catchUp(ctx)
}

// Sync returns once every change made before the call has been applied.
func (c *Catalog) Sync(ctx context.Context) error {
	if !c.store.Shared() {
		return c.reading.Wait(ctx)
	}
	return c.catchUp(ctx)
}

func (c *Catalog) catchUp(ctx context.Context) error {
	return c.reading.Do(ctx, func() error {
		for {
			var next *jetstream.RawStreamMsg
			err := c.store.persist(ctx, func(ctx context.Context) (err error) {
				next, err = c.stream.GetMsg(ctx, c.read.Load()+1, jetstream.WithGetMsgSubject(c.prefix+">"))
				return err
			})
			if errors.Is(err, jetstream.ErrMsgNotFound) {
				return nil
			} else if err != nil {
				return err
			}
			if err := c.apply(ctx, strings.TrimPrefix(next.Subject, c.prefix), next.Data); err != nil {
				return err
			}
			c.read.Store(next.Sequence)
		}
	})
}

// Amend sets the key that decide gives, unless that is empty, and applies the change. No other change comes between
// the two: if one would have, decide is called again.
func (c *Catalog) Amend(ctx context.Context, decide func() (key string, value []byte, err error)) error {
	if err := c.amending.Take(ctx); err != nil {
		return err
	}
	defer c.amending.Give()
	for wait := time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		if err := c.Sync(ctx); err != nil {
			return err
		}
		after := c.read.Load()
		key, value, err := decide()
		if err != nil || key == "" {
			return err
		}
		if err = c.store.room(len(value), 16); err == nil {
			err = c.store.publish(c.stream, []*nats.Msg{{Subject: c.prefix + key, Data: value}}, mark{NewID(), 0}, after, nil)
		}
		if !errors.Is(err, ErrOvertaken) && !errors.Is(err, ErrUncertain) {
			return c.changed(err)
		}
		if err := errors.Join(c.store.pause(ctx, wait), c.catchUp(ctx)); err != nil {
			return err
		}
	}
}

// Put sets a key's value, whatever it was, and applies the change. An empty value removes the key.
func (c *Catalog) Put(key string, value []byte) error {
	if err := c.store.room(len(value), 16); err != nil && len(value) > 0 {
		return err
	}
	return c.changed(c.store.persist(c.store.life, func(ctx context.Context) error {
		_, err := c.store.js.Publish(ctx, c.prefix+key, value)
		return err
	}))
}

func (c *Catalog) changed(failure error) error {
	if failure != nil {
		return failure
	}
	c.store.Tell(c.prefix+"changed", nil)
	return c.catchUp(c.store.life)
}

// Watch has a function called when another process has changed the catalog. A call may be missed.
func (c *Catalog) Watch(changed func()) (stop func()) {
	return c.store.Hear(c.prefix+"changed", func([]byte) { changed() })
}
