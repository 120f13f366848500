package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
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

	// While writing is set, the writer has the pen, and failure.
	checkpointPen *journal.Pen[stored.Checkpoint, string]
	writing       atomic.Bool
	writer        sync.WaitGroup
	failure       error
}

type checkpoint = journal.Entry[stored.Checkpoint, string]

// lastCheckpoint returns the one from which to start. If this generation has made none, it has no body.
func (r *run) lastCheckpoint() (*checkpoint, error) {
	if last := r.checkpointPen.Before; last.Head.Generation == r.def.Generation {
		return r.checkpoints.Next(r.ctx, last.Seq-1)
	}
	return &checkpoint{Label: journal.Label[stored.Checkpoint]{Head: stored.Checkpoint{Progress: r.origin()}}}, nil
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

// due reports whether it is time for a checkpoint. The query stands still while its state is saved, so that may take only a
// small part of the time: a fiftieth of its work, or a tenth if a restart would otherwise repeat more than five seconds of that.
func (r *run) due() bool {
	const least, long = 250 * time.Millisecond, 5 * time.Second
	return r.worked > max(least, min(50*r.cost, long), 10*r.cost) || r.worked > 0 && time.Since(r.saved) > max(r.service.Upkeep, 200*r.cost)
}

// checkpointIfDue is called between steps, with all results committed. The run goes on while the state is written.
func (r *run) checkpointIfDue() error {
	leaving := r.ctx.Err() != nil && !errors.Is(context.Cause(r.ctx), errReplaced)
	if leaving {
		r.writer.Wait()
	}
	if r.writing.Load() {
		return nil
	}
	switch err := r.failure; {
	case errors.Is(err, journal.ErrFull):
		r.failure, r.worked = nil, r.worked+1 // so that it is tried again
	case err != nil:
		return err
	}
	if last := leaving && r.worked > 0; !last && !r.due() {
		return nil
	}
	began := time.Now()
	head := stored.Checkpoint{Generation: r.def.Generation, Progress: r.progress.Clone(), Inputs: map[string]stored.Reading{}}
	for _, in := range r.inputs {
		head.Inputs[in.name] = in.reading()
	}
	state := r.net.Save()
	r.worked, r.saved, r.cost = 0, time.Now(), time.Since(began)
	r.writing.Store(true)
	r.writer.Go(func() {
		before := r.checkpointPen.Before.Seq
		if _, r.failure = r.checkpointPen.Append(head, string(state), false); r.failure == nil {
			r.failure = r.checkpoints.Trim(before)
		}
		r.writing.Store(false)
		r.wake.ring()
	})
	return nil
}
