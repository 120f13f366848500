package reconcile

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/rdfstream/rsp/internal/stream"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// A Table answers constraints on one attribute from memory. It has no element's content.
type Table struct {
	by   string
	rows []*tableRow // by value, and then by time
	// Size estimates its memory.
	Size int64
}

type tableRow struct {
	value key
	Item
	sum Sum
}

// Graphs passes a stream to yield, until that fails.
type Graphs func(yield func(stream.Graph) error) error

// NewTable reads a stream. After each graph it calls check, which may be nil, with the size so far.
func NewTable(by string, graphs Graphs, check func(size int64) error) (*Table, error) {
	t, predicates, seen := &Table{by: by}, map[term.Key]term.Key{}, valueType(0)
	err := graphs(func(g stream.Graph) (err error) {
		Items(g, func(item Item) {
			row := &tableRow{sum: item.Sum()}
			if by != ByTime && err == nil {
				if row.value, err = keyOf(item.Element, by); row.value != "" && cmp.Or(seen, row.value.valueType()) != row.value.valueType() {
					err = mixed(by)
				}
				seen = cmp.Or(seen, row.value.valueType())
			}
			if predicates[item.Predicate] == "" {
				own := term.Key(strings.Clone(string(item.Predicate)))
				predicates[own] = own
			}
			item.Name, item.Predicate, item.Element = term.Key(strings.Clone(string(item.Name))), predicates[item.Predicate], nil
			const overhead = 176
			row.Item, t.Size, t.rows = item, t.Size+overhead+int64(len(item.Name)+len(row.value)), append(t.rows, row)
		})
		if err == nil && check != nil {
			err = check(t.Size)
		}
		return err
	})
	slices.SortFunc(t.rows, func(a, b *tableRow) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.At, b.At)) })
	return t, err
}

// By returns its attribute.
func (t *Table) By() string { return t.by }

// Answer takes a constraint on the table's attribute.
func (t *Table) Answer(c Constraint) (*Answer, error) {
	rows := t.rows
	if len(rows) > 0 {
		has, takes := rows[len(rows)-1].value.valueType(), c.function.takes()
		if has != 0 && takes != 0 && takes != times && takes != has {
			return nil, misfit(c.function, c.By, has)
		}
		if bound := cmp.Or(c.lo, c.hi); has != 0 && bound != "" && bound.valueType() != has {
			return nil, mixed(c.By)
		}
	}
	between := func(from, to func(*tableRow) bool) {
		rows = rows[sort.Search(len(rows), func(i int) bool { return from(rows[i]) }):]
		rows = rows[:sort.Search(len(rows), func(i int) bool { return to(rows[i]) })]
	}
	between(
		func(r *tableRow) bool { return r.value >= c.lo && (c.scope != present || r.value != "") },
		func(r *tableRow) bool { return c.hi != "" && r.value >= c.hi || c.scope == absent && r.value != "" },
	)
	if len(rows) > 0 && rows[0].value == rows[len(rows)-1].value {
		between(func(r *tableRow) bool { return r.At >= c.from }, func(r *tableRow) bool { return r.At >= c.until })
	}
	tally := NewTally(c)
	for _, r := range rows {
		if c.Touches(r.At, r.At) {
			tally.add(&r.Item, r.value, r.sum)
		}
	}
	return tally.Answer()
}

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
		table, err := NewTable(by, l.Graphs, func(int64) error { return ctx.Err() })
		if err != nil {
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
		if c.Touches(At(g), At(g)) {
			Items(g, each)
		}
		return ctx.Err()
	})
}
