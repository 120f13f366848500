package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A streamSource reads a JetStream stream in order, by a consumer that starts anew on each link.
type streamSource struct {
	*pump
	durable string
	// read is the place of the last message that was put, and placed whether reading goes on from there.
	read    cursor
	placed  bool
	started bool
	last    uint64 // the stream's, at the start

	mu sync.Mutex
	// safe is the sequence up to which the caller has acknowledged, and owed what a durable consumer has delivered beyond it.
	safe uint64
	owed []delivery
}

type delivery struct {
	jetstream.Msg
	sequence uint64
}

func newStreamSource(p *pump, stream string, place cursor) *streamSource {
	if place.ID != "" && place.ID != stream {
		p.report(slog.LevelWarn, "the stored place is one in stream %s, so stream %s is read afresh", place.ID, stream)
		place.Sequence = 0
	}
	placed := place.ID == stream
	place.ID = stream
	return &streamSource{pump: p, durable: p.options["durable"], read: place, placed: placed, safe: place.Sequence}
}

func (s *streamSource) connect(ctx context.Context) (link, error) {
	conn, js, err := s.dialNATS(ctx)
	if err != nil {
		return nil, err
	}
	l := &streamLink{streamSource: s, conn: conn}
	if l.stream, err = js.Stream(ctx, s.read.ID); err == nil {
		s.locate(ctx, l.stream)
		l.consumer, err = s.consumer(ctx, l.stream, conn.ConnectedServerVersion())
	}
	if err != nil {
		defer conn.Close()
		return nil, cmp.Or(denial(conn), err)
	}
	return l, nil
}

// locate settles where to read from, and says what is missing before that.
func (s *streamSource) locate(ctx context.Context, stream jetstream.Stream) {
	state := stream.CachedInfo().State
	if !s.started {
		if s.started, s.last = true, state.LastSeq; !s.placed && s.options["from"] == "now" && s.durable == "" {
			s.read.Sequence, s.placed = state.LastSeq, true
			s.announce(s.read)
		}
	}
	replaced := state.LastSeq < s.read.Sequence
	if !replaced && s.read.Time != 0 {
		m, err := stream.GetMsg(ctx, s.read.Sequence) // it may be gone
		replaced = err == nil && m.Time.UnixNano() != s.read.Time
	}
	switch {
	case replaced:
		s.report(slog.LevelError, "stream %s no longer has the message %d that was read from it, so it has been replaced; reading it from its start", s.read.ID, s.read.Sequence)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.read.Sequence, s.read.Time, s.safe = 0, 0, 0
	case s.placed && state.FirstSeq > s.read.Sequence+1 && stream.CachedInfo().Config.Retention == jetstream.LimitsPolicy:
		s.report(slog.LevelError, "messages %d to %d of stream %s were removed before they were read; those of this subject are lost", s.read.Sequence+1, state.FirstSeq-1, s.read.ID)
	}
}

// codeTooManyPending is JetStream's error for a MaxAckPending over a limit.
const codeTooManyPending = 10121

// within keeps to one of JetStream's limits, where 0 or less stands for none.
func within[T int | time.Duration](wanted, limit T) T {
	if limit > 0 {
		return min(wanted, limit)
	}
	return wanted
}

func (s *streamSource) consumer(ctx context.Context, stream jetstream.Stream, version string) (jetstream.Consumer, error) {
	keeps, limits := stream.CachedInfo().Config.Retention == jetstream.LimitsPolicy, stream.CachedInfo().Config.ConsumerLimits
	config := jetstream.ConsumerConfig{FilterSubject: s.topic, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: s.read.Sequence + 1}
	if s.durable == "" {
		if !keeps {
			return nil, refusal("stream "+s.read.ID+" removes what has been read, so it needs a consumer that lasts", "add durable=NAME")
		}
		config.AckPolicy, config.InactiveThreshold, config.MemoryStorage, config.Replicas = jetstream.AckNonePolicy, within(5*time.Minute, limits.InactiveThreshold), true, 1
		return stream.CreateConsumer(ctx, config)
	}
	s.mu.Lock()
	s.owed = nil // they come again
	s.mu.Unlock()
	config.Durable, config.AckPolicy, config.AckWait, config.MaxAckPending = s.durable, jetstream.AckExplicitPolicy, time.Hour, within(1<<14, limits.MaxAckPending)
	consumer, err := stream.Consumer(ctx, s.durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		if config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverAllPolicy, 0; s.options["from"] == "now" && !s.placed {
			config.DeliverPolicy = jetstream.DeliverNewPolicy
		}
		consumer, err = stream.CreateConsumer(ctx, config)
		if failure, ok := errors.AsType[*jetstream.APIError](err); ok && failure.ErrorCode == codeTooManyPending {
			config.MaxAckPending = 0 // the server's default keeps to its own limit and the account's
			return stream.CreateConsumer(ctx, config)
		}
		return consumer, err
	} else if err != nil {
		return nil, err
	}
	switch info := consumer.CachedInfo(); {
	case info.Config.FilterSubject != s.topic || info.Config.AckPolicy == jetstream.AckNonePolicy || info.Config.HeadersOnly:
		return nil, refusal("consumer "+s.durable+" is for another subject, takes no acknowledgements, or gives only headers", "name another, which will be created")
	case info.NumAckPending == 0:
		return consumer, nil
	}
	// Left alone, it would deliver new messages before those that it still waits to hear of.
	return s.rewind(ctx, stream, consumer.CachedInfo(), keeps, version)
}

