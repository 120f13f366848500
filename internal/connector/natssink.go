package connector

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A natsSink publishes to a stream or, if that has no name, to core NATS.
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
			err = tooLarge(len(pending[taken].Data), s.conn.MaxPayload())
		} else if failure, ok := errors.AsType[*jetstream.APIError](err); ok && !passes(failure) {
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

// passes reports whether a stream may yet take a message that it has turned away. It answers 429 while its
// queue is full, and 409 while an earlier attempt with the same ID is on its way to the replicas.
func passes(failure *jetstream.APIError) bool {
	return failure.Code >= 500 || failure.Code == http.StatusTooManyRequests || failure.Code == http.StatusConflict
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
