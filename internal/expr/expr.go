// Package expr compiles SPARQL expressions to closures. The algebra of an
// expression goes in; what comes out maps a row of term IDs to a value. The
// patterns of EXISTS are left to the caller.
package expr

import (
	"strconv"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

// A Context is what expressions read. One lasts as long as its query, and is
// reused with a changing Row.
type Context struct {
	Dict  *store.Dict
	Row   []store.ID
	Now   xsd.Value
	Scope string // goes into the labels of new blank nodes, to keep those of two contexts apart

	minted uint64               // blank nodes so far
	named  map[string]xsd.Value // the results of BNODE(text) in this solution
	key    term.Bytes           // reused to spell computed values
}

// NextSolution starts a solution: BNODE("x") is one node until the next call.
func (c *Context) NextSolution() {
	if len(c.named) > 0 {
		clear(c.named)
	}
}

// State writes or reads the number of blank nodes so far.
func (c *Context) State(codec *wire.Codec) { wire.Int(codec, &c.minted) }

// scanned tells the meter, if there is one, of work on a long text.
func (c *Context) scanned(bytes int) {
	const bytesPerStep = 64
	if bytes > bytesPerStep && c != nil && c.Dict != nil {
		c.Dict.Meter.Work(bytes / bytesPerStep)
	}
}

func (c *Context) freshBlank() xsd.Value {
	c.minted++
	return xsd.Parse(term.Make(term.Blank, "f"+c.Scope+"_"+strconv.FormatUint(c.minted, 10)))
}

func (c *Context) namedBlank(name string) xsd.Value {
	node, ok := c.named[name]
	if !ok {
		if c.named == nil {
			c.named = map[string]xsd.Value{}
		}
		node = c.freshBlank()
		c.named[name] = node
	}
	return node
}

// A Function is an extension that a Go program supplies. It is called only if
// all its arguments have values, and its error is an error of the expression.
type Function func(args []rdf.Term) (rdf.Term, error)

// A Scope gives meaning to the names in an expression.
type Scope struct {
	File, Base string
	// Column returns a variable's index in Context.Row, or -1 if nothing binds it.
	Column func(variable string) int
	// Outside, if set, is asked first about each variable and call. It returns nil for what is not its own.
	Outside func(sparql.Expr) (func() xsd.Value, error)
	// Exists compiles a pattern. The test that it returns must leave Context.Row as it found it.
	Exists func(*sparql.Exists) (func(*Context) bool, error)
	// Functions, by IRI, take the place of built-in ones of the same name.
	Functions map[string]Function
}

// An Expr is a compiled expression, for use by one goroutine.
type Expr struct {
	value    func(*Context) xsd.Value
	test     func(*Context) (holds, ok bool)
	column   int  // of a plain variable, and else -1
	constant bool // value does not read its Context
}

// Value returns the value for c.Row, or the zero Value on an error.
func (e *Expr) Value(c *Context) xsd.Value { return e.value(c) }

// Test returns the effective boolean value for c.Row; ok is false on an error.
func (e *Expr) Test(c *Context) (holds, ok bool) { return e.test(c) }

// ID returns the value's ID, which it does not hold, or 0 on an error.
func (e *Expr) ID(c *Context) store.ID {
	if e.column >= 0 {
		return c.Row[e.column]
	}
	v := e.value(c)
	c.key = v.AppendKey(c.key[:0])
	return c.Dict.Intern(c.key.View())
}

// Volatile reports whether e can give two answers for one row, since it calls
// NOW, RAND, UUID, STRUUID or BNODE. It does not look into the pattern of an EXISTS.
func Volatile(e sparql.Expr) bool {
	found := false
	sparql.WalkExpr(e, func(e sparql.Expr) {
		if call, ok := e.(*sparql.Call); ok && builtins[call.Name].volatile {
			found = true
		}
	})
	return found
}

// ofValue returns the expression that computes a value.
func ofValue(value func(*Context) xsd.Value) *Expr {
	return &Expr{column: -1, value: value, test: func(c *Context) (holds, ok bool) { return value(c).Truth() }}
}

// ofTest returns the expression that computes a boolean. On an error, test returns false twice.
func ofTest(test func(*Context) (holds, ok bool)) *Expr {
	return &Expr{column: -1, test: test, value: func(c *Context) xsd.Value {
		if holds, ok := test(c); ok {
			return xsd.Boolean(holds)
		}
		return xsd.Value{}
	}}
}

func ofConstant(v xsd.Value) *Expr {
	e := ofValue(func(*Context) xsd.Value { return v })
	e.constant = true
	return e
}

func ofColumn(column int) *Expr {
	if column < 0 {
		return ofConstant(xsd.Value{})
	}
	e := ofValue(func(c *Context) xsd.Value { return c.Dict.Value(c.Row[column]) })
	e.column = column
	return e
}
