package turtle

// This file finds the words for bad input. None of its methods returns, except
// those named refuse…, which do when the input is not what they look for.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

const cutShortRemedy = "it seems to be cut short, so check that it was written or copied in full"

var (
	jsonKey = regexp.MustCompile(`^"(@|[^"]*":)`)
	// abbreviation matches the start of a token that Turtle has and N-Triples lacks.
	abbreviation = regexp.MustCompile(`^([\[(';,]|[+-]?\.?\d|(\pL[\pL\d_.-]*)?:|(a|true|false)\b)`)
	// unfinished matches text that more text could have made a token of.
	unfinished = regexp.MustCompile(`^([\pL\d_@%\\^+.-][\pL\d_:.+-]*)?$`)
)

func place(pos diag.Pos) string { return fmt.Sprintf("line %d, column %d", pos.Line, pos.Column) }

// abbreviated returns the dialect with prefixes that holds the same data as a line-based one.
func (d Dialect) abbreviated() Dialect {
	if d == NTriples {
		return Turtle
	}
	return TriG
}

func (d Dialect) flag() string {
	return "--input-format " + strings.ToLower(strings.ReplaceAll(d.String(), "-", ""))
}

func readAs(d Dialect) string { return fmt.Sprintf("if this is %s, read it with %s", d, d.flag()) }

func (p *parser) wrongDialect(pos diag.Pos, feature string, likely Dialect) {
	p.fail(pos, fmt.Sprintf("%s has no %s", p.dialect, feature),
		fmt.Sprintf("this looks like %s, so read it with %s", likely, likely.flag()))
}

// endsInside reports that the text ends inside what began at start.
func (p *parser) endsInside(what string, start diag.Pos) {
	for p.i < len(p.buf) {
		p.takeRune()
	}
	p.fail(p.pos(), "the input ends inside "+what+" that began at "+place(start), cutShortRemedy)
}

func (p *parser) cutShort() {
	if p.inBraces() {
		p.endsInside("the graph", p.brace)
	}
	p.endsInside("the statement", p.top.Pos)
}

// malformed reports the bad token that is next, unless the end of the text is to blame for it.
func (p *parser) malformed(pos diag.Pos, cause, remedy string) {
	rest := p.upcoming()
	complete := !p.inBraces() && bytes.HasSuffix(rest, []byte("."))
	if p.last && !complete && unfinished.Match(rest) {
		p.cutShort()
	}
	p.fail(pos, cause, remedy)
}

// unexpected reports that the next token is not the one wanted.
func (p *parser) unexpected(want, remedy string) {
	pos, found := p.pos(), string(p.upcoming())
	switch {
	case strings.HasPrefix(found, "\x1f\x8b"):
		p.fail(pos, "this is gzip data, not "+p.dialect.String(), "decompress it first")
	case strings.HasPrefix(found, "<<") || strings.HasPrefix(found, "{|"):
		p.rdfStar(pos)
	case strings.HasPrefix(found, "\uFEFF"):
		p.fail(pos, "a byte order mark stands inside the text", "remove it from each file before joining them")
	case found != "":
		p.nextRune()
	}
	if c := p.at(0); c == '{' || c == '[' || c == '"' {
		p.refuseJSON(pos)
	}
	if p.dialect.lineBased() {
		p.refuseAbbreviation(pos, found)
	}
	cause := "expected " + want + ", found " + diag.Quote(found)
	if p.pos() != pos { // looking for JSON has moved on
		p.fail(pos, cause, remedy)
	}
	p.malformed(pos, cause, remedy)
}

// refuseJSON consumes opening brackets and braces, and fails if the key of a JSON object follows.
func (p *parser) refuseJSON(pos diag.Pos) {
	for c := p.peek(); c == '{' || c == '['; c = p.peek() {
		p.i++
	}
	if jsonKey.Match(p.upcoming()) {
		p.fail(pos, "this looks like JSON, not "+p.dialect.String(),
			"read JSON-LD with --input-format jsonld, or ndjsonld if each line is a document")
	}
}

func (p *parser) refuseAbbreviation(pos diag.Pos, found string) {
	if strings.HasPrefix(found, "{") || strings.EqualFold(found, "GRAPH") {
		p.wrongDialect(pos, "graphs in braces", TriG)
	}
	if start := abbreviation.FindString(found); strings.HasSuffix(start, ":") {
		p.wrongDialect(pos, "prefixed names such as "+diag.Quote(found), p.dialect.abbreviated())
	} else if start != "" {
		p.wrongDialect(pos, "short forms such as "+diag.Quote(found), p.dialect.abbreviated())
	}
}

func (p *parser) rdfStar(pos diag.Pos) {
	p.fail(pos, "this is RDF-star, and only RDF 1.1 is supported",
		"put the triple in a named graph, and make the statements about that name")
}

