// Package service is the server without its protocol: streams, static data and continuous queries, all kept
// in a journal. A query's results are a function of the logs alone, which is how they come exactly once.
//
// Each stream has a writer, which puts the posts that are waiting into one entry. Each task of a query has one
// goroutine, which reads the logs at its own pace. Subscribers read the log of its results, and so delay nobody.
//
// Several services, the workers, may share a journal. Each knows the whole catalog and writes to any stream,
// and a task runs on the one that has its seat.
package service

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/crew"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/turn"
	"github.com/rdfstream/rsp/timestamp"
)

// Options are the operator's.
type Options struct {
	Log *slog.Logger
	// Context gives JSON-LD contexts by URL. It may be nil.
	Context func(url string) ([]byte, error)
	// Retention is for results, and for each limit that a stream does not set.
	Retention intake.Retention
	// Budget is the most state, in bytes, that a query may have.
	Budget int64
	// MaxTerms limits the bytes of the terms in one post.
	MaxTerms int
	// Sinks names, for each connector that sends results elsewhere, its query.
	Sinks map[string]string
	// Upkeep is how often retention is applied and idle queries make checkpoints. The default is five seconds.
	Upkeep time.Duration
}

// Limits on what a service holds.
const (
	maxStreams = 1000
	maxQueries = 1000
	maxName    = 1024
)

// A Service is safe for concurrent use.
type Service struct {
	Options
	store  *journal.Store
	crew   *crew.Crew
	static *static
	tables tables

	// life ends with the service. working counts the goroutines that watch it.
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup

	// admin is held by whoever changes which queries there are, or removes what a query might come to need.
	admin turn.Lock

	mu      sync.Mutex
	streams map[string]*stream
	queries map[string]*query
	// makers has the query that makes each stream, and readers those that read it.
	makers  map[string]*query
	readers map[string][]*query
	sinks   map[string]*Sink
	links   map[string]*Link
	// edition counts the changes to queries. condemned has the logs of each key in the catalog that is being deleted.
	edition   int
	condemned map[string][]string
	// keeping is set while this worker does what only one should: retention, and the heartbeats of idle streams.
	keeping bool
	// answered is when JetStream last did.
	answered time.Time
}

// Open takes up what a store holds, and sets its queries going.
func Open(ctx context.Context, store *journal.Store, o Options) (_ *Service, err error) {
	if o.Upkeep == 0 {
		o.Upkeep = 5 * time.Second
	}
	s := &Service{Options: o, store: store, streams: map[string]*stream{}, queries: map[string]*query{}, links: map[string]*Link{}, condemned: map[string][]string{}}
	if s.crew, err = crew.Open(ctx, store, o.Log); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(store.Life())
	for _, load := range []func(context.Context) error{s.loadStatic, s.loadSinks, s.loadCatalog} {
		if err := load(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	s.crew.Join()
	s.working.Go(s.upkeep)
	s.working.Go(func() { s.crew.Work(s.life, crew.Named("keeper"), s.keep) })
	if s.noteAnswer(); store.Shared() {
		s.working.Go(s.keepInTouch)
		s.working.Go(s.keepReporting)
	}
	return s, nil
}

// Close finishes the writes under way, and stops each query at a checkpoint. The store stays open.
func (s *Service) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.working.Wait()
	s.crew.Leave()
}

// Ready reports whether posts can be stored.
func (s *Service) Ready() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ready()
}

func (s *Service) ready() bool { return s.life.Err() == nil && s.store.Ready() && !s.out() }

// Out reports whether a shared JetStream has been silent for longer than it takes to replace a leader.
func (s *Service) Out() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out()
}

func (s *Service) out() bool { return s.store.Shared() && time.Since(s.answered) > outage }

// Workers returns the ID of this worker and those of all, or none if the store is not shared.
func (s *Service) Workers() (this string, all []string) {
	if !s.store.Shared() {
		return "", nil
	}
	return s.crew.ID, s.crew.Members()
}

// index works out who makes and who reads each stream, and has every query look again. The caller holds mu.
func (s *Service) index() {
	s.makers, s.readers = map[string]*query{}, map[string][]*query{}
	for _, q := range sorted(s.queries) {
		for name, since := range q.def.Claims {
			if other := s.makers[name]; other == nil || since < other.def.Claims[name] {
				s.makers[name] = q
			}
		}
		for name := range q.def.Start.Inputs {
			s.readers[name] = append(s.readers[name], q)
		}
		q.nudge()
	}
	s.edition++
}

// announce tells the readers of streams that there is more. The caller holds mu.
func (s *Service) announce(names ...string) {
	for _, name := range names {
		for _, q := range s.readers[name] {
			q.nudge()
		}
	}
}

// sorted returns a map's values in the order of their keys.
func sorted[V any](m map[string]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

func now() timestamp.Instant { return timestamp.Instant(time.Now().UnixNano()) }

// every does something after each period, and whenever woken, until ctx ends.
func every(ctx context.Context, period time.Duration, woken <-chan struct{}, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-woken:
		}
		do()
	}
}

// A bell wakes one goroutine, now or when it next waits.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
