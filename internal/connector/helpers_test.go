package connector_test

import (
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.Seed()
	goleak.VerifyTestMain(m)
}

type (
	options = connector.SourceOptions
	message = connector.Message
)

var (
	publish  = brokertest.Publish
	payloads = brokertest.Payloads
	open     = brokertest.Options{}
)

// A reader is a source with its log. It may be closed before the test ends.
type reader struct {
	connector.Source
	t      *testing.T
	close  func()
	cursor []byte

	mu   sync.Mutex
	text strings.Builder
}

func read(t *testing.T, url string, o options) *reader {
	t.Helper()
	r := &reader{t: t}
	o.Log = slog.New(slog.NewTextHandler(r, nil))
	source, err := connector.OpenSource(brokertest.Context(t), connector.Endpoint{URL: url}, o)
	require.NoError(t, err)
	r.Source, r.close = source, sync.OnceFunc(func() { require.NoError(t, source.Close()) })
	t.Cleanup(r.close)
	return r
}

func (r *reader) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

func (r *reader) log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}

func (r *reader) awaitLog(text string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return strings.Contains(r.log(), text) }, time.Minute, time.Millisecond)
}

// take returns the payloads of batches until there are n, or the source ends. It keeps the last cursor.
func (r *reader) take(n int, ack bool) (got []string) {
	r.t.Helper()
	for ctx := brokertest.Context(r.t); len(got) < n; {
		b, err := r.Receive(ctx)
		if err == io.EOF { //nolint:errorlint // the end is never wrapped
			break
		}
		require.NoError(r.t, err, "after %d messages, with the log %s", len(got), r.log())
		require.NotEmpty(r.t, b.Messages)
		if got, r.cursor = append(got, payloads(b.Messages)...), b.Cursor; ack {
			require.NoError(r.t, b.Ack(ctx))
		}
	}
	return got
}

func (r *reader) next(n int) []string { r.t.Helper(); return r.take(n, true) }
func (r *reader) peek(n int) []string { r.t.Helper(); return r.take(n, false) }
func (r *reader) all() []string       { r.t.Helper(); return r.take(1<<30, true) }

func write(t *testing.T, url string) connector.Sink {
	t.Helper()
	sink, err := connector.OpenSink(brokertest.Context(t), connector.Endpoint{URL: url}, connector.SinkOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, sink.Close()) })
	return sink
}

// refused returns why a source does not open.
func refused(t *testing.T, url string) string {
	t.Helper()
	source, err := connector.OpenSource(brokertest.Context(t), connector.Endpoint{URL: url}, options{})
	require.Error(t, err)
	require.Nil(t, source)
	return err.Error()
}

// numbers returns those from one up to, but without, another.
func numbers(from, to int) (texts []string) {
	for i := from; i < to; i++ {
		texts = append(texts, strconv.Itoa(i))
	}
	return texts
}
