package sparql

import (
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

func call(pos diag.Pos, name string, args ...Expr) *Call {
	return &Call{At: At{pos}, Name: name, Args: args}
}

func (p *parser) expression() Expr {
	e := p.binary(precOr)
	switch {
	case p.is("|"):
		panic(refuse(p.tok.pos, "| is not an operator", `write || for "or"`))
	case p.tok.kind == tokVariable || p.tok.kind == tokString || p.tok.kind == tokPrefixed || p.tok.isNumber():
		panic(p.unexpected(`an operator, "," or ")"`, "put an operator or a comma between the values, or "+p.closeFirst()))
	case p.tok.kind == tokIRI:
		// The longest token wins, so ?a<1&&?b>2 and ?a<>1 hold IRIs.
		panic(refuse(p.tok.pos, "expected an operator, found the IRI "+brief(p.tok.text), `put spaces around < and >, and write != for "not equal"`))
	}
	return e
}

// binary reads operands and the operators between them that bind no looser than least.
func (p *parser) binary(least int) Expr {
	defer p.branch()()
	left := p.unary()
	compared := false
	for {
		operator, prec := p.binaryOperator()
		if prec < least {
			return left
		}
		if prec == precCompare && compared {
			panic(refuse(p.tok.pos, "comparisons cannot be chained", "join them with &&, as in 1 < ?x && ?x < 5"))
		}
		compared = prec == precCompare
		if p.tok.kind == tokWord {
			left = p.membership(left)
		} else {
			p.skipBytes(len(operator))
			left = call(left.Position(), operator, left, p.binary(prec+1))
		}
		p.grow()
	}
}

// binaryOperator returns a precedence of 0 if no operator is next. After an
// operand, the sign of a number is an operator.
func (p *parser) binaryOperator() (string, int) {
	switch {
	case p.tok.kind == tokMark:
		return p.tok.text, binaryPrecedence(p.tok.text)
	case p.tok.isNumber():
		return p.tok.text[:1], binaryPrecedence(p.tok.text[:1])
	case p.at("IN", "NOT"):
		return p.tok.value, precCompare
	default:
		return "", 0
	}
}

func (p *parser) membership(tested Expr) Expr {
	negated := p.accept("NOT")
	p.expect("IN", "write ?x NOT IN (…), or negate with !")
	in := call(tested.Position(), "IN", append([]Expr{tested}, p.arguments("list the values as in IN (1, 2)")...)...)
	if negated {
		return call(in.Pos, "!", in)
	}
	return in
}

func (p *parser) unary() Expr {
	if p.at("!", "+", "-") {
		operator := p.next()
		return call(operator.pos, operator.text, p.primary())
	}
	return p.primary()
}

func (p *parser) primary() Expr {
	if p.matching != nil {
		if e := p.matchPrimary(); e != nil {
			return e
		}
	}
	at := At{p.tok.pos}
	switch {
	case p.tok.kind == tokVariable:
		return &Variable{At: at, Name: p.next().value}
	case p.at("("):
		return p.parenthesized("")
	case p.atLiteral():
		return &Constant{At: at, Term: p.literal()}
	case p.tok.isIRI():
		name := p.iri()
		if p.at("(") {
			return call(at.Pos, name, p.arguments("")...)
		}
		return &Constant{At: at, Term: rdf.IRI(name)}
	case p.accept("EXISTS"):
		return &Exists{At: at, Pattern: p.group()}
	case p.accept("NOT"):
		exists := p.expect("EXISTS", "write NOT EXISTS { … }, or negate with !")
		return call(at.Pos, "!", &Exists{At: At{exists.pos}, Pattern: p.group()})
	case p.is("<", ">", "=") && strings.HasSuffix(p.lexer.text[:p.tok.offset], "="):
		panic(p.unexpected("an expression", "compare with =, !=, <, >, <= or >="))
	case p.tok.kind == tokBlank:
		panic(refuse(at.Pos, "a blank node cannot stand in an expression", "use a variable, here and in the pattern"))
	case p.atCall() || p.atWordBeforeParenthesis():
		return p.builtinCall()
	case p.atBareDuration():
		panic(refuse(at.Pos, "a duration in an expression is a literal", `write "`+strings.ToUpper(p.written())+`"^^xsd:dayTimeDuration`))
	default:
		panic(p.unexpected("an expression", nodeForms))
	}
}

func (p *parser) parenthesized(remedy string) Expr {
	p.enter("(", remedy)
	e := p.expression()
	p.leave()
	return e
}

func (p *parser) arguments(remedy string) []Expr {
	var args []Expr
	p.enter("(", remedy)
	if p.at("DISTINCT") {
		panic(refuse(p.tok.pos, "only a built-in aggregate takes DISTINCT", "use one of "+strings.Join(aggregateNames, ", ")))
	}
	for more := !p.at(")"); more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	p.leave()
	return args
}

func (p *parser) atConstraint() bool { return p.at("(", "EXISTS", "NOT") || p.atCall() }

// constraint reads the condition after a keyword: a call, or an expression in parentheses.
func (p *parser) constraint(keyword string) Expr {
	remedy := "put it in parentheses: " + keyword + " (…)"
	if !p.atConstraint() && !p.atWordBeforeParenthesis() {
		panic(p.unexpected("a condition", remedy))
	}
	bare := !p.at("(")
	e := p.primary()
	if _, constant := e.(*Constant); constant && bare {
		panic(refuse(e.Position(), "an IRI on its own is not a condition", remedy))
	}
	return e
}
