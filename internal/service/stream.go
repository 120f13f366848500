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

// A stream is one that users post to. The service's mutex guards it.
type stream struct {
	service *Service
	name    string
	// kept is nil, and the stream does not exist, until its first write.
	kept       *kept
	queue      []*request
	writing    bool
	timer      *time.Timer
	turnedAway time.Time
}

// kept is what goes with a stream's log.
type kept struct {
	log     *streamLog
	summary *summary

	// The service's mutex guards these. rules are the latest that have been read, and grown is when the log was last seen to grow.
	rules *intake.Rules
	grown time.Time

	// These are the writer's own, and hold as of the place seen.
	seen uint64
	keys keys
	// heard is when the latest post came, less any silence from before a restart.
	heard time.Time
	// unsummed is the weight of what has been appended since the summary was last told.
	unsummed int64
}

var defaultRules, _ = intake.ReadRules("", "") // no text has no mistakes

const keysSuffix = "_keys"

func streamLogs(id string) []string { return []string{id + keysSuffix, id + digestsSuffix, id} }

func stateOf(l journal.Label[stored.Stream]) stored.Stream {
	if l.Seq == 0 {
		return intake.Fresh
	}
	return l.Head
}

// rulesAt returns those of a state. The caller holds the service's mutex.
func (k *kept) rulesAt(state *stored.Stream) (*intake.Rules, error) {
	if state.Settings != k.rules.Text {
		rules, err := intake.ReadRules("", state.Settings)
		if err != nil {
			return k.rules, err
		}
		k.rules = rules
	}
	return k.rules, nil
}

// current returns the stream as this worker knows it. The caller holds the service's mutex.
func (st *stream) current() (*stored.Stream, *intake.Rules) {
	if st == nil || st.kept == nil {
		return new(intake.Fresh), defaultRules
	}
	state := new(stateOf(st.kept.log.Latest()))
	rules, _ := st.kept.rulesAt(state) // the writer meets the error
	return state, rules
}

// named returns the stream of a name, which need not exist. The caller holds mu.
func (s *Service) named(name string) *stream {
	if s.streams[name] == nil {
		s.streams[name] = &stream{service: s, name: name}
	}
	return s.streams[name]
}

// openStream takes up one that is in the catalog.
func (s *Service) openStream(ctx context.Context, id, name string) error {
	if old := s.keptOf(name); old != nil && old.log.ID() == id {
		return nil
	} else if old != nil {
		s.dropStream(old.log.ID())
	}
	log, err := journal.FindLog(ctx, s.store, id, stored.StreamLog)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st, k := s.named(name), &kept{log: log, summary: s.summaryOf(posted{log}), rules: defaultRules, grown: time.Now(), heard: time.Now()}
	st.kept = k
	log.OnChange(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		k.grown = time.Now()
		st.awaitSilence()
		s.announce(name)
	})
	st.awaitSilence()
	s.announce(name)
	return nil
}

func (s *Service) keptOf(name string) *kept {
	s.mu.Lock()
	defer s.mu.Unlock()
	if st := s.streams[name]; st != nil {
		return st.kept
	}
	return nil
}

// dropStream lets go of one that has been deleted.
func (s *Service) dropStream(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, st := range s.streams {
		if k := st.kept; k != nil && k.log.ID() == id {
			k.log.Close()
			k.keys.side.close()
			k.summary.side.close()
			if st.kept = nil; !st.writing {
				st.awaitSilence()
				delete(s.streams, name)
			}
			s.announce(name)
		}
	}
}

// checkNew returns why a stream that does not exist cannot be made, or nil. The caller holds mu.
func (s *Service) checkNew(name string) error {
	switch {
	case s.makers[name] != nil:
		return refuse(Conflict, "use another name, or change that query", "stream %s is made by the query %s", diag.Quote(name), diag.Quote(s.makers[name].name))
	case s.streams[name] == nil && len(s.streams) >= maxStreams:
		return refuse(Conflict, "delete some, or put several sensors in one", "the server has %d streams, which is the limit", maxStreams)
	default:
		return CheckName(name)
	}
}

// create makes the stream, unless another worker has done so, and reports whether it did.
func (st *stream) create() (made bool, err error) {
	s, id := st.service, journal.NewID()
	if err := s.store.Room(0); err != nil {
		return false, err
	}
	log, err := journal.OpenLog(s.store.Life(), s.store, id, stored.StreamLog)
	if err != nil {
		return false, err
	}
	log.Close()
	err = s.amend(s.store.Life(), func() (string, record, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if st.kept != nil {
			return "", nil, nil
		}
		return streamWord + "." + id, &stored.Name{Name: st.name}, s.checkNew(st.name)
	})
	if k := s.keptOf(st.name); k != nil && k.log.ID() == id {
		s.Log.Info("stream created", "stream", st.name)
		return true, nil
	}
	if _, refused := errors.AsType[*Refusal](err); err == nil || refused || errors.Is(err, journal.ErrFull) {
		_ = s.store.Delete(id) // at worst an empty log stays
	}
	return false, err
}

// Configure replaces a stream's settings, which hold for what is posted after. It reports whether that made the stream.
func (s *Service) Configure(ctx context.Context, name, settings string) (created bool, err error) {
	rules, err := intake.ReadRules("body", settings)
	if err != nil {
		return false, refuseAs(Malformed, err)
	}
	isNew := new(bool)
	err = s.submit(name, &request{ctx: ctx, alone: true, creates: true, apply: func(d *draft) error {
		if err := rules.Suit(&d.state); err != nil {
			return refuseAs(Conflict, err)
		}
		if *isNew = !d.exists; rules.Partitions != d.rules.Partitions {
			d.state.Spread = nil
		}
		d.changed = *isNew || rules.Text != d.state.Settings
		d.rules, d.state.Settings = rules, rules.Text
		return nil
	}})
	if err != nil {
		return false, err
	}
	return *isNew, s.replanReaders(ctx, name)
}

// DeleteStream removes a stream with all that it holds. The queries that read it are paused.
func (s *Service) DeleteStream(ctx context.Context, name string) error {
	if err := s.admin.Take(ctx); err != nil {
		return err
	}
	defer s.admin.Give()
	return s.submit(name, &request{ctx: s.life, alone: true, apply: func(d *draft) error {
		d.final = true
		var log *streamLog
		key, err := s.condemn(s.life, func() (string, record, error) {
			k := s.keptOf(name)
			if k == nil {
				return "", nil, noStream(name)
			}
			log = k.log
			return streamWord + "." + log.ID(), &stored.Name{Name: name, Deleted: true}, nil
		}, func() error { return shed(s.life, log) })
		if err != nil {
			return err
		}
		d.summary.close()
		s.Log.Info("stream deleted", "stream", name)
		return s.erase(key)
	}})
}
