package sparql

import (
	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

// An Op is a node of the algebra: a pointer to one of this file's types that
// embed [At]. Variables are named without "?".
type Op interface {
	Position() diag.Pos
}

// At is where a node starts in the text: at its keyword, if it has one.
type At struct {
	Pos diag.Pos
}

// Position returns the place.
func (a At) Position() diag.Pos { return a.Pos }

// A TriplePattern is a triple pattern with its place, which is its predicate's.
type TriplePattern struct {
	bgp.Triple
	Pos diag.Pos
}

// BGP is a basic graph pattern. With no triples it has one, empty, solution.
type BGP struct {
	At
	Triples []TriplePattern
}

// PathPattern is a property path that cannot be written as triple patterns.
type PathPattern struct {
	At
	Subject, Object bgp.Node
	Path            *Path
}

// A PathKind is an operator of property paths.
type PathKind uint8

// The operators of paths.
const (
	Link        PathKind = iota // IRIs[0]
	NegatedSet                  // one step forward by any predicate but IRIs
	Inverse                     // of Parts[0]
	Sequence                    // of Parts
	Alternative                 // of Parts
	ZeroOrOne                   // of Parts[0]
	ZeroOrMore                  // of Parts[0]
	OneOrMore                   // of Parts[0]
)

// A Path is a property path.
type Path struct {
	Kind  PathKind
	IRIs  []rdf.Term
	Parts []*Path
}

// Join pairs the compatible solutions of its sides.
type Join struct {
	At
	Left, Right Op
}

// LeftJoin is OPTIONAL. Condition is nil if the optional group has no FILTER.
type LeftJoin struct {
	At
	Left, Right Op
	Condition   Expr
}

// Union has the solutions of both sides.
type Union struct {
	At
	Left, Right Op
}

// Minus is MINUS.
type Minus struct {
	At
	Left, Right Op
}

// Filter keeps the solutions for which Condition holds. Each FILTER of a group,
// and each condition of HAVING, is a Filter of its own.
type Filter struct {
	At
	In        Op
	Condition Expr
}

// Extend binds Var to the value of Expr, or leaves it unbound on an error.
type Extend struct {
	At
	In   Op
	Var  string
	Expr Expr
}

// Graph matches In against a named graph: inside WINDOW, an element's.
type Graph struct {
	At
	Name bgp.Node
	In   Op
}

// InWindow matches In against a window. A constant Name is the name of one of
// the query's Windows, as an IRI.
type InWindow struct {
	At
	Name bgp.Node
	In   Op
}

// Service is SERVICE.
type Service struct {
	At
	Name   bgp.Node
	In     Op
	Silent bool
}

// Values is inline data. UNDEF is the zero term.
type Values struct {
	At
	Vars []string
	Rows [][]rdf.Term
}

// Group yields, for each group, its Keys and its aggregates. A key that is an
// expression has been bound by an Extend below. With no Keys there is exactly
// one group, even of no solutions.
type Group struct {
	At
	In         Op
	Keys       []string
	Aggregates []Aggregate
}

// An Aggregate is one call of an aggregate function, bound to a hidden variable.
type Aggregate struct {
	Pos       diag.Pos
	Var       string
	Name      string // in upper case: COUNT, SUM, MIN, MAX, AVG, SAMPLE, GROUP_CONCAT, STDDEV, VARIANCE, MEDIAN, PERCENTILE, FIRST or LAST
	Distinct  bool
	Arg       Expr     // nil in COUNT(*)
	Separator string   // of GROUP_CONCAT, with the default filled in
	Fraction  rdf.Term // of PERCENTILE: a number from 0 to 1
}

// OrderBy sorts.
type OrderBy struct {
	At
	In   Op
	Keys []SortKey
}

// A SortKey is one condition of ORDER BY.
type SortKey struct {
	Expr       Expr
	Descending bool
}

// Project keeps Vars. Below the top of a query, it marks a subquery.
type Project struct {
	At
	In   Op
	Vars []string
	// VarPos holds the place of each of Vars in the SELECT clause; it is nil for SELECT *.
	VarPos []diag.Pos
}

// Distinct is DISTINCT, and REDUCED too.
type Distinct struct {
	At
	In Op
}

// Slice is OFFSET and LIMIT. Limit is negative if there is none.
type Slice struct {
	At
	In            Op
	Offset, Limit int64
}

// An Expr is a [*Variable], a [*Constant], a [*Call] or an [*Exists].
type Expr interface {
	Position() diag.Pos
	expr()
}

// Variable is a variable in an expression.
type Variable struct {
	At
	Name string
}

// Constant is a term in an expression.
type Constant struct {
	At
	Term rdf.Term
}

// Call applies an operator or a function. Name is
//   - an operator: || && ! = != < > <= >= + - * /, where + and - take one argument or two;
//   - IN, with the tested value first (NOT IN is ! of IN);
//   - a built-in function's keyword in upper case, with URI as IRI and ISURI as ISIRI;
//   - or a function's IRI, which alone contains a colon.
//
// The parser has checked the number of arguments of all but the last.
type Call struct {
	At
	Name string
	Args []Expr
}

// Exists is EXISTS. NOT EXISTS is ! of it.
type Exists struct {
	At
	Pattern Op
}

func (*Variable) expr() {}
func (*Constant) expr() {}
func (*Call) expr()     {}
func (*Exists) expr()   {}
