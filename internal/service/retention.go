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

// upkeep frees memory that is no longer in use.
func (s *Service) upkeep() {
	every(s.life, s.Upkeep, nil, func() {
		for _, log := range s.logs() {
			log.Forget()
		}
		for _, k := range s.allKept() {
			if log, _ := k.summary.side.peek(); log != nil {
				log.Forget()
			}
		}
		s.tables.forget()
	})
}

// keep does what one worker does for all, until ctx ends.
func (s *Service) keep(ctx context.Context) {
	s.setKeeping(true)
	defer s.setKeeping(false)
	every(ctx, s.Upkeep, nil, func() {
		if err := ignoreGone(s.retain(ctx)); err != nil && ctx.Err() == nil {
			s.Log.Warn("retention failed, and will be tried again", "error", err)
		}
	})
}

func (s *Service) setKeeping(keeping bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.keeping = keeping
	for _, st := range s.streams {
		st.awaitSilence()
	}
}

func (s *Service) allKept() map[string]*kept {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]*kept{}
	for name, st := range s.streams {
		if st.kept != nil {
			all[name] = st.kept
		}
	}
	return all
}

// A sweep is one round of retention.
type sweep struct {
	*Service
	ctx context.Context
	// needed is what tasks need to go on from their checkpoints and to show their windows: what follows a place in each log, by its ID.
	// It holds for one edition of the queries.
	needed  map[string]uint64
	static  uint64
	edition int

	floors stored.Floors
	trims  []func() error
	err    error
}

func (w *sweep) need(log string) uint64 {
	if after, ok := w.needed[log]; ok {
		return after
	}
	return math.MaxUint64
}

// findNeeds returns the tasks, whose needs it has found.
func (w *sweep) findNeeds() (tasks []*task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.static, w.edition = w.Service.static.log.Last(), w.Service.edition
	for _, q := range sorted(w.queries) {
		tasks = append(tasks, q.tasks...)
	}
	for _, t := range tasks {
		at := t.checkpoints.Latest().Head
		if at.Generation != t.def.Generation {
			at = stored.Checkpoint{Progress: t.origin()}
		}
		w.static = min(w.static, at.Progress.Static)
		for name, place := range at.Progress.Inputs {
			if from := t.source(name); from != nil && (place.Log == "" || place.Log == from.ID()) {
				if reading := at.Inputs[name]; len(reading.Trail) > 0 {
					place.Seq = reading.Keep
				}
				w.needed[from.ID()] = min(w.need(from.ID()), place.Seq)
			}
		}
	}
	return tasks
}

// retain removes what has passed its age or size, unless it is needed.
func (s *Service) retain(ctx context.Context) error {
	err := forEach(s.logs(), func(log followed) error { return log.RefreshIfQuiet(ctx, time.Minute) })
	if err = cmp.Or(err, s.store.Places.Sync(ctx)); err != nil {
		return err
	} else if err := s.admin.Take(ctx); err != nil {
		return err
	}
	defer s.admin.Give()
	w := &sweep{Service: s, ctx: ctx, needed: map[string]uint64{}, floors: stored.Floors{}}
	for _, t := range w.findNeeds() {
		w.results(t)
	}
	for name, k := range s.allKept() {
		w.stream(name, k)
		w.err = errors.Join(w.err, k.summary.retain(ctx))
	}
	if w.staticData(); len(w.trims) > 0 && w.declare() {
		for _, trim := range w.trims {
			w.err = errors.Join(w.err, trim())
		}
	}
	return errors.Join(w.err, s.eraseCondemned())
}

