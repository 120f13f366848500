package sparql

import (
	"fmt"

	"github.com/rdfstream/rsp/rdf"
)

// A groupBuilder folds the elements between one pair of braces into the algebra.
type groupBuilder struct {
	op      Op        // the elements so far, less the triples; nil if there are none
	triples *block    // the basic graph pattern being read, which a FILTER does not end
	filters []*Filter // they apply to the whole group, wherever they stand

	// The variables in scope are those of bound and of unscanned. Only BIND needs them.
	bound     scope
	unscanned []Op
}

// group reads a pattern in braces.
func (p *parser) group() Op {
	defer p.branch()()
	return p.applyFilters(p.groupParts())
}

func (p *parser) applyFilters(op Op, filters []*Filter) Op {
	for _, filter := range filters {
		p.grow()
		filter.In, op = op, filter
	}
	return op
}

// groupParts reads a pattern in braces, and returns its own filters apart.
func (p *parser) groupParts() (Op, []*Filter) {
	defer p.branch()()
	defer p.allowAggregates(nil)()
	pos := p.enter("{", "put the pattern between { and }")
	var g groupBuilder
	if p.at("SELECT") {
		g.op = p.subquery()
	} else {
		p.groupElements(&g)
	}
	p.leave()
	return orEmpty(g.op, At{pos}), g.filters
}

func orEmpty(op Op, at At) Op {
	if op == nil {
		return &BGP{At: at}
	}
	return op
}

func (p *parser) groupElements(g *groupBuilder) {
	for !p.at("}") {
		switch {
		case p.atNode():
			if g.triples == nil {
				g.triples = p.newBlock()
			}
			p.triples(g.triples)
			continue
		case p.at("FILTER"):
			g.filters = append(g.filters, &Filter{At: At{p.next().pos}, Condition: p.constraint("FILTER")})
		default:
			p.endTriples(g)
			p.groupElement(g)
		}
		p.accept(".")
	}
	p.endTriples(g)
}

func (p *parser) endTriples(g *groupBuilder) {
	if g.triples != nil {
		for _, op := range g.triples.ops {
			p.addToGroup(g, op)
		}
		g.triples = nil
	}
}

func (p *parser) addToGroup(g *groupBuilder, op Op) {
	g.op, g.unscanned = p.join(g.op, op), append(g.unscanned, op)
}

// join leaves out a side that is missing or is the empty pattern.
func (p *parser) join(left, right Op) Op {
	switch {
	case left == nil || isEmpty(left):
		return right
	case isEmpty(right):
		return left
	default:
		p.grow()
		return &Join{At: At{left.Position()}, Left: left, Right: right}
	}
}

func isEmpty(op Op) bool {
	pattern, ok := op.(*BGP)
	return ok && len(pattern.Triples) == 0
}

// groupElement reads an element that is neither triples nor a FILTER.
func (p *parser) groupElement(g *groupBuilder) {
	at := At{p.tok.pos}
	switch {
	case p.accept("OPTIONAL"):
		right, filters := p.groupParts()
		g.op = &LeftJoin{At: at, Left: orEmpty(g.op, at), Right: right, Condition: p.conjunction(filters)}
		g.unscanned = append(g.unscanned, right)
	case p.accept("MINUS"):
		g.op = &Minus{At: at, Left: orEmpty(g.op, at), Right: p.group()}
	case p.accept("BIND"):
		e, variable := p.assignment("write it as BIND(expression AS ?name)")
		p.bind(g, variable)
		g.op = &Extend{At: at, In: orEmpty(g.op, at), Var: variable.value, Expr: e}
	default:
		p.addToGroup(g, p.operand())
		return
	}
	p.grow()
}

func (p *parser) bind(g *groupBuilder, variable token) {
	for _, op := range g.unscanned {
		p.addScope(&g.bound, op)
	}
	g.unscanned = nil
	if g.bound.has[variable.value] {
		panic(alreadyBound(variable))
	}
	g.bound.add(variable.value)
}

// conjunction returns nil if there are no filters.
func (p *parser) conjunction(filters []*Filter) Expr {
	if len(filters) == 0 {
		return nil
	}
	all := filters[0].Condition
	for _, filter := range filters[1:] {
		p.grow()
		all = call(all.Position(), "&&", all, filter.Condition)
	}
	return all
}

