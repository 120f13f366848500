// Package service is the server without its protocol: streams, static data and continuous queries, all kept
// in a journal. A query's results are a function of the logs alone, which is how they come exactly once.
//
// Each stream has one writer, which puts the posts that are waiting into one entry. Each query has one
// goroutine, which reads the logs at its own pace. Subscribers read the log of its results, and so delay nobody.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/wire"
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
	MaxStreams = 1000
	MaxQueries = 1000
	MaxName    = 1024
)

// A Service is safe for concurrent use.
type Service struct {
	Options
	store  *journal.Store
	static *static
	tables tables

	// life ends with the service. working counts the goroutines that watch it.
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup

	// admin is held by whoever changes which queries there are, or removes what a query might come to need.
	admin turn
	// cut is held for reading while a posted stream grows, and for writing while the static data changes.
	cut sync.RWMutex

	mu      sync.Mutex
	streams map[string]*stream
	queries map[string]*query
	// makers has the query that makes each stream, and readers those that read it.
	makers  map[string]*query
	readers map[string][]*query
	sinks   map[string]*Sink
	links   map[string]*Link
}

// Open takes up what a store holds, and sets its queries going.
func Open(ctx context.Context, store *journal.Store, o Options) (*Service, error) {
	if o.Upkeep == 0 {
		o.Upkeep = 5 * time.Second
	}
	s := &Service{Options: o, store: store, admin: newTurn(), tables: tables{turn: newTurn()}, streams: map[string]*stream{}, queries: map[string]*query{}, links: map[string]*Link{}}
	s.life, s.end = context.WithCancel(store.Life())
	for _, load := range []func(context.Context) error{s.loadStatic, s.loadStreams, s.loadQueries, s.loadSinks} {
		if err := load(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index()
	for _, st := range s.streams {
		st.awaitSilence()
	}
	for _, q := range s.queries {
		q.start()
	}
	s.working.Go(s.upkeep)
	return s, nil
}

// Close finishes the writes under way, and stops each query at a checkpoint. The store stays open.
func (s *Service) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.working.Wait()
}

// Ready reports whether posts can be stored.
func (s *Service) Ready() bool { return s.life.Err() == nil && s.store.Ready() }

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
}

// announce tells the readers of streams that there is more.
func (s *Service) announce(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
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

// A record is a value in the catalog.
type record interface{ Code(*wire.Codec) }

func (s *Service) put(word, id string, value record) error {
	return s.store.Put(word+"."+id, wire.Write(value.Code))
}

// load passes on each record of a kind.
func load[T any, P interface {
	*T
	record
}](ctx context.Context, s *Service, word string, each func(id string, value T) error) error {
	values, err := s.store.List(ctx, word)
	for id, data := range values {
		var value T
		if fault := wire.Read(data, P(&value).Code); fault != nil {
			return fmt.Errorf("%s %s in the catalog: %w", word, id, fault)
		}
		err = errors.Join(err, each(id, value))
	}
	return err
}

// condemn puts a deletion on record. On a full disk, which deleting is the way to mend, it goes ahead without.
func (s *Service) condemn(word, id string, value record) error {
	if err := s.put(word, id, value); !errors.Is(err, journal.ErrFull) {
		return err
	}
	return nil
}

// erase finishes a deletion that the catalog has on record: it removes a log, those beside it, and the record.
func (s *Service) erase(word, id string, suffixes ...string) error {
	for _, suffix := range append(suffixes, "") {
		if err := s.store.Delete(id + suffix); err != nil {
			return err
		}
	}
	return s.store.Remove(word + "." + id)
}
