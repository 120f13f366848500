package journal

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
)

// Notes and questions pass between the processes that share a store. They are not kept, and may be lost.
const notePrefix = "rsp.note."

// Tell sends a note to the others who hear a topic.
func (s *Store) Tell(topic string, note []byte) {
	if s.Shared() {
		_ = s.conn.Publish(notePrefix+topic, note) // it is as if it were lost
	}
}

// Hear has a function called with the notes that others send on a topic, one at a time.
func (s *Store) Hear(topic string, take func(note []byte)) (stop func()) {
	return s.subscribe(topic, func(m *nats.Msg) { take(m.Data) })
}

// Answer has a function called, on a goroutine of its own, with each question that others ask on a topic.
func (s *Store) Answer(topic string, answer func(question []byte) []byte) (stop func()) {
	return s.subscribe(topic, func(m *nats.Msg) {
		go func() { _ = m.Respond(answer(m.Data)) }() // the other stops waiting
	})
}

func (s *Store) subscribe(topic string, take nats.MsgHandler) (stop func()) {
	if s.Shared() {
		if subscription, err := s.conn.Subscribe(notePrefix+topic, take); err == nil { // or else the store is closed
			return func() { _ = subscription.Unsubscribe() } // likewise
		}
	}
	return func() {}
}

// Ask returns the first answer to a question, or an error if there is none within a time.
func (s *Store) Ask(ctx context.Context, topic string, question []byte, within time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	answer, err := s.conn.RequestWithContext(ctx, notePrefix+topic, question)
	if err != nil {
		return nil, err
	}
	return answer.Data, nil
}
