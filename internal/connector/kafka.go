package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

const contentTypeHeader = "content-type"

func (t *target) kafkaClient(options ...kgo.Opt) (*kgo.Client, error) {
	options = append(options, kgo.SeedBrokers(t.hosts...), kgo.ClientID("rsp"), kgo.DialTimeout(patience), kgo.DisableClientMetrics(), kgo.RequestRetries(2))
	if t.tls != nil {
		options = append(options, kgo.DialTLSConfig(t.tls))
	}
	switch salted := (scram.Auth{User: t.Username, Pass: t.Password}); {
	case t.Username == "":
	case t.options["sasl"] == "scram-sha-256":
		options = append(options, kgo.SASL(salted.AsSha256Mechanism()))
	case t.options["sasl"] == "scram-sha-512":
		options = append(options, kgo.SASL(salted.AsSha512Mechanism()))
	default:
		options = append(options, kgo.SASL(plain.Auth{User: t.Username, Pass: t.Password}.AsMechanism()))
	}
	return kgo.NewClient(options...)
}

// describe returns the topic's partitions and their leaders.
func (t *target) describe(ctx context.Context, client *kgo.Client, create bool) (*kmsg.MetadataResponseTopic, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.AllowAutoTopicCreation = []kmsg.MetadataRequestTopic{{Topic: &t.topic}}, create
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, kafkaError(err)
	}
	if len(response.Topics) != 1 {
		return nil, errNoTopic
	}
	return &response.Topics[0], kafkaError(kerr.ErrorForCode(response.Topics[0].ErrorCode))
}

var errNoTopic = &setback{cause: "there is no such topic", remedy: "check its name, or create it"}

func kafkaError(err error) error {
	known, ok := errors.AsType[*kerr.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return errNoTopic
	case ok && !known.Retriable:
		return &setback{cause: "the broker refuses: " + err.Error(), remedy: credentialsRemedy}
	default:
		return broken(err)
	}
}

// A kafkaSink is an idempotent producer.
type kafkaSink struct {
	*target
	client *kgo.Client
}

// kafkaLimit is what a message may take in a batch that a broker accepts by default.
const kafkaLimit = 999_000

func openKafkaSink(ctx context.Context, t *target) (Sink, error) {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(t.topic)
	client, err := t.kafkaClient(kgo.DefaultProduceTopic(t.topic), kgo.ProducerLinger(0), kgo.MetadataMinAge(250*time.Millisecond),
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
	return &kafkaSink{t, client}, nil
}

func (s *kafkaSink) Send(ctx context.Context, messages []Message) error {
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		if len(m.Payload)+len(m.Key)+len(m.ID)+len(m.ContentType) > kafkaLimit { // now, since the client would send those after it
			return s.explain(tooLarge(&m, kafkaLimit))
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
