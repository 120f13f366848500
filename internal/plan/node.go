// Package plan rewrites a query's algebra into a tree of relational operators
// that can be kept up to date from changes. It pushes filters down, orders
// joins, turns EXISTS into joins, and fences off what has to be recomputed.
//
// A pattern reads a numbered source: source 0 is what lies outside WINDOW, and
// source i+1 is the query's i-th window.
package plan

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/rdf"
)

// A Node yields a bag of solutions. It is a pointer to a type that embeds [Schema].
type Node interface {
	Columns() *Schema
}

// A Schema lists the variables that a node may bind, and those that it always does.
type Schema struct {
	Vars, Certain []string
}

// Columns returns s.
func (s *Schema) Columns() *Schema { return s }

func certainly(vars ...string) Schema { return Schema{Vars: vars, Certain: vars} }

// Scan yields a solution for each copy of each triple that matches. It always
// stands below a Distinct, since a graph is a set.
type Scan struct {
	Schema
	Source  int
	Graph   bgp.Node // zero for the default graph
	Pattern sparql.TriplePattern
}

// Names yields a solution for each copy of each graph name that matches Graph.
type Names struct {
	Schema
	Source int
	Graph  bgp.Node
}

// Values yields fixed rows.
type Values struct {
	Schema
	Rows [][]rdf.Term
}

// A JoinKind says what becomes of a left solution and its matches on the right.
type JoinKind uint8

// The kinds of join.
const (
	Inner    JoinKind = iota // each pair
	Optional                 // each pair, or the left alone if it has no match
	Semi                     // the left, if it has a match
	Anti                     // the left, if it has none
	Minus                    // Anti, where a match must share a bound variable
	Mark                     // the left, with Var bound to whether it has a match
)

// Join matches the compatible solutions of its sides for which Conditions hold.
type Join struct {
	Schema
	Kind        JoinKind
	Left, Right Node
	Conditions  []sparql.Expr
	// Var is the variable that Mark binds. For Minus it is the enclosing GRAPH's
	// variable, if any, which both sides bind but which does not count as shared.
	Var string
}

// Keys returns the variables that both sides always bind, and the other ones that they share.
func (j *Join) Keys() (keys, loose []string) {
	left, right := j.Left.Columns(), j.Right.Columns()
	keys = Both(left.Certain, right.Certain)
	return keys, Without(Both(left.Vars, right.Vars), keys)
}

// Filter keeps the solutions for which Condition holds.
type Filter struct {
	Schema
	In        Node
	Condition sparql.Expr
}

// Extend binds Var to Expr, whose value depends on the solution alone.
type Extend struct {
	Schema
	In   Node
	Var  string
	Expr sparql.Expr
}

// Union yields the solutions of both sides.
type Union struct {
	Schema
	Left, Right Node
}

// Project hides all variables but its own.
type Project struct {
	Schema
	In Node
}

// Distinct yields each solution once.
type Distinct struct {
	Schema
	In Node
}

// Group yields the keys and aggregates of each group. Each aggregate's Arg is a
// [*sparql.Variable], or nil in COUNT(*).
type Group struct {
	Schema
	In         Node
	Keys       []string
	Aggregates []sparql.Aggregate
}

// Reads returns the variables of In that the group needs, its keys first.
func (g *Group) Reads() []string {
	in := g.Keys
	for _, a := range g.Aggregates {
		if arg, ok := a.Arg.(*sparql.Variable); ok {
			in = With(in, arg.Name)
		}
	}
	return in
}

// Top sorts by Keys and then by its Vars, projects onto those, and slices.
type Top struct {
	Schema
	In            Node
	Keys          []SortKey
	Distinct      bool
	Offset, Limit int64 // Limit is negative if there is none
}

// Reads returns Vars, and then the other variables to sort by.
func (t *Top) Reads() []string {
	in := t.Vars
	for _, key := range t.Keys {
		in = With(in, key.Var)
	}
	return in
}

