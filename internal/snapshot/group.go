package snapshot

import (
	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
)

type aggregator struct {
	column int
	arg    *expr.Expr // nil in COUNT(*)
	start  func() aggregate.Accumulator
}

func (e *Evaluator) group(op *sparql.Group) solver {
	in, keys := e.compile(op.In), e.columnsOf(op.Keys)
	aggregators := make([]aggregator, len(op.Aggregates))
	for i, a := range op.Aggregates {
		if a.Arg = plan.Argument(op, a); a.Arg != nil {
			aggregators[i].arg = e.expression(a.Arg)
		}
		aggregators[i].column, aggregators[i].start = e.column(a.Var), aggregate.New(a, e.dict)
	}
	return func(s scope) (rows []row) {
		for _, members := range e.partition(e.inOrder(in(s)), keys) {
			e.made(s.fixed)
			result := append(row{}, s.fixed...)
			for _, column := range keys {
				result[column] = members[0][column]
			}
			for _, a := range aggregators {
				result[a.column] = e.aggregate(a, s, members)
			}
			rows = append(rows, result)
		}
		return rows
	}
}

// partition groups rows by some columns. With no columns there is one group, even of no rows.
func (e *Evaluator) partition(rows []row, keys []int) [][]row {
	if len(keys) == 0 {
		return [][]row{rows}
	}
	var groups [][]row
	seen, key := store.NewBag(len(keys)), make(row, len(keys))
	for _, r := range rows {
		e.meter.Tick()
		at, count := seen.Add(pick(key, r, keys), 1)
		if count == 1 {
			groups = append(groups, nil)
		}
		groups[at-1] = append(groups[at-1], r)
	}
	return groups
}

func (e *Evaluator) aggregate(a aggregator, s scope, members []row) store.ID {
	accumulator := a.start()
	for _, r := range members {
		var id store.ID
		if a.arg != nil {
			e.context.NextSolution()
			id = a.arg.ID(e.at(s, r))
		}
		accumulator.Add(id, 1)
	}
	return e.dict.Intern(accumulator.Result().Key())
}
