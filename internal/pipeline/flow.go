// Package pipeline compiles the boxes of a pipeline, one at a time: their
// expressions, their aggregates, and what is known of the rows between them.
// Which arrow a name stands for is left to the caller.
package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Flow is an arrow, with what the program says about its rows.
type Flow struct {
	*box.Arrow
	// Vars are the variables that boxes may have bound. Open are the inputs whose keys the rows may have too.
	Vars []string
	Open []*Records
	// Stepped is set if a row at t sums up the time before t.
	Stepped bool

	times   []string // the variables that hold the row's timestamp
	moments []string // those that hold some time in the way of a timestamp, such as the start of a window
	numbers []string // those that are known to hold numbers
	warmups []*warmup
}

// QueryFlow returns a new flow for the rows of a query.
func QueryFlow(q *sparql.Query, stepped bool) *Flow {
	f := &Flow{Arrow: &box.Arrow{}, Vars: q.Vars, Stepped: stepped}
	for op, ok := plan.ModifiersOf(q.Body).In.(*sparql.Extend); ok; op, ok = op.In.(*sparql.Extend) {
		f.numbers = having(f.numbers, op.Var, slices.Contains(q.Vars, op.Var) && f.isNumber(op.Expr))
	}
	return f
}

// like returns a flow on another arrow whose rows are f's.
func (f *Flow) like(arrow *box.Arrow) *Flow {
	out := *f
	out.Arrow = arrow
	return &out
}

// with returns f with columns set. Their expressions are over the rows of f, and may use earlier columns.
func (f *Flow) with(columns []sparql.Column) *Flow {
	out := *f
	for _, c := range columns {
		isTime, isMoment, isNumber := out.isTime(c.Expr), out.isMoment(c.Expr), out.isNumber(c.Expr)
		out.Vars = union(out.Vars, []string{c.Var})
		out.times, out.numbers = having(out.times, c.Var, isTime), having(out.numbers, c.Var, isNumber)
		out.moments = having(out.moments, c.Var, isMoment)
	}
	out.moments, out.numbers = slices.DeleteFunc(slices.Clone(out.moments), sparql.Hidden), slices.DeleteFunc(slices.Clone(out.numbers), sparql.Hidden)
	return &out
}

func having(names []string, name string, has bool) []string {
	names = slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
	if has {
		return append(names, name)
	}
	return names
}

// only returns f with just the given variables.
func (f *Flow) only(names []string) *Flow {
	return &Flow{Arrow: f.Arrow, Vars: names, Stepped: f.Stepped, times: plan.Both(f.times, names), moments: plan.Both(f.moments, names), numbers: plan.Both(f.numbers, names)}
}

func union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

func (f *Flow) isTime(e sparql.Expr) bool {
	switch e := e.(type) {
	case *sparql.Variable:
		return slices.Contains(f.times, e.Name)
	case *sparql.Call:
		return e.Name == "TIMESTAMP"
	default:
		return false
	}
}

// KeepAll says that every key of the records may matter, since the rows are shown or compared as they are.
func (f *Flow) KeepAll() {
	for _, records := range f.Open {
		records.all = true
	}
}

func namesOf(vars []*sparql.Variable) []string {
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = v.Name
	}
	return names
}

func columnNames(columns []sparql.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Var
	}
	return names
}
