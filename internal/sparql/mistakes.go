package sparql

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
)

// unexpected refuses the current token, in a place that wants something else.
// Where the token betrays a known mistake, that takes the place of the remedy.
func (p *parser) unexpected(want, remedy string) refusal {
	t := p.tok
	switch {
	case t.kind == tokEnd && len(p.open) > 0:
		opening := p.open[len(p.open)-1]
		return refuse(opening.pos, fmt.Sprintf("this %q is never closed", opening.text), fmt.Sprintf("add the missing %q", closers[opening.text]))
	case p.at("<", "<=") && !strings.HasPrefix(p.lexer.text[t.offset:], "< "):
		if r, ok := p.brokenIRI(); ok {
			return r
		}
	case t.kind == tokLanguage && (t.value == "prefix" || t.value == "base"):
		return refuse(t.pos, t.text+" is Turtle, not SPARQL", "write "+strings.ToUpper(t.value)+", with no dot at the end of the line")
	case t.kind == tokWord:
		if known, ok := foreignWords[t.value]; ok {
			return refuse(t.pos, known[0], known[1])
		}
		if meant := nearest(t.value, p.tried); meant != "" {
			remedy = "did you mean " + meant + "?"
		}
	}
	return refuse(t.pos, "expected "+want+", found "+describe(t), remedy)
}

// foreignWords holds a cause and a remedy for words that other languages and proposals have.
var foreignWords = map[string][2]string{
	"GROUPBY":  {"GROUPBY is not a keyword", "write GROUP BY, after the closing brace of WHERE"},
	"ORDERBY":  {"ORDERBY is not a keyword", "write ORDER BY, after the closing brace of WHERE"},
	"AND":      {"AND is not an operator", "write &&"},
	"OR":       {"OR is not an operator", "write ||"},
	"LIKE":     {"LIKE is not an operator", "use REGEX, CONTAINS or STRSTARTS"},
	"COMPUTED": {"C-SPARQL's COMPUTED EVERY is not supported", "delete it, and give the window a STEP"},
	"UNDER":    {"UNDER ENTAILMENT REGIME is not supported", "delete it: patterns match the data as it stands, with no inference"},
	"BINDINGS": {"BINDINGS is from a draft of SPARQL 1.1", "write VALUES (?a ?b) { … }"},
	"BEGIN":    {"BEGIN AT is not supported", timeOfElement},
}

const timeOfElement = "read an element's time inside WINDOW, with FROM NAMED WINDOW and not FROM STREAM: GRAPH ?g { … } ?g prov:generatedAtTime ?time"

// brokenIRI explains why the current "<" does not start an IRI.
func (p *parser) brokenIRI() (refusal, bool) {
	start := p.tok.offset
	end := p.lexer.span(start+1, isIRIOrEscape)
	r := p.lexer.runeAt(end)
	line := p.lexer.text[end:p.lexer.span(end, continuesLine)]
	closed := strings.Contains(strings.SplitN(line, "<", 2)[0], ">")
	switch {
	case end == start+1 && r == '<':
		return refuse(p.tok.pos, "quoted triples (<< … >>) are not part of SPARQL 1.1", "put the triple in a named graph, and describe that"), true
	case closed:
		return refuse(p.lexer.place(end), fmt.Sprintf("an IRI cannot contain %q", r), fmt.Sprintf("write it as %%%02X", r)), true
	case lexical.IsNameStart(p.lexer.runeAt(start + 1)):
		return refuse(p.tok.pos, "the IRI that starts here is never closed", `end it with ">"`), true
	default:
		return refusal{}, false
	}
}

func describe(t token) string {
	switch t.kind {
	case tokEnd:
		return "the end of the text"
	case tokString:
		return "the string " + diag.Quote(t.value)
	default:
		return diag.Quote(t.text)
	}
}

// closeFirst is the remedy for a token that belongs after the innermost open bracket's end.
func (p *parser) closeFirst() string {
	opening := p.open[len(p.open)-1]
	return fmt.Sprintf("first close the %q at %s", opening.text, describePos(opening.pos))
}

func describePos(pos diag.Pos) string {
	return fmt.Sprintf("line %d, column %d", pos.Line, pos.Column)
}

// brief returns a name from the text, cut if it is too long for a message.
func brief(name string) string {
	const most = 100
	if len(name) <= most {
		return name
	}
	return strings.ToValidUTF8(name[:most], "") + "…"
}

// nearest returns the first of the candidates that word is the least slip away from, or "" if none is close.
func nearest(word string, candidates []string) string {
	best, least := "", min(3, 1+len(word)/3)
	for _, candidate := range candidates {
		isWord := strings.ContainsFunc(candidate, unicode.IsLetter)
		if !isWord || max(len(word), len(candidate)) > 32 {
			continue
		}
		if d := diag.EditDistance(strings.ToUpper(word), strings.ToUpper(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
