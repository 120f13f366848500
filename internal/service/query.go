package service

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
)

// A query is a registered program. Its logs and its subscribers outlast its texts.
type query struct {
	service *Service
	name    string
	results *resultLog

	// The service's mutex guards these. The first ledger and the first task make the results. The others are those of its parts.
	def     stored.Query
	outline *outline
	ledgers []ledger
	tasks   []*task
	// summaries has those of the outputs whose digests have been asked for.
	summaries map[made]*summary

	mu sync.Mutex
	// grown is closed and replaced when the results grow.
	grown       chan struct{}
	subscribers int
	deleted     bool
}

// A ledger is the logs that one task writes.
type ledger struct {
	results     *resultLog
	checkpoints *journal.Log[stored.Checkpoint, string]
}

const checkpointsSuffix = "_state"

// ledgerID returns that of a query's ledger with an index.
func ledgerID(query string, index int) string {
	if index == 0 {
		return query
	}
	return query + "_p" + strconv.Itoa(index-1)
}

func queryLogs(id string, parts int) (logs []string) {
	for index := parts; index >= 0; index-- {
		logs = append(logs, ledgerID(id, index)+checkpointsSuffix, ledgerID(id, index))
	}
	return logs
}

// openLedgers returns those of a query with the indexes from first to before end, or none.
func (s *Service) openLedgers(ctx context.Context, query string, first, end int, create bool) ([]ledger, error) {
	results, checkpoints := journal.FindLog[stored.Commit, *committed], journal.FindLog[stored.Checkpoint, string]
	if create {
		results, checkpoints = journal.OpenLog, journal.OpenLog
	}
	ledgers := make([]ledger, max(0, end-first))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := range ledgers {
		l, id := &ledgers[i], ledgerID(query, first+i)
		group.Go(func() (err error) { l.results, err = results(ctx, s.store, id, resultFormat); return err })
		group.Go(func() (err error) {
			l.checkpoints, err = checkpoints(ctx, s.store, id+checkpointsSuffix, stored.CheckpointLog)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		closeLedgers(ledgers)
		return nil, err
	}
	return ledgers, nil
}

func closeLedgers(ledgers []ledger) {
	for _, l := range ledgers {
		if l.results != nil {
			l.results.Close()
		}
		if l.checkpoints != nil {
			l.checkpoints.Close()
		}
	}
}

// openQuery takes up one that is in the catalog, or a change to it.
func (s *Service) openQuery(ctx context.Context, id string, def stored.Query) error {
	q, _ := s.query(def.Name)
	if q != nil && q.results.ID() != id {
		s.dropQuery(q.results.ID())
		q = nil
	}
	if q == nil {
		q = &query{service: s, name: def.Name, summaries: map[made]*summary{}, grown: make(chan struct{})}
	}
	// Nobody else changes q, so it can be read without the mutex.
	more, err := s.openLedgers(ctx, id, len(q.ledgers), len(def.Shares)+1, false)
	if err != nil {
		return err
	}
	for _, l := range more {
		q.addLedger(l)
	}
	o := q.outline
	if o == nil || def.Text != q.def.Text {
		if o, _ = outlineOf(def.Name, def.Text); o == nil {
			o = &outline{} // its run fails in the same way, and says so
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	again := def.Generation != q.def.Generation || def.Attempt != q.def.Attempt
	q.def, q.outline, s.queries[def.Name] = def, o, q
	if s.index(); again {
		q.restart()
	}
	return nil
}

func (q *query) addLedger(l ledger) {
	s := q.service
	s.mu.Lock()
	defer s.mu.Unlock()
	first := len(q.ledgers) == 0
	if q.ledgers = append(q.ledgers, l); first {
		q.results = l.results
	}
	l.results.OnChange(func() {
		if first {
			q.grew()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if first {
			q.announce()
		} else if len(q.tasks) > 0 {
			q.tasks[0].wake.ring()
		}
	})
}

// restart replaces the tasks by those of the definition. The caller holds mu.
func (q *query) restart() {
	old := q.stop()
	q.tasks = []*task{q.newTask(network.Last)}
	for part := range q.def.Parts {
		q.tasks = append(q.tasks, q.newTask(part))
	}
	for _, t := range q.tasks {
		t.start(old)
	}
}

// stop tells the tasks to end, and returns what is closed as each does. The caller holds mu.
func (q *query) stop() (ended []<-chan struct{}) {
	for _, t := range q.tasks {
		t.cancel(errReplaced)
		ended = append(ended, t.done)
	}
	return ended
}

// dropQuery lets go of one that has been deleted.
func (s *Service) dropQuery(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, q := range s.queries {
		if q.results.ID() != id {
			continue
		}
		q.stop()
		closeLedgers(q.ledgers)
		delete(s.queries, name)
		s.index()
		q.mu.Lock()
		q.deleted = true
		q.mu.Unlock()
		q.grew()
	}
}

func (s *Service) query(name string) (*query, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q := s.queries[name]; q != nil {
		return q, nil
	}
	return nil, noQuery(name)
}

// freshQuery returns one with all that other workers have done to it, and to the streams that it reads.
func (s *Service) freshQuery(ctx context.Context, name string) (*query, error) {
	err := s.syncFor(ctx, func() (logs []followed) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if q := s.queries[name]; q != nil {
			logs = append(q.tasks[len(q.tasks)-1].sources(), q.results)
		}
		return logs
	})
	if err != nil {
		return nil, err
	}
	return s.query(name)
}

func (q *query) currentTasks() []*task {
	q.service.mu.Lock()
	defer q.service.mu.Unlock()
	return q.tasks
}

// nudge has the tasks look for something to do. The caller holds the service's mutex.
func (q *query) nudge() {
	for _, t := range q.tasks {
		t.wake.ring()
	}
}

// announce nudges the queries that read this one. The caller holds the service's mutex.
func (q *query) announce() { q.service.announce(slices.Collect(maps.Keys(q.def.Claims))...) }

// DeleteQuery removes a query with its results. Its subscribers are let go, and the queries that read its outputs are paused.
func (s *Service) DeleteQuery(ctx context.Context, name string) error {
	if err := s.admin.Take(ctx); err != nil {
		return err
	}
	defer s.admin.Give()
	var q *query
	key, err := s.condemn(ctx, func() (string, record, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.queries[name] == nil {
			return "", nil, noQuery(name)
		}
		q = s.queries[name]
		return queryWord + "." + q.results.ID(), &stored.Query{Name: name, Deleted: true, Shares: q.def.Shares}, nil
	}, func() error { return shed(ctx, q.results) })
	if err != nil {
		return err
	}
	for _, t := range q.currentTasks() {
		<-t.done
	}
	s.Log.Info("query deleted", "query", name)
	return s.erase(key)
}
