package service

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/turn"
)

// static is the static data: a log of changes, with a snapshot whenever reading on from the one before would cost too much.
type static struct {
	log *journal.Log[stored.Static, []stored.Change]

	// writing is held while the data changes. members has the triples of each graph that has been added to.
	writing turn.Lock
	members map[term.Key]map[term.Triple]bool

	mu      sync.Mutex
	data    Dataset
	version uint64 // the entry that data is as of
}

type staticEntry = journal.Entry[stored.Static, []stored.Change]

func (s *Service) loadStatic(ctx context.Context) (err error) {
	st := &static{data: Dataset{}, members: map[term.Key]map[term.Triple]bool{}}
	if st.log, err = journal.OpenLog(ctx, s.store, "static", stored.StaticLog); err != nil {
		return err
	}
	s.static = st
	st.log.OnChange(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, q := range s.queries {
			q.nudge()
		}
	})
	return st.catchUp(ctx)
}

// Static returns the static data as it now is.
func (s *Service) Static(ctx context.Context) (Dataset, error) {
	st := s.static
	if err := s.syncFor(ctx, func() []followed { return []followed{st.log} }); err != nil {
		return nil, err
	}
	if data, version := st.current(); version == st.log.Last() {
		return data, nil
	}
	if err := st.writing.Take(ctx); err != nil {
		return nil, err
	}
	defer st.writing.Give()
	err := st.catchUp(ctx)
	data, _ := st.current()
	return data, err
}

// catchUp takes the changes that others have made. The caller is writing.
func (st *static) catchUp(ctx context.Context) error {
	data, version := st.current()
	last := st.log.Latest()
	if version == last.Seq {
		return nil
	}
	data, err := st.rebuild(ctx, maps.Clone(data), version, last)
	if errors.Is(err, journal.ErrTrimmed) && st.log.Refresh(ctx) == nil && st.log.Last() > last.Seq {
		return st.catchUp(ctx)
	} else if err == nil {
		clear(st.members)
		st.set(data, last.Seq)
	}
	return err
}

// rebuild returns the data as of an entry. It goes on from what it is given as of an earlier one, unless there is a snapshot between.
func (st *static) rebuild(ctx context.Context, data Dataset, version uint64, goal journal.Label[stored.Static]) (Dataset, error) {
	if version < base(goal) {
		data, version = Dataset{}, base(goal)-1
	}
	return data, each(ctx, st.log, version, goal.Seq, func(e *staticEntry) error {
		data.apply(e.Body)
		return nil
	})
}

func (st *static) set(data Dataset, version uint64) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.data, st.version = data, version
}

func (st *static) current() (Dataset, uint64) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.data, st.version
}

// base returns the snapshot from which an entry's data is made, or 0.
func base(l journal.Label[stored.Static]) uint64 {
	if l.Head.Snapshot {
		return l.Seq
	}
	return l.Head.Base
}

// at returns the data as of an entry.
func (st *static) at(ctx context.Context, version uint64) (Dataset, error) {
	if data, current := st.current(); current == version {
		return data, nil
	}
	if version == 0 {
		return Dataset{}, nil
	}
	label, err := st.log.NextLabel(ctx, version-1)
	if err != nil {
		return nil, err
	}
	return st.rebuild(ctx, Dataset{}, 0, label)
}

// versionAt returns the entry as of which the data holds at some places, or the oldest that is kept.
func (st *static) versionAt(ctx context.Context, places map[source]uint64) (uint64, error) {
	var failure error
	version, err := st.log.Search(ctx, func(change journal.Label[stored.Static]) bool {
		for from, place := range places {
			cut, err := from.cut(ctx, change)
			if failure = cmp.Or(failure, err); place < cut {
				return false
			}
		}
		return true
	})
	if err = cmp.Or(err, failure); err != nil || version > st.log.Floor() || st.log.Floor() == 0 {
		return version, err
	}
	oldest, err := st.log.NextLabel(ctx, version)
	return oldest.Seq, err
}
