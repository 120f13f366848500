package connector_test

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/connector/brokertest"
)

func TestNATSTokenAndPermissions(t *testing.T) {
	t.Setenv("RSP_TEST_TOKEN", "opensesame")
	b := brokertest.NATS(t, brokertest.Options{Token: "opensesame"}, func(o *server.Options) { o.JetStream = false })
	r := read(t, b.URL("t?token_env=RSP_TEST_TOKEN"), options{})
	publish(t, "nats://opensesame@"+b.Addr+"/t", "a")
	assert.Equal(t, []string{"a"}, r.next(1))
	assert.Contains(t, refused(t, b.URL("t")), "not authorized")

	denied := &server.SubjectPermission{Deny: []string{"t"}}
	b = brokertest.NATS(t, open, func(o *server.Options) {
		o.Users = []*server.User{{Username: "ann", Password: "hunter2", Permissions: &server.Permissions{Publish: denied, Subscribe: denied}}}
	})
	url := "nats://ann:hunter2@" + b.Addr + "/t"
	assert.Contains(t, refused(t, url), "permissions violation")
	assert.ErrorContains(t, write(t, url).Send(brokertest.Context(t), brokertest.Messages("a")), "permissions violation")
}

func TestJetStreamIsChosenByTheSubject(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, open)
	b.AddStream(t, "A", "s.a", "other")
	b.AddStream(t, "B", "s.b")
	for _, subject := range []string{"s.a", "other", "s.b"} {
		publish(t, b.URL(subject), subject)
	}
	assert.Contains(t, refused(t, b.URL("s.*")), "several streams hold this subject: A, B")
	assert.Contains(t, refused(t, b.URL("u?until=end")), "no JetStream stream holds")
	assert.Equal(t, []string{"s.a"}, read(t, b.URL("s.*?stream=A&until=end"), options{}).all())

	core := read(t, b.URL("s.*?jetstream=false"), options{})
	once := message{ID: "1", Payload: []byte("once")}
	brokertest.Send(t, b.URL("s.b"), once, once)
	assert.Equal(t, []string{"once", "once"}, core.next(2))
	assert.Equal(t, []string{"s.b", "once"}, read(t, b.URL("s.b?until=end"), options{}).all())
}

func TestJetStreamSaysWhatIsLost(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, open)
	stream, url := b.AddStream(t, "S", "t"), b.URL("t?until=end")
	publish(t, b.URL("t"), "a", "b")
	first := read(t, url, options{})
	first.all()
	publish(t, b.URL("t"), "c", "d", "e")
	require.NoError(t, stream.Purge(t.Context(), jetstream.WithPurgeSequence(5)))
	r := read(t, url, options{Resume: first.cursor})
	assert.Equal(t, []string{"e"}, r.all())
	assert.Contains(t, r.log(), "messages 3 to 4 of stream S were removed")

	require.NoError(t, b.JetStream(t).DeleteStream(t.Context(), "S"))
	b.AddStream(t, "S", "t")
	publish(t, b.URL("t"), "x", "y", "z")
	r = read(t, url, options{Resume: first.cursor})
	assert.Equal(t, []string{"x", "y", "z"}, r.all())
	assert.Contains(t, r.log(), "has been replaced")
}

func TestAWorkQueueKeepsWhatIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, open)
	_, err := b.JetStream(t).CreateStream(t.Context(), jetstream.StreamConfig{Name: "Q", Subjects: []string{"t"}, Retention: jetstream.WorkQueuePolicy})
	require.NoError(t, err)
	publish(t, b.URL("t"), "a", "b")
	assert.Contains(t, refused(t, b.URL("t")), "add durable=NAME")
	for _, ack := range []bool{false, true} {
		r := read(t, b.URL("t?durable=d"), options{})
		assert.Equal(t, []string{"a", "b"}, r.take(2, ack))
		r.close()
	}
	publish(t, b.URL("t"), "c")
	assert.Equal(t, []string{"c"}, read(t, b.URL("t?durable=d"), options{}).next(1))
}