// A SortKey is a variable to sort by.
type SortKey struct {
	Var        string
	Descending bool
}

// Recompute evaluates Op afresh when its inputs or the graphs that it reads have changed.
type Recompute struct {
	Schema
	Op sparql.Op
	// Inputs stand in for some of the tables in Op.
	Inputs []Input
	// Always is set if Op may differ from one evaluation to the next without any change.
	Always bool
	Reason string
}

// An Input is a node whose solutions are the rows of Table.
type Input struct {
	Table *sparql.Values
	Node  Node
}

// Own keeps, of solutions that every partition has, those that fall to this one by the term of Var. With no Var, all fall to the first.
type Own struct {
	Schema
	In  Node
	Var string
}

// Gathered yields the solutions that the partitions send for a [Cut].
type Gathered struct {
	Schema
	Cut int
}

// Merged yields the solutions of Group from the partial aggregates that the partitions send for a [Cut].
type Merged struct {
	Schema
	Group *Group
	Cut   int
}

// Inputs returns a node's operands.
func Inputs(node Node) []Node {
	switch n := node.(type) {
	case *Join:
		return []Node{n.Left, n.Right}
	case *Union:
		return []Node{n.Left, n.Right}
	case *Star:
		return n.Arms
	case *Filter:
		return []Node{n.In}
	case *Extend:
		return []Node{n.In}
	case *Project:
		return []Node{n.In}
	case *Distinct:
		return []Node{n.In}
	case *Group:
		return []Node{n.In}
	case *Top:
		return []Node{n.In}
	case *Own:
		return []Node{n.In}
	case *Recompute:
		var nodes []Node
		for _, input := range n.Inputs {
			nodes = append(nodes, input.Node)
		}
		return nodes
	default:
		return nil
	}
}

// Walk visits a node and all below it.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for _, in := range Inputs(node) {
		Walk(in, visit)
	}
}

// FollowsStatic reports whether a node's solutions change only with source 0, and at once, not at the next evaluation.
func FollowsStatic(node Node) bool {
	switch n := node.(type) {
	case *Scan:
		return n.Source == 0
	case *Names:
		return n.Source == 0
	case *Values, *Star, *Join, *Union, *Filter, *Extend, *Project, *Distinct:
		return !slices.ContainsFunc(Inputs(node), func(in Node) bool { return !FollowsStatic(in) })
	default:
		return false
	}
}

func newJoin(kind JoinKind, left, right Node) *Join {
	l, r := left.Columns(), right.Columns()
	j := &Join{Schema: *l, Kind: kind, Left: left, Right: right}
	if kind == Inner || kind == Optional {
		j.Vars = With(l.Vars, r.Vars...)
	}
	if kind == Inner {
		j.Certain = With(l.Certain, r.Certain...)
	}
	return j
}

func newUnion(left, right Node) *Union {
	l, r := left.Columns(), right.Columns()
	return &Union{Schema{With(l.Vars, r.Vars...), Both(l.Certain, r.Certain)}, left, right}
}

func newDistinct(in Node) *Distinct { return &Distinct{*in.Columns(), in} }

func newExtend(in Node, name string, e sparql.Expr) *Extend {
	s := *in.Columns()
	s.Vars = With(s.Vars, name)
	v, isVar := e.(*sparql.Variable)
	if _, isConstant := e.(*sparql.Constant); isConstant || isVar && slices.Contains(s.Certain, v.Name) {
		s.Certain = With(s.Certain, name)
	}
	return &Extend{s, in, name, e}
}

func newValues(vars []string, rows [][]rdf.Term) *Values {
	v := &Values{Schema: Schema{Vars: vars}, Rows: rows}
	for i, name := range vars {
		if !slices.ContainsFunc(rows, func(row []rdf.Term) bool { return row[i].IsZero() }) {
			v.Certain = append(v.Certain, name)
		}
	}
	return v
}

func projected(in Node, vars []string) Schema {
	return Schema{vars, Both(vars, in.Columns().Certain)}
}
