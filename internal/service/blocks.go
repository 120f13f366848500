package service

import (
	"context"
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/reconcile"
	"github.com/rdfstream/rsp/internal/stored"
	"github.com/rdfstream/rsp/internal/turn"
	"github.com/rdfstream/rsp/timestamp"
)

// A block sums up a run of a stream's entries, in cells of time.
type block struct {
	stored.Block
	stored.Sums
	// whole is the sum of the cells.
	whole reconcile.Cell
}

func blockOf(span stored.Block, sums stored.Sums) block {
	b := block{Block: span, Sums: sums}
	for _, cell := range b.Cells {
		b.whole.Add(cell.Sum)
		b.whole.First, b.whole.Last = b.Cells[0].First, cell.Last
	}
	return b
}

// coarse returns a copy with its cells merged.
func (b *block) coarse() block {
	return blockOf(b.Block, stored.Sums{Cells: reconcile.Coarsen(b.Cells), Stretches: slices.Clone(b.Stretches)})
}

// A summary keeps the blocks of a stream. Those of a posted one are made as it grows, and are stored in
// a log of their own. Those of a query's output are made when they are first asked for, and stay in memory.
type summary struct {
	store *journal.Store
	from  streamSource

	side side[stored.Block, stored.Sums]

	// Whoever has the turn has the rest. log is the side's, once that is open.
	turn turn.Lock
	log  *journal.Log[stored.Block, stored.Sums]
	// sealed has the log's blocks through the place loaded. Nothing is loaded until digests are asked for.
	sealed []block
	loaded uint64
	// open has a cell for each element that has been read since the last block. weight is what reading those took,
	// and stretched what it was when the last stretch began.
	open              block
	weight, stretched int
}

const (
	digestsSuffix = "_digests"
	// A block ends with the entry that brings it to blockWeight, and a stretch likewise. An element weighs 1.
	blockWeight   = 4096
	stretchWeight = 256
	entryWeight   = 16
)

func (s *Service) summaryOf(from streamSource) *summary {
	return &summary{store: s.store, from: from}
}

// advance reads the stream to its end. The caller has the turn.
func (m *summary) advance(ctx context.Context) (err error) {
	if _, kept := m.from.(posted); kept {
		m.log, err = m.side.open(ctx, m.store, m.from.ID()+digestsSuffix, stored.DigestLog)
		if err != nil && !errors.Is(err, journal.ErrFull) && !errors.Is(err, journal.ErrNoPeers) {
			return err
		}
	}
	for last := m.from.Last(); m.open.Through < last; {
		if m.log != nil && m.log.Latest().Head.Through > m.open.After { // another worker has made a block, or an earlier run
			m.begin(m.log.Latest().Head.Through)
			if err := m.from.Refresh(ctx); err != nil {
				return err
			}
			continue
		}
		switch d, err := m.from.next(ctx, m.open.Through); {
		case errors.Is(err, journal.ErrTrimmed):
			m.begin(m.from.Floor())
		case err != nil:
			return err
		default:
			if err := m.take(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *summary) begin(after uint64) {
	m.open, m.weight = block{Block: stored.Block{After: after, Through: after}}, 0
}

func (m *summary) take(ctx context.Context, d *delivery) error {
	if m.weight == 0 || m.weight-m.stretched >= stretchWeight {
		m.open.Stretches = append(m.open.Stretches, stored.Stretch{Block: stored.Block{After: m.open.Through}, First: timestamp.Max, Last: timestamp.Min})
		m.stretched = m.weight
	}
	stretch := &m.open.Stretches[len(m.open.Stretches)-1]
	m.open.Through, stretch.Through, m.weight = d.seq, d.seq, m.weight+entryWeight
	for _, b := range d.batches {
		for _, g := range b.Graphs {
			cell := reconcile.CellOf(g)
			m.open.Cells = append(m.open.Cells, cell)
			stretch.First, stretch.Last = min(stretch.First, cell.First), max(stretch.Last, cell.Last)
		}
		m.weight += len(b.Graphs)
	}
	switch _, kept := m.from.(posted); {
	case m.weight < blockWeight || kept && m.log == nil:
		return nil
	case !kept:
		m.sealed = append(m.sealed, m.open.coarse())
	default:
		pen := m.log.Pen()
		if pen.Before.Head.Through > m.open.After {
			m.begin(m.open.After)
			return nil
		}
		switch _, err := pen.Append(m.open.Block, m.open.coarse().Sums, false); {
		case errors.Is(err, journal.ErrFull):
			return nil // the block grows until there is room
		case errors.Is(err, journal.ErrOvertaken), errors.Is(err, journal.ErrUncertain):
			m.begin(m.open.After)
			return m.log.Refresh(ctx)
		case err != nil:
			return err
		}
	}
	m.begin(d.seq)
	return nil
}

// blocks returns those of all that the stream now holds, in order. The first may begin before its floor.
func (m *summary) blocks(ctx context.Context) ([]block, error) {
	if err := m.turn.Take(ctx); err != nil {
		return nil, err
	}
	defer m.turn.Give()
	err := m.advance(ctx)
	if err == nil && m.log != nil {
		err = readOn(ctx, m.log, &m.loaded, func(e *journal.Entry[stored.Block, stored.Sums]) {
			m.sealed = append(m.sealed, blockOf(e.Head, e.Body))
		})
	}
	for len(m.sealed) > 0 && m.sealed[0].Through <= m.from.Floor() {
		m.sealed = m.sealed[1:]
	}
	before := slices.DeleteFunc(slices.Clone(m.sealed), func(b block) bool { return b.Through > m.open.After }) // another worker may have just made one
	return append(before, m.open.coarse()), err
}

// keepUp makes the blocks that are due, unless somebody else is at it.
func (m *summary) keepUp(ctx context.Context) error {
	if !m.turn.Try() {
		return nil
	}
	defer m.turn.Give()
	return m.advance(ctx)
}

// retain removes the stored blocks of what the stream no longer has.
func (m *summary) retain(ctx context.Context) (err error) {
	floor := m.from.Floor()
	if floor == 0 || m.from.nature().kind != stored.Elements || !m.turn.Try() {
		return nil
	}
	defer m.turn.Give()
	if m.log, err = m.side.open(ctx, m.store, m.from.ID()+digestsSuffix, stored.DigestLog); err != nil {
		return err
	}
	return trim(ctx, m.log, func(l journal.Label[stored.Block]) bool { return l.Head.Through <= floor })
}

// close comes between closing the stream's log, which ends any reading, and deleting it.
func (m *summary) close() {
	if m.turn.Take(context.Background()) == nil {
		m.turn.Give()
	}
}
