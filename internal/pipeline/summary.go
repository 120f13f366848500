package pipeline

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
)

// arguments compiles the arguments of aggregates. The function returns their values for a row, valid until its next call.
func (s *scope) arguments(aggregates []sparql.Aggregate) (func(row.Row) []xsd.Value, []*argument) {
	watched := make([]*argument, len(aggregates))
	exprs, values := make([]*expr.Expr, len(aggregates)), make([]xsd.Value, len(aggregates))
	for i, a := range aggregates {
		if watched[i] = s.argument(a); a.Arg != nil {
			exprs[i] = s.compile(a.Arg)
		} else if a.Distinct {
			s.in.KeepAll()
		}
	}
	return func(r row.Row) []xsd.Value {
		context := s.at(r)
		for i, e := range exprs {
			switch {
			case e != nil:
				values[i] = e.Value(context)
				watched[i].note(values[i])
			case aggregates[i].Distinct:
				values[i] = whole(r)
			default:
				values[i] = xsd.Boolean(true)
			}
		}
		return values
	}, watched
}

// whole returns a value that two rows share just if they have the same bindings.
func whole(r row.Row) xsd.Value {
	var parts []string
	for i, name := range r.Shape.Names() {
		if !r.Cells[i].IsZero() && !sparql.Hidden(name) {
			parts = append(parts, name+"="+r.Cells[i].Key().String())
		}
	}
	slices.Sort(parts)
	return xsd.String(strings.Join(parts, " "))
}

// results makes a scope read the hidden variables of aggregates from values.
func (s *scope) results(aggregates []sparql.Aggregate, values []xsd.Value) {
	outer := s.own
	s.own = func(e sparql.Expr) func() xsd.Value {
		if v, ok := e.(*sparql.Variable); ok {
			if i := slices.IndexFunc(aggregates, func(a sparql.Aggregate) bool { return a.Var == v.Name }); i >= 0 {
				return func() xsd.Value { return values[i] }
			}
		}
		if outer == nil {
			return nil
		}
		return outer(e)
	}
}

// A summary is what the folds of one box share.
type summary struct {
	box       *box.Box
	arguments func(row.Row) []xsd.Value
	create    []func() aggregate.Growing
	empty     []*watch // for each AVG
	results   []xsd.Value
	extend    func(row.Row) row.Row
}

// folds compiles a summary of the rows of s, whose columns extend the rows of base.
func (s *scope) folds(written sparql.Summary, base *scope) func() box.Fold {
	sum := s.summary(written, base)
	return func() box.Fold { return &fold{summary: sum, aggregates: make([]aggregate.Growing, len(sum.create))} }
}

func (s *scope) summary(written sparql.Summary, base *scope) *summary {
	arguments, watched := s.arguments(written.Aggregates)
	s.aggregates += len(written.Aggregates)
	sum := &summary{box: s.Box, arguments: arguments, results: make([]xsd.Value, len(written.Aggregates))}
	for i, a := range written.Aggregates {
		if a.Name == "STDDEV" || a.Name == "VARIANCE" {
			base.warmUp(func() *xsd.Value { return &sum.results[i] }, &watched[i].valued)
		}
		s.keepsText = s.keepsText || aggregate.Keeps(a, false) && s.hasText(a.Arg)
		var empty *watch
		if a.Name == "AVG" {
			empty = s.watch(a.Pos, "AVG had no values in some window, and SPARQL defines that average as 0", "to get no row instead, put FILTER (BOUND(…)) before the box")
		}
		sum.create, sum.empty = append(sum.create, aggregate.NewGrowing(a)), append(sum.empty, empty)
	}
	for _, c := range written.Columns {
		if slices.Contains(base.in.Vars, c.Var) {
			s.fail(c.Pos, "?"+c.Var+" is already in the result, so AS cannot bind it", "choose a new name")
		}
	}
	base.results(written.Aggregates, sum.results)
	sum.extend = base.extender(written.Columns)
	base.in = base.in.withResults(written.Aggregates, s.in)
	return sum
}

type fold struct {
	*summary
	aggregates []aggregate.Growing // each nil until it has a value
	kept       int
}

func (f *fold) Add(r row.Row) error {
	kept := 0
	for i, v := range f.arguments(r) {
		if v.IsZero() {
			continue
		}
		if f.aggregates[i] == nil {
			f.aggregates[i] = f.create[i]()
		}
		kept += f.aggregates[i].Append(v)
	}
	f.kept += kept
	return f.box.Hold(kept)
}

func (f *fold) Finish(base row.Row) row.Row {
	f.box.Release(f.kept)
	for i, a := range f.aggregates {
		if a == nil {
			if a = f.create[i](); f.empty[i] != nil {
				f.empty[i].note(false)
			}
		}
		f.results[i] = a.Result()
	}
	return f.extend(base)
}
