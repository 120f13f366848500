// Package crew shares out work among the processes that use one JetStream. Work is tied to a seat, which is a pinned
// consumer: JetStream gives it to one process at a time, and takes it from one that stops asking. Two may believe
// that they have a seat for a moment, so the work must be fenced by other means.
package crew

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/journal"
)

// The crew's stream has a message for each worker, which expires unless it is written again, and one token that every seat hands out.
const (
	streamName   = "RSP-CREW"
	workerPrefix = "rsp.crew.worker."
	tokenSubject = "rsp.crew.token"
	callTopic    = "anyone"

	beat     = 500 * time.Millisecond
	presence = 4 * time.Second
)

// A Crew is one process's view of them all. It is safe for concurrent use.
type Crew struct {
	// ID is this worker's.
	ID string

	store   *journal.Store
	js      jetstream.JetStream // nil if the store is not shared
	stream  jetstream.Stream
	log     *slog.Logger
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup

	mu      sync.Mutex
	members []string
	seats   map[Seat]*seat
}

func openStream(ctx context.Context, store *journal.Store) (jetstream.JetStream, jetstream.Stream, error) {
	return store.OpenStream(ctx, jetstream.StreamConfig{Name: streamName, Subjects: []string{"rsp.crew.>"}, MaxMsgsPerSubject: 1, AllowMsgTTL: true})
}

// Open returns the crew of a store. If that is not shared, this process is all of it, and has every seat.
func Open(ctx context.Context, store *journal.Store, log *slog.Logger) (c *Crew, err error) {
	c = &Crew{ID: journal.NewID(), store: store, log: log, seats: map[Seat]*seat{}}
	if !store.Shared() {
		c.members = []string{c.ID}
		return c, nil
	}
	if c.js, c.stream, err = openStream(ctx, store); err != nil {
		return nil, err
	}
	c.life, c.end = context.WithCancel(store.Life())
	return c, nil
}

// Join tells the others that this worker is ready for its share of the numbered seats.
func (c *Crew) Join() {
	if c.js != nil {
		c.working.Go(c.attend)
		context.AfterFunc(c.life, c.store.Answer(callTopic, func([]byte) []byte { return []byte(c.ID) }))
	}
}

// Present returns the workers of a store, without joining them. One that has died is listed for a few seconds more.
func Present(ctx context.Context, store *journal.Store) ([]string, error) {
	if !store.Shared() {
		return nil, nil
	}
	if id, err := store.Ask(ctx, callTopic, nil, time.Second); err == nil { // in a full store it cannot say that it is there
		return []string{string(id)}, nil
	}
	js, _, err := openStream(ctx, store)
	if err != nil {
		return nil, err
	}
	return roll(ctx, js)
}

func roll(ctx context.Context, js jetstream.JetStream) (workers []string, err error) {
	stream, err := js.Stream(ctx, streamName)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(workerPrefix+"*"))
	if err != nil {
		return nil, err
	}
	for _, subject := range slices.Sorted(maps.Keys(info.State.Subjects)) {
		workers = append(workers, strings.TrimPrefix(subject, workerPrefix))
	}
	return workers, nil
}

// Leave hands the seats to the others. All work must have ended.
func (c *Crew) Leave() {
	if c.js == nil {
		return
	}
	c.end()
	c.working.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.stream.Purge(ctx, jetstream.WithPurgeSubject(workerPrefix+c.ID)) // or else it expires
}

// Members returns the IDs of the workers, in order.
func (c *Crew) Members() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.members
}

// attend says that this worker is there, and looks who else is.
func (c *Crew) attend() {
	var since, last time.Time // of the calls that have succeeded without a break
	for tokenMade := false; ; {
		ctx, cancel := context.WithTimeout(c.life, 2*time.Second)
		_, err := c.js.Publish(ctx, workerPrefix+c.ID, nil, jetstream.WithMsgTTL(presence))
		if err == nil && !tokenMade {
			_, err = c.js.Publish(ctx, tokenSubject, nil)
			tokenMade = err == nil
		}
		workers, failure := roll(ctx, c.js)
		if cancel(); errors.Join(err, failure) == nil {
			if time.Since(last) > presence/2 {
				since = time.Now()
			}
			// After a break in JetStream the others need time to write again, and are not gone.
			last = time.Now()
			c.take(workers, time.Since(since) > presence/2)
		}
		select {
		case <-c.life.Done():
			return
		case <-time.After(beat):
		}
	}
}

func (c *Crew) take(workers []string, sure bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Equal(workers, c.members) || !sure && slices.ContainsFunc(c.members, func(id string) bool { return !slices.Contains(workers, id) }) {
		return
	}
	c.members = workers
	c.log.Info("workers", "count", len(workers), "this", c.ID)
	for _, s := range c.seats {
		s.rouse()
	}
}
