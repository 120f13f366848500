package connector_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
)

// brokers start one of each kind, with the topic t.
var brokers = map[string]func(*testing.T, brokertest.Options) *brokertest.Broker{
	"mqtt": func(t *testing.T, o brokertest.Options) *brokertest.Broker { return brokertest.Mosquitto(t, o) },
	"core": func(t *testing.T, o brokertest.Options) *brokertest.Broker { return brokertest.NATS(t, o).Broker },
	"kafka": func(t *testing.T, o brokertest.Options) *brokertest.Broker {
		b := brokertest.Kafka(t, o)
		b.AddTopic(t, "t", 1)
		return b.Broker
	},
	"jetstream": func(t *testing.T, _ brokertest.Options) *brokertest.Broker {
		b := brokertest.NATS(t, open)
		b.AddStream(t, "S", "t")
		return b.Broker
	},
}

func each(t *testing.T, kinds string, o brokertest.Options, test func(t *testing.T, kind string, b *brokertest.Broker)) {
	t.Parallel()
	for kind := range strings.FieldsSeq(kinds) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, kind, brokers[kind](t, o))
		})
	}
}

func TestMessagesComeWholeAndInOrder(t *testing.T) {
	each(t, "mqtt core kafka jetstream", open, func(t *testing.T, _ string, b *brokertest.Broker) {
		r, sink := read(t, b.URL("t"), options{}), write(t, b.URL("t"))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		require.NoError(t, sink.Send(t.Context(), []message{{Key: "k", ID: "i", ContentType: "text/csv", Payload: []byte("a\x00\n")}}))
		_, err := r.Receive(ended)
		require.ErrorIs(t, err, context.Canceled)
		got := brokertest.Collect(t, r, 1)[0]
		assert.Equal(t, []string{"t", "k", "i", "text/csv", "a\x00\n"}, []string{got.Topic, got.Key, got.ID, got.ContentType, string(got.Payload)})

		var want []string
		for i := range 1500 {
			want = append(want, fmt.Sprintf("%2000d", i))
		}
		require.NoError(t, sink.Send(t.Context(), brokertest.Messages(want...)))
		for len(want) > 0 {
			batch := r.next(1)
			require.Less(t, len(batch), 600, "a batch is about 1 MiB")
			require.Equal(t, want[:len(batch)], batch)
			want = want[len(batch):]
		}
		assert.Empty(t, r.log())
	})
}

func TestARestartLosesAndRepeatsNothing(t *testing.T) {
	each(t, "mqtt kafka jetstream", open, func(t *testing.T, _ string, b *brokertest.Broker) {
		r, sink := read(t, b.URL("t"), options{}), write(t, b.URL("t"))
		require.NoError(t, sink.Send(t.Context(), brokertest.Messages(numbers(0, 50)...)))
		got := r.peek(50) // so that an MQTT broker sends them again
		b.Stop()
		sent := make(chan error)
		go func() { sent <- sink.Send(brokertest.Context(t), brokertest.Messages(numbers(50, 100)...)) }()
		b.Start()
		require.NoError(t, <-sent)
		assert.Equal(t, numbers(0, 100), slices.Concat(got, r.next(50)))
	})
}

func TestCoreNATSReconnects(t *testing.T) {
	each(t, "core", open, func(t *testing.T, _ string, b *brokertest.Broker) {
		r, sink := read(t, b.URL("t"), options{}), write(t, b.URL("t"))
		b.Restart()
		r.awaitLog("working again")
		require.NoError(t, sink.Send(t.Context(), brokertest.Messages("a")))
		assert.Equal(t, []string{"a"}, r.next(1))
		assert.Nil(t, r.cursor)
	})
}

func TestASendEndsWithItsContext(t *testing.T) {
	each(t, "mqtt core kafka jetstream", open, func(t *testing.T, _ string, b *brokertest.Broker) {
		sink := write(t, b.URL("t"))
		b.Stop()
		ctx, cancel := context.WithTimeout(t.Context(), 1e8)
		defer cancel()
		assert.ErrorIs(t, sink.Send(ctx, brokertest.Messages("a")), context.DeadlineExceeded)
		assert.Contains(t, refused(t, b.URL("t")), b.URL("t")+": cannot connect")
	})
}

