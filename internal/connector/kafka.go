package connector

import (
	"context"
	"errors"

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
