package connector_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rdfstream/rsp/internal/connector"
	"github.com/rdfstream/rsp/internal/connector/brokertest"
	"github.com/rdfstream/rsp/timestamp"
)

// byNumber takes a payload for its time.
func byNumber(m message) (timestamp.Instant, bool) {
	n, err := strconv.Atoi(strings.TrimSpace(string(m.Payload)))
	return timestamp.Instant(n), err == nil
}

// A producer writes to the partitions of the topic t.
type producer struct {
	*kgo.Client
	t *testing.T
}

func newProducer(t *testing.T, b *brokertest.KafkaBroker, more ...kgo.Opt) producer {
	client, err := kgo.NewClient(append(more, kgo.SeedBrokers(b.Addr), kgo.DefaultProduceTopic("t"), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchMaxBytes(64<<10), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.MetadataMinAge(10*time.Millisecond))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return producer{client, t}
}

func (p producer) put(partition int32, payloads ...string) {
	var records []*kgo.Record
	for _, payload := range payloads {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(payload)})
	}
	require.NoError(p.t, p.ProduceSync(brokertest.Context(p.t), records...).FirstErr())
}

func kafka(t *testing.T, partitions int32) (*brokertest.KafkaBroker, producer) {
	t.Parallel()
	b := brokertest.Kafka(t, open)
	b.AddTopic(t, "t", partitions)
	return b, newProducer(t, b)
}

// spread puts each of three partitions on a broker of its own.
func spread(t *testing.T, b *brokertest.KafkaBroker) {
	for node := int32(1); node < 3; node++ {
		_, _, err := b.Cluster.AddNode(node, 0)
		require.NoError(t, err)
	}
	for node := range int32(3) {
		require.NoError(t, b.Cluster.MoveTopicPartition("t", node, node))
	}
}

// quiet lets the source work for a while, and requires that nothing comes.
func (r *reader) quiet() {
	ctx, cancel := context.WithTimeout(r.t.Context(), 300*time.Millisecond)
	defer cancel()
	b, err := r.Receive(ctx)
	require.ErrorIs(r.t, err, context.DeadlineExceeded, "%v", payloads(b.Messages))
}

func TestBacklogsAreMergedAcrossCursorsAndLeaders(t *testing.T) {
	b, p := kafka(t, 4) // the last stays empty
	spread(t, b)
	var want, got []string
	parts := make([][]string, 3)
	for i := range 4000 {
		want = append(want, fmt.Sprintf("%1000d", i))
		at := []int{0, 0, 0, 1, 2}[i%5] * min(i/1000, 1) // partition 0 has a long start
		parts[at] = append(parts[at], want[i])
	}
	for at, part := range parts {
		p.put(int32(at), part...)
	}
	r := read(t, b.URL("t?idle=0s"), options{TimeOf: byNumber})
	got = r.next(1)
	b.Cluster.ShufflePartitionLeaders()
	got = append(got, r.next(1500)...)
	got = append(got, read(t, b.URL("t?until=end"), options{TimeOf: byNumber, Resume: r.cursor}).all()...)
	assert.Equal(t, want, got)
}

func TestASlowBacklogIsNotOvertaken(t *testing.T) {
	b, p := kafka(t, 3)
	spread(t, b)
	p.put(0, "2", "4")
	p.put(1, "1", "3")
	var stalled atomic.Bool
	stalled.Store(true)
	b.Cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster.KeepControl()
		return request.ResponseKind(), nil, stalled.Load() && b.Cluster.CurrentNode() == 1 // as a broker answers a client over its quota
	})
	r := read(t, b.URL("t"), options{TimeOf: byNumber, Idle: time.Millisecond})
	r.quiet()
	stalled.Store(false)
	assert.Equal(t, numbers(1, 5), r.next(4))
}

func TestASilentPartitionHoldsTheOthersUntilItIsIdle(t *testing.T) {
	b, p := kafka(t, 2)
	p.put(0, "1", "3", "no time", "5")
	r := read(t, b.URL("t"), options{TimeOf: byNumber, Idle: time.Hour})
	r.quiet()
	p.put(1, "2", "4")
	assert.Equal(t, []string{"1", "2", "3", "no time", "4"}, r.next(5))
	r.quiet()
	assert.Equal(t, []string{"5"}, read(t, b.URL("t?idle=10ms"), options{TimeOf: byNumber, Resume: r.cursor}).next(1))
}

func TestTransactions(t *testing.T) {
	b, p := kafka(t, 2)
	tx := newProducer(t, b, kgo.TransactionalID("tx"))
	for _, step := range []struct {
		payload string
		end     kgo.TransactionEndTry
	}{{"1", kgo.TryCommit}, {"2", kgo.TryAbort}} {
		require.NoError(t, tx.BeginTransaction())
		tx.put(1, step.payload)
		require.NoError(t, tx.EndTransaction(t.Context(), step.end))
	}
	p.put(0, "3")
	assert.Equal(t, []string{"1", "3"}, read(t, b.URL("t?until=end"), options{TimeOf: byNumber}).all())
	r := read(t, b.URL("t?idle=0s"), options{TimeOf: byNumber})
	require.Equal(t, []string{"1", "3"}, r.next(2))

	require.NoError(t, tx.BeginTransaction())
	tx.put(1, "4")
	p.put(0, "5")
	r.quiet() // what an open transaction has written is a backlog
	require.NoError(t, tx.EndTransaction(t.Context(), kgo.TryCommit))
	assert.Equal(t, []string{"4", "5"}, r.next(2))
}

