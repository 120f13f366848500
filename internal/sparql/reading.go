package sparql

import (
	"fmt"
	"strings"
)

// A Reading is A.?x, PREV, FIRST, LAST or an aggregate in MATCH_RECOGNIZE.
type Reading struct {
	// Symbol is empty for all the rows of the match.
	Symbol string
	// Aggregate has the argument, over one row. Its name is FIRST or LAST unless it sums up rows.
	Aggregate
	// Offset is that of FIRST or LAST, and Back that of PREV.
	Offset, Back int
}

const maxOffset = 10_000

const readingForms = "write A.?x, A.TIMESTAMP() or COUNT(A.*)"

// matching is what a parser knows inside MATCH_RECOGNIZE.
type matching struct {
	box   *Recognize
	known map[string]bool
	uses  []token // of symbols, which may come before the pattern
	// open is the reading whose argument is being read, and reads is set once that has named its rows.
	open  *Reading
	reads bool
}

func (m *matching) declare(symbol token) string {
	if !m.known[symbol.value] {
		m.known[symbol.value], m.box.Symbols = true, append(m.box.Symbols, symbol.value)
	}
	return symbol.value
}

// foreignReadings holds a remedy for the functions of SQL that are left out.
var foreignReadings = map[string]string{
	"NEXT":         "give the next row a symbol of its own, and look back from it with PREV",
	"CLASSIFIER":   "find out whether a symbol has rows with COUNT(A.*)",
	"MATCH_NUMBER": "number the matches in a later box, with COMPUTE (ROW_NUMBER() AS ?n) OVER [ALL]",
	"RUNNING":      "delete it: DEFINE sees the match so far, and MEASURES all of it",
	"FINAL":        "delete it: DEFINE sees the match so far, and MEASURES all of it",
}

// ahead returns the n-th token after the current one.
func (p *parser) ahead(n int) (t token) {
	for l := p.lexer; n > 0; n-- {
		t = l.scan()
	}
	return t
}

func (p *parser) atQualified() bool { return p.tok.kind == tokWord && p.ahead(1).text == "." }

// atBareSymbol reports whether a word is all of an argument or a measure, as in COUNT(A).
func (p *parser) atBareSymbol() bool {
	if p.tok.kind != tokWord || p.is("TRUE", "FALSE") || p.atBareDuration() {
		return false
	}
	next := p.ahead(1)
	return next.text == ")" || next.kind == tokWord && next.value == "AS"
}

// atBareDuration reports whether a duration such as PT1M stands here, which in an expression must be a literal.
func (p *parser) atBareDuration() bool {
	_, err := parseDuration(p.written())
	return p.tok.kind == tokWord && err == nil
}

// matchPrimary reads what has a meaning of its own in MATCH_RECOGNIZE. It returns nil if there is none here.
func (p *parser) matchPrimary() Expr {
	m, first := p.matching, p.tok
	remedy, foreign := foreignReadings[first.value]
	switch qualified := p.atQualified(); {
	case first.kind == tokVariable && p.ahead(1).text == ".":
		panic(refuse(first.pos, "a symbol has no ? before it", "write "+brief(first.value)+".?x"))
	case p.atBareSymbol():
		panic(refuse(first.pos, brief(first.text)+" has no value on its own", "write a variable as ?x; to read a symbol's rows, "+readingForms))
	case m.open != nil && (qualified || first.kind == tokVariable || p.is("TIMESTAMP", "NOW", "TOPIC", "KEY")):
		return p.rowValue()
	case !qualified && foreign && first.kind == tokWord:
		panic(refuse(first.pos, first.value+" is not supported", remedy))
	case !qualified && (first.kind != tokWord || !p.atAggregate() && !p.is("PREV")):
		if p.is("TIMESTAMP") && p.ahead(2).kind == tokWord {
			return p.rowValue()
		}
		return nil
	case m.open != nil:
		panic(refuse(first.pos, first.value+" cannot stand inside another aggregate, PREV, FIRST or LAST",
			"only PREV(FIRST(…)) and PREV(LAST(…)) nest; compute the inner value before the box, as with LAG in COMPUTE"))
	}
	r := &Reading{Aggregate: Aggregate{Pos: first.pos, Name: "LAST"}}
	m.open, m.reads = r, false
	switch {
	case p.atQualified():
		r.Arg = p.rowValue()
	case p.is("PREV"):
		p.previous(r)
	case p.is("FIRST", "LAST"):
		p.navigation(r)
	default:
		p.matchAggregate(r)
	}
	m.open = nil
	name := p.oneLine(first.offset)
	if _, known := m.box.Readings[name]; !known {
		m.box.Readings[name] = *r
	}
	return &Variable{At{first.pos}, name}
}

