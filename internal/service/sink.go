package service

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/wire"
)

// A Sink is a connector's place in the results of its query. Retention keeps what follows that.
type Sink struct {
	service *Service
	key     string
	query   string
	// The service's mutex guards it.
	place stored.Sink
}

// hashOf returns letters and digits that stand for a connector's name.
func hashOf(name string) string {
	hash := sha256.Sum256([]byte(name))
	return hex.EncodeToString(hash[:12])
}

func (s *Service) loadSinks(ctx context.Context) error {
	s.sinks = map[string]*Sink{}
	byKey := map[string]*Sink{}
	for name, query := range s.Sinks {
		sink := &Sink{service: s, key: "sink." + hashOf(name), query: query}
		s.sinks[name], byKey[sink.key] = sink, sink
	}
	return s.store.Places.Follow(ctx, func(_ context.Context, key string, value []byte) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if sink := byKey[key]; sink != nil {
			return decode(key, value, &sink.place)
		}
		return nil
	})
}

// Sink returns the one of a name in [Options.Sinks].
func (s *Service) Sink(name string) *Sink { return s.sinks[name] }

// delivered returns the latest ID in a log that has been sent.
func (k *Sink) delivered(log *resultLog) uint64 {
	k.service.mu.Lock()
	defer k.service.mu.Unlock()
	if k.place.Log != log.ID() {
		return 0
	}
	return k.place.Delivered
}

// Behind reports whether there are results that have not been delivered.
func (k *Sink) Behind(sub *Subscription) bool {
	return k.delivered(sub.query.results) < sub.query.results.Latest().Head.Count
}

// Subscribe returns the results that have not been delivered. If an output is named, subscribers must get one of that name.
func (k *Sink) Subscribe(ctx context.Context, output string) (*Subscription, error) {
	q, err := k.service.freshQuery(ctx, k.query)
	if err == nil {
		err = k.service.store.Places.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	k.service.mu.Lock()
	printed := q.outline.printed
	k.service.mu.Unlock()
	if output != "" && !slices.Contains(printed, output) {
		return nil, refuse(NotFound, "name one in full, of those that no statement reads", "the query has no output %s", diag.Quote(output))
	}
	span := Span{Follow: true}
	if after := k.delivered(q.results); after > 0 {
		span.After = &after
	}
	sub, err := k.service.Subscribe(ctx, k.query, span)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Ground == Expired {
		k.service.Log.Error("results were removed while their sink was not in the file of connectors", "query", k.query, "after", *span.After)
		return k.service.Subscribe(ctx, k.query, Span{Follow: true})
	}
	return sub, err
}

// Delivered records that a subscription's results through an ID have been sent.
func (k *Sink) Delivered(sub *Subscription, id uint64) error {
	place := stored.Sink{Log: sub.query.results.ID(), Delivered: id}
	return k.service.store.Places.Put(k.key, wire.Write(place.Code))
}

// Identity returns a name for a result that no other has, of this query or of any.
func (sub *Subscription) Identity(id uint64) string {
	return sub.query.results.ID() + "-" + strconv.FormatUint(id, 10)
}
