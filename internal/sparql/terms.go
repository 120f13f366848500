package sparql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// prologue reads BASE and PREFIX lines.
func (p *parser) prologue() {
	for {
		switch {
		case p.accept("BASE"):
			p.base, p.baseWritten = p.reference("BASE <http://example.org/>"), true
		case p.accept("PREFIX"):
			const form = "PREFIX ex: <http://example.org/>"
			if p.tok.kind != tokPrefixed || p.tok.value != "" {
				panic(p.unexpected("a prefix that ends in its only colon", "write it as in "+form))
			}
			prefix := strings.TrimSuffix(p.next().text, ":")
			p.prefixes[prefix] = p.reference(form)
		default:
			return
		}
		if p.at(".", ";") {
			panic(p.unexpected("a query or another declaration", "delete it: nothing ends a PREFIX or BASE line"))
		}
	}
}

func (p *parser) reference(form string) string {
	if p.tok.kind != tokIRI {
		panic(p.unexpected("an IRI between < and >", "write it as in "+form))
	}
	return p.iri()
}

// iri reads an IRI in either spelling.
func (p *parser) iri() string {
	if !p.tok.isIRI() {
		panic(p.unexpected("an IRI", "write it between < and >, or as prefix:name"))
	}
	resolved := p.resolve(p.tok)
	p.next()
	return resolved
}

// resolve returns the absolute IRI that t stands for.
func (p *parser) resolve(t token) string {
	var resolved string
	if t.kind == tokPrefixed {
		resolved = p.namespace(t) + t.value
	} else if resolved = iri.Resolve(p.base, t.value); !iri.IsAbsolute(resolved) {
		panic(refuse(t.pos, "the IRI "+brief(t.text)+" is relative, and there is no base", "write it in full, or declare a BASE"))
	}
	if p.expanded += len(resolved); p.expanded > maxExpanded {
		panic(refuse(t.pos, fmt.Sprintf("written in full, the IRIs pass the limit of %d MiB", maxExpanded>>20), "use shorter namespaces"))
	}
	return resolved
}

func (p *parser) namespace(t token) string {
	prefix, _, _ := strings.Cut(t.text, ":")
	if namespace, ok := p.prefixes[prefix]; ok {
		return namespace
	}
	if strings.HasPrefix(p.lexer.text[t.offset+len(prefix):], "://") {
		panic(refuse(t.pos, "the IRI has no angle brackets", "write it between < and >"))
	}
	name := brief(prefix) + ":"
	remedy := "add PREFIX " + name + " <…> above the query"
	if namespace, ok := term.WellKnown()[prefix]; ok {
		remedy = "add PREFIX " + name + " <" + namespace + ">"
	} else if meant := nearest(prefix, slices.Sorted(maps.Keys(p.prefixes))); meant != "" {
		remedy = "did you mean " + meant + ":? If not, " + remedy
	}
	if prefix == "" {
		name = `":"`
	}
	panic(refuse(t.pos, "prefix "+name+" is not declared", remedy))
}

// nameToken reads the name of a stream, a window or a statement: an IRI or a bare word.
func (p *parser) nameToken(of, remedy string) token {
	t := p.tok
	if t.isIRI() {
		return p.next()
	}
	if t.kind != tokWord {
		panic(p.unexpected("the name of the "+of, remedy))
	}
	t.text = p.lexer.text[t.offset:p.lexer.nameEnd(t.offset)]
	if slices.Contains([]string{"AS", "ON", "FROM", "WHERE", "SELECT", "CONSTRUCT"}, strings.ToUpper(t.text)) {
		panic(refuse(t.pos, "the "+of+" has no name before "+t.value, remedy))
	}
	t.value = t.text
	p.skipBytes(len(t.text))
	return t
}

// resolveName returns the IRI or the plain word that a nameToken stands for.
func (p *parser) resolveName(t token) string {
	plain := t.kind == tokWord || t.kind == tokIRI && !p.baseWritten
	if !plain {
		return p.resolve(t)
	}
	if t.value == "" || Hidden(t.value) {
		panic(refuse(t.pos, brief(t.text)+" is not a name", "use a word that does not start with a dot, or a full IRI"))
	}
	return t.value
}

func (p *parser) variable(remedy string) token {
	if p.tok.kind != tokVariable {
		panic(p.unexpected("a variable", remedy))
	}
	return p.next()
}

func (p *parser) atVariableOrIRI() bool { return p.tok.kind == tokVariable || p.tok.isIRI() }

func (p *parser) variableOrIRI() bgp.Node {
	if !p.atVariableOrIRI() {
		panic(p.unexpected("a variable or an IRI", "write ?name, prefix:name or <iri>"))
	}
	if p.tok.kind == tokVariable {
		return bgp.Var(p.next().value)
	}
	return bgp.Const(rdf.IRI(p.iri()))
}

func (p *parser) atLiteral() bool {
	return p.tok.kind == tokString || p.tok.isNumber() || p.at("TRUE", "FALSE")
}

var bareDatatypes = map[tokenKind]string{
	tokWord:    term.XSD + "boolean",
	tokInteger: term.XSD + "integer",
	tokDecimal: term.XSD + "decimal",
	tokDouble:  term.XSD + "double",
}

// literal reads the literal for which atLiteral holds.
func (p *parser) literal() rdf.Term {
	t := p.next()
	switch {
	case t.kind == tokWord:
		return rdf.Literal(strings.ToLower(t.value), bareDatatypes[t.kind])
	case t.isNumber():
		return rdf.Literal(t.text, bareDatatypes[t.kind])
	case p.tok.kind == tokLanguage:
		return rdf.LangString(t.value, p.next().value)
	case p.accept("^^"):
		return rdf.Literal(t.value, p.iri())
	default:
		return rdf.Literal(t.value, "")
	}
}
