package pipeline

import (
	"maps"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/snapshot"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// A Lookup matches a pattern against the static data for each row, with the row's values put in.
type Lookup struct {
	*box.Arrow
	Query plan.Query
	// Data is for the caller to fill. Before, if set, is called with each row's time, and may change it.
	Data   *store.Dataset
	Before func(timestamp.Instant)
	// Unmatched counts the rows that found nothing.
	Unmatched int64
	Optional  bool

	dict      *store.Dict
	context   expr.Context
	evaluator *snapshot.Evaluator
	given     map[int]*row.Var // by column
	fixed     []store.ID
	key       term.Bytes
	found     [][]store.ID
	shape     *row.Shape
	merger    row.Merger
	watch     *watch
}

func (s *scope) lookup(b *sparql.Lookup) {
	q := plan.Query{Query: b.Query, File: s.Compiler.File, Functions: s.Functions}
	l := &Lookup{Arrow: &s.Box.Out, Query: q, Optional: b.Optional, dict: s.Dict, shape: row.NewShape(q.Vars...), given: map[int]*row.Var{}}
	l.context = expr.Context{Dict: s.Dict, Scope: s.blankScope()}
	if s.err = q.Check(); s.err != nil {
		return
	}
	// Without the projection, a FILTER in the pattern sees the row's other variables too.
	if l.evaluator, s.err = snapshot.New(q, q.Body.(*sparql.Project).In, q.Vars, &l.context, nil); s.err != nil {
		return
	}
	columns := l.evaluator.Columns()
	for _, name := range slices.Sorted(maps.Keys(columns)) {
		if s.mention(name); !sparql.Hidden(name) {
			l.given[columns[name]] = row.NewVar(name)
		}
	}
	for _, u := range q.Unbound() {
		if !u.Elsewhere && !u.Alias {
			s.require(&sparql.Variable{At: sparql.At{Pos: u.Pos}, Name: u.Name})
		}
	}
	l.Data, l.fixed = l.evaluator.Source(0), make([]store.ID, len(columns))
	l.watch = s.watch(s.Written.Pos, "LOOKUP has found nothing for any row",
		"load static data with --data, and check that shared variables are the same terms in both: text is not a number or an IRI")
	out := *s.in
	out.Vars, s.Lookup = union(out.Vars, q.Vars), l
	s.connect(&out, l)
}

// Push implements [box.Sink].
func (l *Lookup) Push(r row.Row) error {
	if l.Before != nil {
		l.Before(r.Time)
	}
	for column, v := range l.given {
		l.key = v.In(&r).AppendKey(l.key[:0])
		l.fixed[column] = l.dict.Intern(l.key.View())
	}
	l.context.Now, l.found = xsd.DateTime(r.Time.Time()), l.found[:0]
	l.evaluator.Given(l.fixed, func(ids []store.ID) { l.found = append(l.found, slices.Clone(ids)) })
	slices.SortFunc(l.found, l.dict.CompareRows)
	if l.watch.note(len(l.found) > 0); len(l.found) == 0 {
		if l.Unmatched++; l.Optional {
			return l.Arrow.Push(r)
		}
	}
	solution := row.Row{Shape: l.shape, Cells: make([]xsd.Value, len(l.shape.Names())), Stamp: r.Stamp}
	for _, ids := range l.found {
		for i, id := range ids {
			solution.Cells[i] = l.dict.Value(id)
		}
		if !l.merger.Compatible(&r, &solution) {
			continue
		}
		if err := l.Arrow.Push(l.merger.Join(&r, &solution)); err != nil {
			return err
		}
	}
	return nil
}
