package snapshot

import (
	"slices"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/sparql"
)

func (e *Evaluator) expression(source sparql.Expr) *expr.Expr {
	s := e.query.Scope(e.column)
	s.Exists = e.exists
	sparql.WalkExpr(source, func(part sparql.Expr) {
		call, ok := part.(*sparql.Call)
		e.mints = e.mints || ok && call.Name == "BNODE"
	})
	compiled, err := expr.Compile(source, s)
	if e.err == nil {
		e.err = err
	}
	return compiled
}

// inOrder sorts rows if blank nodes may be minted for them, so that no label depends on the order in which the data came.
func (e *Evaluator) inOrder(rows []row) []row {
	if e.mints {
		slices.SortFunc(rows, e.dict.CompareRows)
	}
	return rows
}

func (e *Evaluator) failed(source sparql.Expr) {
	if e.Failed != nil {
		e.Failed(source)
	}
}

func (e *Evaluator) exists(exists *sparql.Exists) (func(*expr.Context) bool, error) {
	pattern := e.compile(exists.Pattern)
	return func(c *expr.Context) bool {
		s, r, before := e.current, c.Row, e.meter.Scratch
		found := len(pattern(scope{s.dataset, s.graph, r})) > 0
		e.meter.Scratch = before
		e.at(s, r)
		return found
	}, nil
}

// at returns the context in which to evaluate an expression for a solution.
func (e *Evaluator) at(s scope, r row) *expr.Context {
	e.meter.Tick()
	e.current, e.context.Row = s, r
	return e.context
}

// keeper returns a function that deletes the rows that fail a condition, which may be nil.
func (e *Evaluator) keeper(condition sparql.Expr) func(scope, []row) []row {
	if condition == nil {
		return func(_ scope, rows []row) []row { return rows }
	}
	test := e.expression(condition)
	return func(s scope, rows []row) []row {
		return slices.DeleteFunc(rows, func(r row) bool {
			e.context.NextSolution()
			holds, ok := test.Test(e.at(s, r))
			if !ok {
				e.failed(condition)
			}
			return !holds || !ok
		})
	}
}

func (e *Evaluator) filter(op *sparql.Filter) solver {
	in, keep := e.compile(op.In), e.keeper(op.Condition)
	return func(s scope) []row { return keep(s, in(s)) }
}

// extend evaluates a run of Extends solution by solution, so that BNODE("x") is one node in each.
func (e *Evaluator) extend(op *sparql.Extend) solver {
	var targets []slot
	var values []*expr.Expr
	var sources []sparql.Expr
	var below sparql.Op
	for ok := true; ok; op, ok = below.(*sparql.Extend) {
		targets, values, below = append(targets, slot{column: e.column(op.Var)}), append(values, e.expression(op.Expr)), op.In
		sources = append(sources, op.Expr)
	}
	in := e.compile(below)
	return func(s scope) (rows []row) {
		for _, r := range e.inOrder(in(s)) {
			e.made(r)
			e.context.NextSolution()
			one := []row{r}
			for i := len(values) - 1; i >= 0 && len(one) > 0; i-- {
				if id := values[i].ID(e.at(s, one[0])); id != 0 {
					one = targets[i].bind(one[:0], one[0], id)
				} else {
					e.failed(sources[i])
				}
			}
			rows = append(rows, one...)
		}
		return rows
	}
}
