package connector

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"log/slog"
	"math"
	"sync"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

const (
	// mqttWindow is how many messages the broker may send ahead of their acknowledgements.
	mqttWindow = 8192
	// briefSession is how many seconds the broker waits for a reader without a name that has been cut off.
	briefSession = 600
)

type mqttSource struct {
	*pump
	clientID string
	lasting  bool // the session outlives the source
	started  bool
	seed     maphash.Seed

	mu sync.Mutex
	// owed has, by packet ID, the messages that were passed on and that the broker has not been told of.
	// The broker cannot use such an ID for another, so one that comes again is a repeat.
	owed map[uint16]*receipt
	// latest is that of the last message that was passed on.
	latest *receipt
}

type receipt struct {
	id   uint16
	sum  uint64
	link *mqttLink // on which it last came
	safe bool
	// leftOut are the oversized messages that came next. The protocol has acknowledgements go in the order of arrival.
	leftOut []*receipt
}

func openMQTTSource(ctx context.Context, t *target, o SourceOptions) (Source, error) {
	s := &mqttSource{pump: newPump(t), clientID: t.options["client_id"], seed: maphash.MakeSeed(), owed: map[uint16]*receipt{}}
	if s.clientID == "" && o.Name != "" { // a session keeps its subscriptions, so another topic needs another
		s.clientID = fmt.Sprintf("%s-%08x", o.Name, crc32.ChecksumIEEE([]byte(t.topic)))
	}
	s.lasting, s.clientID = s.clientID != "", cmp.Or(s.clientID, randomID())
	return s.start(ctx, s.connect)
}

func (s *mqttSource) connect(ctx context.Context) (link, error) {
	expiry := uint32(briefSession)
	if s.lasting {
		expiry = math.MaxUint32
	}
	hello := paho.Connect{ClientID: s.clientID, Properties: &paho.ConnectProperties{SessionExpiryInterval: &expiry, ReceiveMaximum: new(uint16(mqttWindow))}}
	receiving, stop := context.WithCancel(ctx)
	l, err := s.dialMQTT(ctx, hello, func(l *mqttLink, p *paho.Publish) { s.receive(receiving, l, p) })
	if err != nil {
		stop()
		return nil, err
	}
	subscription := &mqttSubscription{l, stop}
	if !s.lasting {
		l.farewell.Properties = &packets.Properties{SessionExpiryInterval: new(uint32(0))}
	}
	if err := s.subscribe(ctx, l); err != nil {
		subscription.close()
		return nil, err
	}
	s.started = true
	return subscription, nil
}

func (s *mqttSource) subscribe(ctx context.Context, l *mqttLink) error {
	if s.started && !l.welcome.SessionPresent {
		s.report(slog.LevelError, "the broker has forgotten this reader, so what was published meanwhile is lost")
		s.mu.Lock()
		clear(s.owed)
		s.mu.Unlock()
	}
	const ifNew, never = 1, 2
	want := paho.SubscribeOptions{Topic: s.topic, QoS: 1, RetainHandling: ifNew}
	if s.started || s.options["retained"] == "false" {
		want.RetainHandling = never
	}
	// The answer may stand behind a full window of the session's messages, which paho has room for.
	answer, err := l.client.Subscribe(ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{want}})
	switch {
	case answer == nil || len(answer.Reasons) != 1:
	case err != nil:
		return &setback{cause: "the broker refuses the subscription: " + mqttReason((&packets.Suback{Reasons: answer.Reasons}).Reason(0)), remedy: credentialsRemedy}
	case answer.Reasons[0] == 0:
		s.report(slog.LevelWarn, "the broker grants only QoS 0, so messages may be lost")
	}
	return err
}

func (s *mqttSource) receive(ctx context.Context, l *mqttLink, p *paho.Publish) {
	var r *receipt
	var ack func()
	if p.QoS > 0 {
		if r = (&receipt{id: p.PacketID, sum: maphash.Bytes(s.seed, p.Payload), link: l}); s.repeats(r) {
			return
		}
		ack = func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.acknowledge(r)
		}
	}
	m := Message{Topic: p.Topic, Payload: p.Payload}
	if p.Properties != nil {
		m.ContentType, m.ID, m.Key = p.Properties.ContentType, p.Properties.User.Get(idHeader), p.Properties.User.Get(keyHeader)
	}
	fits := s.fits(len(p.Payload), "topic "+p.Topic)
	passed := fits && s.put(ctx, m, cursor{}, ack) == nil
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r == nil:
	case passed:
		s.latest = r
	case fits:
		delete(s.owed, r.id)
	case s.latest != nil && !s.latest.safe:
		s.latest.leftOut = append(s.latest.leftOut, r)
	default:
		s.acknowledge(r)
	}
}

// repeats reports whether a message has been passed on before, and else notes that it is owed.
func (s *mqttSource) repeats(r *receipt) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.owed[r.id]
	if first == nil || first.sum != r.sum {
		s.owed[r.id] = r
		return false
	}
	if first.link = r.link; first.safe {
		s.settle(first)
	}
	return true
}

// acknowledge is called with mu held.
func (s *mqttSource) acknowledge(r *receipt) {
	if r.safe = true; s.owed[r.id] == r {
		s.settle(r)
	}
	for _, next := range r.leftOut {
		s.acknowledge(next)
	}
}

// settle tells the broker, unless the link is gone and the message has yet to come again.
func (s *mqttSource) settle(r *receipt) {
	select {
	case <-r.link.client.Done():
	default:
		delete(s.owed, r.id)
		_, _ = (&packets.Puback{PacketID: r.id, Properties: &packets.Properties{}}).WriteTo(r.link.conn) // if this is lost, the message comes again
	}
}

type mqttSubscription struct {
	*mqttLink
	stop context.CancelFunc
}

func (s *mqttSubscription) drain(ctx context.Context) error {
	select {
	case err := <-s.lost:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *mqttSubscription) close() {
	s.stop()
	s.mqttLink.close()
}
