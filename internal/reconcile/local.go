package reconcile

import (
	"context"
	"sync"

	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/timestamp"
)

// A Local is a side whose stream is at hand. It reads that once for its digests, and again if any content is wanted.
type Local struct {
	Graphs Graphs

	mu    sync.Mutex
	table *Table
}

func (l *Local) tableBy(ctx context.Context, by string) (*Table, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.table == nil || l.table.by != by {
		table := NewTable(by)
		if err := table.Add(l.Graphs, func(int64) error { return ctx.Err() }); err != nil {
			return nil, err
		}
		l.table = table
	}
	return l.table, nil
}

// Ask implements [Side]. The bytes are those that a server would send.
func (l *Local) Ask(ctx context.Context, c Constraint) (*Answer, int64, error) {
	table, err := l.tableBy(ctx, c.By)
	if err != nil {
		return nil, 0, err
	}
	answer, err := table.Answer(c)
	if err != nil {
		return nil, 0, err
	}
	text, err := answer.MarshalJSON()
	return answer, int64(len(text)), err
}

// Fetch implements [Side].
func (l *Local) Fetch(ctx context.Context, instants []timestamp.Instant, each func(Item)) (Cost, error) {
	c := Constraint{instants: instants}
	return Cost{}, l.Graphs(func(g stream.Graph) error {
		if c.Touches(g.At(), g.At()) {
			eachItem(g, each)
		}
		return ctx.Err()
	})
}
