package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rdfstream/rsp/internal/crew"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A task is what one worker does for one attempt at a query: all of it, one part, or the last stage. Every worker has every task, and runs those whose seats it has.
type task struct {
	*query
	ledger
	// def is as it was when the task was made.
	def stored.Query
	// part is [network.Last] for the task that makes the results.
	part int

	life   context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
	wake   bell
	calls  chan func(*run)

	mu    sync.Mutex
	stand standing
	// moved is closed and replaced when stand changes. Unless the task runs here, heard is when its worker last told of it.
	moved chan struct{}
	here  bool
	heard time.Time
}

// A standing is what others may know of a task. All results of what it says has been read are on disk.
type standing struct {
	State State
	// Reason is why it is paused, or is not reading what there is.
	Reason   *diag.Error
	Worker   string
	Progress stored.Progress
	Newest   timestamp.Instant
	Bytes    int64
	Skipped  int64
}

// A State says what a query is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Running  State = "running"
	Paused   State = "paused"
)

// errReplaced is the cause for which a task ends when its query is changed or deleted.
var errReplaced = errors.New("the query has been replaced")

// newTask is called with the service's mutex held.
func (q *query) newTask(part int) *task {
	t := &task{
		query: q, ledger: q.ledgers[part+1], def: q.def, part: part,
		done: make(chan struct{}), wake: newBell(), calls: make(chan func(*run)), moved: make(chan struct{}),
	}
	t.life, t.cancel = context.WithCancelCause(q.service.life)
	t.stand = standing{State: Starting, Progress: t.origin(), Newest: timestamp.Min}
	return t
}

// gathers reports whether it is the last stage, whose inputs are the shares of the parts.
func (t *task) gathers() bool { return t.part == network.Last && t.def.Parts > 0 }

// origin returns where it starts to read.
func (t *task) origin() stored.Progress {
	if !t.gathers() {
		return t.def.Start
	}
	start := stored.Progress{Inputs: map[string]stored.Place{}, Static: t.def.Start.Static}
	for part, seq := range t.def.Shares[:t.def.Parts] {
		start.Inputs[partName(part)] = stored.Place{Log: ledgerID(t.query.results.ID(), part+1), Seq: seq}
	}
	return start
}

// source returns what it reads under a name, or nil. The caller holds the service's mutex.
func (t *task) source(name string) source {
	if t.gathers() {
		return shares{t.ledgers[partOf(name)+1].results, t.def.Generation}
	}
	if from := t.service.source(name); from != nil {
		return from
	}
	return nil
}

// sources returns the logs of those that exist. The caller holds the service's mutex.
func (t *task) sources() (logs []followed) {
	for name := range t.origin().Inputs {
		if from := t.source(name); from != nil {
			logs = append(logs, from)
		}
	}
	return logs
}

// topic names it to the other workers.
func (t *task) topic() string {
	return fmt.Sprintf("task.%s.%d.%d", t.ledger.results.ID(), t.def.Generation, t.def.Attempt)
}

func (t *task) standing() standing {
	stand, _ := t.watch()
	return stand
}

func (t *task) watch() (standing, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	stand := t.stand
	if !t.here && time.Since(t.heard) > reportLife {
		stand.State, stand.Reason, stand.Worker = Starting, nil, ""
	}
	return stand, t.moved
}

func (t *task) update(change func(*standing)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.stand)
	close(t.moved)
	t.moved = make(chan struct{})
}

// hear takes the word of the worker that runs it, and reports whether its state has changed.
func (t *task) hear(told standing) (changed bool) {
	t.update(func(stand *standing) {
		if !t.here {
			changed, *stand, t.heard = stand.State != told.State, told, time.Now()
		}
	})
	return changed
}

func (t *task) runsHere() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.here
}

// start has it run whenever this worker has its seat, once the tasks before it have ended. The caller holds the service's mutex.
func (t *task) start(before []<-chan struct{}) {
	// With as many workers as parts, the last stage shares one with the last part, since the first has most to do.
	s, seat := t.service, t.def.Seat+t.def.Parts-1-t.part
	await := func() {
		for _, ended := range before {
			<-ended
		}
	}
	if s.life.Err() != nil {
		close(t.done)
		return
	}
	s.working.Go(func() {
		defer close(t.done)
		defer await()
		s.crew.Work(t.life, crew.Numbered(seat), func(ctx context.Context) {
			await()
			t.work(ctx)
		})
	})
}

// work runs the task until ctx ends, or another worker has fenced this one off.
func (t *task) work(ctx context.Context) {
	s, log := t.service, t.service.Log.With("query", t.name)
	if t.part != network.Last {
		log = log.With("partition", t.part)
	}
	t.update(func(stand *standing) {
		t.here, stand.State, stand.Reason = true, Starting, nil
		stand.Worker, _ = s.Workers()
	})
	defer t.update(func(*standing) { t.here, t.heard = false, time.Time{} })
	defer s.store.Answer(t.topic(), t.answerNote)()
	if s.store.Shared() {
		log.Info("query taken up")
	}
	err := errRecompile
	for errors.Is(err, errRecompile) {
		err = t.runOnce(ctx)
	}
	switch {
	case errors.Is(err, journal.ErrOvertaken), errors.Is(err, journal.ErrUncertain):
		log.Info("query fenced off: another worker has taken it up")
	case errors.Is(context.Cause(ctx), crew.ErrMoved):
		log.Info("query handed to another worker")
	case ctx.Err() == nil:
		log.Warn("query paused", "reason", err)
		t.update(func(stand *standing) { stand.State, stand.Reason, stand.Bytes = Paused, reasonOf(err), 0 })
		s.mu.Lock()
		t.announce()
		s.mu.Unlock()
		<-ctx.Done()
	}
}

func reasonOf(err error) *diag.Error {
	if reason, ok := errors.AsType[*diag.Error](err); ok || err == nil {
		return reason
	}
	return &diag.Error{Cause: err.Error()}
}

func (t *task) runOnce(ctx context.Context) (err error) {
	r := &run{task: t, ctx: ctx, budget: t.service.budgetOf(t.def)}
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in rsp stopped the query, which is worth reporting: %v", fault)
		}
		// Whatever has gone wrong may come of another worker having gone on, and then is no reason to pause.
		if r.writer.Wait(); r.pen != nil && ctx.Err() == nil && errors.Is(r.pen.Release(), journal.ErrOvertaken) {
			err = journal.ErrOvertaken
		}
	}()
	if err := r.begin(); err != nil {
		return err
	}
	return r.loop()
}

// call has the run here do something between two steps, and reports whether it did.
func (t *task) call(ctx context.Context, do func(*run)) bool {
	for done := make(chan struct{}); ; {
		stand, moved := t.watch()
		if stand.State == Paused {
			return false
		}
		select {
		case t.calls <- func(r *run) { defer close(done); do(r) }:
			<-done
			return true
		case <-moved:
		case <-ctx.Done():
			return false
		}
	}
}
