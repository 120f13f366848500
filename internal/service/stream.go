package service

import (
	"context"
	"errors"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/intake"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
)

type streamLog = journal.Log[stored.Stream, []stored.Batch]

// A stream is one that users post to. It has no log, and so does not exist, until its first write.
type stream struct {
	service *Service
	name    string

	// The service's mutex guards these. Only the writer changes the first four.
	log        *streamLog
	summary    *summary
	state      stored.Stream
	rules      *intake.Rules
	queue      []*request
	writing    bool
	timer      *time.Timer
	turnedAway time.Time

	// These are the writer's own.
	keys keys
	// heard is when the latest post came, less any silence from before a restart.
	heard time.Time
	// unsummed is the weight of what has been appended since the summary was last told.
	unsummed int64
}

var defaultRules, _ = intake.ReadRules("", "") // no text has no mistakes

const (
	streamWord = "stream"
	keysSuffix = "_keys"
)

func (s *Service) loadStreams(ctx context.Context) error {
	return load(ctx, s, streamWord, func(id string, entry stored.Name) (err error) {
		if entry.Deleted {
			return s.erase(streamWord, id, keysSuffix, digestsSuffix)
		}
		st := &stream{service: s, name: entry.Name, state: intake.Fresh}
		if st.log, err = journal.OpenLog(ctx, s.store, id, stored.StreamLog); err != nil {
			return err
		}
		if latest := st.log.Latest(); latest.Seq > 0 {
			st.state = latest.Head
		}
		if st.rules, err = intake.ReadRules(st.name, st.state.Settings); err != nil {
			return err
		}
		s.streams[st.name], st.heard, st.summary = st, time.Now().Add(-st.state.Silence), s.summaryOf(posted{st.log})
		return st.loadKeys(ctx)
	})
}

// A request is a change that waits for a stream's writer.
type request struct {
	ctx context.Context
	// apply makes the change to a draft, or returns why not and leaves the draft as it is.
	apply func(*stream, *draft) error
	size  int
	// alone is set if it must have an entry to itself, and creates if the stream need not exist.
	alone, creates bool
	done           chan error
}

// A draft is the next entry of a stream.
type draft struct {
	state   stored.Stream
	rules   *intake.Rules
	batches []stored.Batch
	keys    []stored.Key
	changed bool
}

const (
	maxQueue = 4096
	// groupSize bounds the text of the posts that share an entry, unless one is larger.
	groupSize = 4 << 20
)

// submit returns once a request has been refused or is on disk. If ctx ends first, either may yet happen.
func (s *Service) submit(name string, r *request) error {
	r.done = make(chan error, 1)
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
	st := s.streams[name]
	switch {
	case !s.Ready():
		return errStopping
	case st != nil && len(st.queue) >= maxQueue:
		return refuse(Busy, "send fewer and larger ones", "%d posts to this stream are waiting, which is the limit", maxQueue)
	case st != nil:
	case s.makers[name] != nil:
		return refuse(Conflict, "use another name, or change that query", "stream %s is made by the query %s", diag.Quote(name), diag.Quote(s.makers[name].name))
	case !r.creates:
		return noStream(name)
	case len(s.streams) >= MaxStreams:
		return refuse(Conflict, "delete some, or put several sensors in one", "the server has %d streams, which is the limit", MaxStreams)
	default:
		if err := CheckName(name); err != nil {
			return err
		}
		st = &stream{service: s, name: name, state: intake.Fresh, rules: defaultRules, heard: time.Now()}
		s.streams[name] = st
	}
	if st.queue = append(st.queue, r); !st.writing {
		st.writing = true
		s.working.Go(st.write)
	}
	return nil
}

