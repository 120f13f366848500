package journal

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rdfstream/rsp/internal/diag"
)

// movingLine stands for the format until all has been copied.
const movingLine = "being moved"

// Moved says how much has been copied.
type Moved struct {
	Logs  int
	Bytes int64
}

// Move copies all that a store holds to one that is new or empty, with the same places in every log, and changes nothing in the first.
// Nobody may be using either, which unused must check for one that is shared. A move that was cut short starts again.
func Move(ctx context.Context, from *Store, o Options, unused func(*Store) error) (moved Moved, err error) {
	if err := unused(from); err != nil {
		return moved, err
	}
	to, err := connect(ctx, o)
	if err != nil {
		return moved, err
	}
	defer to.Close()
	defer context.AfterFunc(ctx, func() { to.fail(context.Cause(ctx)) })()
	if err := unused(to); err != nil {
		return moved, err
	}
	keys, err := from.Catalog.all(ctx)
	if err == nil {
		err = errors.Join(from.findSegments(ctx), to.findSegments(ctx))
	}
	if err == nil {
		err = to.vacate(ctx, from.ID)
	}
	for _, id := range from.bases.ids() {
		if err == nil {
			err = copyLog(ctx, from, to, id, &moved)
		}
	}
	if err != nil {
		return moved, err
	}
	places, err := from.Places.all(ctx)
	if delete(keys, formatKey); err == nil {
		err = errors.Join(to.Places.replace(ctx, places), to.Catalog.replace(ctx, keys))
	}
	if err != nil {
		return moved, err
	}
	return moved, to.Catalog.Put(formatKey, []byte(formatLine))
}

func (c *Catalog) all(ctx context.Context) (map[string][]byte, error) {
	values := map[string][]byte{}
	return values, c.Follow(ctx, func(_ context.Context, key string, value []byte) error {
		if values[key] = value; len(value) == 0 {
			delete(values, key)
		}
		return nil
	})
}

// replace makes some values all that the catalog has, beside its format.
func (c *Catalog) replace(ctx context.Context, values map[string][]byte) error {
	old, err := c.all(ctx)
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(values))) {
		if err == nil && key != formatKey {
			err = c.Put(key, values[key])
		}
	}
	return err
}

// vacate marks a store as being moved to, and removes what an earlier move has left. It refuses one that has data of its own.
func (s *Store) vacate(ctx context.Context, source string) error {
	keys, err := s.Catalog.all(ctx)
	if err != nil {
		return err
	}
	if format := string(keys[formatKey]); format != movingLine {
		used := slices.ContainsFunc(slices.Collect(maps.Keys(keys)), func(key string) bool { return strings.Contains(key, ".") })
		for _, id := range s.bases.ids() {
			last, err := (&messages{store: s, id: id}).open(ctx, false)
			if used = used || last > 0; err != nil {
				return err
			}
		}
		if used || string(keys[idKey]) == source || format != "" && format != formatLine {
			return &diag.Error{Cause: "the store to move to is not empty", Remedy: "give a new directory, or a JetStream account that has no streams named RSP…"}
		}
	}
	err = s.Catalog.Put(formatKey, []byte(movingLine))
	for _, id := range s.bases.ids() {
		err = errors.Join(err, s.Delete(id))
	}
	return err
}

// copyLog copies the messages through the last end, as one segment.
func copyLog(ctx context.Context, from, to *Store, id string, moved *Moved) error {
	source := &messages{store: from, id: id}
	if _, err := source.open(ctx, false); err != nil {
		return err
	}
	last, err := source.getLast(ctx, anyEnd)
	if err != nil {
		return err
	}
	n, through := nib{mark{writer: NewID()}, source.floor.Load()}, uint64(0)
	if last != nil {
		through = last.Sequence
	} else {
		n.last = 0
	}
	g, err := to.openSegment(ctx, segment{id: id}, n.last+1, true)
	for moved.Logs++; err == nil && n.last < through; {
		var batch []*nats.Msg
		for size := 0; n.last+uint64(len(batch)) < through && (len(batch) == 0 || to.Shared() && len(batch) < 500 && size < atomicSize/4); {
			m, err := source.exactly(ctx, n.last+uint64(len(batch))+1)
			if err != nil {
				return err
			}
			kind := strings.SplitN(m.Subject, ".", 4)[3]
			batch, size, moved.Bytes = append(batch, &nats.Msg{Subject: g.subject(kind), Data: m.Data}), size+len(m.Data), moved.Bytes+int64(len(m.Data))
		}
		if err = to.room(atomicSize, 8); err == nil {
			err = to.publish(g.stream, batch, n.mark, n.last, nil)
		}
		n.last += uint64(len(batch))
	}
	return err
}

func (m *messages) exactly(ctx context.Context, seq uint64) (*jetstream.RawStreamMsg, error) {
	found, err := m.get(ctx, ">", seq, true)
	if err == nil && found.Sequence != seq {
		err = m.damaged(seq)
	}
	return found, err
}
