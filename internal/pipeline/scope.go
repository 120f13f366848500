package pipeline

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A scope compiles expressions over the rows of a flow. They read whichever row was set last.
type scope struct {
	*Node
	in      *Flow
	row     row.Row
	context expr.Context
	// own, if set, is asked first about each variable and call. It returns nil for what is not its own.
	own func(sparql.Expr) func() xsd.Value
	// grouped is set if the rows have only a group's variables, and untimed if they have no time yet.
	grouped, untimed bool
	warmups          []*warmup
}

func (n *Node) over(in *Flow) *scope {
	s := &scope{Node: n, in: in, context: expr.Context{Scope: n.blankScope()}}
	n.contexts = append(n.contexts, &s.context)
	return s
}

// at sets the row that expressions read.
func (s *scope) at(r row.Row) *expr.Context {
	s.row = r
	s.context.NextSolution()
	return &s.context
}

// compile returns nil after a mistake.
func (s *scope) compile(e sparql.Expr) *expr.Expr {
	compiled, err := expr.Compile(e, expr.Scope{File: s.Compiler.File, Base: s.base, Functions: s.Functions, Outside: s.outside})
	if s.err == nil {
		s.err = err
	}
	return compiled
}

func (s *scope) value(e sparql.Expr) func(row.Row) xsd.Value {
	compiled := s.compile(e)
	return func(r row.Row) xsd.Value { return compiled.Value(s.at(r)) }
}

const typeRemedy = "check that its variables are bound and have the types that it expects; a number stored as text needs a cast such as xsd:double(?x)"

// test compiles a condition, for which an error counts as false. It returns nil for none.
func (s *scope) test(e sparql.Expr) func(row.Row) bool {
	if e == nil {
		return nil
	}
	compiled := s.compile(e)
	w := s.watch(e.Position(), "the condition "+s.format(e)+" has been an error for every row, which counts as false", typeRemedy)
	w.expression = s.format(e)
	return func(r row.Row) bool {
		holds, ok := compiled.Test(s.at(r))
		w.note(ok)
		return holds && ok
	}
}

// Hidden variables that a record has if it came from a broker.
const (
	Topic = ".topic"
	Key   = ".key"
)

func (s *scope) outside(e sparql.Expr) (func() xsd.Value, error) {
	if s.own != nil {
		if value := s.own(e); value != nil {
			return value, nil
		}
	}
	switch e := e.(type) {
	case *sparql.Variable:
		s.require(e)
		return s.variable(e.Name), nil
	case *sparql.Call:
		return s.call(e), nil
	default:
		return nil, nil
	}
}

func (s *scope) variable(name string) func() xsd.Value {
	v := row.NewVar(name)
	return func() xsd.Value { return v.In(&s.row) }
}

func (s *scope) call(e *sparql.Call) func() xsd.Value {
	switch e.Name {
	case "TIMESTAMP", "NOW":
		if s.untimed {
			s.fail(e.Pos, "a record has no time until TIMESTAMP BY has given it one", "compute the time from its keys")
		}
		if e.Name == "NOW" {
			return func() xsd.Value { return xsd.DateTime(s.row.Time.Time()) }
		}
		return func() xsd.Value { return s.row.Value(s.row.Time) }
	case "TOPIC", "KEY":
		if len(s.in.Open) == 0 {
			s.fail(e.Pos, e.Name+"() is known only while a row has all the keys of its record", "keep it in an earlier box, as in MAP * ("+e.Name+"() AS ?name)")
		}
		s.mention("." + strings.ToLower(e.Name))
		return s.variable("." + strings.ToLower(e.Name))
	default:
		return nil
	}
}

// mention notes that a key of this name would matter.
func (s *scope) mention(name string) {
	for _, records := range s.in.Open {
		records.name(name, nil)
	}
}

// require refuses a variable that no earlier box can bind.
func (s *scope) require(v *sparql.Variable) {
	name := "?" + v.Name
	switch {
	case slices.Contains(s.in.Vars, v.Name):
		s.mention(v.Name)
	case len(s.in.Open) > 0:
		for _, records := range s.in.Open {
			records.name(v.Name, &need{v.Pos, s.in.Open})
		}
	case s.grouped:
		s.fail(v.Pos, name+" is neither grouped nor aggregated", "group by it, or use an aggregate such as SAMPLE("+name+")")
	case len(s.in.Vars) == 0:
		s.fail(v.Pos, "no earlier box binds "+name, "the rows here have no variables; TIMESTAMP() gives their time")
	default:
		s.fail(v.Pos, "no earlier box binds "+name, "bind it, keep it in the boxes between, or use one of: ?"+strings.Join(s.in.Vars, " ?"))
	}
}

// keys returns the names of the variables by which rows are grouped.
func (s *scope) keys(vars []*sparql.Variable) []string {
	for _, v := range vars {
		s.require(v)
	}
	return namesOf(vars)
}

// columns compiles columns, each of which sees those before it. The function fills a slice that it is given.
func (s *scope) columns(columns []sparql.Column) func(r row.Row, values []xsd.Value) {
	var current []xsd.Value
	var names []string
	outer := s.own
	s.own = func(e sparql.Expr) func() xsd.Value {
		if v, ok := e.(*sparql.Variable); ok && slices.Contains(names, v.Name) {
			i := slices.Index(names, v.Name)
			return func() xsd.Value { return current[i] }
		}
		if outer == nil {
			return nil
		}
		return outer(e)
	}
	exprs, watches := make([]*expr.Expr, len(columns)), make([]*watch, len(columns))
	for i, c := range columns {
		exprs[i], watches[i] = s.compile(c.Expr), &watch{}
		if v, plain := c.Expr.(*sparql.Variable); !plain || sparql.Hidden(v.Name) {
			watches[i] = s.watch(c.Pos, "?"+c.Var+" has been unbound in every row, because its expression was an error or had nothing to work on", typeRemedy)
			watches[i].expression = s.format(c.Expr)
		}
		names = append(names, c.Var)
	}
	s.own, s.passed = outer, union(s.passed, s.warmups)
	return func(r row.Row, values []xsd.Value) {
		context := s.at(r)
		current = values
		for i, e := range exprs {
			values[i] = e.Value(context)
			watches[i].note(!values[i].IsZero())
		}
	}
}

// extender compiles columns that are added to a row.
func (s *scope) extender(columns []sparql.Column) func(row.Row) row.Row {
	compute, shape, values := s.columns(columns), row.NewShape(columnNames(columns)...), make([]xsd.Value, len(columns))
	var merger row.Merger
	return func(r row.Row) row.Row {
		compute(r, values)
		return merger.Extend(r, shape, values)
	}
}
