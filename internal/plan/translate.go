package plan

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/rdf"
)

// A Query is a statement with what it takes to compile its expressions.
type Query struct {
	*sparql.Query
	File      string
	Functions map[string]expr.Function
}

// Scope returns the scope of an expression over rows with the given columns.
func (q Query) Scope(column func(string) int) expr.Scope {
	return expr.Scope{File: q.File, Base: q.Base, Functions: q.Functions, Column: column}
}

// Sources returns the sources that WINDOW name stands for.
func (q Query) Sources(name bgp.Node) []int {
	var sources []int
	for i, w := range q.Windows {
		if name.IsVar() && !sparql.Hidden(w.Name) || name.Term.Value() == w.Name {
			sources = append(sources, i+1)
		}
	}
	return sources
}

// WindowName returns the name of a source that is a window.
func (q Query) WindowName(source int) rdf.Term { return rdf.IRI(q.Windows[source-1].Name) }

// Build returns the plan of a query that has passed [Query.Check]. Its root is a [*Top].
func Build(q Query) *Top {
	p := &planner{Query: q, correlated: map[sparql.Op]bool{}, used: map[Node][]string{}}
	return p.top(q.Body, scope{})
}

type planner struct {
	Query
	names int
	// correlated holds the EXISTS patterns that no join could replace. Trying them again would double the time with each level of nesting.
	correlated map[sparql.Op]bool
	used       map[Node][]string // by [planner.uses]
}

// A scope is where a pattern is matched. Inside GRAPH ?g, every node binds the
// variable, so one plan evaluates the pattern for all graphs at once.
type scope struct {
	source int
	graph  bgp.Node
}

func (s scope) named() bool { return s.graph != bgp.Node{} }

func (p *planner) fresh() string {
	p.names++
	return fmt.Sprintf(".plan%d", p.names)
}

func (p *planner) translate(op sparql.Op, s scope) Node {
	switch op := op.(type) {
	case *sparql.LeftJoin:
		return p.optional(op, s)
	case *sparql.Union:
		return newUnion(p.translate(op.Left, s), p.translate(op.Right, s))
	case *sparql.Minus:
		j := newJoin(Minus, p.translate(op.Left, s), p.translate(op.Right, s))
		j.Var = s.graph.Var
		return j
	case *sparql.Extend:
		return p.extend(p.translate(op.In, s), op.Var, op.Expr, s)
	case *sparql.Filter:
		return p.filtered(op, s)
	case *sparql.Group:
		return p.group(op, s)
	case *sparql.Slice, *sparql.Distinct, *sparql.Project:
		return p.subquery(op, s)
	default:
		var j joins
		p.gather(&j, op, s)
		return p.order(&j)
	}
}

// gather adds to j the factors of op, if op is a join of several, or else op itself.
func (p *planner) gather(j *joins, op sparql.Op, s scope) {
	switch op := op.(type) {
	case *sparql.BGP:
		for _, t := range op.Triples {
			j.add(scan(t, s), s)
		}
		if len(op.Triples) == 0 {
			j.addNames(s)
		}
	case *sparql.Values:
		j.add(newValues(op.Vars, op.Rows), s)
		j.addNames(s)
	case *sparql.PathPattern:
		p.gatherPath(j, op, s)
	case *sparql.Join:
		p.gather(j, op.Left, s)
		p.gather(j, op.Right, s)
	case *sparql.InWindow:
		p.gatherWindow(j, op)
		j.addNames(s)
	case *sparql.Graph:
		p.gatherGraph(j, op, s)
		j.addNames(s)
	case *sparql.Filter:
		p.gatherFiltered(j, op, s)
	default:
		j.add(p.translate(op, s), s)
	}
}

func scan(t sparql.TriplePattern, s scope) Node {
	return newDistinct(&Scan{certainly(varsOf(t.Subject, t.Predicate, t.Object, s.graph)...), s.source, s.graph, t})
}

func names(s scope) Node {
	return newDistinct(&Names{certainly(varsOf(s.graph)...), s.source, s.graph})
}

func (p *planner) gatherWindow(j *joins, op *sparql.InWindow) {
	sources := p.Sources(op.Name)
	if !op.Name.IsVar() {
		p.gather(j, op.In, scope{source: sources[0]})
		return
	}
	var all Node = newValues(sparql.InScope(op), nil)
	for i, source := range sources {
		name := newValues([]string{op.Name.Var}, [][]rdf.Term{{p.WindowName(source)}})
		one := newJoin(Inner, p.translate(op.In, scope{source: source}), name)
		if i == 0 {
			all = one
		} else {
			all = newUnion(all, one)
		}
	}
	j.add(all, scope{source: mixed})
}

