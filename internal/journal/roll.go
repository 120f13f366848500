package journal

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// filler is the kind of a message that is written only to be removed. See [messages.seal].
const filler = "filler"

// prepare comes before each entry. It starts a segment if one is due, or finishes the start that a crash cut short.
func (m *messages) prepare(n *nib) error {
	if full := m.newest(); !m.store.Shared() && m.size >= m.store.segmentSize && n.last > full.base {
		last, err := m.extend(m.store.life, n.last, true)
		if err != nil {
			return err
		}
		if err := m.seal(full, *n); err != nil {
			m.store.fail(err) // the next start goes on from here
			return err
		}
		n.last = last
	}
	if n.last < m.newest().base { // each segment but the first starts with a filler, whose sequence is its base
		return m.write(n, []message{{kind: filler}})
	}
	return nil
}

// seal spares later starts the reading of a full segment. A crash before it has ended costs only that reading.
func (m *messages) seal(g segment, n nib) error {
	// A start loads the block with each stream's last message, unless that has been removed.
	if err := m.writeTo(g, &n, message{kind: filler}); err != nil {
		return err
	}
	err := m.store.persist(m.store.life, func(ctx context.Context) error { return g.stream.DeleteMsg(ctx, n.last) })
	if err != nil && !errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) { // as it is when repeated
		return err
	}
	// JetStream writes an index at once when a stream loses its first message, and otherwise within 150 s.
	return m.purge(g, g.base)
}
