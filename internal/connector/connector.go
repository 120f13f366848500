// Package connector moves messages between rsp and the outside: MQTT, Kafka,
// NATS, HTTP and WebSocket. It knows nothing of what a message holds.
// docs/connectors.md has the URLs, the guarantees and the format of cursors.
package connector

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/rdfstream/rsp/timestamp"
)

// A Message is one that came or is to be sent.
type Message struct {
	// Topic is where it came from. A sink ignores it, and sends to the topic of its URL.
	Topic            string
	Key, ContentType string
	Payload          []byte
	// ID is the same each time that a message is sent, so that a receiver can drop repeats. It may be empty.
	ID string
	// Time is the broker's, if it keeps one. A sink ignores it.
	Time time.Time
	// Place says where the broker has it, as in "partition 0, offset 17". It may be empty.
	Place string
}

// A Batch is one or more messages, which the caller may keep.
type Batch struct {
	Messages []Message
	// Cursor is the place after them, for [SourceOptions.Resume]. It is nil if the source has no places.
	Cursor []byte
	// Ack tells the broker that they are safe. It is never nil. Call it for each batch in turn, from any
	// goroutine. It fails only when its context ends: what it cannot acknowledge comes again.
	Ack func(context.Context) error
}

// SourceOptions may all be left out.
type SourceOptions struct {
	// Name is a stable identity, under which an MQTT broker keeps messages while the reader is away.
	Name string
	// Resume is the Cursor of the last batch that was stored.
	Resume []byte
	// TimeOf gives a message's event time, by which the partitions of a Kafka topic are merged. Until it has given
	// one, the broker's time counts. It is called within Receive, and only if there are several partitions.
	TimeOf func(Message) (timestamp.Instant, bool)
	// Idle is how long a partition that has been read to its end may hold the others back. The default is a second.
	// Keep it well below any time after which silence brings a heartbeat, which would make what is held late.
	Idle time.Duration
	// Placed is called within [OpenSource] if the place to start at has been chosen by the clock, which a later reader could not do again.
	Placed func(cursor []byte)
	// Trouble is told, on any goroutine, of each failure that is being tried again, and with nil that it has passed.
	Trouble func(error)
	Log     *slog.Logger
}

// SinkOptions may be left out.
type SinkOptions struct {
	// Trouble is as for a source.
	Trouble func(error)
	Log     *slog.Logger
}

// A Source reconnects by itself. Close it once, when no Receive or Ack is running.
type Source interface {
	// Receive waits for a message, and returns all that are ready, up to about 1 MiB. If its context
	// ends first, nothing is lost and it may be called again. Any other error is final; io.EOF is the end.
	Receive(context.Context) (Batch, error)
	Close() error
}

// A Sink reconnects by itself. It is for one goroutine.
type Sink interface {
	// Send returns once the receiver has all the messages, in order. It tries
	// until the context ends, unless the receiver refuses them for good.
	Send(context.Context, []Message) error
	Close() error
}

// OpenSource connects once, and fails if it cannot. The context bounds only the opening.
// Its errors, and the source's, are [*diag.Error]s whose File is the endpoint.
func OpenSource(ctx context.Context, e Endpoint, o SourceOptions) (Source, error) {
	return open(ctx, e, reading, o.Log, o.Trouble, func(ctx context.Context, t *target) (Source, error) {
		t.placed = o.Placed
		return t.scheme.source(ctx, t, o)
	})
}

// OpenSink is like [OpenSource], but an HTTP server is first tried by Send.
func OpenSink(ctx context.Context, e Endpoint, o SinkOptions) (Sink, error) {
	return open(ctx, e, writing, o.Log, o.Trouble, func(ctx context.Context, t *target) (Sink, error) { return t.scheme.sink(ctx, t) })
}

func open[T any](ctx context.Context, e Endpoint, r role, log *slog.Logger, trouble func(error), connect func(context.Context, *target) (T, error)) (opened T, err error) {
	t, err := e.parse(r)
	if err != nil {
		return opened, err
	}
	if t.trouble = trouble; trouble == nil {
		t.trouble = func(error) {}
	}
	if t.log = log; log == nil {
		t.log = slog.New(slog.DiscardHandler)
	}
	if err = t.loadSecrets(); err == nil {
		opened, err = connect(ctx, t)
	}
	if err != nil {
		var none T
		return none, cmp.Or(ctx.Err(), t.explain(err))
	}
	return opened, nil
}

const (
	batchBytes = 1 << 20
	// patience is how long the other side has to answer.
	patience = 10 * time.Second
)

// weight is about the memory that a message takes.
func (m *Message) weight() int { return len(m.Payload) + 128 }
