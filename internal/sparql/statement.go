package sparql

import (
	"fmt"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
)

func (p *parser) statements() *Program {
	program := &Program{}
	registered := map[string]diag.Pos{}
	register := func(s StreamName) {
		if first, ok := registered[s.Name]; ok && s.Name != "" {
			panic(refuse(s.Pos, fmt.Sprintf("%s is already registered, at line %d", diag.Quote(s.Name), first.Line), "give each output a name of its own"))
		}
		registered[s.Name] = s.Pos
	}
	for {
		if p.prologue(); p.at("FROM") {
			line := p.pipeline()
			program.Pipelines = append(program.Pipelines, line)
			for _, box := range line.Boxes {
				for _, name := range Names(box) {
					register(name)
				}
			}
		} else {
			q := p.statement()
			program.Statements = append(program.Statements, q)
			register(StreamName{q.Pos, q.Name})
		}
		if !p.accept(";") && p.tok.kind != tokEnd {
			panic(p.afterStatement())
		}
		if p.tok.kind == tokEnd {
			return program
		}
	}
}

// afterStatement refuses what follows a complete statement.
func (p *parser) afterStatement() refusal {
	remedy := "after WHERE come GROUP BY, HAVING, ORDER BY, LIMIT, OFFSET and VALUES, in that order"
	switch {
	case p.is("}", ")", "]"):
		return refuse(p.tok.pos, describe(p.tok)+" closes nothing", "delete it, or add the bracket that it was meant to close")
	case p.is("REGISTER", "SELECT", "CONSTRUCT", "ASK", "DESCRIBE", "PREFIX", "BASE"):
		remedy = `put ";" between statements`
	case p.is("FROM"):
		remedy = `move the FROM clause before WHERE, or put ";" before it if it starts a pipeline`
	case p.is("|>"):
		return refuse(p.tok.pos, "boxes belong to pipelines, and cannot follow a query", "name the query with REGISTER, and start another statement with FROM and that name")
	case p.is("FILTER", "BIND", "OPTIONAL", "MINUS", "UNION", "WINDOW"):
		remedy = "move it inside the braces of WHERE"
	case p.is(".", ","):
		remedy = "delete it"
	}
	return p.unexpected("the end of the query", remedy)
}

func (p *parser) statement() *Query {
	defer p.piece(p.tok)()
	q := &Query{Pos: p.tok.pos}
	p.statementState = statementState{query: q, blanks: map[string]blankLabel{}}
	p.windows = windowTable{named: map[string]*Window{}, unnamed: map[Window]string{}}
	p.height = 0
	if p.clauseStart = p.tok.offset; p.accept("REGISTER") {
		p.register()
	}
	q.Base = p.base
	switch {
	case p.at("SELECT"):
		p.selectQuery()
	case p.at("CONSTRUCT"):
		p.constructQuery()
	case p.at("ASK"):
		p.askQuery()
	case p.at("DESCRIBE"):
		p.describeQuery()
	case p.is("FROM"):
		panic(refuse(p.tok.pos, "REGISTER names a query, and this is a pipeline", "delete REGISTER, and end the pipeline with |> INTO and the name"))
	case p.tok.kind == tokWord && updateKeywords[p.tok.value]:
		panic(refuse(p.tok.pos, p.tok.value+" belongs to SPARQL Update, which is not supported", "write a query: CONSTRUCT derives new triples"))
	default:
		panic(p.unexpected("a query", "start it with SELECT, CONSTRUCT, ASK or DESCRIBE, or start a pipeline with FROM"))
	}
	p.note("where", p.clauseStart)
	p.checkWindows()
	return q
}

var updateKeywords = map[string]bool{
	"INSERT": true, "DELETE": true, "WITH": true, "LOAD": true, "CLEAR": true,
	"CREATE": true, "DROP": true, "COPY": true, "MOVE": true, "ADD": true,
}

