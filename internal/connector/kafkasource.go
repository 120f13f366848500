package connector

import (
	"context"
	"encoding/hex"
	"io"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/rdfstream/rsp/timestamp"
)

// A kafkaSource reads all partitions of a topic. It sends its own fetch requests, since the merge must
// know when a partition has nothing more, which the library's consumer does not tell. Requests run on
// goroutines of their own, and each hands back a function that Receive calls; only Receive has the state.
type kafkaSource struct {
	outage
	merge
	client       *kgo.Client
	decompressor kgo.Decompressor
	timeOf       func(Message) (timestamp.Instant, bool)
	place        cursor
	partitions   []*partition
	// generation counts the times that the topic has been replaced.
	generation int
	finite     bool

	ctx      context.Context
	stop     context.CancelFunc
	requests sync.WaitGroup
	answers  chan func()
	busy     map[int32]bool // by broker
	turn     int
	// described is when the partitions were last asked for, and describing whether the answer is still to come.
	described  time.Time
	describing bool
	// lastFailure is when the wait after the latest failed request ends.
	lastFailure time.Time
	failure     error
	// uncommitted is set while commits fail.
	uncommitted atomic.Bool
}

type partition struct {
	lane
	id, leader, epoch int32
	// next is the offset to fetch, and end the one to stop at.
	next, end int64
}

// Offsets that stand for a place which only the broker knows.
const (
	latestOffset   = -1
	earliestOffset = -2
)

// refreshEvery is how soon a new partition is noticed.
const refreshEvery = 2 * time.Second

func openKafkaSource(ctx context.Context, t *target, o SourceOptions) (_ Source, err error) {
	s := &kafkaSource{outage: outage{target: t}, timeOf: o.TimeOf, finite: t.options["until"] == "end", answers: make(chan func()), busy: map[int32]bool{}}
	s.decompressor = kgo.DefaultDecompressor()
	s.idle, _ = t.idleTime(o.Idle) // it has been checked
	if s.place, err = t.resume("kafka", o.Resume); err != nil {
		return nil, err
	}
	versions := kversion.Stable() // held to the last that name topics, which every broker since 0.11 has
	for key, version := range map[kmsg.Key]int16{kmsg.Fetch: 12, kmsg.OffsetCommit: 9, kmsg.OffsetFetch: 7} {
		versions.SetMaxKeyVersion(key.Int16(), version)
	}
	if s.client, err = t.kafkaClient(kgo.MaxVersions(versions), kgo.MetadataMinAge(250*time.Millisecond)); err != nil {
		return nil, err
	}
	s.ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.position(ctx); err != nil {
		_ = s.Close() // it never fails
		return nil, err
	}
	return s, nil
}

// position finds where each partition starts and ends: by the cursor, or else by the group, or else by the URL.
func (s *kafkaSource) position(ctx context.Context) error {
	topic, err := s.describe(ctx, s.client, false)
	if err != nil {
		return err
	}
	resumed, offsets := s.place.Offsets != nil, s.place.Offsets
	if s.learn(topic); s.generation > 0 {
		offsets = nil
	}
	if group := s.options["group"]; group != "" && !resumed {
		if offsets, err = s.committed(ctx, group); err != nil {
			return err
		}
		resumed = slices.ContainsFunc(offsets, func(offset int64) bool { return offset >= 0 })
	}
	ends, err := s.listOffsets(ctx, latestOffset, s.ids())
	if err != nil {
		return err
	}
	if !resumed && s.options["from"] == "now" {
		offsets, s.place.Offsets = ends, ends
		s.announce(s.place)
	}
	for i, p := range s.partitions {
		if i < len(offsets) && offsets[i] >= 0 {
			p.next = offsets[i]
		}
		if s.finite {
			p.end, p.over = ends[i], p.next == ends[i]
		}
	}
	return nil
}

