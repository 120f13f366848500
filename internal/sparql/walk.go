package sparql

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
)

// Inputs returns an operator's operands, left to right. The pattern of an
// [Exists] belongs to an expression and is not among them.
func Inputs(op Op) []Op {
	switch op := op.(type) {
	case *Join:
		return []Op{op.Left, op.Right}
	case *LeftJoin:
		return []Op{op.Left, op.Right}
	case *Union:
		return []Op{op.Left, op.Right}
	case *Minus:
		return []Op{op.Left, op.Right}
	case *Filter:
		return []Op{op.In}
	case *Extend:
		return []Op{op.In}
	case *Graph:
		return []Op{op.In}
	case *InWindow:
		return []Op{op.In}
	case *Service:
		return []Op{op.In}
	case *Group:
		return []Op{op.In}
	case *OrderBy:
		return []Op{op.In}
	case *Project:
		return []Op{op.In}
	case *Distinct:
		return []Op{op.In}
	case *Slice:
		return []Op{op.In}
	default:
		return nil
	}
}

// Expressions returns the expressions that op itself evaluates.
func Expressions(op Op) []Expr {
	var exprs []Expr
	switch op := op.(type) {
	case *Filter:
		exprs = append(exprs, op.Condition)
	case *Extend:
		exprs = append(exprs, op.Expr)
	case *LeftJoin:
		exprs = append(exprs, op.Condition)
	case *Group:
		for _, a := range op.Aggregates {
			exprs = append(exprs, a.Arg)
		}
	case *OrderBy:
		for _, key := range op.Keys {
			exprs = append(exprs, key.Expr)
		}
	}
	return slices.DeleteFunc(exprs, func(e Expr) bool { return e == nil })
}

// WalkExpr visits e and then, in order, everything below it. It does not enter
// the pattern of an [Exists]. A nil e is not visited.
func WalkExpr(e Expr, visit func(Expr)) {
	if e == nil {
		return
	}
	visit(e)
	if call, ok := e.(*Call); ok {
		for _, arg := range call.Args {
			WalkExpr(arg, visit)
		}
	}
}

// InScope returns the variables that a solution of op may bind, hidden ones
// included, in order of first appearance. The caller may change the slice.
func InScope(op Op) []string {
	var s scope
	s.addOp(op)
	return s.names
}

// A scope is a set of variables that remembers their order. Its zero value is empty.
type scope struct {
	names []string
	has   map[string]bool
	steps int // operators and variables looked at
}

func (s *scope) add(names ...string) {
	s.steps += len(names)
	for _, name := range names {
		if s.has[name] {
			continue
		}
		if s.has == nil {
			s.has = map[string]bool{}
		}
		s.has[name] = true
		s.names = append(s.names, name)
	}
}

func (s *scope) addNodes(nodes ...bgp.Node) {
	for _, node := range nodes {
		if node.IsVar() {
			s.add(node.Var)
		}
	}
}

func (s *scope) addOp(op Op) {
	s.steps++
	switch op := op.(type) {
	case *BGP:
		for _, t := range op.Triples {
			s.addNodes(t.Subject, t.Predicate, t.Object)
		}
	case *PathPattern:
		s.addNodes(op.Subject, op.Object)
	case *Values:
		s.add(op.Vars...)
	case *Project:
		s.add(op.Vars...)
	case *Group:
		s.add(op.Keys...)
		for _, aggregate := range op.Aggregates {
			s.add(aggregate.Var)
		}
	case *Minus:
		s.addOp(op.Left)
	case *Extend:
		s.addOp(op.In)
		s.add(op.Var)
	case *Graph:
		s.addNodes(op.Name)
		s.addOp(op.In)
	case *InWindow:
		s.addNodes(op.Name)
		s.addOp(op.In)
	case *Service:
		s.addNodes(op.Name)
		s.addOp(op.In)
	default:
		for _, in := range Inputs(op) {
			s.addOp(in)
		}
	}
}