// operand reads an element that is joined with what precedes it.
func (p *parser) operand() Op {
	at := At{p.tok.pos}
	switch {
	case p.at("{"):
		return p.union()
	case p.at("VALUES"):
		return p.values()
	case p.accept("GRAPH"):
		return &Graph{At: at, Name: p.variableOrIRI(), In: p.group()}
	case p.accept("SERVICE"):
		return &Service{At: at, Silent: p.accept("SILENT"), Name: p.variableOrIRI(), In: p.group()}
	case p.accept("WINDOW"):
		return &InWindow{At: at, Name: p.windowReference(), In: p.group()}
	case p.at("STREAM"):
		return &InWindow{At: at, Name: p.inlineWindow(p.next(), false), In: p.group()}
	default:
		panic(p.notAnElement())
	}
}

func (p *parser) notAnElement() refusal {
	remedy := nodeForms
	switch {
	case p.is("GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "REGISTER", ")", "]"):
		remedy = p.closeFirst()
	case p.is("SELECT"):
		remedy = "put a subquery in braces of its own: { SELECT … }"
	case p.is("UNION"):
		remedy = "put both sides in braces: { … } UNION { … }"
	case p.is("NOT", "EXISTS"):
		remedy = "put FILTER before it"
	case p.is("FROM"):
		remedy = "move the FROM clause before WHERE"
	case p.is("AS"):
		remedy = "write it as BIND(expression AS ?name)"
	case p.is("&&", "||", "=", "!=", "<", ">", "<=", ">="):
		remedy = "put the whole condition in parentheses: FILTER (…)"
	case p.is("-"):
		remedy = noHyphens
	case p.is("^"):
		remedy = "put ^^ before a datatype"
	case p.is(".", ";", ","):
		remedy = "delete it"
	}
	return p.unexpected(`a pattern or "}"`, remedy)
}

func (p *parser) union() Op {
	defer p.branch()()
	op := p.group()
	for p.at("UNION") {
		op = &Union{At: At{p.next().pos}, Left: op, Right: p.group()}
		p.grow()
	}
	return op
}

func (p *parser) values() *Values {
	const form = "write VALUES ?a { 1 2 } or VALUES (?a ?b) { (1 2) (3 4) }"
	values := &Values{At: At{p.next().pos}}
	single := p.tok.kind == tokVariable
	if single {
		values.Vars = []string{p.next().value}
	} else {
		values.Vars = p.valuesHeader(form)
	}
	p.enter("{", form)
	for !p.at("}") {
		if single {
			values.Rows = append(values.Rows, []rdf.Term{p.dataValue()})
		} else {
			values.Rows = append(values.Rows, p.valuesRow(len(values.Vars), form))
		}
	}
	p.leave()
	return values
}

func (p *parser) valuesHeader(form string) []string {
	var vars scope
	p.enter("(", form)
	for !p.at(")") {
		variable := p.variable(form)
		if vars.has[variable.value] {
			panic(refuse(variable.pos, "VALUES lists "+brief(variable.text)+" twice", "give each column a variable of its own"))
		}
		vars.add(variable.value)
	}
	p.leave()
	return vars.names
}

func (p *parser) valuesRow(width int, form string) []rdf.Term {
	row := make([]rdf.Term, 0, width)
	pos := p.enter("(", form)
	for !p.at(")") {
		row = append(row, p.dataValue())
	}
	if len(row) != width {
		panic(refuse(pos, fmt.Sprintf("the row has %s, but VALUES lists %s", plural(len(row), "value"), plural(width, "variable")), "give one value for each variable, and UNDEF where there is none"))
	}
	p.leave()
	return row
}

func (p *parser) dataValue() rdf.Term {
	switch {
	case p.accept("UNDEF"):
		return rdf.Term{}
	case p.tok.isIRI():
		return rdf.IRI(p.iri())
	case p.atLiteral():
		return p.literal()
	default:
		panic(p.unexpected("an IRI, a literal or UNDEF", "VALUES holds only constants, with spaces between them"))
	}
}
