package service

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// A worker hears of the others' writes by notes, which may be late or lost. So it asks JetStream before it answers a request, and now and then.

// A followed is a log of any kind.
type followed interface {
	ID() string
	Floor() uint64
	Last() uint64
	Raise(floor uint64)
	Forget()
	Refresh(context.Context) error
	RefreshIfQuiet(context.Context, time.Duration) error
}

// outage is how long JetStream may be silent before requests are refused. A cluster takes less to replace a leader.
const outage = 15 * time.Second

func (s *Service) postedLogs() (all []followed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.streams {
		if st.kept != nil {
			all = append(all, st.kept.log)
		}
	}
	return all
}

// logs returns those that retention looks after, and the checkpoints that it goes by.
func (s *Service) logs() []followed {
	all := append(s.postedLogs(), s.static.log)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.queries {
		for _, l := range q.ledgers {
			all = append(all, l.results, l.checkpoints)
		}
	}
	return all
}

// atOnce is how many requests about different logs are sent together.
const atOnce = 16

// forEach does something with several logs at a time.
func forEach(logs []followed, do func(followed) error) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, log := range logs {
		group.Go(func() error { return ignoreGone(do(log)) })
	}
	return group.Wait()
}

// sync returns once this worker knows all that the catalog had at the call, and then the same of the logs that which gives. That may be nil.
func (s *Service) sync(ctx context.Context, which func() []followed) error {
	if !s.store.Shared() {
		return s.store.Catalog.Sync(ctx)
	}
	if err := s.store.Catalog.Sync(ctx); err != nil || which == nil {
		return err
	}
	return forEach(which(), func(log followed) error { return log.Refresh(ctx) })
}

// syncFor is sync for a request, which does not wait out an outage.
func (s *Service) syncFor(ctx context.Context, which func() []followed) error {
	if !s.store.Ready() {
		return errStopping
	}
	ctx, cancel := context.WithTimeoutCause(ctx, outage, errStopping)
	defer cancel()
	return s.sync(ctx, which)
}

// Survey brings the lists of streams, queries and connectors up to date with what other workers have done.
func (s *Service) Survey(ctx context.Context) error {
	err := s.syncFor(ctx, s.logs)
	if err == nil {
		err = s.store.Places.Sync(ctx)
	}
	return err
}

// SurveyStream does that for one stream.
func (s *Service) SurveyStream(ctx context.Context, name string) error {
	return s.syncFor(ctx, s.logsOf(name))
}

// logsOf returns what finds the logs of those streams that exist.
func (s *Service) logsOf(streams ...string) func() []followed {
	return func() (logs []followed) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, name := range streams {
			if from := s.source(name); from != nil {
				logs = append(logs, from)
			}
		}
		return logs
	}
}

// keepInTouch makes up for lost notes.
func (s *Service) keepInTouch() {
	const period = time.Second
	changed := newBell()
	defer s.store.Catalog.Watch(changed.ring)()
	defer s.store.Hear(awayTopic, func(name []byte) { s.turnAway(string(name)) })()
	s.working.Go(func() {
		every(s.life, period, nil, func() {
			_ = forEach(s.awaitedLogs(), func(log followed) error { // whoever reads one meets its error
				ctx, cancel := context.WithTimeout(s.life, 2*period)
				defer cancel()
				return log.RefreshIfQuiet(ctx, period)
			})
		})
	})
	every(s.life, period, changed, func() {
		if err := s.sync(s.life, nil); err == nil {
			s.noteAnswer()
		} else if s.life.Err() == nil {
			s.Log.Error("the catalog cannot be followed", "error", err)
		}
	})
}

func (s *Service) noteAnswer() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answered = time.Now()
}

// awaitedLogs returns those that a task or a subscriber here may be waiting for.
func (s *Service) awaitedLogs() []followed {
	s.mu.Lock()
	defer s.mu.Unlock()
	logs := []followed{s.static.log}
	for _, q := range s.queries {
		if q.subscribed() > 0 {
			logs = append(logs, q.results)
		}
		for _, t := range q.tasks {
			if t.runsHere() {
				logs = append(logs, t.sources()...)
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(logs, func(log followed) bool {
		defer func() { seen[log.ID()] = true }()
		return seen[log.ID()]
	})
}