// learn takes in the topic's partitions and their leaders.
func (s *kafkaSource) learn(topic *kmsg.MetadataResponseTopic) {
	if id := hex.EncodeToString(topic.TopicID[:]); topic.TopicID != [16]byte{} {
		if s.place.ID != "" && s.place.ID != id {
			s.report(slog.LevelError, "the topic has been deleted and made again, so what had not been read is lost; reading the new one from its start")
			s.partitions, s.lanes, s.generation = nil, nil, s.generation+1
		}
		s.place.ID = id
	}
	for len(s.partitions) < len(topic.Partitions) {
		p := &partition{lane: lane{frontier: timestamp.Min, heard: time.Now()}, id: int32(len(s.partitions)), leader: -1, next: earliestOffset, end: math.MaxInt64}
		p.over = s.finite && !s.described.IsZero()
		s.partitions, s.lanes = append(s.partitions, p), append(s.lanes, &p.lane)
	}
	for _, p := range topic.Partitions {
		if p.Partition >= 0 && int(p.Partition) < len(s.partitions) {
			s.partitions[p.Partition].leader, s.partitions[p.Partition].epoch = p.Leader, p.LeaderEpoch
		}
	}
	s.described = time.Now()
}

// ask runs a request, and has Receive call what it returns.
func (s *kafkaSource) ask(request func() func()) {
	s.requests.Go(func() {
		select {
		case s.answers <- request():
		case <-s.ctx.Done():
		}
	})
}

// refresh asks for the partitions after a wait, unless that is under way.
func (s *kafkaSource) refresh(wait time.Duration) {
	if s.describing {
		return
	}
	s.describing = true
	s.ask(func() func() {
		_ = sleep(s.ctx, wait) // the request fails too
		topic, err := s.describe(s.ctx, s.client, false)
		return func() {
			if s.describing = false; err != nil {
				s.refresh(s.failed(err))
			} else {
				s.learn(topic)
			}
		}
	})
}

func (s *kafkaSource) Receive(ctx context.Context) (Batch, error) {
	for ctx.Err() == nil {
		for ready := true; ready; {
			select {
			case answer := <-s.answers:
				answer()
			default:
				ready = false
			}
		}
		batch := s.take()
		switch {
		case len(batch.Messages) > 0:
			s.fetchMore()
			return batch, nil
		case s.failure != nil:
			return Batch{}, s.explain(s.failure)
		case !slices.ContainsFunc(s.lanes, func(l *lane) bool { return !l.over || len(l.queue) > 0 }):
			return Batch{}, io.EOF
		}
		s.fetchMore()
		select {
		case answer := <-s.answers:
			answer()
		case <-ctx.Done():
		}
	}
	return Batch{}, ctx.Err()
}

func (s *kafkaSource) take() (b Batch) {
	for size := 0; size < batchBytes; {
		m, ok := s.pop()
		if !ok {
			break
		}
		b.Messages, size = append(b.Messages, m), size+m.weight()
	}
	if len(b.Messages) == 0 {
		return b
	}
	offsets := make([]int64, len(s.partitions))
	for i, p := range s.partitions {
		if offsets[i] = p.next; len(p.queue) > 0 {
			offsets[i] = p.queue[0].offset
		}
	}
	s.place.Offsets = offsets
	b.Cursor, b.Ack = s.place.encode(), func(ctx context.Context) error { return s.commit(ctx, offsets) }
	return b
}

// add queues a partition's record.
func (s *kafkaSource) add(p *partition, r *kgo.Record, came time.Time) {
	e := entry{Message: Message{Topic: s.topic, Key: string(r.Key), Payload: r.Value, Time: r.Timestamp}, offset: r.Offset, came: came}
	e.Place = "partition " + strconv.Itoa(int(p.id)) + ", offset " + strconv.FormatInt(r.Offset, 10)
	if r.Offset >= p.end || !s.fits(len(r.Value), e.Place) {
		return
	}
	for _, header := range r.Headers {
		if strings.EqualFold(header.Key, contentTypeHeader) {
			e.ContentType = string(header.Value)
		} else if header.Key == idHeader {
			e.ID = string(header.Value)
		}
	}
	if s.timeOf != nil && len(s.partitions) > 1 {
		e.at, e.timed = s.timeOf(e.Message)
	}
	if !e.timed {
		e.at = timestamp.Instant(r.Timestamp.UnixNano())
	}
	s.push(&p.lane, e)
}

func (s *kafkaSource) Close() error {
	s.stop()
	s.client.Close()
	s.requests.Wait()
	return nil
}
