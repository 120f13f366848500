package sparql

import (
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
)

const (
	maxSize     = 8 << 20   // bytes of text
	maxExpanded = 256 << 20 // bytes of IRIs, once prefixes and the base are spelled out
	maxScanned  = 5_000_000 // steps taken to find variables' scopes, which nesting multiplies
	maxHeight   = 10_000    // links in chains of operators, along any way down a tree
)

// Parse returns the program in text, which is UTF-8 with no byte order mark.
// Relative IRIs resolve against base, which may be empty. An error is a
// [*diag.Error] in file, for the first mistake.
//
// No tree in the result is much deeper than 10,000 levels, so code may recurse on it.
func Parse(file, text, base string) (*Program, error) { return ParseOver(file, text, base, nil) }

// ParseOver is [Parse] for a text in which WINDOW may name some windows, given by their
// IRIs, without declaring them. A query that declares none gets those that it uses.
func ParseOver(file, text, base string, windows []string) (*Program, error) {
	return newParser(text, base, windows).parse(file)
}

func newParser(text, base string, windows []string) *parser {
	return &parser{lexer: newLexer(text), base: base, prefixes: map[string]string{}, given: windows, seenNames: map[string]bool{}}
}

func (p *parser) parse(file string) (program *Program, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case refusal:
			caught.err.File = file
			program, err = nil, caught.err
		default:
			panic(caught)
		}
	}()
	p.checkText()
	p.next()
	program = p.statements()
	program.File, program.Base, program.Prefixes, program.Variables = file, p.base, p.prefixes, len(p.seenNames)
	return program, nil
}

// A parser descends the grammar with one token of lookahead and builds the
// algebra as it goes. Its methods panic with a refusal at the first mistake.
type parser struct {
	lexer lexer
	tok   token
	tried []string // the keywords that tok was compared with, to spot a misspelling
	open  []token  // the brackets not yet closed
	end   int      // of the last token read

	// pieces is nil except in [Layout]. The clauses that are read belong to current.
	pieces  map[diag.Pos]*Piece
	current *Piece

	base        string
	baseWritten bool
	prefixes    map[string]string
	seenNames   map[string]bool // of variables
	expanded    int             // see maxExpanded
	scanned     int             // see maxScanned

	given  []string // see ParseOver
	height int      // see branch
	statementState
}

// statementState is what a parser forgets between statements.
type statementState struct {
	query       *Query
	operator    token // the RSTREAM, ISTREAM or DSTREAM that was written, if any
	hiddenNames int
	clauseStart int // of the query's clause that is being read
	blanks      map[string]blankLabel
	patterns    int // basic graph patterns begun
	windows     windowTable
	piping      bool     // the expressions are those of a box
	inPattern   bool     // they are those of the pattern of MATCH or LOOKUP
	unit        diag.Pos // of the first duration with a unit, in the current window or box
	// aggregates collects the aggregates of the current SELECT. It is nil where none may stand.
	aggregates *[]Aggregate
	recalling  recalling
	matching   *matching // nil outside MATCH_RECOGNIZE
}

func (p *parser) checkText() {
	text := p.lexer.text
	if len(text) > maxSize {
		panic(refuse(diag.Pos{}, fmt.Sprintf("the query is larger than the limit of %d MiB", maxSize>>20), "load long lists of values as static data"))
	}
	for offset, r := range text {
		if r != utf8.RuneError {
			continue
		}
		if _, size := utf8.DecodeRuneInString(text[offset:]); size == 1 {
			panic(refuse(p.lexer.place(offset), fmt.Sprintf("the byte 0x%02X is not valid UTF-8", text[offset]), "save the query as UTF-8"))
		}
	}
}

// next moves to the following token and returns the one that it leaves.
func (p *parser) next() token {
	left := p.tok
	if left.kind == tokVariable {
		p.seenNames[left.value] = true
	}
	p.end = p.lexer.offset
	p.tok, p.tried = p.lexer.scan(), p.tried[:0]
	return left
}

// skipBytes consumes n bytes from the start of the current token, whatever its length.
func (p *parser) skipBytes(n int) {
	p.lexer.offset = p.tok.offset + n
	p.next()
}

// is reports whether the current token is one of the given marks or upper-case keywords.
func (p *parser) is(symbols ...string) bool {
	return (p.tok.kind == tokWord || p.tok.kind == tokMark) && slices.Contains(symbols, p.tok.value)
}

// at is like is, for symbols that the grammar allows here: one may be suggested for a misspelling.
func (p *parser) at(symbols ...string) bool {
	if p.tok.kind == tokWord {
		p.tried = append(p.tried, symbols...)
	}
	return p.is(symbols...)
}

// accept consumes the current token if it is one of symbols.
func (p *parser) accept(symbols ...string) bool {
	found := p.at(symbols...)
	if found {
		p.next()
	}
	return found
}

// expect consumes the given mark or keyword. The remedy is for when it is missing.
func (p *parser) expect(symbol, remedy string) token {
	if !p.at(symbol) {
		panic(p.unexpected(strconv.Quote(symbol), remedy))
	}
	return p.next()
}

var closers = map[string]string{"{": "}", "(": ")", "[": "]"}

// enter consumes an opening bracket. Every recursion of the parser passes through here.
func (p *parser) enter(bracket, remedy string) diag.Pos {
	opening := p.expect(bracket, remedy)
	if len(p.open) == limit.Nesting.Max {
		panic(refuse(opening.pos, fmt.Sprintf("brackets nest deeper than %v", limit.Nesting), "flatten the query"))
	}
	p.open = append(p.open, opening)
	return opening.pos
}

// leave consumes the bracket that closes the innermost open one.
func (p *parser) leave() {
	closer := closers[p.open[len(p.open)-1].text]
	if !p.at(closer) {
		panic(p.unexpected(strconv.Quote(closer), p.closeFirst()))
	}
	p.open = p.open[:len(p.open)-1]
	p.next()
}

// branch starts to measure a tree that a loop builds, and returns the function
// that ends it. In between, height is that of the tallest operand so far, and
// grow adds a level; afterwards the tree counts as an operand of the loop around it.
func (p *parser) branch() func() {
	siblings := p.height
	p.height = 0
	return func() { p.height = max(p.height, siblings) }
}

func (p *parser) grow() {
	if p.height++; p.height > maxHeight {
		panic(refuse(p.tok.pos, fmt.Sprintf("the chain of operators or patterns is longer than the limit of %d", maxHeight), "list alternatives with VALUES or IN, or split the query"))
	}
}

// addScope adds the variables that op may bind to s.
func (p *parser) addScope(s *scope, op Op) {
	s.steps = 0
	s.addOp(op)
	if p.scanned += s.steps; p.scanned > maxScanned {
		panic(refuse(p.tok.pos, "the query passes the limit on variables times the depth of their nesting", "flatten or split the query"))
	}
}

// hidden returns a new name for which [Hidden] holds. The role is for those who read a plan.
func (p *parser) hidden(role string) string {
	p.hiddenNames++
	return "." + role + strconv.Itoa(p.hiddenNames)
}
