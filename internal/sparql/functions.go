package sparql

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/rdf"
)

// An arity is the least and the greatest number of arguments.
type arity struct{ least, most int }

var builtins = map[string]arity{
	"BOUND": {1, 1}, "IF": {3, 3}, "COALESCE": {0, math.MaxInt}, "SAMETERM": {2, 2},

	"ISIRI": {1, 1}, "ISBLANK": {1, 1}, "ISLITERAL": {1, 1}, "ISNUMERIC": {1, 1},
	"STR": {1, 1}, "LANG": {1, 1}, "DATATYPE": {1, 1}, "IRI": {1, 1}, "BNODE": {0, 1},
	"STRDT": {2, 2}, "STRLANG": {2, 2}, "UUID": {0, 0}, "STRUUID": {0, 0},

	"STRLEN": {1, 1}, "SUBSTR": {2, 3}, "UCASE": {1, 1}, "LCASE": {1, 1},
	"STRSTARTS": {2, 2}, "STRENDS": {2, 2}, "CONTAINS": {2, 2}, "STRBEFORE": {2, 2}, "STRAFTER": {2, 2},
	"ENCODE_FOR_URI": {1, 1}, "CONCAT": {0, math.MaxInt}, "LANGMATCHES": {2, 2}, "REGEX": {2, 3}, "REPLACE": {3, 4},

	"ABS": {1, 1}, "ROUND": {1, 1}, "CEIL": {1, 1}, "FLOOR": {1, 1}, "RAND": {0, 0},

	"NOW": {0, 0}, "YEAR": {1, 1}, "MONTH": {1, 1}, "DAY": {1, 1},
	"HOURS": {1, 1}, "MINUTES": {1, 1}, "SECONDS": {1, 1}, "TIMEZONE": {1, 1}, "TZ": {1, 1},

	"MD5": {1, 1}, "SHA1": {1, 1}, "SHA256": {1, 1}, "SHA384": {1, 1}, "SHA512": {1, 1},
}

// boxFunctions and boxAggregates exist only in pipelines.
var (
	boxFunctions  = map[string]arity{"TIMESTAMP": {0, 0}, "TOPIC": {0, 0}, "KEY": {0, 0}}
	boxAggregates = []string{"FIRST", "LAST"}
)

func (p *parser) function() (arity, bool) {
	if takes, ok := boxFunctions[p.tok.value]; ok && p.piping {
		return takes, true
	}
	takes, ok := builtins[p.functionName()]
	return takes, ok
}

func (p *parser) atAggregate() bool {
	return slices.Contains(aggregateNames, p.tok.value) || p.piping && slices.Contains(boxAggregates, p.tok.value)
}

var synonyms = map[string]string{"URI": "IRI", "ISURI": "ISIRI"}

var aggregateNames = []string{"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT", "STDDEV", "VARIANCE", "MEDIAN", "PERCENTILE"}

// functionName returns the name that a Call or an Aggregate has for the current word.
func (p *parser) functionName() string {
	if name, ok := synonyms[p.tok.value]; ok {
		return name
	}
	return p.tok.value
}

// atCall reports whether the current token can name a function or an aggregate.
func (p *parser) atCall() bool {
	if p.tok.kind != tokWord {
		return p.tok.isIRI()
	}
	_, builtin := p.function()
	_, eventTime := eventTimeFunctions[p.tok.value]
	return builtin || eventTime && p.piping || p.atAggregate()
}

// atWordBeforeParenthesis spots what was meant as a call, whether or not there is such a function.
func (p *parser) atWordBeforeParenthesis() bool {
	return p.tok.kind == tokWord && p.lexer.byteAt(p.lexer.span(p.lexer.offset, isSpace)) == '('
}

func (p *parser) builtinCall() Expr {
	name := p.functionName()
	if p.atAggregate() {
		return p.aggregate()
	}
	if s, ok := eventTimeFunctions[name]; ok && p.piping {
		return p.eventTimeCall(s)
	}
	takes, ok := p.function()
	if !ok {
		panic(p.unknownFunction())
	}
	pos := p.next().pos
	args := p.arguments("write " + name + "(…) to call the function, or ?name for a variable")
	if len(args) < takes.least || len(args) > takes.most {
		panic(refuse(pos, fmt.Sprintf("%s takes %s, not %d", name, takes, len(args)), "check the commas and parentheses of the call"))
	}
	if name == "BOUND" {
		if v, ok := args[0].(*Variable); !ok || Hidden(v.Name) {
			panic(refuse(args[0].Position(), "BOUND takes a variable", "write it as in BOUND(?name)"))
		}
	}
	return call(pos, name, args...)
}

