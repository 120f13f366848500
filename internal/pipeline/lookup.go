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

// A Lookup joins each row with the solutions of a pattern over the static data.
type Lookup struct {
	*box.Arrow
	Query plan.Query
	// Data is for the caller to fill. Before, if set, is called with each row's time, and may change it.
	Data   store.Tee
	Before func(timestamp.Instant)
	// Unmatched counts the rows that found nothing.
	Unmatched int64
	Optional  bool

	context   expr.Context
	solutions *solutions
	// vars are those of the solutions, and then the others that the condition reads. given has the row's values for them.
	vars  []*row.Var
	given []store.ID
	// condition is nil if the pattern has no FILTER. reads gives the variable for each of its columns, or −1.
	condition *snapshot.Evaluator
	reads     []int
	fixed     []store.ID

	key    term.Bytes
	found  [][]store.ID
	shape  *row.Shape
	merger row.Merger
	watch  *watch
}

func (s *scope) lookup(b *sparql.Lookup) {
	q := plan.Query{Query: b.Query, File: s.Compiler.File, Functions: s.Functions}
	l := &Lookup{Arrow: &s.Box.Out, Query: q, Optional: b.Optional, shape: row.NewShape(q.Vars...)}
	l.context = expr.Context{Dict: s.Dict, Scope: s.blankScope()}
	if s.err = q.Check(); s.err != nil {
		return
	}
	if l.solutions, s.err = newSolutions(q, b.Pattern, &l.context); s.err != nil {
		return
	}
	l.Data = store.Tee{l.solutions}
	names := q.Vars
	if b.Condition != nil {
		if names, s.err = l.compileCondition(b.Condition); s.err != nil {
			return
		}
	}
	for _, name := range names {
		s.mention(name)
		l.vars, l.given = append(l.vars, row.NewVar(name)), append(l.given, 0)
	}
	s.checkUnbound(q, b.Pattern)
	l.watch = s.watch(s.Written.Pos, "LOOKUP has found nothing for any row",
		"load static data with --data, and check that shared variables are the same terms in both: text is not a number or an IRI")
	out := *s.in
	out.Vars, s.Lookup = union(out.Vars, q.Vars), l
	s.contexts = append(s.contexts, &l.context)
	s.Include(l)
	s.connect(&out, l)
}

// compileCondition returns the variables of the solutions, and then the others that the condition reads.
func (l *Lookup) compileCondition(condition sparql.Expr) (names []string, err error) {
	filter := &sparql.Filter{In: &sparql.BGP{}, Condition: condition}
	if l.condition, err = snapshot.New(l.Query, filter, nil, &l.context, nil); err != nil {
		return nil, err
	}
	if l.Query.Reads(filter)[0].Any() { // with EXISTS
		l.Data = append(l.Data, l.condition.Source(0))
	}
	columns := l.condition.Columns()
	names = union(l.Query.Vars, slices.DeleteFunc(slices.Sorted(maps.Keys(columns)), sparql.Hidden))
	l.reads, l.fixed = make([]int, len(columns)), make([]store.ID, len(columns))
	for name, column := range columns {
		l.reads[column] = slices.Index(names, name)
	}
	return names, nil
}

// checkUnbound refuses a variable that nothing binds, and doubts one that is used where the row is out of sight.
func (s *scope) checkUnbound(q plan.Query, pattern sparql.Op) {
	for _, u := range q.Unbound() {
		if !u.Elsewhere && !u.Alias {
			s.require(&sparql.Variable{At: sparql.At{Pos: u.Pos}, Name: u.Name})
		}
	}
	for _, u := range (plan.Query{Query: &sparql.Query{Body: &sparql.Project{In: pattern}}}).Unbound() {
		s.Doubts = append(s.Doubts, s.errorAt(u.Pos, "?"+u.Name+" is unbound here, since only a FILTER directly inside LOOKUP sees the row and the whole pattern",
			"move the test there, or compute the value with MAP after the LOOKUP"))
	}
}

// consider notes a solution, with the row's values added, if it agrees with them and passes the condition.
func (l *Lookup) consider(solution []store.ID) {
	for i, id := range solution {
		if id != 0 && l.given[i] != 0 && id != l.given[i] {
			return
		}
	}
	merged := slices.Clone(l.given)
	for i, id := range solution {
		merged[i] = max(merged[i], id)
	}
	if l.condition == nil {
		l.found = append(l.found, merged)
		return
	}
	for column, i := range l.reads {
		if i >= 0 {
			l.fixed[column] = merged[i]
		}
	}
	l.condition.Given(l.fixed, func([]store.ID) { l.found = append(l.found, merged) })
}

// Push implements [box.Sink].
func (l *Lookup) Push(r row.Row) error {
	if l.Before != nil {
		l.Before(r.Time)
	}
	dict, width := l.context.Dict, len(l.shape.Names())
	for i, v := range l.vars {
		l.key = v.In(&r).AppendKey(l.key[:0])
		l.given[i] = dict.Intern(l.key.View())
	}
	l.context.Now, l.found = xsd.DateTime(r.Time.Time()), l.found[:0]
	l.solutions.near(l.given[:width], l.consider)
	slices.SortFunc(l.found, dict.CompareRows)
	if l.watch.note(len(l.found) > 0); len(l.found) == 0 {
		if l.Unmatched++; l.Optional {
			return l.Arrow.Push(r)
		}
	}
	solution := row.Row{Shape: l.shape, Cells: make([]xsd.Value, width), Stamp: r.Stamp}
	for _, ids := range l.found {
		for i, id := range ids[:width] {
			solution.Cells[i] = dict.Value(id)
		}
		if err := l.Arrow.Push(l.merger.Join(&r, &solution)); err != nil {
			return err
		}
	}
	return nil
}