func TestAGapAtTheEndOfAPartitionHoldsNothing(t *testing.T) {
	b, p := kafka(t, 2)
	p.put(0, "1")
	p.put(1, "compacted away")
	b.Cluster.ControlKey(kmsg.Fetch.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster.KeepControl()
		response, topic := r.ResponseKind().(*kmsg.FetchResponse), kmsg.FetchResponseTopic{Topic: "t"}
		for _, asked := range r.(*kmsg.FetchRequest).Topics[0].Partitions {
			topic.Partitions = append(topic.Partitions, kmsg.FetchResponseTopicPartition{Partition: asked.Partition, HighWatermark: 1, LastStableOffset: 1})
		}
		response.Topics = append(response.Topics, topic)
		return response, nil, b.Cluster.CurrentNode() == 1
	})
	_, _, err := b.Cluster.AddNode(1, 0)
	require.NoError(t, err)
	require.NoError(t, b.Cluster.MoveTopicPartition("t", 0, 0))
	require.NoError(t, b.Cluster.MoveTopicPartition("t", 1, 1))
	assert.Equal(t, []string{"1"}, read(t, b.URL("t?until=end"), options{TimeOf: byNumber}).all())
	assert.Equal(t, []string{"1"}, read(t, b.URL("t?idle=0s"), options{TimeOf: byNumber}).next(1))
}

func TestANewPartitionIsReadFromItsStart(t *testing.T) {
	b, p := kafka(t, 1)
	p.put(0, "0")
	r := read(t, b.URL("t?from=now&idle=0s"), options{TimeOf: byNumber})
	p.put(0, "1")
	require.Equal(t, []string{"1"}, r.next(1))
	before := r.cursor
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: "t", Count: 2}}
	_, err := request.RequestWith(t.Context(), p)
	require.NoError(t, err)
	newProducer(t, b).put(1, "2")
	assert.Equal(t, []string{"2"}, r.next(1))
	assert.Equal(t, []string{"2"}, read(t, b.URL("t?from=now&until=end"), options{Resume: before}).all())
}

func TestKafkaSaysWhatIsLost(t *testing.T) {
	b, p := kafka(t, 1)
	url := b.URL("t?until=end")
	p.put(0, "a", "b")
	first := read(t, url, options{})
	first.all()
	p.put(0, "c", "d", "e")
	require.NoError(t, b.Cluster.DeleteRecords("t", 0, 4))
	r := read(t, url, options{Resume: first.cursor})
	assert.Equal(t, []string{"e"}, r.all())
	assert.Contains(t, r.log(), "level=ERROR msg=\"offsets 2 to 3 of partition 0 were removed")

	r = read(t, url, options{Resume: []byte(`{"version":1,"kind":"kafka","of":"t","offsets":[9]}`)})
	assert.Equal(t, []string{"e"}, r.all())
	assert.Contains(t, r.log(), "ends before offset 9")

	require.NoError(t, b.Cluster.DeleteTopic("t"))
	assert.Contains(t, refused(t, url), "there is no such topic")
	b.AddTopic(t, "t", 1)
	newProducer(t, b).put(0, "x", "y", "z")
	r = read(t, url, options{Resume: first.cursor})
	assert.Equal(t, []string{"x", "y", "z"}, r.all())
	assert.Contains(t, r.log(), "deleted and made again")
}

func TestKafkaSinkKeepsOrderWithoutKeys(t *testing.T) {
	b, _ := kafka(t, 3)
	sink := write(t, b.URL("t"))
	for _, payload := range numbers(0, 10) {
		require.NoError(t, sink.Send(t.Context(), []message{{Payload: []byte(payload)}, {Key: payload, Payload: []byte("keyed")}}))
	}
	partitions := map[bool]map[string]bool{false: {}, true: {}}
	for _, m := range brokertest.Collect(t, read(t, b.URL("t?until=end"), options{}), 20) {
		partitions[m.Key != ""][m.Place[:len("partition 0")]] = true
	}
	assert.Len(t, partitions[false], 1)
	assert.Len(t, partitions[true], 3)

	_, err := connector.OpenSink(t.Context(), connector.Endpoint{URL: b.URL("missing")}, connector.SinkOptions{})
	assert.ErrorContains(t, err, "there is no such topic")
	creating := brokertest.Kafka(t, open, kfake.AllowAutoTopicCreation())
	publish(t, creating.URL("new"), "a")
	assert.Equal(t, []string{"a"}, read(t, creating.URL("new?until=end"), options{}).all())
}

func TestKafkaSinkKeepsToTheTopicsLimit(t *testing.T) {
	t.Parallel()
	b := brokertest.Kafka(t, open)
	for topic, limit := range map[string]string{"small": "4000", "large": "3000000"} {
		require.NoError(t, b.Cluster.CreateTopic(topic, 1, map[string]string{"max.message.bytes": limit}))
	}
	var want []string
	for range 2000 {
		want = append(want, rand.Text()) // which compression cannot help with
	}
	publish(t, b.URL("small"), want...)
	assert.Equal(t, want, read(t, b.URL("small?until=end"), options{}).all())
	sink, ctx := write(t, b.URL("small")), brokertest.Context(t)
	assert.NoError(t, sink.Send(ctx, []message{{ID: "i", ContentType: "c", Payload: make([]byte, 3742)}}))
	assert.ErrorContains(t, sink.Send(ctx, []message{{Payload: make([]byte, 3745)}}), "does not fit in the limit of 3744")
	publish(t, b.URL("large"), strings.Repeat("x", 2<<20))
}
