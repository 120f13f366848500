package incremental

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// top keeps its input sorted, and reads the answer off its start.
type top struct {
	node *plan.Top
	dict *store.Dict
	keys []int // the column of each sort key; the projected columns come first

	pending, rows *store.Bag
	ranking       ranking
	ranks         []uint64 // by place: a summary of what is compared first, which settles most comparisons
	answer        store.Rows

	// If out is not nil, it gets the difference between successive answers.
	out            sink
	emitted, fresh *store.Bag
}

func (c *circuit) top(n *plan.Top, columns []string, out sink) *top {
	t := &top{node: n, dict: c.dict, answer: store.Rows{Width: len(n.Vars)}}
	in := n.Reads()
	for _, key := range n.Keys {
		t.keys = append(t.keys, slices.Index(in, key.Var))
	}
	t.pending, t.rows, t.ranking.compare = store.NewBag(len(in)), store.NewBag(len(in)), t.compare
	t.emitted, t.fresh = store.NewBag(len(n.Vars)), store.NewBag(len(n.Vars))
	c.dict.Meter.TrackBags(t.pending, t.rows, t.emitted, t.fresh)
	c.dict.Meter.Track(func() int64 { return store.SliceBytes(t.ranks)*3/2 + t.answer.Bytes() }) // with the ranking
	if out != nil {
		t.out = rearranged(n.Vars, columns, out)
	}
	c.build(n.In, in, func(row []store.ID, weight int64) { t.pending.Add(row, weight) })
	c.stores(t.rows.Len)
	c.onFlush(t.flush)
	return t
}

func (t *top) compare(a, b store.Place) int {
	if t.dict.Meter.Tick(); t.ranks[a] != t.ranks[b] {
		return cmp.Compare(t.ranks[a], t.ranks[b])
	}
	x, y := t.rows.Row(a), t.rows.Row(b)
	for i, column := range t.keys {
		if order := t.dict.CompareKeys(x[column], y[column], t.node.Keys[i].Descending); order != 0 {
			return order
		}
	}
	return t.dict.CompareRows(x, y)
}

func (t *top) rank(at store.Place, row []store.ID) {
	t.ranks = append(t.ranks, make([]uint64, max(0, int(at)+1-len(t.ranks)))...)
	switch {
	case len(t.keys) > 0 && t.node.Keys[0].Descending:
		t.ranks[at] = ^t.dict.Value(row[t.keys[0]]).Rank()
	case len(t.keys) > 0:
		t.ranks[at] = t.dict.Value(row[t.keys[0]]).Rank()
	case len(row) > 0:
		t.ranks[at] = t.dict.Value(row[0]).Rank()
	}
}

func (t *top) flush() {
	if t.pending.Len() == 0 {
		return
	}
	// Where most rows change, as in a tumbling window, one sort beats finding each row's place.
	resort := t.pending.Len() > t.rows.Len()
	for row, weight := range t.pending.All() {
		t.dict.Meter.Tick()
		at, count := t.rows.Add(row, weight)
		presence := store.Presence(count, weight)
		if presence > 0 {
			t.rank(at, row)
		}
		switch {
		case resort:
		case presence > 0:
			t.ranking.insert(at)
		case presence < 0:
			t.ranking.remove(at)
		}
	}
	if resort {
		t.ranking.reset(t.rows.Places())
	}
	t.pending.Clear()
	t.slice()
	if t.out != nil {
		t.fresh.Clear()
		t.fresh.AddRows(&t.answer)
		store.Diff(t.emitted, t.fresh, t.out)
		t.emitted, t.fresh = t.fresh, t.emitted
	}
}

func (t *top) slice() {
	t.answer.Clear()
	t.fresh.Clear()
	skip, limit := t.node.Offset, t.node.Limit
	for at := range t.ranking.all() {
		t.dict.Meter.Tick()
		row, copies := t.rows.Row(at)[:t.answer.Width], t.rows.Count(at)
		if t.node.Distinct {
			_, count := t.fresh.Add(row, 1)
			copies = max(0, 2-count)
		}
		skipped := min(skip, copies)
		skip, copies = skip-skipped, copies-skipped
		if limit >= 0 && int64(t.answer.Len)+copies >= limit {
			t.dict.Expand(&t.answer, row, limit-int64(t.answer.Len))
			return
		}
		t.dict.Expand(&t.answer, row, copies)
	}
}