// refuseInBraces fails if what comes next belongs between graphs.
func (p *parser) refuseInBraces() {
	if !p.inBraces() {
		return
	}
	pos, remedy := p.pos(), `close the graph at `+place(p.brace)+` with "}" first`
	if p.at(0) == '{' && p.at(1) != '|' || p.keyword("GRAPH", true) {
		p.fail(pos, "a graph cannot stand inside another", remedy)
	}
	if name := p.directiveName(); name != "" {
		p.fail(pos, "a "+name+" directive cannot stand inside a graph", remedy)
	}
}

func (p *parser) noSubject() {
	p.refuseInBraces()
	remedy := "start a statement with an IRI, a prefixed name or a blank node"
	switch p.at(0) {
	case '.':
		p.fail(p.pos(), "this dot ends no statement", `remove it: no dot follows "}", PREFIX, BASE, VERSION or MESSAGE`)
	case '}':
		remedy = "remove it, since no graph is open"
	}
	p.unexpected("a subject", remedy)
}

func (p *parser) noPredicate() {
	p.refuseInBraces()
	p.unexpected("a predicate", `write an IRI between < and >, a prefixed name or "a"`)
}

func (p *parser) noObject() {
	remedy := "write an IRI, a blank node or a literal, with text in quotes"
	if p.depth == 0 && p.at(0) == '.' {
		remedy = `give the statement all three terms, and check that the one before it ends with ";" if they share a subject`
	}
	p.unexpected("an object", remedy)
}

func (p *parser) noItem(opened diag.Pos) {
	if p.endsWithout(')') {
		p.cutShort()
	}
	p.unexpected(`an item or ")"`, "put only spaces between the items of the list at "+place(opened)+`, and close it with ")"`)
}

// noPunctuation reports what follows q's object.
func (p *parser) noPunctuation(q *syntax.Quad) {
	c, sameLine := p.at(0), p.row == q.ObjectPos.Line
	want, remedy := `".", ";" or ","`, fmt.Sprintf("add the missing dot or semicolon after the object on line %d", q.ObjectPos.Line)
	switch {
	case p.depth > 0:
		want, remedy = `"]", ";" or ","`, `add the missing punctuation, or close the "[" at `+place(q.Pos)
	case sameLine && (c == '<' || c == '_') && !p.inBraces():
		remedy = "add the missing punctuation, or " + readAs(NQuads)
	}
	if strings.IndexByte("/?=&~+@", c) >= 0 && p.i > 0 && class[p.buf[p.i-1]]&localByte != 0 && q.Object.View().Tag() == term.IRI {
		remedy = "in a prefixed name, put a backslash before it, or write the IRI in full between < and >"
	}
	p.unexpected(want, remedy)
}

func (p *parser) undeclared(prefix string, pos diag.Pos) {
	cause := "the prefix " + diag.Quote(prefix+":") + " is not declared"
	if p.at(1) == '/' && p.at(2) == '/' {
		p.fail(pos, cause, "write a full IRI between < and >")
	}
	remedy := "declare it with @prefix before its first use"
	if namespace, ok := term.WellKnown()[prefix]; ok {
		remedy = fmt.Sprintf("add this line before its first use: @prefix %s: <%s> .", prefix, namespace)
	}
	p.fail(pos, cause, remedy)
}

// badIRIChar reports the next byte, c, which follows soFar in the IRI at start.
func (p *parser) badIRIChar(c byte, soFar string, start diag.Pos) {
	switch {
	case c == '<' && soFar == "":
		p.rdfStar(start)
	case slices.Contains([]string{"?xml", "!doctype", "!--", "html", "rdf:rdf"}, strings.ToLower(soFar)):
		p.fail(start, "this looks like XML or HTML, not "+p.dialect.String(),
			"check that it is the right input, and convert RDF/XML to Turtle first")
	case c == '\n' || c == '\r':
		p.fail(start, "this IRI is not closed on its line", `add the missing ">"`)
	case c == ' ':
		p.fail(p.pos(), "an IRI cannot contain a space", `write it as %20, or add the ">" if the IRI ends here`)
	}
	p.fail(p.pos(), fmt.Sprintf("an IRI cannot contain %q", c), fmt.Sprintf("write it as %%%02X", c))
}

var (
	escapeText = regexp.MustCompile(`^\\(u[[:xdigit:]]{0,4}|U[[:xdigit:]]{0,8}|[!-~])?`)
	surrogate  = regexp.MustCompile(`^\\(u|U0000)[dD][89a-fA-F][[:xdigit:]]{2}`)
)

// badEscape reports the escape whose backslash is next.
func (p *parser) badEscape(remedy string) {
	escape := escapeText.Find(p.upcoming())
	if surrogate.Match(escape) {
		p.fail(p.pos(), fmt.Sprintf("%s is half of a UTF-16 surrogate pair", escape), `write the character itself, or as one \UXXXXXXXX`)
	}
	p.malformed(p.pos(), fmt.Sprintf("%s is not a valid escape here", escape), remedy)
}
