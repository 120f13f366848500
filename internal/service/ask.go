package service

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/stored"
)

// An inquiry is put to a task, on whichever worker it runs.
type inquiry struct {
	// Goal is how far it is to have read first, unless it cannot.
	Goal stored.Progress
	// Commit has it write a frontier that nobody had wanted. Inspect and Windows ask for those parts of the reply.
	Commit, Inspect, Windows bool
	// Watch, if set, asks for what has passed there.
	Watch *watch
}

type reply struct {
	Standing standing
	// Final is set unless it is worth asking again. Called is set if the task has done what was asked.
	Final, Called bool
	Inspection    Inspection
	Windows       []windowPlace
	Sample        sample
}

// patience is how long a task takes over an inquiry, so that the asker notices if it moves.
const patience = time.Second

func (t *task) answerNote(note []byte) []byte {
	var asked inquiry
	if decodeNote(note, &asked) != nil {
		return nil
	}
	return encode(t.answer(t.life, asked))
}

func (t *task) answer(ctx context.Context, asked inquiry) (r reply) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		var moved <-chan struct{}
		if r.Standing, moved = t.watch(); r.Standing.Reason != nil || r.Standing.reaches(asked.Goal) {
			break
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return r
		}
	}
	if r.Final = true; asked.Commit && t.service.sync(ctx, nil) != nil {
		return reply{Standing: r.Standing}
	}
	if asked.Commit || asked.Inspect || asked.Windows || asked.Watch != nil {
		r.Called = t.call(ctx, func(run *run) { run.answer(asked, &r) })
		r.Standing = t.standing()
		r.Final = r.Called || r.Standing.State == Paused
	}
	return r
}

// reaches reports whether it has read as far as a goal. Every standing reaches the empty one.
func (stand standing) reaches(goal stored.Progress) bool {
	for name, place := range goal.Inputs {
		if stand.State == Starting || stand.Progress.Inputs[name].Seq < place.Seq {
			return false
		}
	}
	return stand.Progress.Static >= goal.Static
}

func (r *run) answer(asked inquiry, into *reply) {
	if asked.Commit {
		_ = r.commit() // the run meets any error itself
	}
	if asked.Inspect {
		into.Inspection = r.inspect()
	}
	if asked.Windows {
		into.Windows = r.windows()
	}
	if asked.Watch != nil {
		into.Sample = r.sample(*asked.Watch)
	}
}

// ask returns a task's final reply, or what it has so far when ctx or the task ends.
func (t *task) ask(ctx context.Context, asked inquiry) (r reply) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.life, cancel)()
	for store := t.service.store; !r.Final && ctx.Err() == nil; {
		if t.runsHere() || !store.Shared() {
			r = t.answer(ctx, asked)
			continue
		}
		var told reply
		if note, err := store.Ask(ctx, t.topic(), encode(asked), 2*patience); err == nil && decodeNote(note, &told) == nil {
			r = told
			t.hear(r.Standing)
			continue
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
		}
	}
	return r
}

// askAll puts an inquiry to several tasks at once.
func askAll(ctx context.Context, tasks []*task, asked inquiry) []reply {
	replies := make([]reply, len(tasks))
	var asking sync.WaitGroup
	for i, t := range tasks {
		asking.Go(func() { replies[i] = t.ask(ctx, asked) })
	}
	asking.Wait()
	return replies
}

// readers returns those of a query's tasks that read its streams.
func readers(tasks []*task) []*task { return tasks[min(1, len(tasks)-1):] }

// settle waits until a query has read all that its inputs now have, and the queries that make those have done so before, or until it cannot.
func (s *Service) settle(ctx context.Context, q *query) { s.settleOnce(ctx, q, map[*query]bool{}) }

func (s *Service) settleOnce(ctx context.Context, q *query, seen map[*query]bool) {
	if seen[q] {
		return
	}
	seen[q] = true
	for tasks := q.currentTasks(); ; tasks = q.currentTasks() {
		makers := s.makersFor(tasks[0].def)
		for _, maker := range makers {
			s.settleOnce(ctx, maker, seen)
			maker.currentTasks()[0].ask(ctx, inquiry{Commit: true})
		}
		// Each goal is found once those before it have been reached.
		for _, stage := range slices.CompactFunc([][]*task{readers(tasks), tasks[:1]}, slices.Equal) {
			askAll(ctx, stage, inquiry{Goal: stage[0].ends(ctx, len(makers) == 0)})
			if slices.ContainsFunc(stage, func(t *task) bool { return t.standing().State == Paused }) {
				break
			}
		}
		if q.currentTasks()[0] == tasks[0] || ctx.Err() != nil {
			break
		}
	}
	_ = q.results.Refresh(ctx) // if it fails, so does what the caller does next
}

// makersFor returns the queries that make what a definition reads.
func (s *Service) makersFor(def stored.Query) (makers []*query) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range def.Start.Inputs {
		if _, ok := s.source(name).(made); ok {
			makers = append(makers, s.makers[name])
		}
	}
	return makers
}

// ends returns where a task's inputs now end, and the static data if that is wanted.
func (t *task) ends(ctx context.Context, static bool) stored.Progress {
	s := t.service
	_ = s.sync(ctx, func() []followed { // it fails only when ctx or the service ends
		s.mu.Lock()
		defer s.mu.Unlock()
		return append(t.sources(), s.static.log)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	goal := stored.Progress{Inputs: map[string]stored.Place{}}
	for name := range t.origin().Inputs {
		if goal.Inputs[name] = (stored.Place{}); t.source(name) != nil {
			goal.Inputs[name] = stored.Place{Seq: t.source(name).Last()}
		}
	}
	if static {
		goal.Static = s.static.log.Last()
	}
	return goal
}
