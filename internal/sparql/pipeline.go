package sparql

import (
	"strings"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/window"
)

func (p *parser) pipeline() *Pipeline {
	line := &Pipeline{Pos: p.tok.pos, Base: p.base}
	p.statementState, p.height = statementState{piping: true}, 0
	line.Boxes = append(line.Boxes, p.noted(p.source))
	var closed string // why no more boxes can follow
	for p.at("|>") {
		if _, split := line.Boxes[len(line.Boxes)-1].(*Split); split {
			panic(refuse(p.tok.pos, "a FILTER with INTO has several outputs, so no box can follow it", `end the statement with ";", and go on with FROM and an output's name`))
		}
		p.next()
		p.grow()
		box := p.noted(p.box)
		if _, into := box.(*Into); closed != "" && !into {
			panic(refuse(box.Source().Pos, closed, "name the elements with INTO, and read them in another statement with MATCH or a window"))
		}
		if _, ok := box.(*Template); ok {
			closed = box.Source().Keyword + " makes elements of the rows, so only INTO can follow it"
		}
		line.Boxes = append(line.Boxes, box)
	}
	if !p.at(";") && p.tok.kind != tokEnd {
		remedy := `put "|>" before each box, and ";" between statements`
		if p.is("[") {
			remedy = "put a window in a box, as in |> WINDOW [RANGE PT1M STEP PT1M] (COUNT(*) AS ?n), or in a query's FROM NAMED WINDOW"
		}
		panic(p.unexpected(`"|>" or the end of the statement`, remedy))
	}
	return line
}

// noted reads a box, and notes how it is written.
func (p *parser) noted(read func() Box) Box {
	first := p.tok
	p.unit = diag.Pos{}
	defer p.piece(first)()
	box := read()
	*box.Source() = Written{Pos: first.pos, Keyword: first.value, Text: p.oneLine(first.offset), Unit: p.unit}
	return box
}

