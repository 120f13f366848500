package service

import (
	"context"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/turn"
	"github.com/rdfstream/rsp/timestamp"
)

// tables answer for digests by a name or a predicate. The first request of such a descent
// reads the stream, and the others read only what has come since.
type tables struct {
	turn turn.Lock
	kept []*table // the latest used comes last
}

type table struct {
	*reconcile.Table
	from streamSource
	// It has the entries between these places. Nothing from retained on came before them.
	after, through uint64
	retained       timestamp.Instant
	used           time.Time
}

const (
	tablesKept = 2 // since both sides may be here
	tableAge   = time.Minute
)

func (all *tables) answer(ctx context.Context, from streamSource, c reconcile.Constraint, budget int64) (answer *reconcile.Answer, err error) {
	if err := all.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer all.turn.Give()
	t := all.take(from, c)
	last := from.Last()
	err = t.Add(graphsOf(ctx, from, t.through, last), func(size int64) error {
		if size <= budget {
			return nil
		}
		return refuse(TooCostly, "descend by time, or have the operator raise --state-budget", "the digests by this attribute pass the limit of %s of memory", limit.ShowSize(budget))
	})
	if err == nil && t.used.IsZero() {
		t.retained, _, err = extent(ctx, from, t.after, 0)
	}
	if err != nil {
		return nil, err
	}
	t.through, t.used, all.kept = last, time.Now(), append(all.kept, t)
	if answer, err = t.Answer(c); err == nil {
		answer.Retained = t.retained
		_, answer.Frontier, err = extent(ctx, from, 0, last)
	}
	return answer, err
}

// take removes and returns the table for a request, which may be a new one. What retention removes during a descent stays in it.
func (all *tables) take(from streamSource, c reconcile.Constraint) *table {
	floor := from.Floor()
	if at := slices.IndexFunc(all.kept, func(t *table) bool { return t.from == from && t.By() == c.By }); at >= 0 {
		t := all.kept[at]
		if all.kept = slices.Delete(all.kept, at, at+1); t.after == floor || !c.Unbounded() && t.through >= floor {
			return t
		}
	}
	all.kept = slices.Delete(all.kept, 0, max(0, len(all.kept)+1-tablesKept))
	return &table{Table: reconcile.NewTable(c.By), from: from, after: floor, through: floor}
}

// forget frees those that are no longer in use.
func (all *tables) forget() {
	if all.turn.Try() {
		defer all.turn.Give()
		all.kept = slices.DeleteFunc(all.kept, func(t *table) bool { return time.Since(t.used) > tableAge })
	}
}
