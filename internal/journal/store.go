// Package journal keeps logs and a catalog in NATS JetStream, which it embeds or
// shares with other processes. What it acknowledges is on disk. It knows nothing of what an entry means.
package journal

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/diag"
)

// Version is that of everything stored. docs/storage.md describes it.
const Version = 1

// The ways in which an operation fails for good, or for now.
var (
	ErrFull      = errors.New("the disk is full")
	ErrTrimmed   = errors.New("this part of the log is no longer kept")
	ErrGone      = errors.New("the log has been deleted")
	ErrOvertaken = errors.New("another process has written first")
	ErrUncertain = errors.New("JetStream did not say whether a write was stored, and no longer has it")
	ErrNoPeers   = errors.New("JetStream has too few servers for a new log")
)

// Options say where the store is.
type Options struct {
	// Dir holds the embedded JetStream. It is not used if URL is set.
	Dir string
	// URL names the servers of an outside JetStream, and Connect adds credentials and TLS.
	URL     string
	Connect []nats.Option
	// Replicas counts the copies in a new store. 0 stands for three in a cluster, and else one.
	Replicas int
	// Existing refuses to make a store.
	Existing bool
	Log      *slog.Logger
	// Space, if set, stands in for asking the file system how large Dir's disk is.
	Space func() (free, total uint64, err error)
}

// A Store is an open JetStream.
type Store struct {
	// Catalog holds what there is, and Places what changes often.
	Catalog, Places *Catalog
	// ID tells it from other stores.
	ID string

	// life ends when the store is closed or has failed for good.
	life      context.Context
	fail      context.CancelCauseFunc
	conn      *nats.Conn
	js        jetstream.JetStream
	embedded  *embedded    // nil if JetStream is outside
	creating  sync.RWMutex // read-locked while it creates a stream
	replicas  int
	connected time.Time
	log       *slog.Logger

	bases       bases
	segmentSize uint64
}

// Open opens a store, and makes it if there is none. It refuses, and leaves as it is, one that has
// another version, and a directory that another process is using.
func Open(ctx context.Context, o Options) (*Store, error) {
	s, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := s.identify(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func connect(ctx context.Context, o Options) (*Store, error) {
	s := &Store{log: o.Log, bases: bases{byID: map[string][]uint64{}}, segmentSize: segmentSize}
	s.life, s.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.open(ctx, o); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, o Options) (err error) {
	options := append([]nats.Option{
		nats.Name("rsp"), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.log.Warn("NATS", "said", err) }),
	}, o.Connect...)
	if o.URL == "" {
		if fresh, _ := checkFormat(o.Dir); fresh && o.Existing { // any error comes again
			return noStore(o.Dir)
		}
		if s.embedded, err = embed(o); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(s.embedded.server))
	} else { // a server that has gone silent is left for another
		options = append(options, nats.PingInterval(2*time.Second), nats.MaxPingsOutstanding(2))
	}
	if s.conn, err = nats.Connect(o.URL, options...); err != nil {
		if malformed, ok := errors.AsType[*url.Error](err); ok { // which quotes the URL, and so its password
			err = errors.New("its URL does not " + malformed.Op)
		}
		return &diag.Error{Cause: "cannot connect to NATS: " + err.Error(), Remedy: "check the address and the credentials, and that the server is running"}
	}
	s.connected = time.Now()
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	if err := s.openCatalogs(ctx, o); err != nil || s.Shared() {
		return err
	}
	return s.findSegments(ctx)
}

// Shared reports whether other processes may be using the store too.
func (s *Store) Shared() bool { return s.embedded == nil }

// Close gives up what is still being tried, and releases the store.
func (s *Store) Close() {
	s.fail(context.Canceled)
	s.creating.Lock()
	defer s.creating.Unlock()
	if s.conn != nil {
		s.conn.Close()
	}
	if s.embedded != nil {
		s.embedded.close()
	}
}

// Life returns a context that ends when the store can no longer be used. Its cause says why.
func (s *Store) Life() context.Context { return s.life }

// Ready reports whether JetStream can be reached.
func (s *Store) Ready() bool { return s.life.Err() == nil && s.conn.IsConnected() }

// Room returns [ErrFull] unless new data of that size leaves a reserve, in which queries can go on and let retention make room.
func (s *Store) Room(size int) error { return s.room(size, 1) }

// room is like Room for a part of the reserve. JetStream stops altogether if a write fails, so none may.
func (s *Store) room(size int, part uint64) error {
	if s.embedded == nil {
		return nil
	}
	free, total, err := s.embedded.space()
	if err == nil && free < uint64(size)+min(256<<20, total/8)/part {
		return ErrFull
	}
	return err
}
