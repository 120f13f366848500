package snapshot

import (
	"iter"
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// merge returns the union of two solutions, or nil if they are not compatible.
func merge(a, b row) row {
	for i, id := range a {
		if id != 0 && b[i] != 0 && id != b[i] {
			return nil
		}
	}
	merged := make(row, len(a))
	for i := range a {
		merged[i] = max(a[i], b[i])
	}
	return merged
}

// candidates returns a function that yields at least the rows of right that are compatible with a row of left.
func (e *Evaluator) candidates(left, right []row) func(row) iter.Seq[row] {
	var keys []int
	if len(left) > 0 {
		for column := range left[0] {
			unbound := func(r row) bool { return r[column] == 0 }
			if !slices.ContainsFunc(right, unbound) && !slices.ContainsFunc(left, unbound) {
				keys = append(keys, column)
			}
		}
	}
	// The last column of the index is a position in right.
	index, entry := store.NewKeyed(len(keys)+1, len(keys)), make(row, len(keys)+1)
	for i, r := range right {
		e.meter.Tick()
		entry[len(keys)] = store.ID(i)
		index.Add(pick(entry, r, keys), 1)
	}
	return func(l row) iter.Seq[row] {
		return func(yield func(row) bool) {
			at := index.First(pick(entry, l, keys)[:len(keys)])
			for at != 0 && yield(right[index.Row(at)[len(keys)]]) {
				at = index.Next(at)
			}
		}
	}
}

// partners returns, for the solutions of a left side, the extender by op.
func (e *Evaluator) partners(op sparql.Op) func(s scope, left []row) extender {
	if extend := e.extender(op); extend != nil {
		return func(scope, []row) extender { return extend }
	}
	right := e.compile(op)
	return func(s scope, left []row) extender {
		if len(left) == 0 {
			return nil
		}
		near := e.candidates(left, right(s))
		return func(_ scope, l row, rows []row) []row {
			for r := range near(l) {
				e.meter.Tick()
				if merged := merge(l, r); merged != nil {
					e.made(merged)
					rows = append(rows, merged)
				}
			}
			return rows
		}
	}
}

func (e *Evaluator) join(op *sparql.Join) solver {
	left, partners := e.compile(op.Left), e.partners(op.Right)
	return func(s scope) (rows []row) {
		lefts := left(s)
		extend := partners(s, lefts)
		for _, l := range lefts {
			rows = extend(s, l, rows)
		}
		return rows
	}
}

func (e *Evaluator) leftJoin(op *sparql.LeftJoin) solver {
	left, partners, keep := e.compile(op.Left), e.partners(op.Right), e.keeper(op.Condition)
	return func(s scope) (rows []row) {
		lefts := left(s)
		extend := partners(s, lefts)
		for _, l := range lefts {
			before := e.meter.Scratch
			matches := keep(s, extend(s, l, nil))
			if e.meter.Scratch = before + int64(len(matches))*rowBytes(len(l)); len(matches) > 0 {
				rows = append(rows, matches...)
			} else {
				rows = append(rows, l)
			}
		}
		return rows
	}
}

func (e *Evaluator) minus(op *sparql.Minus) solver {
	left, right := e.compile(op.Left), e.compile(op.Right)
	return func(s scope) []row {
		lefts := left(s)
		near := e.candidates(lefts, right(s))
		return slices.DeleteFunc(lefts, func(l row) bool {
			for r := range near(l) {
				if e.meter.Tick(); overlap(l, r, s.fixed) && merge(l, r) != nil {
					return true
				}
			}
			return false
		})
	}
}

// overlap reports whether two solutions bind a common variable. One with a fixed value is no longer a variable.
func overlap(a, b, fixed row) bool {
	for i := range a {
		if a[i] != 0 && b[i] != 0 && fixed[i] == 0 {
			return true
		}
	}
	return false
}
