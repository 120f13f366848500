package connector

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func (s *kafkaSource) ids() (ids []int32) {
	for _, p := range s.partitions {
		ids = append(ids, p.id)
	}
	return ids
}

// listOffsets returns the earliest or latest offset of each of some partitions.
func (s *kafkaSource) listOffsets(ctx context.Context, which int64, ids []int32) ([]int64, error) {
	request, topic := kmsg.NewPtrListOffsetsRequest(), kmsg.ListOffsetsRequestTopic{Topic: s.topic}
	for _, id := range ids {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = id, which
		topic.Partitions = append(topic.Partitions, p)
	}
	request.IsolationLevel, request.Topics = readCommitted, []kmsg.ListOffsetsRequestTopic{topic}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, kafkaError(err)
	}
	offsets := slices.Repeat([]int64{-1}, len(ids))
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if at := slices.Index(ids, p.Partition); at >= 0 {
				offsets[at], err = p.Offset, cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	}
	if err == nil && slices.Contains(offsets, -1) {
		err = errors.New("the broker does not say where a partition starts or ends")
	}
	return offsets, kafkaError(err)
}

// committed returns a group's offset for each partition, or a negative one.
func (s *kafkaSource) committed(ctx context.Context, group string) ([]int64, error) {
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group, request.Topics = group, []kmsg.OffsetFetchRequestTopic{{Topic: s.topic, Partitions: s.ids()}}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return nil, kafkaError(err)
	}
	offsets := slices.Repeat([]int64{-1}, len(s.partitions))
	if response.ErrorCode == kerr.GroupIDNotFound.Code {
		return offsets, nil
	}
	err = kerr.ErrorForCode(response.ErrorCode)
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if p.Partition >= 0 && int(p.Partition) < len(offsets) {
				offsets[p.Partition], err = p.Offset, cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	}
	return offsets, kafkaError(err)
}

// commit stores offsets under the group's name, if there is one. The source is no member, since it must have all partitions.
func (s *kafkaSource) commit(ctx context.Context, offsets []int64) error {
	request, topic := kmsg.NewPtrOffsetCommitRequest(), kmsg.OffsetCommitRequestTopic{Topic: s.topic}
	if request.Group = s.options["group"]; request.Group == "" {
		return nil
	}
	for id, offset := range offsets {
		p := kmsg.NewOffsetCommitRequestTopicPartition()
		if p.Partition, p.Offset = int32(id), offset; offset >= 0 {
			topic.Partitions = append(topic.Partitions, p)
		}
	}
	request.Topics = append(request.Topics, topic)
	response, err := request.RequestWith(ctx, s.client)
	for i := 0; err == nil && i < len(response.Topics); i++ {
		for _, p := range response.Topics[i].Partitions {
			err = cmp.Or(err, kerr.ErrorForCode(p.ErrorCode))
		}
	}
	if failed := err != nil && ctx.Err() == nil; s.uncommitted.Swap(failed) != failed && failed {
		s.report(slog.LevelWarn, "cannot commit the offsets of group %s, which must have no other members: %v", request.Group, err)
	}
	if err == nil {
		return nil
	}
	return ctx.Err()
}
