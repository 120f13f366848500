package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/stored"
	streams "github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/timestamp"
)

// Digests answers a request of rsp diff. If a query makes the stream, that first catches up with what has been posted.
func (s *Service) Digests(ctx context.Context, name string, c reconcile.Constraint) (answer *reconcile.Answer, err error) {
	if c.Unbounded() {
		_, err = s.Export(ctx, name)
	} else {
		err = s.SurveyStream(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	summary := s.summary(name)
	switch {
	case summary == nil:
		return nil, noStream(name)
	case summary.from.nature().kind == stored.Records:
		return nil, refuse(Conflict, "compare a stream that CONSTRUCT makes of them", "stream %s has records, and only elements have digests", diag.Quote(name))
	}
	for again := true; again; again = errors.Is(err, journal.ErrTrimmed) {
		if c.By == reconcile.ByTime {
			answer, err = summary.answer(ctx, c)
		} else {
			answer, err = s.tables.answer(ctx, summary.from, c, s.Budget)
		}
	}
	if reason, ok := errors.AsType[*diag.Error](err); ok {
		reason.Pos = diag.Pos{} // a place in some post
	}
	if err == nil {
		answer.Followed = summary.from.followed()
	}
	return answer, refuseAs(Malformed, err)
}

// summary returns that of a stream, or nil.
func (s *Service) summary(name string) *summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch from := s.source(name).(type) {
	case posted:
		return s.streams[name].kept.summary
	case made:
		q := s.makers[name]
		if q.summaries[from] == nil {
			q.summaries[from] = s.summaryOf(from)
		}
		return q.summaries[from]
	default:
		return nil
	}
}

// answer adds up the blocks and cells that fit into one bucket each, and reads the stream only for those that do not.
func (m *summary) answer(ctx context.Context, c reconcile.Constraint) (*reconcile.Answer, error) {
	blocks, err := m.blocks(ctx)
	if err != nil {
		return nil, err
	}
	tally, floor := reconcile.NewTally(c), m.from.Floor()
	for _, b := range blocks {
		var divided []reconcile.Cell
		switch {
		case b.whole.Count == 0 || !c.Touches(b.whole.First, b.whole.Last):
		case b.After < floor: // retention has taken a part
			divided = []reconcile.Cell{b.whole}
		case !tally.AddCell(b.whole):
			divided = slices.DeleteFunc(slices.Clone(b.Cells), func(cell reconcile.Cell) bool { return !c.Touches(cell.First, cell.Last) || tally.AddCell(cell) })
		}
		for _, stretch := range b.Stretches {
			if !overlaps(divided, stretch.First, stretch.Last) || !c.Touches(stretch.First, stretch.Last) {
				continue
			}
			err := graphsOf(ctx, m.from, max(stretch.After, floor), stretch.Through)(func(g streams.Graph) error {
				if overlaps(divided, g.At(), g.At()) {
					tally.AddGraph(g)
				}
				return tally.Err()
			})
			if err != nil {
				return nil, err
			}
		}
	}
	answer, err := tally.Answer()
	if err == nil {
		answer.Retained, answer.Frontier, err = extent(ctx, m.from, floor, blocks[len(blocks)-1].Through)
	}
	return answer, err
}

// overlaps reports whether any of some cells, which are in order, has a time from first through last.
func overlaps(cells []reconcile.Cell, first, last timestamp.Instant) bool {
	at, _ := slices.BinarySearchFunc(cells, first, func(cell reconcile.Cell, t timestamp.Instant) int { return cmp.Compare(cell.Last, t) })
	return at < len(cells) && cells[at].First <= last
}

func graphsOf(ctx context.Context, from streamSource, after, through uint64) reconcile.Graphs {
	return func(yield func(streams.Graph) error) error {
		return deliver(ctx, from, after, through, func(d *delivery) error {
			for _, b := range d.batches {
				for _, g := range b.Graphs {
					if err := yield(g); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
}

// extent returns the times between which a stream's entries between two places have all that it has had or will have.
func extent(ctx context.Context, from streamSource, floor, through uint64) (retained, frontier timestamp.Instant, err error) {
	if retained, frontier = timestamp.Min, timestamp.Min; through > 0 {
		_, frontier, err = from.times(ctx, through-1)
	}
	if err == nil && floor > 0 {
		retained, _, err = from.times(ctx, floor)
	}
	return retained.Add(1), frontier, err
}