// register reads what follows REGISTER. C-SPARQL puts the prologue after it,
// so the name is resolved last.
func (p *parser) register() {
	const form = "write it as in REGISTER RSTREAM :name AS SELECT …"
	if !clause(p, "operator", p.streamOperator) && !p.accept("STREAM", "QUERY") {
		panic(p.unexpected("RSTREAM, ISTREAM or DSTREAM", form))
	}
	name := p.nameToken("statement", form)
	p.note("stream", name.offset)
	p.expect("AS", form)
	p.clauseStart = p.tok.offset
	p.prologue()
	p.query.Name = p.resolveName(name)
}

var streamOperators = map[string]Operator{"RSTREAM": RStream, "ISTREAM": IStream, "DSTREAM": DStream}

// streamOperator reads the statement's operator, if it stands here.
func (p *parser) streamOperator() bool {
	if !p.at("RSTREAM", "ISTREAM", "DSTREAM") {
		return false
	}
	switch {
	case len(p.open) > 0:
		panic(refuse(p.tok.pos, "a subquery cannot have "+p.tok.value, "move it to the outermost SELECT or CONSTRUCT"))
	case p.operator.kind == tokWord && p.operator.value != p.tok.value:
		panic(refuse(p.tok.pos, fmt.Sprintf("%s contradicts the %s at line %d", p.tok.value, p.operator.value, p.operator.pos.Line), "keep one of them"))
	}
	p.operator = p.next()
	p.query.Operator = streamOperators[p.operator.value]
	return true
}

func (p *parser) selectQuery() {
	s := p.selectClause()
	p.datasetClauses()
	p.query.Body, p.query.Vars = p.solutions(s, p.whereClause())
}

func (p *parser) askQuery() {
	p.query.Form = Ask
	pos := p.next().pos
	p.datasetClauses()
	p.projectAll(pos, p.whereClause())
}

func (p *parser) describeQuery() {
	q := p.query
	q.Form = Describe
	pos := p.next().pos
	all := p.accept("*")
	for more := !all; more; more = p.atVariableOrIRI() {
		q.Describe = append(q.Describe, p.variableOrIRI())
	}
	p.datasetClauses()
	var where Op = &BGP{At: At{pos}}
	if p.at("WHERE", "{") {
		where = p.whereClause()
	}
	p.projectAll(pos, where)
	if all {
		for _, name := range q.Vars {
			q.Describe = append(q.Describe, bgp.Var(name))
		}
	}
}

// projectAll finishes a query that has no SELECT clause.
func (p *parser) projectAll(pos diag.Pos, where Op) {
	p.query.Body, p.query.Vars = p.solutions(&selection{pos: pos}, where)
}

func (p *parser) whereClause() Op {
	if p.accept("WHERE") || p.at("{") {
		return p.group()
	}
	remedy := "add WHERE { … } with the pattern to match"
	if p.is("WINDOW", "STREAM", "NAMED") {
		remedy = declareWindow
	} else if p.tok.kind == tokWord {
		remedy = `a variable starts with "?", and the pattern follows WHERE`
	}
	panic(p.unexpected("WHERE", remedy))
}

func (p *parser) datasetClauses() {
	for p.note("select", p.clauseStart); p.at("FROM"); {
		from := p.next()
		named := p.accept("NAMED")
		switch {
		case named && p.accept("WINDOW"):
			p.namedWindow(from)
		case !named && p.accept("STREAM"):
			p.inlineWindow(from, true)
		case p.is("GRAPH"):
			panic(refuse(p.tok.pos, "FROM takes a graph's IRI with no GRAPH before it", "delete GRAPH"))
		case !p.tok.isIRI():
			panic(p.unexpected("the IRI of a graph", declareWindow))
		case named:
			p.query.FromNamed = append(p.query.FromNamed, p.graphName())
			p.note("graphs", from.offset)
		default:
			p.query.From = append(p.query.From, p.graphName())
			p.note("graphs", from.offset)
		}
	}
	p.clauseStart = p.tok.offset
}

func (p *parser) graphName() GraphName {
	name := GraphName{Pos: p.tok.pos}
	name.IRI = p.iri()
	if p.is("[", "ON") {
		panic(refuse(name.Pos, "this names a static graph, which takes no window", declareWindow))
	}
	return name
}