func (a arity) String() string {
	if a.least == a.most {
		return plural(a.least, "argument")
	}
	return fmt.Sprintf("%d or %d arguments", a.least, a.most)
}

// foreignFunctions holds a remedy for functions that other languages have.
var foreignFunctions = map[string]string{
	"TIMESTAMP": timeOfElement,
	"FIRST":     "a window's rows have no order, so FIRST is for pipelines; use MIN, or ORDER BY with LIMIT 1",
	"LAST":      "a window's rows have no order, so LAST is for pipelines; use MAX, or ORDER BY with LIMIT 1",
	"AVERAGE":   "did you mean AVG?",
	"MEAN":      "did you mean AVG?",
	"LENGTH":    "did you mean STRLEN?",
	"LOWER":     "did you mean LCASE?",
	"UPPER":     "did you mean UCASE?",
	"SUBSTRING": "did you mean SUBSTR?",
	"SQRT":      "write math:sqrt, with PREFIX math: <http://www.w3.org/2005/xpath-functions/math#>",
	"POW":       "write math:pow, with PREFIX math: <http://www.w3.org/2005/xpath-functions/math#>",
}

func (p *parser) unknownFunction() refusal {
	name := p.tok
	if _, ok := boxFunctions[name.value]; ok && p.inPattern {
		return refuse(name.pos, name.value+"() cannot stand inside the pattern of MATCH or LOOKUP",
			"use it in a box of its own, such as FILTER, or MAP * ("+name.value+"() AS ?name)")
	}
	remedy, known := foreignFunctions[name.value]
	if !known {
		remedy = "a function that SPARQL does not build in is named by an IRI, as in xsd:integer(?x)"
		if meant := nearest(name.value, slices.Concat(aggregateNames, slices.Sorted(maps.Keys(builtins)), p.tried)); meant != "" {
			remedy = "did you mean " + meant + "?"
		}
	}
	return refuse(name.pos, "there is no function "+brief(name.text), remedy)
}

// allowAggregates sends aggregates to list, or forbids them if that is nil,
// until the function that it returns is called.
func (p *parser) allowAggregates(list *[]Aggregate) func() {
	outer := p.aggregates
	p.aggregates = list
	return func() { p.aggregates = outer }
}

// aggregate reads a call of an aggregate and returns the hidden variable that holds its value.
func (p *parser) aggregate() Expr {
	a := Aggregate{Pos: p.tok.pos, Name: p.tok.value}
	list := p.aggregates
	if list == nil && p.piping {
		panic(refuse(a.Pos, a.Name+" is an aggregate, which can stand only among the results of a box that aggregates, and not inside another",
			"compute it with AGGREGATE or WINDOW, and use its variable here"))
	}
	if list == nil {
		panic(refuse(a.Pos, a.Name+" is an aggregate, which can stand only in SELECT, HAVING and ORDER BY, and not inside another", "test groups with HAVING, or compute it in a subquery"))
	}
	defer p.allowAggregates(nil)()
	p.next()
	p.enter("(", "write "+a.Name+"(…) to aggregate, or ?name for a variable")
	a.Distinct = p.accept("DISTINCT")
	if a.Name != "COUNT" || !p.accept("*") {
		a.Arg = p.expression()
	}
	switch {
	case a.Name == "GROUP_CONCAT":
		a.Separator = p.separator()
	case a.Name == "PERCENTILE":
		a.Fraction = p.fraction()
	case p.at(","):
		panic(refuse(p.tok.pos, a.Name+" takes 1 argument", "it aggregates one value of each row; to choose within a row, use IF"))
	}
	p.leave()
	a.Var = p.hidden(strings.ToLower(a.Name))
	*list = append(*list, a)
	return &Variable{At: At{a.Pos}, Name: a.Var}
}

func (p *parser) separator() string {
	const form = `write it as in GROUP_CONCAT(?name; SEPARATOR=", ")`
	if p.at(")") {
		return " "
	}
	p.expect(";", form)
	p.expect("SEPARATOR", form)
	p.expect("=", form)
	if p.tok.kind != tokString {
		panic(p.unexpected("a string", form))
	}
	return p.next().value
}

func (p *parser) fraction() rdf.Term {
	const form = "write the 95th percentile as PERCENTILE(?value, 0.95)"
	p.expect(",", form)
	p.checkNumber(1, "a number from 0 to 1", form)
	return p.literal()
}