func (s *streamSource) rewind(ctx context.Context, stream jetstream.Stream, info *jetstream.ConsumerInfo, keeps bool, version string) (jetstream.Consumer, error) {
	var major, minor int
	switch _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); {
	case err != nil || major > 2 || minor >= 14:
		if _, err := stream.ResetConsumer(ctx, s.durable); err != nil {
			return nil, err
		}
		return stream.Consumer(ctx, s.durable)
	case !keeps:
		return nil, refusal("consumer "+s.durable+" has messages under way, and this server cannot deliver them again in order", "use NATS 2.14 or later, or a stream with limits retention")
	}
	// An older server cannot reset a consumer, so it gets a new one.
	if config := &info.Config; info.AckFloor.Stream > 0 {
		config.DeliverPolicy, config.OptStartSeq, config.OptStartTime = jetstream.DeliverByStartSequencePolicy, info.AckFloor.Stream+1, nil
	}
	if err := stream.DeleteConsumer(ctx, s.durable); err != nil {
		return nil, err
	}
	return stream.CreateConsumer(ctx, info.Config)
}

// acknowledge notes that all up to a sequence is safe, and what has been delivered, and tells the server what it can.
func (s *streamSource) acknowledge(safe uint64, delivered ...delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.safe, s.owed = max(s.safe, safe), append(s.owed, delivered...)
	for ; len(s.owed) > 0 && s.owed[0].sequence <= s.safe; s.owed = s.owed[1:] {
		_ = s.owed[0].Ack() // if this is lost, the message comes again
	}
}

type streamLink struct {
	*streamSource
	conn     *nats.Conn
	stream   jetstream.Stream
	consumer jetstream.Consumer
}

func (l *streamLink) drain(ctx context.Context) error {
	info, finite := l.consumer.CachedInfo(), l.options["until"] == "end"
	if finite && info.NumPending == 0 {
		return io.EOF
	}
	// The client passes over the refusal of a pull that asks for more than the consumer allows, and then gets nothing.
	expiry := within(jetstream.DefaultExpires, info.Config.MaxRequestExpires)
	messages, err := l.consumer.Messages(jetstream.PullMaxMessages(within(256, info.Config.MaxRequestBatch)), jetstream.PullExpiry(expiry),
		jetstream.PullHeartbeat(min(patience, expiry)/2), jetstream.WithMessagesErrOnMissingHeartbeat(true))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for next := info.Delivered.Consumer + 1; ; next++ {
		m, err := messages.Next(jetstream.NextContext(ctx))
		if errors.Is(err, jetstream.ErrConnectionClosed) {
			return errors.New("the server closed the connection")
		} else if err != nil {
			return err
		}
		about, err := m.Metadata()
		switch {
		case err != nil:
			return err
		case about.Sequence.Consumer != next:
			return errors.New("a message went astray, or another reader has the same consumer")
		case finite && about.Sequence.Stream > l.last:
			return io.EOF
		}
		if err := l.take(ctx, m, about); err != nil {
			return err
		}
		if finite && about.NumPending == 0 {
			return io.EOF
		}
	}
}

func (l *streamLink) take(ctx context.Context, m jetstream.Msg, about *jetstream.MsgMetadata) error {
	sequence := about.Sequence.Stream
	var ack func()
	if l.durable != "" {
		l.acknowledge(0, delivery{m, sequence})
		ack = func() { l.acknowledge(sequence) }
	}
	if sequence <= l.read.Sequence {
		return nil
	}
	l.read.Sequence, l.read.Time, l.placed = sequence, about.Timestamp.UnixNano(), true
	message := natsMessage(m.Subject(), m.Headers(), m.Data())
	if message.Time, message.Place = about.Timestamp, "sequence "+strconv.FormatUint(sequence, 10); !l.fits(len(message.Payload), message.Place) {
		return nil
	}
	return l.put(ctx, message, l.read, ack)
}

// close sends the last acknowledgements, or removes the consumer. The server does both in its own time if that fails.
func (l *streamLink) close() {
	defer l.conn.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if l.durable == "" {
		_ = l.stream.DeleteConsumer(ctx, l.consumer.CachedInfo().Name)
	} else {
		_ = l.conn.FlushWithContext(ctx)
	}
}
