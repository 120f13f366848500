package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// The operators of this file ask their input for more columns than they pass on, and put those last.

func (c *circuit) filter(n *plan.Filter, columns []string, out sink) {
	wide := plan.With(columns, plan.ExprVars(n.Condition)...)
	condition, outcomes := c.compile(n.Condition, wide), c.observeFilter(n.Condition)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		c.context.Row = row
		holds, ok := condition.Test(c.context)
		outcomes.note(ok)
		if holds && ok {
			out(row[:len(columns)], weight)
		}
	})
}

// extend holds each value that it computes, once for each copy of the row.
func (c *circuit) extend(n *plan.Extend, columns []string, out sink) {
	wide := plan.With(columns, plan.ExprVars(n.Expr)...)
	value, target := c.compile(n.Expr, wide), slices.Index(columns, n.Var)
	if target < 0 {
		c.build(n.In, columns, out)
		return
	}
	buffer := make([]store.ID, len(columns))
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		c.context.Row = row
		copy(buffer, row)
		buffer[target] = value.ID(c.context)
		c.dict.Hold(buffer[target], weight)
		out(buffer, weight)
	})
}

func (c *circuit) distinct(n *plan.Distinct, columns []string, out sink) {
	wide := plan.With(columns, n.Vars...)
	seen, repeated := store.NewBag(len(wide)), c.observeRepeats(n)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		_, count := seen.Add(row, weight)
		if change := store.Presence(count, weight); change != 0 {
			out(row[:len(columns)], change)
		} else {
			*repeated = true
		}
	})
}