// write is the writer, which runs while requests wait.
func (st *stream) write() {
	for group := st.take(); len(group) > 0; group = st.take() {
		d := &draft{state: st.state, rules: st.rules}
		answers := make([]error, len(group))
		for i, r := range group {
			switch answers[i] = r.ctx.Err(); {
			case answers[i] != nil:
			case st.log == nil && !r.creates:
				answers[i] = noStream(st.name)
			default:
				answers[i] = r.apply(st, d)
			}
		}
		var failure error
		if d.changed {
			failure = st.append(d)
		}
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
		if st.awaitSilence(); st.log == nil {
			delete(s.streams, st.name)
		}
	}
	return group
}

func (st *stream) append(d *draft) error {
	s := st.service
	if st.log == nil {
		if err := st.create(); err != nil {
			return err
		}
	}
	if err := st.carryKeys(d); err != nil {
		return err
	}
	d.state.Before = st.state.Latest
	s.cut.RLock()
	_, err := st.log.Append(d.state, d.batches, d.state.Rejected > st.state.Rejected)
	s.cut.RUnlock()
	if err != nil {
		return err
	}
	st.keys.add(d.keys)
	st.sumUp(d.state)
	s.mu.Lock()
	st.state, st.rules = d.state, d.rules
	s.mu.Unlock()
	s.announce(st.name)
	return nil
}

// sumUp keeps the digests current, in the background.
func (st *stream) sumUp(next stored.Stream) {
	if st.unsummed += entryWeight + next.Accepted - st.state.Accepted; st.unsummed < blockWeight || next.Kind != stored.Elements {
		return
	}
	s, summary := st.service, st.summary
	st.unsummed = 0
	s.working.Go(func() {
		if err := summary.keepUp(s.life); err != nil && s.life.Err() == nil && !errors.Is(err, journal.ErrGone) {
			s.Log.Warn("digests were not made, and will be tried again", "stream", st.name, "error", err)
		}
	})
}

func (st *stream) create() error {
	s, id := st.service, journal.NewID()
	if err := s.store.Room(0); err != nil {
		return err
	}
	log, err := journal.OpenLog(s.store.Life(), s.store, id, stored.StreamLog)
	if err != nil {
		return err
	}
	if err := s.put(streamWord, id, &stored.Name{Name: st.name}); err != nil {
		_ = s.store.Delete(id) // at worst an empty log stays
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st.log, st.summary = log, s.summaryOf(posted{log})
	s.Log.Info("stream created", "stream", st.name)
	return nil
}

// Configure replaces a stream's settings, which hold for what is posted after. It reports whether that made the stream.
func (s *Service) Configure(ctx context.Context, name, settings string) (created bool, err error) {
	rules, err := intake.ReadRules("body", settings)
	if err != nil {
		return false, refuseAs(Malformed, err)
	}
	isNew := new(bool)
	err = s.submit(name, &request{ctx: ctx, alone: true, creates: true, apply: func(st *stream, d *draft) error {
		if err := rules.Suit(&d.state); err != nil {
			return refuseAs(Conflict, err)
		}
		*isNew = st.log == nil
		d.changed = *isNew || rules.Text != d.state.Settings
		d.rules, d.state.Settings = rules, rules.Text
		return nil
	}})
	return err == nil && *isNew, err
}

// DeleteStream removes a stream with all that it holds. The queries that read it are paused.
func (s *Service) DeleteStream(ctx context.Context, name string) error {
	if err := s.admin.take(ctx); err != nil {
		return err
	}
	defer s.admin.give()
	return s.submit(name, &request{ctx: s.life, alone: true, apply: func(st *stream, _ *draft) error {
		log := st.log
		if err := s.condemn(streamWord, log.ID(), &stored.Name{Name: name, Deleted: true}); err != nil {
			return err
		}
		s.mu.Lock()
		st.log, st.state, st.rules, st.keys = nil, intake.Fresh, defaultRules, keys{}
		s.mu.Unlock()
		log.Close()
		st.summary.close()
		s.announce(name)
		s.Log.Info("stream deleted", "stream", name)
		return s.erase(streamWord, log.ID(), keysSuffix, digestsSuffix)
	}})
}