// oneLine returns the tokens from an offset up to the current one, without comments and line breaks.
func (p *parser) oneLine(start int) string {
	var text strings.Builder
	l := newLexer(p.lexer.text[start:p.tok.offset])
	for end, t := 0, l.scan(); t.kind != tokEnd; end, t = t.offset+len(t.text), l.scan() {
		if t.offset > end {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}

func (p *parser) streamName(remedy string) StreamName {
	defer p.note("stream", p.tok.offset)
	t := p.nameToken("stream", remedy)
	return StreamName{t.pos, p.resolveName(t)}
}

const sourceForms = "write FROM :stream MATCH { … }, FROM :records TIMESTAMP BY ?time, or FROM HEARTBEAT PT1M"

func (p *parser) source() Box {
	p.next()
	if p.is("NAMED") || p.is("STREAM") {
		panic(refuse(p.tok.pos, "a query's FROM clause comes after its SELECT or CONSTRUCT clause", "move it there; a pipeline starts with FROM and a stream's name"))
	}
	if p.accept("HEARTBEAT") {
		return &Heartbeat{Period: p.durationClause("HEARTBEAT")}
	}
	from := &From{Stream: p.streamName(sourceForms)}
	switch {
	case p.accept("MATCH"):
		return p.match(from.Stream)
	case p.accept("TIMESTAMP"):
		p.expect("BY", sourceForms)
		from.Timestamp = clause(p, "timestamp", func() Expr { return p.binary(precOr) })
	}
	return from
}

func (p *parser) match(stream StreamName) Box {
	w := &Window{Pos: stream.Pos, Name: p.hidden("element"), Stream: stream.Name, StreamPos: stream.Pos, Spec: window.Spec{Kind: window.Elements, Count: 1}}
	q := p.patternQuery(func(op Op, filters []*Filter) Op {
		op = p.applyFilters(op, filters)
		return &InWindow{At{op.Position()}, bgp.Const(rdf.IRI(w.Name)), op}
	})
	q.Windows = []*Window{w}
	if p.is("TIMESTAMP") {
		panic(refuse(p.tok.pos, "a row of MATCH has its element's time", "delete TIMESTAMP BY, and choose the predicate with --timestamp"))
	}
	return &Match{Query: q}
}

// patternQuery reads a pattern in braces as a query that selects all its variables. finish puts its own filters on it.
func (p *parser) patternQuery(finish func(Op, []*Filter) Op) *Query {
	defer p.note("pattern", p.tok.offset)
	q := &Query{Pos: p.tok.pos, Base: p.base}
	p.query, p.blanks, p.piping, p.inPattern = q, map[string]blankLabel{}, false, true
	p.windows = windowTable{named: map[string]*Window{}, unnamed: map[Window]string{}}
	restore := p.branch()
	op := finish(p.groupParts())
	restore()
	if p.piping, p.inPattern = true, false; len(q.Windows)+len(p.windows.uses) > 0 {
		panic(refuse(q.Pos, "the pattern of a pipeline cannot have a window", "use a continuous query, and read its rows with FROM"))
	}
	project := p.project(&selection{pos: q.Pos}, op, false)
	q.Body, q.Vars = project, project.Vars
	return q
}

func (p *parser) box() Box {
	switch {
	case p.accept("INTO"):
		return &Into{Stream: p.streamName("write INTO :name")}
	case p.accept("FILTER"):
		return p.filterBox()
	case p.accept("MAP"):
		return p.mapBox()
	case p.accept("UNION"):
		return p.unionBox()
	case p.accept("LOOKUP"):
		return p.lookupBox()
	case p.accept("CONSTRUCT"):
		return p.constructBox()
	case p.accept("BSORT"):
		return &BSort{Order: p.assuming()}
	case p.accept("AGGREGATE"):
		return p.aggregateBox()
	case p.accept("JOIN"):
		return p.joinBox()
	case p.accept("RESAMPLE"):
		return p.resampleBox()
	case p.accept("WINDOW"):
		return p.windowBox()
	case p.accept("COMPUTE"):
		return p.computeBox()
	case p.accept("MODEL"):
		return p.modelBox()
	case p.accept("MATCH_RECOGNIZE"):
		return p.recognizeBox()
	}
	remedy, foreign := foreignBoxes[p.tok.value]
	if !foreign {
		remedy = "use one of " + strings.Join(p.tried, ", ")
	}
	if !foreign && len(p.tried) == 0 {
		remedy = "name one, such as FILTER, MAP or AGGREGATE"
	}
	panic(p.unexpected("a box", remedy))
}

// foreignBoxes holds a remedy for what other languages would have after a pipe.
var foreignBoxes = map[string]string{
	"SELECT": "choose and compute variables with MAP",
	"BIND":   "add a variable with MAP * (expression AS ?name)",
	"WHERE":  "keep rows with FILTER (condition)",
	"GROUP":  "group in the box that aggregates, as in AGGREGATE … ASSUMING ORDER(GROUP BY ?key)",
	"ORDER":  "sort with BSORT ASSUMING ORDER(ON ?value, SLACK n)",
	"MATCH":  "MATCH belongs to the source: FROM :stream MATCH { … }",
}

func (p *parser) lookupBox() Box {
	box := &Lookup{Optional: p.keyword("OPTIONAL")}
	box.Query = p.patternQuery(func(op Op, filters []*Filter) Op {
		box.Pattern, box.Condition = op, p.conjunction(filters)
		return p.applyFilters(op, filters)
	})
	return box
}

// condition reads that of a box.
func (p *parser) condition(keyword string) Expr {
	defer p.note("condition", p.tok.offset)
	return p.constraint(keyword)
}

func (p *parser) filterBox() Box {
	const form = "write FILTER (p) INTO :a, (q) INTO :b ELSE INTO :c"
	condition := p.condition("FILTER")
	if p.is(",") || p.is("ELSE") {
		panic(refuse(p.tok.pos, "the condition before this has no INTO", form))
	}
	if !p.at("INTO") {
		return &Keep{Condition: condition}
	}
	split := &Split{}
	for {
		p.expect("INTO", form)
		split.Routes = append(split.Routes, Route{condition, p.streamName(form)})
		switch comma := condition != nil && p.accept(","); {
		case condition != nil && p.keyword("ELSE"):
			condition = nil
		case comma:
			condition = p.condition("FILTER")
		default:
			return split
		}
	}
}

func (p *parser) mapBox() Box {
	start := p.tok.offset
	box := &Map{All: p.accept("*")}
	p.note("all", start)
	if box.Columns = p.columns(true); len(box.Columns) == 0 && !box.All {
		panic(p.unexpected("*, a variable or (expression AS ?name)", "list what the rows are to have, as in MAP ?a (2 * ?b AS ?c)"))
	}
	return box
}

// columns reads computed columns and, if bare is set, variables.
func (p *parser) columns(bare bool) []Column {
	defer p.note("columns", p.tok.offset)
	var columns []Column
	var names scope
	for p.at("(") || bare && p.tok.kind == tokVariable {
		c := p.column()
		if names.has[c.variable.value] {
			panic(refuse(c.variable.pos, brief(c.variable.text)+" is given twice", "keep one, or choose a new name"))
		}
		if names.add(c.variable.value); c.expr == nil {
			c.expr = &Variable{At{c.pos}, c.variable.value}
		}
		columns = append(columns, Column{c.variable.pos, c.variable.value, c.expr})
	}
	switch {
	case p.atWordBeforeParenthesis() && p.atCall():
		panic(refuse(p.tok.pos, "the call of "+brief(p.tok.text)+" is not a column on its own", columnForm))
	case p.is(","):
		panic(refuse(p.tok.pos, "columns are not separated by commas", "delete the comma"))
	}
	return columns
}

// summary reads columns in which aggregates may stand.
func (p *parser) summary() Summary {
	var s Summary
	defer p.allowAggregates(&s.Aggregates)()
	if s.Columns = p.columns(false); p.tok.kind == tokVariable {
		panic(refuse(p.tok.pos, "a group's variables are in the result without being listed", "delete "+brief(p.tok.text)+", and group by it or aggregate it"))
	}
	if len(s.Columns) == 0 {
		panic(p.unexpected("an aggregate", "write one as in (AVG(?value) AS ?mean)"))
	}
	return s
}

func (p *parser) unionBox() Box {
	box := &Merge{}
	for more := true; more; more = p.accept(",") {
		box.Streams = append(box.Streams, p.streamName("write UNION :a, :b"))
	}
	return box
}

func (p *parser) constructBox() Box {
	defer p.note("template", p.tok.offset)
	p.blanks = map[string]blankLabel{}
	b := &newTemplate().outside
	p.enter("{", "put the template between { and }")
	p.templateTriples(b, "a template holds only triples; compute with MAP before it")
	p.leave()
	return &Template{Triples: withBlankNodes(b.patterns())}
}

// variables reads the one or more variables after GROUP BY or PARTITION BY. Commas between them may be left out.
func (p *parser) variables(keyword string) []*Variable {
	p.expect("BY", "write "+keyword+" BY")
	defer p.note("keys", p.tok.offset)
	var vars []*Variable
	var names scope
	for more := true; more; more = p.tok.kind == tokVariable || p.atCommaBeforeVariable() && p.accept(",") {
		t := p.variable("list variables; to group by an expression, first give it a name with MAP")
		if !names.has[t.value] {
			names.add(t.value)
			vars = append(vars, &Variable{At{t.pos}, t.value})
		}
	}
	return vars
}

func (p *parser) atCommaBeforeVariable() bool {
	ahead := p.lexer
	return p.is(",") && ahead.scan().kind == tokVariable
}
