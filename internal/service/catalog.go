package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/wire"
)

// What a worker knows of streams and queries changes only as it follows the catalog, whoever has made the change.

// The keys of the catalog. The first two go on with a dot and an ID.
const (
	streamWord = "stream"
	queryWord  = "query"
	floorsKey  = "floors"
)

func (s *Service) loadCatalog(ctx context.Context) error {
	if err := s.store.Catalog.Follow(ctx, s.apply); err != nil {
		return err
	}
	return s.eraseCondemned()
}

func (s *Service) apply(ctx context.Context, key string, value []byte) (err error) {
	switch word, id, _ := strings.Cut(key, "."); word {
	case streamWord:
		record := stored.Name{Deleted: true}
		if err = decode(key, value, &record); err == nil && record.Deleted {
			s.dropStream(id)
			s.noteCondemned(key, value, streamLogs(id))
		} else if err == nil {
			err = s.openStream(ctx, id, record.Name)
		}
	case queryWord:
		def := stored.Query{Deleted: true}
		if err = decode(key, value, &def); err == nil && def.Deleted {
			s.dropQuery(id)
			s.noteCondemned(key, value, queryLogs(id, len(def.Shares)))
		} else if err == nil {
			err = s.openQuery(ctx, id, def)
		}
	case floorsKey:
		var floors stored.Floors
		err = decode(key, value, &floors)
		for _, log := range s.logs() {
			log.Raise(floors[log.ID()])
		}
	}
	if errors.Is(err, journal.ErrGone) {
		s.Log.Warn("the catalog names a log that is not there, unless it has just been deleted", "key", key)
		return nil
	}
	return err
}

// A record is a value in the catalog.
type record interface{ Code(*wire.Codec) }

// decode leaves a record as it is if its key has been removed.
func decode(key string, value []byte, into record) error {
	if len(value) > 0 {
		if err := wire.Read(value, into.Code); err != nil {
			return fmt.Errorf("%s in the catalog: %w", key, err)
		}
	}
	return nil
}

// amend makes the change that decide gives, if it gives one, to a catalog that is still as decide saw it.
func (s *Service) amend(ctx context.Context, decide func() (key string, value record, err error)) error {
	return s.store.Catalog.Amend(ctx, func() (string, []byte, error) {
		key, value, err := decide()
		if key == "" || err != nil {
			return "", nil, err
		}
		return key, wire.Write(value.Code), nil
	})
}

// condemn puts on record the deletion that find gives, and returns its key. On a full disk, which deleting is the way to mend,
// it goes ahead without. Other workers would not know of that, so in a shared store it has shed make room for the record.
func (s *Service) condemn(ctx context.Context, find func() (key string, value record, err error), shed func() error) (key string, err error) {
	var value record
	decide := func() (string, record, error) {
		found, condemned, err := find()
		if err != nil && key != "" { // an earlier try has done it, or another worker
			return "", nil, nil
		}
		key, value = found, condemned
		return key, value, err
	}
	switch err = s.amend(ctx, decide); {
	case !errors.Is(err, journal.ErrFull):
	case !s.store.Shared():
		err = s.apply(ctx, key, wire.Write(value.Code))
	default:
		if err = shed(); err == nil {
			err = s.amend(ctx, decide)
		}
	}
	return key, err
}

// shed removes all but the last entry of a log.
func shed[H, B any](ctx context.Context, log *journal.Log[H, B]) error {
	if err := log.Refresh(ctx); err != nil {
		return err
	}
	return log.Trim(log.Latest().After)
}

func (s *Service) noteCondemned(key string, value []byte, logs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.condemned[key] = logs; len(value) == 0 {
		delete(s.condemned, key)
	}
}

// erase finishes a deletion: it removes the logs, and then the record.
func (s *Service) erase(key string) error {
	s.mu.Lock()
	logs, condemned := s.condemned[key]
	s.mu.Unlock()
	for _, id := range logs {
		if err := s.store.Delete(id); err != nil {
			return err
		}
	}
	if !condemned {
		return nil
	}
	return s.store.Catalog.Put(key, nil)
}

// eraseCondemned finishes the deletions that a crash has cut short.
func (s *Service) eraseCondemned() (err error) {
	s.mu.Lock()
	keys := maps.Clone(s.condemned)
	s.mu.Unlock()
	for key := range keys {
		err = errors.Join(err, s.erase(key))
	}
	return err
}
