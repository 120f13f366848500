// Package brokertest starts brokers on loopback for tests, and stops them when the test ends.
// Only tests import it.
package brokertest

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector"
)

// Options say what a broker asks of its clients. The zero Options ask nothing.
type Options struct {
	User, Password string
	// Token is for NATS only.
	Token string
	// TLS makes the broker speak only that, and ask for the client's certificate.
	TLS *Certificates
}

// A Broker keeps its address and what it has stored when it is stopped and started again.
type Broker struct {
	Addr   string
	scheme string
	launch func() (stop func())
	stop   func()
}

func newBroker(t testing.TB, scheme string) *Broker {
	b := &Broker{Addr: FreeAddr(t), scheme: scheme}
	t.Cleanup(b.Stop)
	return b
}

// FreeAddr returns an address on loopback at which nothing listens.
func FreeAddr(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// URL returns that of a topic, which parameters may follow.
func (b *Broker) URL(topic string) string { return b.scheme + "://" + b.Addr + "/" + topic }

// Start returns once a broker that was stopped takes connections again.
func (b *Broker) Start() { b.stop = b.launch() }

// Stop returns once the broker is gone.
func (b *Broker) Stop() {
	if b.stop != nil {
		b.stop()
		b.stop = nil
	}
}

// Restart stops and starts the broker.
func (b *Broker) Restart() {
	b.Stop()
	b.Start()
}

// deadline only keeps a failing test from hanging.
const deadline = time.Minute

// Context returns one that ends long after anything should have.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	t.Cleanup(cancel)
	return ctx
}

// Messages returns a message for each payload.
func Messages(payloads ...string) (messages []connector.Message) {
	for _, payload := range payloads {
		messages = append(messages, connector.Message{Payload: []byte(payload)})
	}
	return messages
}

// Publish sends a message for each payload.
func Publish(t testing.TB, url string, payloads ...string) {
	t.Helper()
	Send(t, url, Messages(payloads...)...)
}

// Send connects, sends and disconnects.
func Send(t testing.TB, url string, messages ...connector.Message) {
	t.Helper()
	sink, err := connector.OpenSink(Context(t), connector.Endpoint{URL: url}, connector.SinkOptions{})
	require.NoError(t, err)
	defer func() { require.NoError(t, sink.Close()) }()
	require.NoError(t, sink.Send(Context(t), messages))
}

// Collect receives and acknowledges batches until it has at least n messages.
func Collect(t testing.TB, source connector.Source, n int) (messages []connector.Message) {
	t.Helper()
	for ctx := Context(t); len(messages) < n; {
		batch, err := source.Receive(ctx)
		require.NoError(t, err, "after %d of %d messages", len(messages), n)
		require.NoError(t, batch.Ack(ctx))
		messages = append(messages, batch.Messages...)
	}
	return messages
}

// Payloads returns those of messages, as text.
func Payloads(messages []connector.Message) (payloads []string) {
	for _, m := range messages {
		payloads = append(payloads, string(m.Payload))
	}
	return payloads
}
