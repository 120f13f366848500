package sparql

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
)

// Recognize is MATCH_RECOGNIZE. Symbols are in upper case.
type Recognize struct {
	Written
	PartitionBy []*Variable
	Measures    []Column
	// Overlap is AFTER MATCH SKIP TO NEXT ROW.
	Overlap bool
	Pattern *RowPattern
	Within  time.Duration
	// Absent and Quiet are NOT FOLLOWED BY symbol WITHIN duration, if Quiet is not 0.
	Absent string
	Quiet  time.Duration
	// Symbols has all of them, and Definitions the conditions of some.
	Symbols     []string
	Definitions map[string]Expr
	// Readings has what the measures and conditions read of a match. Each stands there as a variable, named by its text.
	Readings map[string]Reading
}

// A RowPattern is a symbol, or else Parts: alternatives, one that is repeated, or a sequence.
type RowPattern struct {
	Pos    diag.Pos
	Symbol string
	Parts  []*RowPattern
	Choice bool
	// Max is 0 if nothing is repeated, and negative if there is no upper bound.
	Min, Max  int
	Reluctant bool
}

const recognizeForm = "write MATCH_RECOGNIZE (PARTITION BY … MEASURES … AFTER MATCH SKIP … PATTERN (…) WITHIN … DEFINE …), in that order"

// foreignClauses holds a cause and a remedy for the clauses of SQL that are left out.
var foreignClauses = map[string][2]string{
	"ORDER":  {"MATCH_RECOGNIZE takes rows in the order of their timestamps", "delete ORDER BY, and choose the time with TIMESTAMP BY or --timestamp"},
	"ALL":    {"ALL ROWS PER MATCH is not supported", "sum up the rows in MEASURES, as in (GROUP_CONCAT(A.?x) AS ?xs)"},
	"SUBSET": {"SUBSET is not supported", "read each symbol, or leave the symbol out to read all rows of the match"},
	"GROUP":  {"MATCH_RECOGNIZE has partitions, not groups", "write PARTITION BY"},
}

func (p *parser) recognizeBox() Box {
	box := &Recognize{Definitions: map[string]Expr{}, Readings: map[string]Reading{}}
	p.matching = &matching{box: box, known: map[string]bool{}}
	defer func() { p.matching = nil }()
	p.enter("(", recognizeForm)
	if p.accept("PARTITION") {
		box.PartitionBy = p.variables("PARTITION")
	}
	if p.accept("MEASURES") {
		if box.Measures = p.columns(false); len(box.Measures) == 0 {
			panic(p.unexpected("a measure", "write one as in (LAST(A.?x) AS ?name)"))
		}
	}
	if p.accept("ONE") {
		p.expectAll("write ONE ROW PER MATCH, or leave it out", "ROW", "PER", "MATCH")
	}
	after := p.tok.offset
	if box.Overlap = p.accept("AFTER") && p.skipsToNextRow(); box.Overlap {
		p.note("overlap", after)
	}
	p.refuseForeignClause()
	p.expect("PATTERN", recognizeForm)
	box.Pattern = clause(p, "pattern", p.rowGroup)
	if p.accept("WITHIN") {
		box.Within = p.durationClause("WITHIN")
	}
	if p.accept("NOT") {
		const form = "write NOT FOLLOWED BY B WITHIN PT5M"
		p.expectAll(form, "FOLLOWED", "BY")
		absent := p.symbol(form)
		p.note("absent", absent.offset)
		if i := slices.IndexFunc(p.matching.uses, func(use token) bool { return use.value == absent.value }); i >= 0 && !p.matching.known[absent.value] {
			panic(refuse(p.matching.uses[i].pos, "a measure cannot read "+brief(absent.text)+", since a match is reported only if no such row comes", "read a symbol of PATTERN"))
		}
		box.Absent = p.matching.declare(absent)
		p.expect("WITHIN", form)
		box.Quiet = clause(p, "quiet", func() time.Duration { return p.positiveDuration("WITHIN") })
	}
	if p.accept("DEFINE") {
		p.definitions(box)
	}
	switch p.refuseForeignClause(); {
	case p.is("PARTITION", "MEASURES", "AFTER", "PATTERN", "WITHIN", "DEFINE"):
		panic(refuse(p.tok.pos, p.tok.value+" is out of place", recognizeForm))
	case p.at(")"):
	case len(box.Definitions) > 0:
		panic(p.unexpected(`")"`, "put a comma between definitions"))
	default:
		panic(p.unexpected(`")"`, recognizeForm))
	}
	p.leave()
	for _, use := range p.matching.uses {
		if !p.matching.known[use.value] {
			panic(refuse(use.pos, "the pattern has no symbol "+brief(use.text), "add it to PATTERN, or use one of: "+strings.Join(box.Symbols, ", ")))
		}
	}
	return box
}

func (p *parser) expectAll(remedy string, keywords ...string) {
	for _, keyword := range keywords {
		p.expect(keyword, remedy)
	}
}

func (p *parser) refuseForeignClause() {
	if known, ok := foreignClauses[p.tok.value]; ok && p.tok.kind == tokWord {
		panic(refuse(p.tok.pos, known[0], known[1]))
	}
}

