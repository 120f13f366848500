package service

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

func (s *Service) upkeep() {
	ticker := time.NewTicker(s.Upkeep)
	defer ticker.Stop()
	for {
		select {
		case <-s.life.Done():
			return
		case <-ticker.C:
			if err := s.retain(s.life); err != nil && s.life.Err() == nil {
				s.Log.Warn("retention failed, and will be tried again", "error", err)
			}
		}
	}
}

// needs is what queries need to go on from their checkpoints and to show their windows: what follows a place in each log, by its ID.
type needs struct {
	logs   map[string]uint64
	static uint64
}

func (n *needs) of(log string) uint64 {
	if after, ok := n.logs[log]; ok {
		return after
	}
	return math.MaxUint64
}

// needs is called with mu held.
func (s *Service) needs() *needs {
	n := &needs{logs: map[string]uint64{}, static: s.static.log.Last()}
	for _, q := range s.queries {
		at := q.checkpoints.Latest().Head
		if at.Generation != q.def.Generation {
			at = stored.Checkpoint{Progress: q.def.Start}
		}
		n.static = min(n.static, at.Progress.Static)
		for name, place := range at.Progress.Inputs {
			if from := s.source(name); from != nil && (place.Log == "" || place.Log == from.ID()) {
				if reading := at.Inputs[name]; len(reading.Trail) > 0 {
					place.Seq = reading.Keep
				}
				n.logs[from.ID()] = min(n.of(from.ID()), place.Seq)
			}
		}
	}
	return n
}

// retain removes what has passed its age or size, unless it is needed.
func (s *Service) retain(ctx context.Context) (err error) {
	if err := s.admin.take(ctx); err != nil {
		return err
	}
	defer s.admin.give()
	s.mu.Lock()
	needed, queries := s.needs(), sorted(s.queries)
	var streams []stream
	for _, st := range s.streams {
		if st.log != nil {
			streams = append(streams, stream{name: st.name, log: st.log, summary: st.summary, rules: st.rules})
		}
	}
	s.mu.Unlock()
	for _, st := range streams {
		err = errors.Join(err, s.retainStream(ctx, st, needed.of(st.log.ID())), st.summary.retain(ctx))
	}
	for _, q := range queries {
		err = errors.Join(err, s.retainResults(ctx, q, needed.of(q.results.ID())))
	}
	s.static.log.Forget()
	s.tables.forget()
	return errors.Join(err, s.retainStatic(ctx, needed.static))
}

// expired reports whether an entry is past a retention, in a log whose last entry is given.
func expired[H any](r intake.Retention, l, last journal.Label[H]) bool {
	return r.Age > 0 && time.Since(time.Unix(0, l.Written)) > r.Age || r.Size > 0 && last.Total-l.Total+l.Size > r.Size && l.Seq < last.Seq
}

// trim removes the entries that pass a test, but never the last, which holds the state.
func trim[H, B any](ctx context.Context, log *journal.Log[H, B], passes func(journal.Label[H]) bool) error {
	last := log.Last()
	through, err := log.Search(ctx, func(l journal.Label[H]) bool { return l.Seq < last && passes(l) })
	if err != nil {
		return err
	}
	return log.Trim(through)
}

func (s *Service) retainStream(ctx context.Context, st stream, needed uint64) error {
	st.log.Forget()
	own, last := st.rules.Retention, st.log.Latest()
	policy := intake.Retention{Age: cmp.Or(own.Age, s.Retention.Age), Size: cmp.Or(own.Size, s.Retention.Size)}
	if policy == (intake.Retention{}) {
		return nil
	}
	passes := func(l journal.Label[stored.Stream]) bool {
		return expired(policy, l, last) && l.Seq <= needed
	}
	if last.Seq > 0 && passes(last) { // then the state moves to an entry that has nothing else
		err := s.submit(st.name, &request{ctx: ctx, apply: func(_ *stream, d *draft) error { d.changed = true; return nil }})
		if err != nil && !errors.Is(err, journal.ErrFull) {
			return err
		}
	}
	return trim(ctx, st.log, passes)
}

func (s *Service) retainResults(ctx context.Context, q *query, needed uint64) error {
	q.results.Forget()
	if q.checkpoints.Forget(); s.Retention == (intake.Retention{}) {
		return nil
	}
	last := q.results.Latest()
	delivered := last.Head.Count
	for _, sink := range s.sinks {
		if sink.query == q.name {
			delivered = min(delivered, sink.delivered(q.results))
		}
	}
	return trim(ctx, q.results, func(l journal.Label[stored.Commit]) bool {
		return expired(s.Retention, l, last) && l.Seq <= needed && l.Head.Count <= delivered
	})
}

// retainStatic removes what comes before the snapshot that is needed, by the queries there are or by a new one that starts at the oldest input.
func (s *Service) retainStatic(ctx context.Context, version uint64) error {
	log := s.static.log
	if base(log.Latest()) <= log.Floor()+1 {
		return nil
	}
	floors := map[source]uint64{}
	s.mu.Lock()
	for _, name := range s.streamNames() {
		from := s.source(name)
		// The last entry of a log outstays its retention, and must not keep the whole history with it.
		if floor := from.Floor(); floor == 0 && from.Last() > 0 || floor+1 < from.Last() {
			floors[from] = floor
		}
	}
	s.mu.Unlock()
	oldest, err := s.static.versionAt(ctx, floors)
	if version = min(version, oldest); err != nil || version <= log.Floor() {
		return err
	}
	label, err := log.NextLabel(ctx, version-1)
	if err != nil {
		return err
	}
	return trim(ctx, log, func(l journal.Label[stored.Static]) bool { return l.Seq < base(label) })
}
