package connector_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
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

func TestJetStreamKeepsToTheLimitsOnConsumers(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, open, func(o *server.Options) { o.JetStreamLimits.MaxAckPending, o.JetStreamLimits.MaxRequestBatch = 20, 4 })
	b.AddStream(t, "U", "u")
	stream, err := b.JetStream(t).CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "T", Subjects: []string{"t"}, ConsumerLimits: jetstream.StreamConsumerLimits{InactiveThreshold: time.Minute, MaxAckPending: 10},
	})
	require.NoError(t, err)
	for _, config := range []jetstream.ConsumerConfig{{Durable: "brief", MaxRequestExpires: 2 * time.Second}, {Durable: "bare", HeadersOnly: true}} {
		config.FilterSubject = "t"
		_, err := stream.CreateConsumer(t.Context(), config)
		require.NoError(t, err)
	}
	publish(t, b.URL("t"), numbers(0, 50)...)
	publish(t, b.URL("u"), numbers(0, 50)...)
	for _, rest := range []string{"t", "t?durable=d", "t?durable=brief", "u?durable=d"} {
		r := read(t, b.URL(rest), options{})
		assert.Equal(t, numbers(0, 50), r.next(50), rest)
		assert.Empty(t, r.log(), rest)
	}
	assert.Contains(t, refused(t, b.URL("t?durable=bare")), "only headers")
}

func TestAJetStreamSinkWaitsForABusyStream(t *testing.T) {
	t.Parallel()
	b := brokertest.NATS(t, open, func(o *server.Options) { o.JetStream = false })
	conn := b.JetStream(t).Conn()
	play := func(subject string, answers ...string) {
		_, err := conn.Subscribe(subject, func(m *nats.Msg) {
			assert.NoError(t, m.Respond([]byte(answers[0])))
			answers = answers[1:]
		})
		require.NoError(t, errors.Join(err, conn.Flush()))
	}
	play("$JS.API.STREAM.NAMES", `{"total":1,"streams":["S"]}`)
	play("t", `{"error":{"code":429,"err_code":10167}}`, `{"error":{"code":409,"err_code":10158}}`, `{"stream":"S","seq":1}`,
		`{"error":{"code":400,"err_code":10109,"description":"sealed"}}`)
	sink, ctx := write(t, b.URL("t")), brokertest.Context(t)
	require.NoError(t, sink.Send(ctx, brokertest.Messages("a")))
	assert.ErrorContains(t, sink.Send(ctx, brokertest.Messages("b")), "the stream refuses a message: sealed")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNATSCredsFile(t *testing.T) {
	t.Parallel()
	operator, account, stranger := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount())
	accounts, name := &server.MemAccResolver{}, must(account.PublicKey())
	require.NoError(t, accounts.Store(name, must(jwt.NewAccountClaims(name).Encode(operator))))
	b := brokertest.NATS(t, open, func(o *server.Options) {
		o.JetStream, o.TrustedKeys, o.AccountResolver = false, []string{must(operator.PublicKey())}, accounts
	})
	with := func(text []byte) string {
		file := filepath.Join(t.TempDir(), "user.creds")
		require.NoError(t, os.WriteFile(file, text, 0o600))
		return b.URL("t?creds_file=" + file)
	}
	issuedBy := func(account nkeys.KeyPair) []byte {
		user := must(nkeys.CreateUser())
		return must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed())))
	}
	url := with(issuedBy(account))
	r := read(t, url, options{})
	b.Restart()
	r.awaitLog("working again")
	publish(t, url, "a")
	assert.Equal(t, []string{"a"}, r.next(1))

	assert.Contains(t, refused(t, b.URL("t")), "not authorized")
	assert.Contains(t, refused(t, with(issuedBy(stranger))), "not authorized")
	for _, url := range []string{url + ".missing", with([]byte("hunter2"))} {
		reason := refused(t, url)
		assert.Contains(t, reason, "give creds_file a user's JWT and seed")
		assert.NotContains(t, reason, "hunter2")
	}
}