func (p *parser) skipsToNextRow() bool {
	const forms = "write AFTER MATCH SKIP PAST LAST ROW, or AFTER MATCH SKIP TO NEXT ROW"
	p.expectAll(forms, "MATCH", "SKIP")
	if p.accept("TO") {
		p.expectAll(forms, "NEXT", "ROW")
		return true
	}
	p.expectAll(forms, "PAST", "LAST", "ROW")
	return false
}

func (p *parser) definitions(box *Recognize) {
	defer p.note("definitions", p.tok.offset)
	for more := true; more; more = p.accept(",") {
		p.definition(box)
	}
}

func (p *parser) definition(box *Recognize) {
	const form = "write DEFINE A AS (condition), B AS (condition)"
	name := p.symbol(form)
	if box.Definitions[name.value] != nil {
		panic(refuse(name.pos, brief(name.text)+" is defined twice", "join the conditions with &&; symbols take any letter case"))
	}
	p.matching.uses = append(p.matching.uses, name)
	p.expect("AS", form)
	box.Definitions[name.value] = p.expression()
}

// clauseWords cannot be symbols, so that a missing parenthesis is found where it is missing.
var clauseWords = []string{"PATTERN", "WITHIN", "DEFINE", "NOT", "AS"}

func (p *parser) symbol(remedy string) token {
	if p.tok.kind != tokWord || slices.Contains(clauseWords, p.tok.value) {
		panic(p.unexpected("a symbol", remedy))
	}
	return p.next()
}

const patternForms = "write a pattern as in (A (B | C)+ D{2,3}), with a plain word for each symbol"

// rowGroup reads alternatives in parentheses.
func (p *parser) rowGroup() *RowPattern {
	choice := &RowPattern{Pos: p.enter("(", patternForms), Choice: true}
	for more := true; more; more = p.accept("|") {
		sequence := &RowPattern{Pos: p.tok.pos}
		for ok := true; ok; ok = !p.at("|", ")") {
			sequence.Parts = append(sequence.Parts, p.quantified(p.rowPrimary()))
		}
		choice.Parts = append(choice.Parts, sequence)
	}
	p.leave()
	return choice
}

func (p *parser) rowPrimary() *RowPattern {
	switch {
	case p.at("("):
		return p.rowGroup()
	case p.is("PERMUTE") && p.atWordBeforeParenthesis():
		panic(refuse(p.tok.pos, "PERMUTE is not supported", "list the orders, as in (A B | B A)"))
	case p.is("^"):
		panic(refuse(p.tok.pos, "anchors are not supported", "to find a partition's first row, define its symbol with !BOUND(PREV(TIMESTAMP()))"))
	case p.is(",", "-"):
		panic(p.unexpected("a symbol", "put only a space between symbols that follow each other, and no - in a name"))
	case p.is("NOT", "!"):
		panic(refuse(p.tok.pos, "a pattern cannot negate a symbol", "negate its condition in DEFINE, or write NOT FOLLOWED BY B WITHIN PT5M after the pattern's parentheses"))
	case p.is("WITHIN", "DEFINE"):
		panic(p.unexpected(`")"`, p.closeFirst()))
	}
	name := p.symbol(patternForms)
	return &RowPattern{Pos: name.pos, Symbol: p.matching.declare(name)}
}

// acceptQuestionMark also takes the one in A?B, which the lexer has for the start of a variable.
func (p *parser) acceptQuestionMark() bool {
	found := strings.HasPrefix(p.tok.text, "?")
	if before := p.lexer.text[p.tok.offset-1]; found && p.tok.kind == tokVariable && before <= ' ' {
		panic(refuse(p.tok.pos, "a pattern has symbols, and no variables", "delete the ?, or if it is a quantifier, put a space after it"))
	}
	if found {
		p.skipBytes(1)
	}
	return found
}

func (p *parser) quantified(body *RowPattern) *RowPattern {
	repeat := &RowPattern{Pos: p.tok.pos, Parts: []*RowPattern{body}, Max: -1}
	switch {
	case p.accept("*"):
	case p.accept("+"):
		repeat.Min = 1
	case p.acceptQuestionMark():
		repeat.Max = 1
	case p.at("{"):
		p.bounds(repeat)
	default:
		return body
	}
	if repeat.Reluctant = p.acceptQuestionMark(); p.is("*", "+", "?", "{") {
		panic(refuse(p.tok.pos, "a quantifier cannot follow another", "put parentheses around what it repeats"))
	}
	return repeat
}

func (p *parser) bounds(repeat *RowPattern) {
	const forms = "write {n}, {n,}, {,m} or {n,m}"
	const beyondAnyLimit = 1 << 30
	bound := func() int { return int(min(p.wholeNumber(forms), beyondAnyLimit)) }
	if p.enter("{", forms); p.is("-") {
		panic(refuse(repeat.Pos, "exclusions are not supported", "delete {- and -}: a match gives one row, which has only its measures"))
	}
	if !p.at(",") {
		repeat.Min = bound()
	}
	if !p.accept(",") {
		repeat.Max = repeat.Min
	} else if !p.at("}") {
		repeat.Max = bound()
	}
	switch p.leave(); {
	case repeat.Max == 0:
		panic(refuse(repeat.Pos, "the quantifier allows no row at all", "raise its upper bound, or delete what it repeats"))
	case repeat.Max > 0 && repeat.Max < repeat.Min:
		panic(refuse(repeat.Pos, fmt.Sprintf("the quantifier asks for at least %d and at most %d", repeat.Min, repeat.Max), "put the lower bound first"))
	}
}
