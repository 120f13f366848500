// Package snapshot evaluates the SPARQL algebra over whole datasets, operator
// by operator as the specification defines it. It is the definition of an
// answer: the incremental evaluator must agree with it, and calls it for the
// subtrees that have no cheap change.
package snapshot

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A row has a column for every variable of the query. Rows are never changed once returned.
type row = []store.ID

// A scope is where a pattern is matched.
type scope struct {
	dataset *store.Dataset
	graph   *store.Graph
	// fixed holds the values that enclosing EXISTS put in for variables. Every solution extends it.
	fixed row
}

type solver func(scope) []row

// An Evaluator answers one operator of a query over datasets that it keeps.
type Evaluator struct {
	// Failed, if set, is told each time that a condition or a computed value is an error.
	Failed func(sparql.Expr)

	meter   *store.Meter
	query   plan.Query
	dict    *store.Dict
	context *expr.Context
	tables  map[*sparql.Values]*store.Bag

	sources []*store.Dataset
	columns map[string]int
	solve   solver
	out     []int
	current scope // of the expression being evaluated
	err     error // the first met in compiling

	closures closures
	mints    bool // some expression calls BNODE
}

// New compiles op, whose answers will have the columns vars. The rows of tables
// stand in for those of their keys, and are read at each evaluation.
func New(q plan.Query, op sparql.Op, vars []string, context *expr.Context, tables map[*sparql.Values]*store.Bag) (*Evaluator, error) {
	e := &Evaluator{meter: &context.Dict.Meter, query: q, dict: context.Dict, context: context, tables: tables, columns: map[string]int{}}
	for range len(q.Windows) + 1 {
		e.sources = append(e.sources, store.NewDataset())
		e.meter.Track(e.sources[len(e.sources)-1].Bytes)
	}
	e.solve, e.out = e.compile(op), e.columnsOf(vars)
	return e, e.err
}

// Source returns the dataset that a source's patterns read, for the caller to fill.
func (e *Evaluator) Source(source int) *store.Dataset { return e.sources[source] }

// Evaluate calls each for the solutions, in order if op is a query. Computed terms are not held.
func (e *Evaluator) Evaluate(each func(row []store.ID)) { e.Given(make(row, len(e.columns)), each) }

// Columns returns the column of each variable, hidden ones included, in the rows that [Evaluator.Given] takes.
func (e *Evaluator) Columns() map[string]int { return e.columns }

// Given is [Evaluator.Evaluate] with values put in for some variables, as EXISTS puts them in.
func (e *Evaluator) Given(fixed []store.ID, each func(row []store.ID)) {
	out, before := make(row, len(e.out)), e.meter.Scratch
	for _, r := range e.solve(scope{e.sources[0], e.sources[0].Default, fixed}) {
		e.meter.Tick()
		each(pick(out, r, e.out))
	}
	e.meter.Scratch = before
}

func pick(into, from row, columns []int) row {
	for i, column := range columns {
		into[i] = from[column]
	}
	return into
}

func (e *Evaluator) column(name string) int {
	column, ok := e.columns[name]
	if !ok {
		column = len(e.columns)
		e.columns[name] = column
	}
	return column
}

func (e *Evaluator) columnsOf(vars []string) []int {
	columns := make([]int, len(vars))
	for i, name := range vars {
		columns[i] = e.column(name)
	}
	return columns
}

// A slot is a compiled [bgp.Node]: a term, or else a column.
type slot struct {
	id     store.ID
	column int
}

func (e *Evaluator) slot(n bgp.Node) slot {
	if n.IsVar() {
		return slot{column: e.column(n.Var)}
	}
	return slot{id: e.dict.Constant(term.Encode(n.Term))}
}

func (s slot) in(r row) store.ID {
	if s.id != 0 {
		return s.id
	}
	return r[s.column]
}

// bind appends to rows the extension of r in which s has the value id, if there is one.
func (s slot) bind(rows []row, r row, id store.ID) []row {
	switch s.in(r) {
	case id:
		return append(rows, r)
	case 0:
		r = slices.Clone(r)
		r[s.column] = id
		return append(rows, r)
	default:
		return rows
	}
}

func (e *Evaluator) operator(op sparql.Op) solver {
	if extend := e.extender(op); extend != nil {
		return func(s scope) []row { return extend(s, s.fixed, nil) }
	}
	switch op := op.(type) {
	case *sparql.Join:
		return e.join(op)
	case *sparql.LeftJoin:
		return e.leftJoin(op)
	case *sparql.Minus:
		return e.minus(op)
	case *sparql.Union:
		left, right := e.compile(op.Left), e.compile(op.Right)
		return func(s scope) []row { return append(left(s), right(s)...) }
	case *sparql.Filter:
		return e.filter(op)
	case *sparql.Extend:
		return e.extend(op)
	case *sparql.Graph:
		return e.graph(op)
	case *sparql.InWindow:
		return e.window(op)
	case *sparql.Values:
		return e.values(op)
	case *sparql.Group:
		return e.group(op)
	case *sparql.Slice, *sparql.Distinct, *sparql.Project:
		return e.modifiers(plan.ModifiersOf(op))
	default:
		panic(fmt.Sprintf("snapshot: no evaluation for %T", op))
	}
}
