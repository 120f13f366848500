package connector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func (t *target) needsStream() bool {
	return t.options["stream"] != "" || t.options["durable"] != "" || t.options["from"] == "start" || t.options["until"] == "end" || t.options["jetstream"] == "true"
}

// dialNATS returns a connection that is not mended when it breaks, so that the caller knows what may be missing.
func (t *target) dialNATS(ctx context.Context) (*nats.Conn, jetstream.JetStream, error) {
	options := []nats.Option{
		nats.Name("rsp"), nats.NoReconnect(), nats.Timeout(patience), nats.PingInterval(2 * patience), nats.PermissionErrOnSubscribe(true),
		nats.SkipHostLookup(), nats.SetCustomDialer(dialer{ctx}),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the calls return the same errors
	}
	switch {
	case t.CredsFile != "":
		options = append(options, nats.UserCredentials(t.CredsFile))
	case t.Password != "":
		options = append(options, nats.UserInfo(t.Username, t.Password))
	default: // as elsewhere in NATS, a user without a password is a token
		options = append(options, nats.Token(cmp.Or(t.Token, t.Username)))
	}
	if t.tls != nil {
		options = append(options, nats.Secure(t.tls.Clone()))
	}
	conn, err := nats.Connect("nats://"+strings.Join(t.hosts, ",nats://"), options...)
	switch {
	case errors.Is(err, nats.ErrNoServers):
		return nil, nil, &setback{cause: "cannot connect: no server answers", remedy: "check the host and port, and that the server runs"}
	case errors.Is(err, nats.ErrAuthorization):
		return nil, nil, &setback{cause: "the server refuses the connection: not authorized", remedy: credentialsRemedy}
	case err != nil:
		return nil, nil, broken(err)
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	return conn, js, err
}

// checkCreds tries a file of credentials, which the client does only once a server has answered.
func checkCreds(file string) error {
	var o nats.Options
	err := nats.UserCredentials(file)(&o)
	if err == nil {
		_, err = o.SignatureCB(nil)
	}
	if err != nil {
		return refusal(strings.TrimPrefix(err.Error(), "nats: "), "give creds_file a user's JWT and seed, as nsc generate creds writes them")
	}
	return nil
}

// A dialer gives up when its context ends.
type dialer struct{ ctx context.Context }

func (d dialer) Dial(network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: patience}).DialContext(d.ctx, network, address)
}

// findStream returns the name of the stream that holds the subject, or "" if core NATS will do.
func (t *target) findStream(ctx context.Context, needed bool) (string, error) {
	conn, js, err := t.dialNATS(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if t.options["jetstream"] == "false" {
		return "", nil
	}
	var names []string
	lister := js.StreamNames(ctx, jetstream.WithStreamListSubject(t.topic))
	for name := range lister.Name() {
		if name == cmp.Or(t.options["stream"], name) {
			names = append(names, name)
		}
	}
	err = lister.Err()
	switch absent := errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount); {
	case err != nil && !absent:
		return "", &setback{cause: "cannot find out whether a stream holds this subject: " + cmp.Or(conn.LastError(), err).Error(), remedy: "permit the JetStream API, or add jetstream=false"}
	case len(names) > 1:
		return "", refusal("several streams hold this subject: "+strings.Join(names, ", "), "choose one with stream=NAME")
	case len(names) == 1:
		return names[0], nil
	case needed || t.needsStream():
		return "", refusal(strings.TrimSpace("no JetStream stream "+t.options["stream"])+" holds this subject", "create one, as with nats stream add")
	}
	return "", nil
}

func natsMessage(subject string, header nats.Header, data []byte) Message {
	return Message{Topic: subject, Key: header.Get(keyHeader), ContentType: cmp.Or(header.Get("Content-Type"), header.Get("content-type")), ID: header.Get(nats.MsgIdHdr), Payload: data}
}

// confirm returns once the server has dealt with all that was sent, and says what it denied.
func confirm(ctx context.Context, conn *nats.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := conn.FlushWithContext(ctx)
	return cmp.Or(denial(conn), err)
}

func denial(conn *nats.Conn) error {
	if err := conn.LastError(); errors.Is(err, nats.ErrPermissionViolation) {
		return refusal(strings.TrimPrefix(err.Error(), "nats: "), credentialsRemedy)
	}
	return nil
}

func openNATSSource(ctx context.Context, t *target, o SourceOptions) (Source, error) {
	place, err := t.resume("jetstream", o.Resume)
	if err != nil {
		return nil, err
	}
	stream, err := t.findStream(ctx, place.ID != "" && t.options["jetstream"] == "")
	if err != nil {
		return nil, err
	}
	p := newPump(t)
	if stream != "" {
		return p.start(ctx, newStreamSource(p, stream, place).connect)
	}
	return p.start(ctx, func(ctx context.Context) (link, error) {
		conn, _, err := t.dialNATS(ctx)
		if err != nil {
			return nil, err
		}
		subscription, err := conn.SubscribeSync(t.topic)
		if err = cmp.Or(err, confirm(ctx, conn)); err != nil {
			conn.Close()
			return nil, err
		}
		return &coreLink{p, conn, subscription}, nil
	})
}

type coreLink struct {
	*pump
	conn         *nats.Conn
	subscription *nats.Subscription
}

func (l *coreLink) close() { l.conn.Close() }

func (l *coreLink) drain(ctx context.Context) error {
	for {
		m, err := l.subscription.NextMsgWithContext(ctx)
		if errors.Is(err, nats.ErrSlowConsumer) {
			dropped, _ := l.subscription.Dropped() // the next call reports a failure
			l.report(slog.LevelError, "%d messages so far came faster than they were read, and are lost", dropped)
			continue
		}
		if err == nil && l.fits(len(m.Data), "") {
			err = l.put(ctx, natsMessage(m.Subject, m.Header, m.Data), cursor{}, nil)
		}
		if err != nil {
			return broken(err)
		}
	}
}