func (p *planner) gatherGraph(j *joins, op *sparql.Graph, s scope) {
	inner := scope{s.source, op.Name}
	if _, basic := op.In.(*sparql.BGP); op.Name.IsVar() && !basic && slices.Contains(mentioned(op.In), op.Name.Var) {
		// The pattern does not see GRAPH's variable: its own of that name is joined with it afterwards.
		inner.graph = bgp.Var(p.fresh())
		j.add(newExtend(names(inner), op.Name.Var, &sparql.Variable{Name: inner.graph.Var}), inner)
	}
	p.gather(j, op.In, inner)
}

func (p *planner) optional(op *sparql.LeftJoin, s scope) Node {
	left, right := p.translate(op.Left, s), p.translate(op.Right, s)
	var conditions, hard []sparql.Expr
	for _, c := range conjuncts(op.Condition) {
		switch {
		case decides(right, ExprVars(c), left.Columns().Vars):
			right = p.filter(right, c, s)
		case p.plain(c):
			conditions = append(conditions, c)
		default:
			hard = append(hard, c)
		}
	}
	j := newJoin(Optional, left, right)
	j.Conditions = conditions
	if len(hard) == 0 {
		return j
	}
	l, r := input(left), input(right)
	whole := &sparql.LeftJoin{Left: l.Table, Right: r.Table, Condition: op.Condition}
	return p.recompute(j.Schema, whole, s, "the condition of OPTIONAL "+p.obstacle(hard[0]), l, r)
}

func (p *planner) group(op *sparql.Group, s scope) Node {
	if s.named() && len(op.Keys) == 0 {
		return p.recomputeWhole(op, s, "each graph has a group of its own")
	}
	g := &Group{In: p.translate(op.In, s), Keys: With(op.Keys, varsOf(s.graph)...)}
	g.Schema = projected(g.In, g.Keys)
	for _, a := range op.Aggregates {
		if arg := Argument(op, a); arg != nil {
			var name string
			g.In, name = p.column(g.In, arg, s)
			a.Arg = &sparql.Variable{Name: name}
		}
		g.Aggregates, g.Vars = append(g.Aggregates, a), With(g.Vars, a.Var)
	}
	return g
}

// column returns a node that has the value of e in a variable.
func (p *planner) column(in Node, e sparql.Expr, s scope) (Node, string) {
	if v, ok := e.(*sparql.Variable); ok {
		return in, v.Name
	}
	name := p.fresh()
	return p.extend(in, name, e, s), name
}

// Modifiers are the solution modifiers of a query or subquery, taken apart.
type Modifiers struct {
	In            sparql.Op
	Keys          []sparql.SortKey
	Vars          []string
	Distinct      bool
	Offset, Limit int64
}

// sliced reports whether there is an OFFSET or a LIMIT.
func (m Modifiers) sliced() bool { return m.Offset > 0 || m.Limit >= 0 }

// ModifiersOf takes apart Slice?(Distinct?(Project(OrderBy?(In)))).
func ModifiersOf(op sparql.Op) Modifiers {
	m := Modifiers{Limit: -1}
	if slice, ok := op.(*sparql.Slice); ok {
		op, m.Offset, m.Limit = slice.In, slice.Offset, slice.Limit
	}
	if distinct, ok := op.(*sparql.Distinct); ok {
		op, m.Distinct = distinct.In, true
	}
	project := op.(*sparql.Project)
	m.In, m.Vars = project.In, project.Vars
	if order, ok := m.In.(*sparql.OrderBy); ok {
		m.In, m.Keys = order.In, order.Keys
	}
	return m
}

func (p *planner) subquery(op sparql.Op, s scope) Node {
	m := ModifiersOf(op)
	switch {
	case m.sliced() && s.named():
		return p.recomputeWhole(op, s, "each graph has a LIMIT of its own")
	case m.sliced():
		return p.top(op, s)
	}
	in := p.translate(m.In, s)
	var node Node = &Project{projected(in, With(m.Vars, varsOf(s.graph)...)), in}
	if m.Distinct {
		node = newDistinct(node)
	}
	return node
}

func (p *planner) top(op sparql.Op, s scope) *Top {
	m := ModifiersOf(op)
	t := &Top{In: p.translate(m.In, s), Distinct: m.Distinct, Offset: m.Offset, Limit: m.Limit}
	t.Schema = projected(t.In, m.Vars)
	for _, key := range m.Keys {
		var name string
		t.In, name = p.column(t.In, key.Expr, s)
		t.Keys = append(t.Keys, SortKey{name, key.Descending})
	}
	if t.Distinct && len(t.Keys) == 0 {
		t.In, t.Distinct = newDistinct(&Project{t.Schema, t.In}), false
	}
	return t
}
