package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A kafkaSink is an idempotent producer.
type kafkaSink struct {
	*target
	client *kgo.Client
	// batchLimit is the most bytes that the topic takes at once. The client, unlike Java's, does not split a batch that is refused.
	batchLimit atomic.Int32
}

const (
	// usualBatch is a limit that every broker's default allows, and largestBatch one well within that on a request.
	usualBatch, largestBatch = 1_000_012, 64 << 20
	// batchOverhead is more than a batch adds to its one message.
	batchOverhead = 256
)

func openKafkaSink(ctx context.Context, t *target) (Sink, error) {
	s, byKey := &kafkaSink{target: t}, kgo.StickyKeyPartitioner(nil).ForTopic(t.topic)
	s.batchLimit.Store(usualBatch)
	client, err := t.kafkaClient(kgo.DefaultProduceTopic(t.topic), kgo.ProducerLinger(0), kgo.MetadataMinAge(250*time.Millisecond),
		kgo.ProducerBatchMaxBytesFn(func(string) int32 { return s.batchLimit.Load() }), // which it asks again at the first message
		kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
			return func(r *kgo.Record, partitions int) int {
				if r.Key == nil {
					return 0 // only one partition keeps their order
				}
				return byKey.Partition(r, partitions)
			}
		})))
	if err != nil {
		return nil, err
	}
	// A broker that creates topics on demand says at first that there is none, or that it has no leader.
	_, err = t.describe(ctx, client, true)
	for wait := firstDelay; wait < time.Second && (errors.Is(err, errNoTopic) || errors.Is(err, kerr.LeaderNotAvailable)) && sleep(ctx, wait) == nil; wait *= 2 {
		_, err = t.describe(ctx, client, true)
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	s.client = client
	s.learnLimit(ctx)
	return s, nil
}

// learnLimit asks for the topic's limit, which a user who may write need not be allowed to see.
func (s *kafkaSink) learnLimit(ctx context.Context) {
	const name = "max.message.bytes"
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: s.topic, ConfigNames: []string{name}}}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil || len(response.Resources) != 1 {
		return
	}
	for _, config := range response.Resources[0].Configs {
		if config.Name != name || config.Value == nil {
			continue
		}
		if size, err := strconv.ParseInt(*config.Value, 10, 32); err == nil {
			s.batchLimit.Store(min(max(int32(size), 2*batchOverhead), largestBatch))
		}
	}
}

func (s *kafkaSink) Send(ctx context.Context, messages []Message) error {
	records, limit := make([]*kgo.Record, len(messages)), int(s.batchLimit.Load())-batchOverhead
	for i, m := range messages {
		if len(m.Payload)+len(m.Key)+len(m.ID)+len(m.ContentType) > limit { // now, since the client would send those after it
			return s.explain(tooLarge(len(m.Payload), int64(limit)))
		}
		if records[i] = (&kgo.Record{Value: m.Payload}); m.Key != "" {
			records[i].Key = []byte(m.Key)
		}
		for _, header := range [][2]string{{contentTypeHeader, m.ContentType}, {idHeader, m.ID}} {
			if header[1] != "" {
				records[i].Headers = append(records[i].Headers, kgo.RecordHeader{Key: header[0], Value: []byte(header[1])})
			}
		}
	}
	done := make(chan error, 1)
	go func() { done <- s.client.ProduceSync(ctx, records...).FirstErr() }() // it waits for what is under way, whatever the context says
	for o := (outage{target: s.target}); ; {
		select {
		case err := <-done:
			if err == nil {
				o.over()
				return nil
			}
			return cmp.Or(ctx.Err(), s.explain(refusal(fmt.Sprintf("the broker refuses a message: %v", err), "check the topic, its limits, and what the credentials permit")))
		case <-time.After(patience / 2): // the client tries again in silence
			o.failed(&setback{cause: "the brokers are not taking messages", remedy: "check that they run"})
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *kafkaSink) Close() error {
	s.client.Close()
	return nil
}
