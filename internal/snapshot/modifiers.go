package snapshot

import (
	"slices"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// modifiers evaluates a query or subquery. Solutions that tie under ORDER BY
// are ordered by their projected terms, so the answer never depends on history.
func (e *Evaluator) modifiers(m plan.Modifiers) solver {
	in, columns := e.compile(m.In), e.columnsOf(m.Vars)
	keys := make([]*expr.Expr, len(m.Keys))
	for i, key := range m.Keys {
		keys[i] = e.expression(key.Expr)
	}
	return func(s scope) []row {
		inner := scope{s.dataset, s.graph, make(row, len(s.fixed))}
		for _, column := range columns {
			inner.fixed[column] = s.fixed[column]
		}
		var ranked []row // the projected terms, then the keys
		for _, r := range e.inOrder(in(inner)) {
			e.made(r)
			entry := pick(make(row, len(columns), len(columns)+len(keys)), r, columns)
			e.context.NextSolution()
			for _, key := range keys {
				entry = append(entry, key.ID(e.at(inner, r)))
			}
			ranked = append(ranked, entry)
		}
		ranked = e.arrange(ranked, m)
		for i, entry := range ranked {
			e.meter.Tick()
			ranked[i] = append(row{}, s.fixed...)
			for j, column := range columns {
				ranked[i][column] = entry[j]
			}
		}
		return ranked
	}
}

func (e *Evaluator) arrange(ranked []row, m plan.Modifiers) []row {
	width := len(m.Vars)
	slices.SortFunc(ranked, func(a, b row) int {
		e.meter.Tick()
		for i, key := range m.Keys {
			if order := e.dict.CompareKeys(a[width+i], b[width+i], key.Descending); order != 0 {
				return order
			}
		}
		return e.dict.CompareRows(a[:width], b[:width])
	})
	if m.Distinct {
		seen := store.NewBag(width)
		ranked = slices.DeleteFunc(ranked, func(r row) bool {
			_, count := seen.Add(r[:width], 1)
			return count > 1
		})
	}
	ranked = ranked[min(m.Offset, int64(len(ranked))):]
	if m.Limit >= 0 {
		ranked = ranked[:min(m.Limit, int64(len(ranked)))]
	}
	return ranked
}
