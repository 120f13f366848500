package cli

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strconv"

	"github.com/rdfstream/rsp/internal/connector"
)

var contentTypes = map[string]string{
	"trig": "application/trig", "nquads": "application/n-quads", "jsonld": "application/ld+json", "ndjsonld": "application/x-ndjson",
	"json": "application/sparql-results+json", "csv": "text/csv", "tsv": "text/tab-separated-values", "table": "text/plain",
}

// outboxBytes is how much an outbox holds before it sends without being asked.
const outboxBytes = 1 << 20

// An outbox makes messages of what is written to it, and holds them until Flush.
type outbox struct {
	ctx  context.Context
	sink connector.Sink
	log  *slog.Logger
	// prefix starts the IDs of this run's messages.
	prefix   string
	sealed   int64
	open     []byte
	messages []connector.Message
	bytes    int
	failure  error
}

func openOutbox(ctx context.Context, endpoint connector.Endpoint) (*outbox, error) {
	if err := endpoint.CheckSink(); err != nil {
		return nil, err
	}
	log := slog.New(connectorLog{endpoint})
	sink, err := connector.OpenSink(ctx, endpoint, connector.SinkOptions{Log: log})
	return &outbox{ctx: lingering(ctx), sink: sink, log: log, prefix: rand.Text() + "-"}, dataError(err)
}

func (o *outbox) Write(p []byte) (int, error) {
	o.open, o.bytes = append(o.open, p...), o.bytes+len(p)
	return len(p), nil
}

// seal makes a message of what has been written since the last, if that is anything.
func (o *outbox) seal(contentType string) error {
	if len(o.open) > 0 {
		o.sealed++
		o.messages, o.open = append(o.messages, connector.Message{ID: o.prefix + strconv.FormatInt(o.sealed, 10), ContentType: contentType, Payload: o.open}), nil
	}
	if o.bytes < outboxBytes {
		return nil
	}
	return o.Flush()
}

// Flush sends the sealed messages. After a failure it sends no more, which would leave a gap.
func (o *outbox) Flush() error {
	if len(o.messages) > 0 && o.failure == nil {
		if o.failure = o.sink.Send(o.ctx, o.messages); o.failure != nil && o.ctx.Err() != nil {
			o.log.Warn("interrupted before it had taken the last " + count(len(o.messages), "message"))
		}
	}
	o.messages, o.bytes = nil, len(o.open)
	return o.failure
}

func (o *outbox) Close() error { return o.sink.Close() }
