package incremental

import (
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

// The operators of this file ask their input for more columns than they pass on, and put those last.

func (c *circuit) filter(n *plan.Filter, columns []string, out sink) {
	wide := plan.With(columns, plan.ExprVars(n.Condition)...)
	holds := c.test(n.Condition, wide)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		if holds(row, weight) {
			out(row[:len(columns)], weight)
		}
	})
}

// A test reports whether a condition holds for a row. An error is counted if the weight is positive.
type test func(row []store.ID, weight int64) bool

func (c *circuit) test(e sparql.Expr, columns []string) test {
	condition, outcomes, context := c.compile(e, columns), observe(&c.filters, e), c.context
	return func(row []store.ID, weight int64) bool {
		context.Row = row
		holds, ok := condition.Test(context)
		outcomes.note(ok, weight)
		return holds && ok
	}
}

// extend holds each value that it computes, once for each copy of the row.
func (c *circuit) extend(n *plan.Extend, columns []string, out sink) {
	wide := plan.With(columns, plan.ExprVars(n.Expr)...)
	value, target := c.compile(n.Expr, wide), slices.Index(columns, n.Var)
	if target < 0 {
		c.build(n.In, columns, out)
		return
	}
	buffer, outcomes := make([]store.ID, len(columns)), observe(&c.computed, n.Expr)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		c.context.Row = row
		copy(buffer, row)
		buffer[target] = value.ID(c.context)
		if outcomes.note(buffer[target] != 0, weight); weight > 0 {
			c.dict.Hold(buffer[target], weight)
		} else {
			c.releases = append(c.releases, release{buffer[target], weight})
		}
		out(buffer, weight)
	})
}

func (c *circuit) distinct(n *plan.Distinct, columns []string, out sink) {
	if arms := plan.SortedArms(n); arms != nil {
		c.star(arms, columns, out)
		return
	}
	wide := plan.With(columns, n.Vars...)
	seen, repeated := store.NewBag(len(wide)), c.observeRepeats(n)
	c.stores(seen.Len)
	c.dict.Meter.TrackBags(seen)
	c.build(n.In, wide, func(row []store.ID, weight int64) {
		_, count := seen.Add(row, weight)
		if change := store.Presence(count, weight); change != 0 {
			out(row[:len(columns)], change)
		} else {
			*repeated = true
		}
	})
}
