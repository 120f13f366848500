package connector

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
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

type natsSink struct {
	*target
	stream string
	conn   *nats.Conn
	js     jetstream.JetStream
}

func openNATSSink(ctx context.Context, t *target) (_ Sink, err error) {
	s := &natsSink{target: t}
	if s.stream, err = t.findStream(ctx, false); err == nil {
		s.conn, s.js, err = t.dialNATS(ctx)
	}
	return s, err
}

func (s *natsSink) Send(ctx context.Context, messages []Message) error {
	pending := make([]*nats.Msg, len(messages))
	for i, m := range messages {
		pending[i] = &nats.Msg{Subject: s.topic, Data: m.Payload, Header: nats.Header{}}
		if m.ID == "" && s.stream != "" {
			m.ID = rand.Text()
		}
		for name, value := range map[string]string{nats.MsgIdHdr: m.ID, keyHeader: m.Key, "Content-Type": m.ContentType} {
			if value != "" {
				pending[i].Header.Set(name, value)
			}
		}
	}
	return s.persist(ctx, func() error {
		if s.conn.IsClosed() {
			conn, js, err := s.dialNATS(ctx)
			if err != nil {
				return err
			}
			s.conn, s.js = conn, js
		}
		taken, err := s.publish(ctx, pending)
		if errors.Is(err, nats.ErrMaxPayload) {
			err = tooLarge(&Message{Payload: pending[taken].Data}, s.conn.MaxPayload())
		} else if failure, ok := errors.AsType[*jetstream.APIError](err); ok && failure.Code < 500 {
			err = refusal("the stream refuses a message: "+failure.Description, "check the stream's limits")
		}
		if err == nil {
			return nil
		}
		if s.stream != "" {
			pending = pending[taken:]
		}
		defer s.conn.Close()
		return cmp.Or(denial(s.conn), fmt.Errorf("cannot publish: %w", err))
	})
}

// publish returns how many messages it got through. A stream takes them one by
// one, since a failure among several that are under way would spoil their order.
func (s *natsSink) publish(ctx context.Context, messages []*nats.Msg) (_ int, err error) {
	for i, m := range messages {
		if s.stream == "" {
			err = s.conn.PublishMsg(m)
		} else {
			_, err = s.js.PublishMsg(ctx, m)
		}
		if err != nil {
			return i, err
		}
	}
	if s.stream == "" {
		err = confirm(ctx, s.conn)
	}
	return len(messages), err
}

func (s *natsSink) Close() error {
	s.conn.Close()
	return nil
}