// declare puts the new floors in the catalog, so that no query can come to start below them. It reports false if one may have already.
func (w *sweep) declare() (declared bool) {
	if !w.store.Shared() { // the admin lock does as much
		return true
	}
	err := w.amend(w.ctx, func() (string, record, error) {
		for _, log := range w.logs() {
			if floor := max(log.Floor(), w.floors[log.ID()]); floor > 0 {
				w.floors[log.ID()] = floor
			}
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if declared = w.Service.edition == w.edition; !declared {
			return "", nil, nil
		}
		return floorsKey, &w.floors, nil
	})
	if errors.Is(err, journal.ErrFull) { // then neither can a query be registered, and only trimming makes room
		return declared
	}
	w.err = errors.Join(w.err, err)
	return declared && err == nil
}

// expired reports whether an entry is past a retention, in a log whose last entry is given.
func expired[H any](r intake.Retention, l, last journal.Label[H]) bool {
	return r.Age > 0 && time.Since(time.Unix(0, l.Written)) > r.Age || r.Size > 0 && last.Total-l.Total+l.Size > r.Size && l.Seq < last.Seq
}

// through returns the place after the entries that pass a test, but never after the last, which holds the state.
func through[H, B any](ctx context.Context, log *journal.Log[H, B], passes func(journal.Label[H]) bool) (uint64, error) {
	last := log.Last()
	return log.Search(ctx, func(l journal.Label[H]) bool { return l.Seq < last && passes(l) })
}

// trim removes those entries from a log that no query reads.
func trim[H, B any](ctx context.Context, log *journal.Log[H, B], passes func(journal.Label[H]) bool) error {
	place, err := through(ctx, log, passes)
	if err != nil {
		return err
	}
	return log.Trim(place)
}

// planTrim has a sweep remove them.
func planTrim[H, B any](w *sweep, log *journal.Log[H, B], passes func(journal.Label[H]) bool) {
	place, err := through(w.ctx, log, func(l journal.Label[H]) bool { return l.Seq <= w.need(log.ID()) && passes(l) })
	if w.err = errors.Join(w.err, ignoreGone(err)); err == nil && place > log.Floor() {
		w.floors[log.ID()], w.trims = place, append(w.trims, func() error { return ignoreGone(log.Trim(place)) })
	}
}

func (w *sweep) stream(name string, k *kept) {
	last := k.log.Latest()
	w.mu.Lock()
	rules, err := k.rulesAt(new(stateOf(last)))
	w.mu.Unlock()
	policy := intake.Retention{Age: cmp.Or(rules.Retention.Age, w.Retention.Age), Size: cmp.Or(rules.Retention.Size, w.Retention.Size)}
	if w.err = errors.Join(w.err, err); err != nil || policy == (intake.Retention{}) {
		return
	}
	passes := func(l journal.Label[stored.Stream]) bool { return expired(policy, l, last) }
	if last.Seq > 0 && passes(last) && last.Seq <= w.need(k.log.ID()) { // then the state moves to an entry that has nothing else
		if err := w.submit(name, &request{ctx: w.ctx, apply: func(d *draft) error { d.changed = true; return nil }}); !errors.Is(err, journal.ErrFull) {
			w.err = errors.Join(w.err, err)
		}
	}
	planTrim(w, k.log, passes)
}

// results plans for those of a task. Shares go as soon as the last stage has no need of them.
func (w *sweep) results(t *task) {
	log := t.ledger.results
	if log != t.query.results {
		planTrim(w, log, func(journal.Label[stored.Commit]) bool { return true })
		return
	} else if w.Retention == (intake.Retention{}) {
		return
	}
	last := log.Latest()
	delivered := last.Head.Count
	for _, sink := range w.sinks {
		if sink.query == t.name {
			delivered = min(delivered, sink.delivered(log))
		}
	}
	planTrim(w, log, func(l journal.Label[stored.Commit]) bool {
		return expired(w.Retention, l, last) && l.Head.Count <= delivered
	})
}

// staticData plans for what comes before the snapshot that is needed, by the queries there are or by a new one that starts at the oldest input.
func (w *sweep) staticData() {
	st := w.Service.static
	if base(st.log.Latest()) <= st.log.Floor()+1 {
		return
	}
	floors := map[source]uint64{}
	w.mu.Lock()
	for _, name := range w.streamNames() {
		from := w.source(name)
		// The last entry of a log outstays its retention, and must not keep the whole history with it.
		if floor := max(from.Floor(), w.floors[from.ID()]); floor == 0 && from.Last() > 0 || floor < from.penultimate() {
			floors[from] = floor
		}
	}
	w.mu.Unlock()
	version, err := st.versionAt(w.ctx, floors)
	var label journal.Label[stored.Static]
	if version = min(version, w.static); err == nil && version > st.log.Floor() {
		label, err = st.log.NextLabel(w.ctx, version-1)
	}
	if w.err = errors.Join(w.err, err); err == nil {
		planTrim(w, st.log, func(l journal.Label[stored.Static]) bool { return l.Seq < base(label) })
	}
}
