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

// sums start the hidden variables of the aggregates that give a number, whatever they are given.
var sums = []string{".count", ".sum", ".avg", ".stddev", ".variance", ".median", ".percentile"}

// alike are the aggregates whose result is of the kind of their values.
var alike = []string{"MIN", "MAX", "FIRST", "LAST", "SAMPLE", "AVG", "MEDIAN", "PERCENTILE"}

// withResults returns f with what the text shows of the hidden variables of aggregates over the rows of another flow.
func (f *Flow) withResults(aggregates []sparql.Aggregate, over *Flow) *Flow {
	out := *f
	for _, a := range aggregates {
		if slices.Contains(alike, a.Name) {
			out.moments, out.numbers = having(out.moments, a.Var, over.isMoment(a.Arg)), having(out.numbers, a.Var, over.isNumber(a.Arg))
		}
	}
	return &out
}

// isMoment reports whether the text shows that an expression is a time in the way of a timestamp, which may be a number of units.
func (f *Flow) isMoment(e sparql.Expr) bool {
	switch e := e.(type) {
	case *sparql.Variable:
		return slices.Contains(f.moments, e.Name)
	case *sparql.Call:
		if len(e.Args) == 2 && (e.Name == "+" || e.Name == "-") {
			return f.isMoment(e.Args[0]) && !f.isMoment(e.Args[1])
		}
		return e.Name == "TIMESTAMP" || e.Name == "WINDOW_START" || e.Name == "WINDOW_END"
	default:
		return false
	}
}

// isNumber reports whether the text alone shows that an expression can only be a number.
func (f *Flow) isNumber(e sparql.Expr) bool {
	switch e := e.(type) {
	case *sparql.Variable:
		return slices.Contains(f.numbers, e.Name) || slices.ContainsFunc(sums, func(prefix string) bool { return strings.HasPrefix(e.Name, prefix) })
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
