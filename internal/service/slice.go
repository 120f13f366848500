package service

import (
	"context"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/stored"
)

// A slice is the partition of a stream that a task reads. It is zero if that reads all.
type slice struct {
	partition.Scheme
	Part int
}

func (t *task) sliceOf(stream string) slice {
	if scheme := t.def.Layouts[stream].Scheme; t.part != network.Last && scheme.Count > 0 {
		return slice{scheme, t.part}
	}
	return slice{}
}

// next returns the entry after a place. If that is stored by the slice's scheme, the other partitions may be left unread.
func (s slice) next(ctx context.Context, from streamSource, after uint64, ahead *journal.Ahead) (*delivery, error) {
	log, ok := from.(posted)
	if !ok {
		return from.next(ctx, after)
	} else if s.Count == 0 {
		return deliveryOf(log.NextSection(ctx, after, ahead, nil))
	}
	return deliveryOf(log.NextSection(ctx, after, ahead, func(head stored.Stream) int {
		if rules, err := rulesOf(head.Settings); err == nil && rules.Partitions == s.Scheme {
			return s.Part + 1
		}
		return 0
	}))
}

// of returns a batch, which came under some rules, as the slice's scheme divides it. The first partition
// is told of the elements that have no single key, which belong to none.
func (s slice) of(b *stored.Batch, rules *intake.Rules) (_ *stored.Batch, doubts []*diag.Error) {
	if rules.Partitions == s.Scheme {
		return b, nil
	}
	divided := &stored.Batch{Records: b.Records}
	for _, g := range b.Graphs {
		if part, reason := s.OfGraph(g); reason == nil {
			divided.Graphs, divided.Parts = append(divided.Graphs, g), append(divided.Parts, uint8(part))
		} else if s.Part == 0 {
			doubts = append(doubts, reason)
		}
	}
	for _, r := range b.Records {
		divided.Parts = append(divided.Parts, uint8(s.OfRecord(r)))
	}
	divided.Outline = partition.OutlineOf(divided.Graphs, divided.Records)
	return divided, doubts
}
