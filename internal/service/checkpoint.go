package service

import (
	"errors"
	"fmt"
	"time"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

// checkpointer is the part of a run that saves its state.
type checkpointer struct {
	// worked is how long the steps since the last checkpoint took, which a restart would spend again.
	worked time.Duration
	// saved is when that was made, and cost how long it took.
	saved time.Time
	cost  time.Duration
}

type checkpoint = journal.Entry[stored.Checkpoint, string]

// lastCheckpoint returns the one from which to start. If this generation has made none, it has no body.
func (r *run) lastCheckpoint() (*checkpoint, error) {
	if last := r.checkpoints.Latest(); last.Head.Generation == r.def.Generation {
		return r.checkpoints.Next(r.ctx, last.Seq-1)
	}
	return &checkpoint{Label: journal.Label[stored.Checkpoint]{Head: stored.Checkpoint{Progress: r.def.Start}}}, nil
}

func (r *run) restore(from *checkpoint) error {
	data, err := r.service.static.at(r.ctx, r.progress.Static)
	if err == nil {
		err = tell(r.net, data.changes())
	}
	if r.saved = time.Now(); err != nil || from.Body == "" {
		return err
	}
	if err := r.net.Restore([]byte(from.Body)); err != nil {
		if r.net.Err() != nil {
			return r.net.Err()
		}
		return fmt.Errorf("the checkpoint cannot be restored: %w; PUT a changed text to rebuild the query from the log", err)
	}
	r.noteFrontiers()
	return nil
}

// A checkpoint is due after minWork, or some time after any work, but checkpoints may take only a part of the time.
// So a restart repeats work for no longer than minWork, or than costShare checkpoints take.
const (
	minWork   = 250 * time.Millisecond
	costShare = 10
)

// checkpointIfDue is called between steps, with all results committed.
func (r *run) checkpointIfDue() error {
	due := r.worked > max(minWork, costShare*r.cost) || time.Since(r.saved) > max(r.service.Upkeep, 10*costShare*r.cost) || r.service.life.Err() != nil
	if !due || r.worked == 0 {
		return nil
	}
	began := time.Now()
	head := stored.Checkpoint{Generation: r.def.Generation, Progress: r.progress.Clone(), Inputs: map[string]stored.Reading{}}
	for _, in := range r.inputs {
		in.Reading.Oldest = in.Input.Oldest()
		head.Inputs[in.Stream] = in.Reading
	}
	before := r.checkpoints.Last()
	_, err := r.checkpoints.Append(head, string(r.net.Save()), false)
	if err == nil {
		r.worked, err = 0, r.checkpoints.Trim(before)
	}
	if r.saved, r.cost = time.Now(), time.Since(began); errors.Is(err, journal.ErrFull) {
		r.worked = 1 // try again later, and not at every step
		return nil
	}
	return err
}