// isReading reports whether a variable's name is the text of a [Reading].
func isReading(name string) bool { return !Hidden(name) && strings.ContainsAny(name, ".(") }

// qualifier reads the symbol, if any, that says whose row a value is from.
func (p *parser) qualifier() {
	m, pos, symbol := p.matching, p.tok.pos, ""
	if p.atQualified() {
		name := p.next()
		m.uses, symbol = append(m.uses, name), name.value
		p.next()
	}
	if m.reads && symbol != m.open.Symbol {
		panic(refuse(pos, "one argument cannot read the rows of different symbols", "put the same symbol before each of its variables, or none"))
	}
	m.open.Symbol, m.reads = symbol, true
}

// rowValue reads a variable or a call that is about one row, with or without a symbol.
func (p *parser) rowValue() Expr {
	if p.is("TIMESTAMP") && !p.atQualified() && p.ahead(2).kind == tokWord {
		panic(refuse(p.tok.pos, "TIMESTAMP takes no symbol as an argument", "write "+p.ahead(2).text+".TIMESTAMP()"))
	}
	switch p.qualifier(); {
	case p.tok.kind == tokVariable:
		t := p.next()
		return &Variable{At{t.pos}, t.value}
	case p.is("TIMESTAMP", "NOW", "TOPIC", "KEY"):
		return p.builtinCall()
	case p.tok.kind == tokWord && p.ahead(1).text != "(":
		symbol := brief(p.matching.uses[len(p.matching.uses)-1].text)
		panic(refuse(p.tok.pos, "a variable keeps its ? after a symbol", "write "+symbol+".?"+brief(p.tok.text)))
	default:
		panic(p.unexpected("a variable or TIMESTAMP()", readingForms))
	}
}

func (p *parser) previous(r *Reading) {
	p.next()
	p.enter("(", "write PREV(?x), or PREV(?x, 2) to go further back")
	if p.is("FIRST", "LAST") && !p.atQualified() {
		p.navigation(r)
	} else {
		r.Arg = p.expression()
	}
	r.Back = p.offset(1)
	p.leave()
}

func (p *parser) navigation(r *Reading) {
	r.Name = p.next().value
	p.enter("(", "write "+r.Name+"(A.?x), or "+r.Name+"(A.?x, 1) for its neighbour among the rows of A")
	r.Arg = p.expression()
	r.Offset = p.offset(0)
	p.leave()
}

func (p *parser) offset(unwritten int) int {
	if !p.accept(",") {
		return unwritten
	}
	pos := p.tok.pos
	n := p.wholeNumber("give the offset as a count of rows")
	if n > maxOffset {
		panic(refuse(pos, fmt.Sprintf("the offset is over the limit of %d", maxOffset), "use a smaller one"))
	}
	return int(n)
}

func (p *parser) matchAggregate(r *Reading) {
	if p.is("COUNT") && p.ahead(1).text == "(" && p.ahead(3).text == "." && p.ahead(4).text == "*" {
		p.next()
		p.enter("(", "")
		p.qualifier()
		p.expect("*", "write COUNT(A.*)")
		r.Name = "COUNT"
		p.leave()
		return
	}
	var list []Aggregate
	defer p.allowAggregates(&list)()
	p.aggregate()
	r.Aggregate = list[0]
}
