package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/setting"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A run is a query at work, on one goroutine. It goes in steps, each an entry of one input or of the static data.
//
// What the steps up to some progress emit depends on that progress alone, and not on their order. So a run
// restores a checkpoint, repeats in silence the steps through the last commit, and has neither lost nor repeated a result.
type run struct {
	*query
	ctx    context.Context
	def    stored.Query
	budget int64

	net      *network.Network
	inputs   []*input
	progress stored.Progress
	// change is the next entry of the static data, if it has been read and is not due yet.
	change *staticEntry

	committer
	checkpointer
}

// errRecompile has the run begin again, because a stream that has appeared is to be read in another way.
var errRecompile = errors.New("an input has appeared")

func begin(ctx context.Context, q *query, def stored.Query) (*run, error) {
	s := q.service
	r := &run{query: q, ctx: ctx, def: def, budget: s.budgetOf(def)}
	checkpoint, err := r.lastCheckpoint()
	if err != nil {
		return nil, err
	}
	r.progress = checkpoint.Head.Progress.Clone()
	if last := q.results.Latest(); last.Head.Generation == def.Generation {
		r.replay = &last.Head
	}
	r.bind()
	q.update(func(stand *standing) { stand.progress = r.progress.Clone() })
	r.net, err = compile(def.Name, def.Text, network.Options{Guard: r.guard, Stepped: func(name string) bool { return r.progress.Inputs[name].Stepped }})
	if err != nil {
		return nil, err
	}
	for _, in := range r.net.Inputs {
		opened, err := openInput(in, checkpoint.Head.Inputs[in.Stream])
		if err != nil {
			return nil, err
		}
		r.inputs = append(r.inputs, opened)
	}
	r.connectOutputs()
	return r, r.restore(checkpoint)
}

// bind gives places to the inputs whose streams have appeared since the checkpoint.
func (r *run) bind() {
	r.service.mu.Lock()
	defer r.service.mu.Unlock()
	for name, place := range r.progress.Inputs {
		if from := r.service.source(name); place.Log == "" && from != nil {
			place = r.appeared(from)
		}
		if r.replay != nil && r.replay.Progress.Inputs[name].Log != "" {
			// The results are of that stream, whichever now has the name.
			seq := place.Seq
			place = r.replay.Progress.Inputs[name]
			place.Seq = seq
		}
		r.progress.Inputs[name] = place
	}
}

// appeared returns the first place in a stream that the query has so far done without.
func (r *run) appeared(from source) stored.Place {
	place := placeIn(from, from.Floor())
	if place.Since = max(r.progress.Static, r.standing().progress.Static); r.replay != nil {
		place.Since = max(place.Since, r.replay.Progress.Static)
	}
	return place
}

func (s *Service) budgetOf(def stored.Query) int64 {
	return min(cmp.Or(def.Budget, s.Budget), s.Budget)
}

func (r *run) guard(bytes int64) error {
	if bytes <= r.budget {
		return r.ctx.Err()
	}
	return &diag.Error{
		Cause:  "the query's state has passed its budget of " + setting.ShowSize(r.budget),
		Remedy: "replace it by one with shorter windows or fewer keys, or PUT it again with a larger ?budget= or after raising --state-budget",
	}
}

// commitEvery is how long results may wait while there is more to read.
const commitEvery = 10 * time.Millisecond

func (r *run) loop() error {
	for rested := time.Now(); ; {
		began := time.Now()
		stepped, held, err := r.step()
		if stepped {
			r.worked += time.Since(began)
		}
		if err != nil {
			return r.abandon(err)
		}
		if !stepped || time.Since(rested) > commitEvery || r.ctx.Err() != nil {
			if err := r.rest(held); err != nil {
				return err
			}
			rested = time.Now()
		}
		if err := r.ctx.Err(); err != nil {
			return err
		}
		r.await(stepped)
	}
}

