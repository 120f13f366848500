// Package journal keeps logs and a catalog in NATS JetStream, which it embeds or
// connects to. What it acknowledges is on disk. It knows nothing of what an entry means.
package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/diag"
)

// Version is that of everything stored. docs/storage.md describes it.
const Version = 1

// The ways in which an operation fails for good, or for now.
var (
	ErrFull    = errors.New("the disk is full")
	ErrTrimmed = errors.New("this part of the log is no longer kept")
	ErrGone    = errors.New("the log has been deleted")
)

// Options say where the store is.
type Options struct {
	// Dir holds the embedded JetStream. It is not used if URL is set.
	Dir string
	// URL names the servers of an outside JetStream, and Connect adds credentials and TLS.
	URL     string
	Connect []nats.Option
	Log     *slog.Logger
	// Space, if set, stands in for asking the file system how large Dir's disk is.
	Space func() (free, total uint64, err error)
}

// A Store is an open JetStream.
type Store struct {
	// Catalog holds small values by key.
	Catalog
	// ID tells it from other stores.
	ID string

	// life ends when the store is closed or has failed for good.
	life     context.Context
	fail     context.CancelCauseFunc
	conn     *nats.Conn
	js       jetstream.JetStream
	embedded *embedded // nil if JetStream is outside
	log      *slog.Logger

	bases       bases
	segmentSize uint64
}

// Open opens a store, and makes it if there is none. It refuses, and leaves as it is, one
// that has another version or that another process is using.
func Open(ctx context.Context, o Options) (*Store, error) {
	s := &Store{log: o.Log, bases: bases{byID: map[string][]uint64{}}, segmentSize: segmentSize}
	s.life, s.fail = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := s.open(ctx, o); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, o Options) (err error) {
	options := append([]nats.Option{nats.Name("rsp serve"), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond)}, o.Connect...)
	if o.URL == "" {
		if s.embedded, err = embed(o); err != nil {
			return err
		}
		options = append(options, nats.InProcessServer(s.embedded.server))
	}
	if s.conn, err = nats.Connect(o.URL, options...); err != nil {
		if malformed, ok := errors.AsType[*url.Error](err); ok { // which quotes the URL, and so its password
			err = errors.New("its URL does not " + malformed.Op)
		}
		return &diag.Error{Cause: "cannot connect to NATS: " + err.Error(), Remedy: "check the address and the credentials, and that the server is running"}
	}
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	if err := s.claim(ctx); err != nil {
		return err
	}
	if err := s.openCatalog(ctx); err != nil || s.embedded == nil {
		return err
	}
	return s.findSegments(ctx)
}

// claim makes sure that no other server is connected. A dead one's subscription ends with its connection.
func (s *Store) claim(ctx context.Context) error {
	const subject = "rsp.server"
	if _, err := s.conn.Subscribe(subject, func(m *nats.Msg) { _ = m.Respond(nil) }); err != nil { // without an answer, the other gives up too
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := s.conn.RequestWithContext(ctx, subject, nil); !errors.Is(err, nats.ErrNoResponders) {
		return &diag.Error{Cause: "another rsp server is using this JetStream account", Remedy: "stop it, or give this one an account of its own"}
	}
	return nil
}

// Close gives up what is still being tried, and releases the store.
func (s *Store) Close() {
	s.fail(context.Canceled)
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

// patience is how long one request to JetStream may take.
const patience = 10 * time.Second

// persist repeats an operation until JetStream answers it, one way or the other, or ctx or the store ends.
func (s *Store) persist(ctx context.Context, operation func(context.Context) error) error {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		attempt, cancel := context.WithTimeout(ctx, patience)
		err := operation(attempt)
		if cancel(); err == nil || !unanswered(err) {
			return translate(err)
		}
		if s.embedded != nil && !s.embedded.server.JetStreamEnabled() {
			s.fail(fmt.Errorf("JetStream has stopped: %w", ErrFull))
		}
		select {
		case <-time.After(wait):
			s.log.Debug("JetStream does not answer", "error", err)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.life.Done():
			return context.Cause(s.life)
		}
	}
}

// errBehind stands for the answer of a replica that has yet to catch up.
var errBehind = errors.New("the message is not there yet")

func unanswered(err error) bool {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		return answer.ErrorCode == codeUnavailable
	}
	for _, silence := range []error{
		context.DeadlineExceeded, context.Canceled, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrConnectionClosed, nats.ErrDisconnected,
		nats.ErrReconnectBufExceeded, jetstream.ErrNoStreamResponse, errBehind,
	} {
		if errors.Is(err, silence) {
			return true
		}
	}
	return false
}

// Codes of JetStream's errors that its client has no names for.
const (
	codeAccountExceeded = 10002
	codeUnavailable     = 10008
	codeNoResources     = 10023
	codeNoStorage       = 10047
)

func translate(err error) error {
	if answer, ok := errors.AsType[*jetstream.APIError](err); ok {
		switch answer.ErrorCode {
		case codeAccountExceeded, codeNoResources, codeNoStorage:
			return fmt.Errorf("%w: %s", ErrFull, answer.Description)
		}
	}
	return err
}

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
