package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

// Compile prepares e for evaluation. An unknown function, a wrong number of
// arguments or an unusable constant pattern is a [*diag.Error] at the call.
func Compile(e sparql.Expr, s Scope) (*Expr, error) {
	if s.Outside != nil {
		if value, err := s.Outside(e); value != nil || err != nil {
			return ofValue(func(*Context) xsd.Value { return value() }), err
		}
	}
	switch e := e.(type) {
	case *sparql.Variable:
		return ofColumn(s.Column(e.Name)), nil
	case *sparql.Constant:
		return ofConstant(xsd.Parse(term.Encode(e.Term))), nil
	case *sparql.Exists:
		return compileExists(e, s)
	default:
		return compileCall(e.(*sparql.Call), s)
	}
}

func compileExists(e *sparql.Exists, s Scope) (*Expr, error) {
	if s.Exists == nil {
		return nil, &diag.Error{File: s.File, Pos: e.Pos, Cause: "EXISTS has no graph to match here", Remedy: "move it into a FILTER of a graph pattern"}
	}
	matches, err := s.Exists(e)
	if err != nil {
		return nil, err
	}
	return ofTest(func(c *Context) (holds, ok bool) { return matches(c), true }), nil
}

func compileCall(e *sparql.Call, s Scope) (*Expr, error) {
	f, problem := lookUp(e, s)
	if problem != nil {
		return nil, problem.at(s.File, e.Pos)
	}
	args := make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = Compile(arg, s); err != nil {
			return nil, err
		}
	}
	compiled, problem := f.build(args, s)
	if problem != nil {
		return nil, problem.at(s.File, e.Pos)
	}
	if !f.volatile && allConstant(args) {
		return ofConstant(compiled.value(nil)), nil
	}
	return compiled, nil
}

func allConstant(args []*Expr) bool {
	return !slices.ContainsFunc(args, func(arg *Expr) bool { return !arg.constant })
}

// A mistake is what is wrong with a call, before its place is known.
type mistake struct{ cause, remedy string }

func (m *mistake) at(file string, pos diag.Pos) error {
	return &diag.Error{File: file, Pos: pos, Cause: m.cause, Remedy: m.remedy}
}

func lookUp(e *sparql.Call, s Scope) (builtin, *mistake) {
	if f, ok := s.Functions[e.Name]; ok {
		return extension(f), nil
	}
	f, ok := builtins[e.Name]
	if !ok {
		return f, unknownFunction(e.Name, s.Functions)
	}
	if n := len(e.Args); n < f.least || n > f.most {
		remedy := "add what is missing"
		if n > f.most {
			remedy = "remove the rest"
		}
		return f, &mistake{fmt.Sprintf("%s takes %s, not %d", display(e.Name), f.arity(), n), remedy}
	}
	return f, nil
}

// display returns a function's name as a query may write it.
func display(name string) string {
	if strings.Contains(name, ":") {
		return "<" + name + ">"
	}
	return name
}

// extension is volatile so that it is never called at compile time.
func extension(f Function) builtin {
	return impure(0, many, func(args []*Expr) *Expr {
		return ofValue(func(c *Context) xsd.Value {
			terms := make([]rdf.Term, len(args))
			for i, arg := range args {
				if terms[i] = arg.value(c).Key().Term(); terms[i].IsZero() {
					return xsd.Value{}
				}
			}
			result, err := f(terms)
			if err != nil {
				return xsd.Value{}
			}
			return xsd.Parse(term.Encode(result))
		})
	})
}
