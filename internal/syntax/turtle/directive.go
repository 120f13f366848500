package turtle

import (
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
)

// directives are written in lower case between "@" and ".", or in any case with neither.
var directives = [...]string{"prefix", "base", "version", "message"}

// directiveName consumes the word that starts a directive, if there is one, and returns it in lower case.
func (p *parser) directiveName() string {
	start := p.i
	if p.at(0) == '@' {
		p.i++
		word := text(p.take(letter))
		for _, name := range directives {
			if word == name {
				return name
			}
		}
		p.i = start
		return ""
	}
	for _, name := range directives {
		if p.keyword(name, true) {
			return name
		}
	}
	return ""
}

// directive parses a directive, and reports whether there was one.
func (p *parser) directive() bool {
	dotted := p.at(0) == '@'
	name := p.directiveName()
	switch {
	case name == "" && dotted:
		p.malformed(p.pos(), diag.Quote(text(p.upcoming()))+" is not a directive", "use @prefix, @base, @version or @message")
	case name == "":
		return false
	case name == "version":
		p.version()
	case name == "message":
	case p.dialect.lineBased():
		p.wrongDialect(p.top.Pos, name+" declarations", p.dialect.abbreviated())
	case name == "prefix":
		p.prefix()
	default:
		if base := p.declaredIRI()[1:]; p.base != string(base) {
			p.base = string(base)
			p.memory = memory{}
		}
	}
	if dotted {
		if p.peek() != '.' {
			p.unexpected(`"."`, "end the @"+name+" at "+place(p.top.Pos)+" with a dot")
		}
		p.i++
	}
	if name == "message" {
		p.endMessage()
	}
	return true
}

func (p *parser) prefix() {
	p.peek()
	i, origin := p.i, p.origin
	p.top.Subject = append(p.top.Subject[:0], p.word()...) // a copy, since the window may move before the IRI
	if p.at(0) != ':' {
		p.i, p.origin = i, origin
		p.unexpected("a prefix and its colon", "write it as in @prefix ex: <http://example.org/> .")
	}
	p.i++
	if p.prefixes.declare(p.top.Subject, p.declaredIRI()) {
		p.memory = memory{}
	}
}

// declaredIRI returns the key of the IRI in a directive, valid until the next token.
func (p *parser) declaredIRI() []byte {
	if p.peek() != '<' {
		p.unexpected("an IRI", "write it in full between < and >")
	}
	p.scratch = p.iriRef(p.scratch[:0])
	return p.scratch
}

func (p *parser) version() {
	if c := p.peek(); c != '"' && c != '\'' {
		p.unexpected("a version in quotes", `write it as in VERSION "1.2-messages"`)
	}
	p.scratch = p.quoted(p.scratch[:0])
	if p.blanks.message > 0 || !strings.HasSuffix(text(p.scratch), "-messages") {
		return
	}
	if p.started {
		p.fail(p.top.Pos, "the version that announces messages comes after a statement", "move it to the top of the document")
	}
	p.nextMessage()
	syntax.BeginMessages(p.sink)
}

func (p *parser) endMessage() {
	if p.blanks.message == 0 {
		p.fail(p.top.Pos, "a message ends here, but the document has not announced messages",
			`put VERSION "1.2-messages" at its top`)
	}
	check(p.sink.EndMessage())
	p.nextMessage()
}

func (p *parser) nextMessage() {
	p.blanks.nextMessage()
	if p.started = false; p.skip != nil {
		p.setMark()
	}
}
