package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/timestamp"
)

// A run is a task at work, on one goroutine. It goes in steps, each an entry of one input or of the static data.
//
// What the steps up to some progress emit depends on that progress alone, and not on their order. So a run
// restores a checkpoint, repeats in silence the steps through the last commit, and has neither lost nor repeated a result.
type run struct {
	*task
	ctx    context.Context
	def    stored.Query
	budget int64

	net      *network.Network
	inputs   []*input
	progress stored.Progress
	// change is the next entry of the static data, if it has been read and is not due yet.
	change *staticEntry
	taps   map[network.Port]*tap

	committer
	checkpointer
}

// errRecompile has the run begin again, because a stream that has appeared is to be read in another way.
var errRecompile = errors.New("an input has appeared")

func (r *run) begin() error {
	if err := r.seize(); err != nil {
		return err
	}
	checkpoint, err := r.lastCheckpoint()
	if err != nil {
		return err
	}
	if last := r.pen.Before; last.Head.Generation == r.def.Generation {
		r.replay = &last.Head
	}
	if err := r.open(checkpoint.Head); err != nil {
		return err
	}
	r.connectOutputs()
	return r.restore(checkpoint)
}

// open makes the network, and its inputs as they were at a checkpoint.
func (r *run) open(at stored.Checkpoint) (err error) {
	r.progress = at.Progress.Clone()
	r.bind()
	r.update(func(stand *standing) { stand.Progress = r.progress.Clone() })
	options := network.Options{Guard: r.guard, Stepped: func(name string) bool { return r.progress.Inputs[name].Stepped }}
	if r.def.Parts > 0 {
		options.Role = &network.Role{Layouts: inNetwork(r.def.Layouts), Part: r.part}
	}
	if r.net, err = compile(r.def.Name, r.def.Text, options); err != nil {
		return err
	}
	return r.openInputs(at.Inputs)
}

// bind gives places to the inputs whose streams have appeared since the checkpoint.
func (r *run) bind() {
	r.service.mu.Lock()
	defer r.service.mu.Unlock()
	for name, place := range r.progress.Inputs {
		if from := r.source(name); place.Log == "" && from != nil {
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
	if place.Since = max(r.progress.Static, r.standing().Progress.Static); r.replay != nil {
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
		Cause:  "the query's state has passed the limit of its budget, " + limit.ShowSize(r.budget),
		Remedy: "replace it by one with shorter windows or fewer keys, or PUT it again with a larger ?budget= or after raising --state-budget",
	}
}

// While there is more to read, results wait for a time between these, so that committing takes about a tenth of it.
const soonestCommit, latestCommit = 10 * time.Millisecond, 250 * time.Millisecond

func (r *run) loop() error {
	for restAt := time.Now().Add(soonestCommit); ; {
		began := time.Now()
		stepped, held, err := r.step()
		if stepped {
			r.worked += time.Since(began)
		}
		if err != nil {
			return r.abandon(err)
		}
		if ending := r.ctx.Err(); !stepped || ending != nil || time.Now().After(restAt) {
			began = time.Now()
			if err := cmp.Or(r.rest(held), ending); err != nil {
				return err
			}
			respite := min(10*time.Since(began), latestCommit)
			if !stepped && r.part != network.Last && r.service.store.Shared() {
				time.Sleep(respite) // or else every post would cost each part a replicated commit
			}
			restAt = time.Now().Add(max(soonestCommit, respite))
		}
		r.await(stepped)
	}
}

// abandon keeps what was emitted before a step failed.
func (r *run) abandon(cause error) error {
	if len(r.pending) > 0 {
		if err := r.commit(); err != nil { // a later run emits them again
			return err
		}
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
	r.dropTaps()
	return r.checkpointIfDue()
}

func (r *run) publish(reason error) {
	stand := standing{State: Running, Reason: reasonOf(reason), Progress: r.progress.Clone(), Newest: timestamp.Min, Bytes: r.net.Bytes()}
	for _, in := range r.inputs {
		stand.Newest, stand.Skipped = max(stand.Newest, in.newest()), stand.Skipped+in.Skipped
	}
	if r.replay != nil && r.behind(r.replay.Progress) {
		stand.State = Starting
	}
	stand.Worker, _ = r.service.Workers()
	r.update(func(old *standing) { *old = stand })
}

// await answers a call, if there is one. Unless there may be more to do, it waits for a reason to go on.
func (r *run) await(busy bool) {
	if busy {
		r.wake.ring()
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
	// A change takes effect after every entry that was there when it began. So those that have been seen are
	// read only once any change under way has ended.
	static := r.service.static.log
	grown, err := r.look()
	if err == nil && grown {
		err = static.Await(r.ctx)
	}
	if err != nil {
		return false, nil, err
	}
	if r.change == nil && r.progress.Static < static.Last() {
		if r.change, err = static.Next(r.ctx, r.progress.Static); err == nil {
			err = r.service.sync(r.ctx, nil) // it may follow entries of a stream that this worker has not heard of
		}
		return true, nil, err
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

// look finds each input's stream, and how far it goes if all that was known of it has been read. It reports whether any has grown.
func (r *run) look() (grown bool, err error) {
	s := r.service
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range r.inputs {
		from, place := r.source(in.name), r.progress.Inputs[in.name]
		switch {
		case from == nil && place.Log == "":
			continue
		case place.Log == "" && from.nature().stepped:
			return false, errRecompile
		case place.Log == "":
			place = r.appeared(from)
			r.progress.Inputs[in.name], in.cut = place, undecided
		case from == nil || from.ID() != place.Log:
			return false, &diag.Error{Cause: fmt.Sprintf("stream %s has been deleted", diag.Quote(in.name)), Remedy: "PUT the query again to start it anew"}
		}
		switch last := from.Last(); {
		case last < place.Seq:
			return false, &diag.Error{Cause: fmt.Sprintf("the log of %s is shorter than it was", in), Remedy: "restore the data from a backup"}
		case in.last <= place.Seq:
			in.last, grown = last, grown || last > place.Seq
		}
		in.source = from
	}
	return grown, nil
}

// read takes one entry of an input.
func (r *run) read(in *input) (err error) {
	place, rebuilding, take := r.progress.Inputs[in.name], r.lacks(in, r.def.Handover), r.feed
	if r.gathers() {
		take = r.gather
	} else if r.part != network.Last && rebuilding != r.rebuilding {
		if err := r.commit(); err != nil { // so that the last stage can tell which shares are of which kind
			return err
		}
	}
	r.reading, r.begun, r.rebuilding = in.name, 0, rebuilding
	if place.Seq, err = take(in, place.Seq); err != nil {
		return err
	}
	r.progress.Inputs[in.name], r.reading, r.begun, r.skip = place, "", 0, 0
	r.noteFrontiers()
	return r.guard(r.net.Bytes())
}

// feed takes the entry after a place in a stream, and returns its own place.
func (r *run) feed(in *input, after uint64) (uint64, error) {
	d, err := in.next(r.ctx, in.source.(streamSource), after, &in.ahead)
	if err == nil {
		err = in.take(d)
	}
	if err == nil && r.part != network.Last {
		err = r.net.EndStep()
	}
	if err != nil {
		return 0, err
	}
	in.trace(after, d.seq)
	return d.seq, nil
}
