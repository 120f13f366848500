package pipeline

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

var numeric = []string{
	"ABS", "ROUND", "CEIL", "FLOOR", "RAND", "STRLEN", "YEAR", "MONTH", "DAY", "HOURS", "MINUTES", "SECONDS",
	term.XSD + "integer", term.XSD + "decimal", term.XSD + "double", term.XSD + "float",
}

// isNumber reports whether the text alone shows that an expression can only be a number.
func (f *Flow) isNumber(e sparql.Expr) bool {
	switch e := e.(type) {
	case *sparql.Variable:
		return slices.Contains(f.numbers, e.Name) || strings.HasPrefix(e.Name, ".count")
	case *sparql.Constant:
		return xsd.Parse(term.Encode(e.Term)).IsNumeric()
	case *sparql.Call:
		switch e.Name {
		case "+", "-":
			return slices.ContainsFunc(e.Args, f.isNumber)
		case "*", "/":
			return !slices.ContainsFunc(e.Args, func(arg sparql.Expr) bool { return !f.isNumber(arg) })
		}
		return slices.Contains(numeric, e.Name)
	default:
		return false
	}
}
