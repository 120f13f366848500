package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"
)

type mqttSink struct {
	*target
	link *mqttLink // nil while there is none
}

func openMQTTSink(ctx context.Context, t *target) (Sink, error) {
	s := &mqttSink{target: t}
	return s, s.connect(ctx)
}

func (s *mqttSink) connect(ctx context.Context) (err error) {
	if s.link != nil {
		select {
		case <-s.link.client.Done():
			_ = s.Close() // it never fails
		default:
			return nil
		}
	}
	if s.link, err = s.dialMQTT(ctx, paho.Connect{ClientID: cmp.Or(s.options["client_id"], randomID()), CleanStart: true}, nil); err != nil {
		return err
	}
	if p := s.link.welcome.Properties; p != nil && p.MaximumQoS != nil && *p.MaximumQoS == 0 {
		return cmp.Or(s.Close(), refusal("the broker acknowledges no message, since it allows only QoS 0", "let it allow QoS 1"))
	}
	return nil
}

func (s *mqttSink) Send(ctx context.Context, messages []Message) error {
	return s.persist(ctx, func() error {
		if err := s.connect(ctx); err != nil {
			return err
		}
		taken, err := s.publish(ctx, messages)
		if messages = messages[taken:]; err != nil {
			return cmp.Or(s.Close(), broken(err))
		}
		return nil
	})
}

const (
	// mqttAhead is how many messages are sent ahead of their acknowledgements, if the broker allows so many.
	mqttAhead = 256
	// mqttLimit is the greatest length that a packet can state.
	mqttLimit = 1<<28 - 1
)

// publish returns how many of the first messages the broker has taken. Paho's own Publish waits for each in turn.
func (s *mqttSink) publish(ctx context.Context, messages []Message) (taken int, err error) {
	conn := s.link.conn
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var answers []<-chan packets.ControlPacket
	for ; taken < len(messages); taken++ {
		for err == nil && len(answers) < min(len(messages), taken+mqttAhead) {
			var answer <-chan packets.ControlPacket
			if answer, err = s.write(ctx, &messages[len(answers)]); err == nil {
				answers = append(answers, answer)
			}
		}
		if taken == len(answers) {
			break
		}
		if refused := s.await(answers[taken]); refused != nil {
			return taken, refused
		}
	}
	return taken, err
}

func (s *mqttSink) write(ctx context.Context, m *Message) (<-chan packets.ControlPacket, error) {
	p := &packets.Publish{Topic: s.topic, QoS: 1, Payload: m.Payload, Properties: &packets.Properties{ContentType: m.ContentType}}
	for _, property := range []packets.User{{Key: idHeader, Value: m.ID}, {Key: keyHeader, Value: m.Key}} {
		if property.Value != "" {
			p.Properties.User = append(p.Properties.User, property)
		}
	}
	limit := int64(mqttLimit)
	if limits := s.link.welcome.Properties; limits != nil && limits.MaximumPacketSize != nil {
		limit = min(limit, int64(*limits.MaximumPacketSize))
	}
	if size, err := p.WriteTo(io.Discard); err != nil || size > limit {
		return nil, tooLarge(len(m.Payload), limit)
	}
	answer, err := s.link.session.AddToSession(ctx, p)
	if err == nil {
		_, err = p.WriteTo(s.link.conn)
	}
	return answer, err
}

func (s *mqttSink) await(answer <-chan packets.ControlPacket) error {
	var packet packets.ControlPacket
	select {
	case packet = <-answer:
	case <-s.link.client.Done():
		select {
		case packet = <-answer:
		default:
		}
	}
	switch ack, ok := packet.Content.(*packets.Puback); {
	case !ok:
		return s.whyLost()
	case ack.ReasonCode < packets.PubackUnspecifiedError:
		return nil
	case ack.ReasonCode == packets.PubackQuotaExceeded:
		return errors.New("the broker's quota is used up")
	default:
		return refusal("the broker refuses a message: "+cmp.Or(mqttReason(ack.Reason()), fmt.Sprintf("reason code %#x", ack.ReasonCode)), mqttRemedy)
	}
}

const mqttRemedy = "check the topic, what the credentials permit, and the broker's limit on size"

// whyLost tells a broker that refuses a message by hanging up, as it would again, from a connection that broke.
func (s *mqttSink) whyLost() error {
	select {
	case err := <-s.link.lost:
		switch code, _ := errors.AsType[dismissal](err); code {
		case 0:
		case packets.DisconnectPacketTooLarge, packets.DisconnectTopicNameInvalid, packets.DisconnectPayloadFormatInvalid:
			return refusal(err.Error(), mqttRemedy)
		default:
			return err
		}
	case <-time.After(time.Second): // paho gives the reason on a goroutine of its own
	}
	return errors.New("the connection was lost")
}

func (s *mqttSink) Close() error {
	if s.link != nil {
		s.link.close()
		s.link = nil
	}
	return nil
}
