package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A query is a registered program. Its logs and its subscribers outlast its texts.
type query struct {
	service     *Service
	name        string
	results     *resultLog
	checkpoints *journal.Log[stored.Checkpoint, string]

	// The service's mutex guards these. They change only while no run is going.
	def     stored.Query
	outline *outline
	// summaries has those of the outputs whose digests have been asked for. That mutex guards it too.
	summaries map[made]*summary

	// The service's admin lock guards these.
	cancel context.CancelFunc
	done   chan struct{}

	wake  chan struct{}
	calls chan func(*run)

	mu    sync.Mutex
	stand standing
	// moved is closed and replaced when stand changes, and grown when the results do.
	moved, grown chan struct{}
	subscribers  int
}

// A standing is what others may know of a run. All results of what it says has been read are on disk.
type standing struct {
	state State
	// reason is why it is paused, or is not reading what there is.
	reason   error
	progress stored.Progress
	newest   timestamp.Instant
	bytes    int64
	skipped  int64
}

// A State says what a query is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Running  State = "running"
	Paused   State = "paused"
	deleted  State = "deleted"
)

const (
	queryWord         = "query"
	checkpointsSuffix = "_state"
)

func (s *Service) loadQueries(ctx context.Context) error {
	return load(ctx, s, queryWord, func(id string, def stored.Query) error {
		if def.Deleted {
			return s.erase(queryWord, id, checkpointsSuffix)
		}
		q, err := s.openQuery(ctx, id, def.Name)
		if err != nil {
			return err
		}
		if q.outline, err = outlineOf(def.Name, def.Text); err != nil {
			q.outline = &outline{} // its run fails in the same way, and says so
		}
		q.def, s.queries[def.Name] = def, q
		return nil
	})
}

func (s *Service) openQuery(ctx context.Context, id, name string) (q *query, err error) {
	q = &query{service: s, name: name, summaries: map[made]*summary{}, wake: make(chan struct{}, 1), calls: make(chan func(*run)), moved: make(chan struct{}), grown: make(chan struct{})}
	if q.results, err = journal.OpenLog(ctx, s.store, id, resultFormat); err == nil {
		q.checkpoints, err = journal.OpenLog(ctx, s.store, id+checkpointsSuffix, stored.CheckpointLog)
	}
	return q, err
}

func (s *Service) query(name string) (*query, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q := s.queries[name]; q != nil {
		return q, nil
	}
	return nil, noQuery(name)
}

// nudge has the run look for something to do.
func (q *query) nudge() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *query) standing() standing {
	stand, _ := q.watch()
	return stand
}

func (q *query) watch() (standing, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stand, q.moved
}

func (q *query) update(change func(*standing)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change(&q.stand)
	close(q.moved)
	q.moved = make(chan struct{})
}

// start sets a run going. The caller holds mu.
func (q *query) start() {
	s, def, done := q.service, q.def, make(chan struct{})
	if s.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(s.life)
	q.cancel, q.done = cancel, done
	q.update(func(stand *standing) { *stand = standing{state: Starting, progress: def.Start, newest: timestamp.Min} })
	s.working.Go(func() {
		defer close(done)
		err := errRecompile
		for errors.Is(err, errRecompile) {
			err = q.runOnce(ctx, def)
		}
		if ctx.Err() == nil {
			s.Log.Warn("query paused", "query", q.name, "reason", err)
			q.update(func(stand *standing) { stand.state, stand.reason, stand.bytes = Paused, err, 0 })
			s.announce(slices.Collect(maps.Keys(def.Claims))...)
		}
	})
}

func (q *query) runOnce(ctx context.Context, def stored.Query) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in rsp stopped the query, which is worth reporting: %v", fault)
		}
	}()
	r, err := begin(ctx, q, def)
	if err != nil {
		return err
	}
	defer r.writer.Wait()
	return r.loop()
}

func (q *query) stop() {
	if q.cancel != nil {
		q.cancel()
		<-q.done
	}
}

// DeleteQuery removes a query with its results. Its subscribers are let go, and the queries that read its outputs are paused.
func (s *Service) DeleteQuery(ctx context.Context, name string) error {
	if err := s.admin.take(ctx); err != nil {
		return err
	}
	defer s.admin.give()
	q, err := s.query(name)
	if err != nil {
		return err
	}
	if err := s.condemn(queryWord, q.results.ID(), &stored.Query{Name: name, Deleted: true}); err != nil {
		return err
	}
	q.stop()
	s.mu.Lock()
	delete(s.queries, name)
	s.index()
	s.mu.Unlock()
	q.results.Close()
	q.update(func(stand *standing) { stand.state = deleted })
	q.grew()
	s.Log.Info("query deleted", "query", name)
	return s.erase(queryWord, q.results.ID(), checkpointsSuffix)
}

// settle waits until a query has read all that its inputs now have, and the queries that make those have done so before, or until it cannot.
func (s *Service) settle(ctx context.Context, q *query) { s.settleOnce(ctx, q, map[*query]bool{}) }

func (s *Service) settleOnce(ctx context.Context, q *query, seen map[*query]bool) {
	if seen[q] {
		return
	}
	seen[q] = true
	s.mu.Lock()
	sources, makers := map[string]source{}, []*query{}
	for name := range q.def.Start.Inputs {
		if from := s.source(name); from != nil {
			if sources[name] = from; s.makers[name] != nil && s.makers[name].results.ID() == from.ID() {
				makers = append(makers, s.makers[name])
			}
		}
	}
	s.mu.Unlock()
	for _, maker := range makers {
		if s.settleOnce(ctx, maker, seen); ctx.Err() == nil {
			maker.call(ctx, func(r *run) { _ = r.commit() }) // a frontier that nobody had wanted; the run meets any error itself
		}
	}
	goals, lastChange := map[string]uint64{}, s.static.log.Last()
	for name, from := range sources {
		goals[name] = from.Last()
	}
	for {
		stand, moved := q.watch()
		behind := stand.state == Starting || len(makers) == 0 && stand.progress.Static < lastChange
		for name, goal := range goals {
			behind = behind || stand.progress.Inputs[name].Seq < goal
		}
		if !behind || stand.reason != nil || stand.state == deleted {
			return
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return
		}
	}
}

// call has the query's run do something between two steps, and reports whether it did.
func (q *query) call(ctx context.Context, do func(*run)) bool {
	for done := make(chan struct{}); ; {
		stand, moved := q.watch()
		if stand.state == Paused || stand.state == deleted {
			return false
		}
		select {
		case q.calls <- func(r *run) { defer close(done); do(r) }:
			<-done
			return true
		case <-moved:
		case <-ctx.Done():
			return false
		}
	}
}
