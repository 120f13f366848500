package connector

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// A partition is fetched, so many bytes at a time, while it has fewer than that in its queue.
	partitionBytes = 256 << 10
	fetchBytes     = 16 << 20
	// How long a broker waits for news: briefly if the next request may be needed soon.
	longPoll  = 100 * time.Millisecond
	shortPoll = 5 * time.Millisecond
	// readCommitted is the isolation level that leaves out aborted transactions.
	readCommitted = 1
)

// A fetch is what one request asks and finds of one partition.
type fetch struct {
	id, epoch int32
	// from is the offset that was asked for, and next the one after what came.
	from, next int64
	records    []*kgo.Record
	// drained is set if nothing follows, and stable if nothing can be read until a transaction ends.
	drained, stable bool
	// moved is set if from is not in the log, and next is the log's start.
	moved bool
	err   error
}

// fetchMore sends a request to each leader that has none under way.
func (s *kafkaSource) fetchMore() {
	wanted, hurry := map[int32][]fetch{}, map[int32]bool{}
	first := s.first()
	// Only the first partition with data is sure to get any, so they take turns.
	s.turn++
	for i := range s.partitions {
		p := s.partitions[(i+s.turn)%len(s.partitions)]
		switch {
		case p.over || s.busy[p.leader]:
		case p.leader < 0:
			if !s.describing {
				s.refresh(s.failed(fmt.Errorf("partition %d has no leader", p.id)))
			}
		case p.bytes >= partitionBytes:
			hurry[p.leader] = true
		default:
			wanted[p.leader] = append(wanted[p.leader], fetch{id: p.id, epoch: p.epoch, from: p.next, next: p.next})
			hurry[p.leader] = hurry[p.leader] || first != nil && s.holds(&p.lane, &first.queue[0]) && time.Since(p.heard) >= s.idle
		}
	}
	for leader, fetches := range wanted {
		wait := longPoll
		if hurry[leader] {
			wait = shortPoll
		}
		s.fetchFrom(leader, fetches, wait)
	}
	if time.Since(s.described) > refreshEvery {
		s.refresh(0)
	}
}

func (s *kafkaSource) fetchFrom(leader int32, fetches []fetch, wait time.Duration) {
	s.busy[leader] = true
	generation := s.generation
	s.ask(func() func() {
		asked := time.Now()
		err := s.request(leader, fetches, wait)
		came := time.Now()
		return func() {
			for i := 0; i < len(fetches) && generation == s.generation; i++ {
				s.apply(&fetches[i], asked, came)
				err = cmp.Or(err, fetches[i].err)
			}
			if s.busy[leader] = err != nil; err == nil {
				if time.Since(s.lastFailure) > time.Second { // and not just this broker
					s.over()
				}
				return
			}
			wait := s.failed(kafkaError(err))
			s.lastFailure = time.Now().Add(wait)
			s.refresh(wait / 2)
			s.ask(func() func() {
				_ = sleep(s.ctx, wait) // nobody listens then
				return func() { s.busy[leader] = false }
			})
		}
	})
}

func (s *kafkaSource) apply(f *fetch, asked, came time.Time) {
	p := s.partitions[f.id]
	if p.next != f.from { // its leader changed, and the other was quicker
		return
	}
	switch {
	case isFinal(f.err):
		s.failure = f.err
	case !f.moved || f.from < 0:
	case f.from < f.next:
		s.report(slog.LevelError, "offsets %d to %d of partition %d were removed before they were read, and are lost", f.from, f.next-1, f.id)
	default:
		s.report(slog.LevelError, "partition %d has lost data, since it ends before offset %d; reading it again from its start, so messages may repeat", f.id, f.from)
	}
	for _, r := range f.records {
		s.add(p, r, came)
	}
	if p.next = min(f.next, p.end); f.drained {
		p.drained = asked
	}
	p.over = s.finite && (p.next == p.end || f.stable)
}

// request fills in the fetches. It uses none of the source's state.
func (s *kafkaSource) request(leader int32, fetches []fetch, wait time.Duration) error {
	request, topic := kmsg.NewPtrFetchRequest(), kmsg.NewFetchRequestTopic()
	request.MinBytes, request.MaxBytes, request.MaxWaitMillis, request.IsolationLevel, request.SessionEpoch = 1, fetchBytes, int32(wait.Milliseconds()), readCommitted, -1
	for i, f := range fetches {
		if fetches[i].moved = f.from < 0; f.from >= 0 {
			p := kmsg.NewFetchRequestTopicPartition()
			p.Partition, p.CurrentLeaderEpoch, p.FetchOffset, p.PartitionMaxBytes = f.id, f.epoch, f.from, partitionBytes
			topic.Partitions = append(topic.Partitions, p)
		}
	}
	if len(topic.Partitions) == len(fetches) {
		topic.Topic = s.topic
		request.Topics = append(request.Topics, topic)
		response, err := request.RequestWith(s.ctx, s.client.Broker(int(leader)))
		if err != nil {
			return err
		}
		if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
			return err
		}
		s.unpack(response, fetches)
	}
	return s.findStarts(fetches)
}

func (s *kafkaSource) unpack(response *kmsg.FetchResponse, fetches []fetch) {
	answers := map[int32]*kmsg.FetchResponseTopicPartition{}
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			answers[topic.Partitions[i].Partition] = &topic.Partitions[i]
		}
	}
	sure := response.ThrottleMillis == 0 // that the broker would have sent what it had
	for i := range fetches {
		f, answer := &fetches[i], answers[fetches[i].id]
		if answer == nil {
			continue
		}
		var found kgo.FetchPartition
		options := kgo.ProcessFetchPartitionOpts{Offset: f.from, IsolationLevel: kgo.ReadCommitted(), Topic: s.topic, Partition: f.id}
		found, f.next = kgo.ProcessFetchPartition(options, answer, s.decompressor, nil)
		sure, f.records = sure && len(answer.RecordBatches) == 0, found.Records
		switch {
		case errors.Is(found.Err, kerr.OffsetOutOfRange):
			f.moved = true
		case answer.ErrorCode != 0:
			f.err = found.Err
		case found.Err != nil:
			f.err = refusal(fmt.Sprintf("partition %d cannot be read after offset %d: %v", f.id, f.next, found.Err), "have the broker's log checked")
		default: // offsets that bring nothing have been compacted away
			f.stable = f.next >= answer.LastStableOffset || sure
			f.drained = f.stable && answer.LastStableOffset >= answer.HighWatermark
		}
	}
}

// findStarts moves the fetches that have no place in the log to its start.
func (s *kafkaSource) findStarts(fetches []fetch) error {
	var ids []int32
	for _, f := range fetches {
		if f.moved {
			ids = append(ids, f.id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	starts, err := s.listOffsets(s.ctx, earliestOffset, ids)
	for i := range fetches {
		if f := &fetches[i]; f.moved && err == nil {
			f.next = starts[slices.Index(ids, f.id)]
		} else {
			f.moved = false
		}
	}
	return err
}