func TestWhatIsNotAcknowledgedComesAgain(t *testing.T) {
	each(t, "mqtt kafka jetstream", open, func(t *testing.T, kind string, b *brokertest.Broker) {
		url, o := b.URL("t"+map[string]string{"kafka": "?group=g", "jetstream": "?durable=d"}[kind]), options{Name: "reader"}
		r := read(t, url, o)
		publish(t, b.URL("t"), "a", "b")
		require.Equal(t, []string{"a", "b"}, r.next(2))
		publish(t, b.URL("t"), "c", "d")
		require.Equal(t, []string{"c", "d"}, r.peek(2))
		r.close()
		publish(t, b.URL("t"), "e")
		r = read(t, url, o)
		assert.Equal(t, []string{"c", "d", "e"}, r.next(3))
		r.close()
		publish(t, b.URL("t"), "f")
		assert.Equal(t, []string{"f"}, read(t, url, o).next(1))
	})
}

func TestACursorResumesExactly(t *testing.T) {
	each(t, "kafka jetstream", open, func(t *testing.T, kind string, b *brokertest.Broker) {
		assert.Empty(t, read(t, b.URL("t?until=end"), options{}).all())
		publish(t, b.URL("t"), numbers(0, 10)...)
		var readers []*reader
		parameters := []string{"from=start", map[string]string{"kafka": "group=g", "jetstream": "durable=d"}[kind]}
		for _, p := range parameters {
			r := read(t, b.URL("t?"+p), options{})
			require.Equal(t, numbers(0, 10), r.peek(10))
			r.close()
			readers = append(readers, r)
		}
		assert.Empty(t, read(t, b.URL("t?until=end"), options{Resume: readers[0].cursor}).all())
		late := read(t, b.URL("t?from=now"), options{})
		publish(t, b.URL("t"), numbers(10, 20)...)
		assert.Equal(t, numbers(10, 20), late.next(10))
		for i, p := range parameters {
			r := read(t, b.URL("t?until=end&"+p), options{Resume: readers[i].cursor})
			assert.Equal(t, numbers(10, 20), r.all(), p)
			assert.Empty(t, r.log())
		}

		_, err := connector.OpenSource(t.Context(), connector.Endpoint{URL: b.URL("t")}, options{Resume: []byte(`{"version":2}`)})
		assert.ErrorContains(t, err, "does not know")
		stored := map[string]string{"kafka": `{"version":1,"kind":"kafka","of":"t","offsets":[17]}`, "jetstream": `{"version":1,"kind":"jetstream","of":"t","id":"S","sequence":17}`}[kind]
		assert.Equal(t, numbers(17, 20), read(t, b.URL("t?until=end"), options{Resume: []byte(stored)}).all())
		other := read(t, b.URL("t?until=end"), options{Resume: []byte(strings.Replace(stored, `"t"`, `"u"`, 1))})
		publish(t, b.URL("t"), "after the end")
		assert.Equal(t, numbers(0, 20), other.all())
		assert.Contains(t, other.log(), "starts afresh")
	})
}

func TestTLSAndPasswords(t *testing.T) {
	certificates, file := brokertest.NewCertificates(t), filepath.Join(t.TempDir(), "password")
	require.NoError(t, os.WriteFile(file, []byte("hunter/2\n"), 0o600))
	each(t, "mqtt core kafka", brokertest.Options{User: "ann", Password: "hunter/2", TLS: certificates}, func(t *testing.T, kind string, b *brokertest.Broker) {
		as := func(user, parameters string) string {
			return strings.Replace(b.URL("t?"+parameters), "://", "://"+user+"@", 1)
		}
		secure := certificates.Parameters()
		r := read(t, as("ann:hunter%2F2", secure), options{})
		publish(t, as("ann", secure+"&password_file="+file), "a")
		assert.Equal(t, []string{"a"}, r.next(1))
		if kind == "kafka" {
			for _, mechanism := range []string{"scram-sha-256", "scram-sha-512"} {
				assert.Equal(t, []string{"a"}, read(t, as("ann:hunter%2F2", secure+"&sasl="+mechanism), options{}).next(1))
			}
		}
		for url, want := range map[string]string{
			as("ann:hunter3", secure): "credentials",
			as("ann:hunter%2F2", "cert_file="+certificates.CertFile+"&key_file="+certificates.KeyFile): "ca_file",
			as("ann:hunter%2F2", "ca_file="+certificates.CAFile):                                       b.Addr,
			as("ann", secure+"&password_env=RSP_TEST_UNSET"):                                           "RSP_TEST_UNSET is not set",
		} {
			reason := refused(t, url)
			t.Log(reason)
			assert.Contains(t, reason, want)
			assert.NotContains(t, reason, "hunter")
		}
	})
}

func TestAMessageThatIsTooLargeIsRefused(t *testing.T) {
	each(t, "core kafka jetstream", open, func(t *testing.T, _ string, b *brokertest.Broker) {
		assert.ErrorContains(t, write(t, b.URL("t")).Send(brokertest.Context(t), []message{{Payload: make([]byte, 2<<20)}}), "does not fit")
	})
}