// abandon keeps what was emitted before a step failed.
func (r *run) abandon(cause error) error {
	if len(r.pending) > 0 {
		_ = r.commit() // if it fails, a later run emits them again
	}
	r.publish(nil)
	if errors.Is(cause, journal.ErrGone) {
		return &diag.Error{Cause: "a stream that the query reads has been deleted", Remedy: "PUT the query again to start it anew"}
	}
	return cause
}

// rest puts on disk what is due, between steps.
func (r *run) rest(held error) error {
	if err := r.commit(); err != nil {
		return err
	}
	r.publish(held)
	return r.checkpointIfDue()
}

func (r *run) publish(reason error) {
	stand := standing{state: Running, reason: reason, progress: r.progress.Clone(), newest: timestamp.Min, bytes: r.net.Bytes()}
	for _, in := range r.inputs {
		stand.newest, stand.skipped = max(stand.newest, in.Newest()), stand.skipped+in.Skipped
	}
	if r.replay != nil && r.behind(r.replay.Progress) {
		stand.state = Starting
	}
	r.update(func(old *standing) { *old = stand })
}

// await answers a call, if there is one. Unless there may be more to do, it waits for a reason to go on.
func (r *run) await(busy bool) {
	if busy {
		r.nudge()
	}
	var due <-chan time.Time
	if !busy && r.worked > 0 {
		due = time.After(r.service.Upkeep)
	}
	select {
	case do := <-r.calls:
		do(r)
	case <-r.wake:
	case <-due:
	case <-r.ctx.Done():
	}
}

// step takes the next entry, if there is one that may be taken. If it leaves one that it could take, held says why.
func (r *run) step() (stepped bool, held, err error) {
	lastChange, err := r.look()
	if err != nil {
		return false, nil, err
	}
	if r.change == nil && r.progress.Static < lastChange {
		if r.change, err = r.service.static.log.Next(r.ctx, r.progress.Static); err != nil {
			return false, nil, err
		}
	}
	switch due, err := r.findCuts(); {
	case err != nil:
		return false, nil, err
	case due:
		return true, nil, r.takeChange()
	}
	in, held := r.choose()
	if in == nil {
		return false, held, nil
	}
	return true, nil, r.read(in)
}

// look finds each input's stream and how far it goes, and the last change of the static data. No change comes between.
func (r *run) look() (lastChange uint64, err error) {
	s := r.service
	s.cut.RLock()
	defer s.cut.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range r.inputs {
		from, place := s.source(in.Stream), r.progress.Inputs[in.Stream]
		switch {
		case from == nil && place.Log == "":
			continue
		case place.Log == "" && from.nature().stepped:
			return 0, errRecompile
		case place.Log == "":
			r.progress.Inputs[in.Stream], in.cut = r.appeared(from), undecided
		case from == nil || from.ID() != place.Log:
			return 0, &diag.Error{Cause: fmt.Sprintf("stream %s has been deleted", diag.Quote(in.Stream)), Remedy: "PUT the query again to start it anew"}
		}
		if in.source, in.last = from, from.Last(); in.last < place.Seq {
			return 0, &diag.Error{Cause: fmt.Sprintf("the log of stream %s is shorter than it was", diag.Quote(in.Stream)), Remedy: "restore the data from a backup"}
		}
	}
	return s.static.log.Last(), nil
}

// read takes one entry of an input.
func (r *run) read(in *input) error {
	place := r.progress.Inputs[in.Stream]
	d, err := in.source.next(r.ctx, place.Seq)
	if err != nil {
		return err
	}
	r.reading, r.begun, r.rebuilding = in.Stream, 0, r.lacks(in, r.def.Handover)
	if err := in.take(d); err != nil {
		return err
	}
	in.trace(place.Seq, d.seq)
	place.Seq = d.seq
	r.progress.Inputs[in.Stream], r.reading, r.begun, r.skip = place, "", 0, 0
	r.noteFrontiers()
	return r.guard(r.net.Bytes())
}
