package service

import (
	"context"
	"errors"
	"time"

	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

// A request is a change that waits for a stream's writer.
type request struct {
	ctx context.Context
	// apply makes the change to a draft, or returns why not and leaves the draft as it is.
	// It is called again, with a new draft, if another worker has written first.
	apply func(*draft) error
	size  int
	// alone is set if it must have an entry to itself, and creates if the stream need not exist.
	alone, creates bool
	done           chan error
}

// A draft is the next entry of a stream.
type draft struct {
	*kept
	stream *stream
	pen    *journal.Pen[stored.Stream, []stored.Batch]
	exists bool

	state   stored.Stream
	rules   *intake.Rules
	batches []stored.Batch
	newKeys []stored.Key
	// changed is set if it is to be appended, and final if the answers stand without that.
	changed, final bool
}

const (
	maxQueue = 4096
	// groupSize bounds the text of the posts that share an entry, unless one is larger.
	groupSize = 4 << 20
)

// submit returns once a request has been refused or is on disk. If ctx ends first, either may yet happen.
func (s *Service) submit(name string, r *request) error {
	r.done = make(chan error, 1)
	if s.keptOf(name) == nil {
		if err := s.syncFor(r.ctx, nil); err != nil {
			return err
		}
	}
	if err := s.enqueue(name, r); err != nil {
		return err
	}
	select {
	case err := <-r.done:
		return err
	case <-r.ctx.Done():
		return r.ctx.Err()
	}
}

func (s *Service) enqueue(name string, r *request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch st := s.streams[name]; {
	case !s.ready():
		return errStopping
	case st != nil && len(st.queue) >= maxQueue:
		return refuse(Busy, "send fewer and larger ones", "%d posts to this stream are waiting, which is the limit", maxQueue)
	case st != nil:
	case !r.creates && s.makers[name] == nil:
		return noStream(name)
	default:
		if err := s.checkNew(name); err != nil {
			return err
		}
	}
	st := s.named(name)
	if st.queue = append(st.queue, r); !st.writing {
		st.writing = true
		s.working.Go(st.write)
	}
	return nil
}

// write is the writer, which runs while requests wait.
func (st *stream) write() {
	for group := st.take(); len(group) > 0; group = st.take() {
		answers, failure := st.serve(group)
		for i, r := range group {
			if answers[i] == nil {
				answers[i] = failure
			}
			r.done <- answers[i]
		}
	}
}

// take returns the requests for the next entry. If there are none, the writer must end.
func (st *stream) take() (group []*request) {
	s := st.service
	s.mu.Lock()
	defer s.mu.Unlock()
	for size := 0; len(st.queue) > 0; st.queue[0], st.queue = nil, st.queue[1:] {
		r := st.queue[0]
		if size += r.size; len(group) > 0 && (r.alone || group[0].alone || size > groupSize) {
			break
		}
		group = append(group, r)
	}
	if st.writing = len(group) > 0; !st.writing {
		if st.awaitSilence(); st.kept == nil {
			delete(s.streams, st.name)
		}
	}
	return group
}

// serve judges requests by the stream as this worker knows it. If that turns out not to be the latest, it judges them again.
func (st *stream) serve(group []*request) (answers []error, failure error) {
	s, life := st.service, st.service.store.Life()
	for fresh := !s.store.Shared(); ; fresh = true {
		answers = make([]error, len(group))
		d, err := st.draft()
		if err != nil {
			return answers, err
		}
		for i, r := range group {
			switch answers[i] = r.ctx.Err(); {
			case answers[i] != nil:
			case !d.exists && !r.creates:
				answers[i] = noStream(st.name)
			default:
				answers[i] = r.apply(d)
			}
		}
		if d.changed {
			err = d.append()
		} else if !d.final && !fresh {
			err = d.confirm()
		}
		switch {
		case errors.Is(err, journal.ErrGone):
			err = s.sync(life, nil)
		case !errors.Is(err, journal.ErrOvertaken):
			return answers, err
		case d.log != nil:
			err = ignoreGone(d.log.Await(life))
		default:
			err = nil
		}
		if err != nil {
			return make([]error, len(group)), err
		}
	}
}

func (st *stream) draft() (d *draft, err error) {
	s := st.service
	d = &draft{stream: st, kept: s.keptOf(st.name), state: intake.Fresh, rules: defaultRules}
	if d.exists = d.kept != nil; !d.exists {
		d.kept = &kept{heard: time.Now()}
		return d, nil
	}
	d.pen = d.log.Pen()
	s.mu.Lock()
	defer s.mu.Unlock()
	if d.state = stateOf(d.pen.Before); d.seen != d.pen.Before.Seq {
		d.seen, d.heard = d.pen.Before.Seq, d.grown.Add(-d.state.Silence)
	}
	d.rules, err = d.rulesAt(&d.state)
	return d, err
}

// confirm returns [journal.ErrOvertaken] unless the draft began with the latest state.
func (d *draft) confirm() error {
	s, name := d.stream.service, d.stream.name
	if err := s.syncFor(s.life, s.logsOf(name)); err != nil {
		return err
	}
	if k := s.keptOf(name); d.exists != (k != nil) || d.exists && (k != d.kept || k.log.Last() != d.pen.Before.Seq) {
		return journal.ErrOvertaken
	}
	return nil
}

func (d *draft) append() error {
	if !d.exists {
		made, err := d.stream.create()
		if err != nil {
			return err
		}
		k := d.stream.service.keptOf(d.stream.name)
		if !made || k == nil {
			return journal.ErrOvertaken
		}
		if d.kept, d.pen = k, k.log.Pen(); d.pen.Before.Seq > 0 {
			return journal.ErrOvertaken
		}
	}
	before := stateOf(d.pen.Before)
	if err := d.carryKeys(); err != nil {
		return err
	}
	d.state.Before = before.Latest
	entry, err := d.pen.Append(d.state, d.batches, d.state.Rejected > before.Rejected)
	if err != nil {
		return err
	}
	d.keys.follow(d.seen, entry.Seq, d.newKeys)
	d.seen = entry.Seq
	d.sumUp(d.state.Accepted - before.Accepted)
	return nil
}

// sumUp keeps the digests current, in the background.
func (d *draft) sumUp(accepted int64) {
	if d.unsummed += entryWeight + accepted; d.unsummed < blockWeight || d.state.Kind != stored.Elements {
		return
	}
	s, name, summary := d.stream.service, d.stream.name, d.summary
	d.unsummed = 0
	s.working.Go(func() {
		if err := ignoreGone(summary.keepUp(s.life)); err != nil && s.life.Err() == nil {
			s.Log.Warn("digests were not made, and will be tried again", "stream", name, "error", err)
		}
	})
}

func ignoreGone(err error) error {
	if errors.Is(err, journal.ErrGone) {
		return nil
	}
	return err
}
