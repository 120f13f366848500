package sparql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/window"
)

const declareWindow = "declare a window as in FROM NAMED WINDOW :w ON :stream [RANGE PT10S STEP PT5S]"

// A windowTable holds what a statement says about its windows' names.
type windowTable struct {
	named     map[string]*Window
	spellings []string          // of the named windows
	unnamed   map[Window]string // the hidden name of each, keyed by all but its name and places
	uses      []windowUse
}

// A windowUse is the name or the variable after WINDOW. It is checked last,
// since an EXISTS in the SELECT clause precedes the declarations.
type windowUse struct {
	token token
	node  bgp.Node
}

// namedWindow reads what follows FROM NAMED WINDOW.
func (p *parser) namedWindow(first token) {
	defer p.piece(first)()
	name := p.nameToken("window", "name it first: FROM NAMED WINDOW :w ON :stream […], with no AS after the brackets")
	p.note("window", name.offset)
	w := &Window{Pos: first.pos, Name: p.resolveName(name)}
	if other := p.windows.named[w.Name]; other != nil {
		panic(refuse(name.pos, fmt.Sprintf("window %s is already declared, at line %d", brief(name.text), other.Pos.Line), "give each window a name of its own"))
	}
	p.expect("ON", declareWindow)
	p.accept("STREAM")
	p.streamAndSpec(w)
	p.windows.named[w.Name] = w
	p.windows.spellings = append(p.windows.spellings, brief(name.text))
	p.query.Windows = append(p.query.Windows, w)
}

// inlineWindow reads what follows C-SPARQL's FROM STREAM, which adds to the
// default graph, or CQELS's STREAM. Windows that are written alike are one.
func (p *parser) inlineWindow(first token, isDefault bool) bgp.Node {
	defer p.piece(first)()
	w := &Window{Pos: first.pos, Default: isDefault}
	p.streamAndSpec(w)
	if !isDefault && p.operator.kind != tokWord {
		p.query.Operator = IStream
	}
	key := Window{Stream: w.Stream, Spec: w.Spec, By: w.By, Default: w.Default}
	if p.windows.unnamed[key] == "" {
		w.Name = p.hidden("window")
		p.windows.unnamed[key] = w.Name
		p.query.Windows = append(p.query.Windows, w)
	}
	return bgp.Const(rdf.IRI(p.windows.unnamed[key]))
}

func (p *parser) streamAndSpec(w *Window) {
	stream := p.nameToken("stream", "give an IRI or a word; to range over streams, declare a window on each and write WINDOW ?w")
	p.note("stream", stream.offset)
	w.Stream, w.StreamPos = p.resolveName(stream), stream.pos
	defer p.note("extent", p.tok.offset)
	p.windowSpec(w)
}

// windowReference reads the name or the variable after WINDOW.
func (p *parser) windowReference() bgp.Node {
	var use windowUse
	if p.tok.kind == tokVariable {
		use.token = p.next()
		use.node = bgp.Var(use.token.value)
	} else {
		use.token = p.nameToken("window", "write WINDOW :name { … }, or WINDOW ?w { … } for any window")
		use.node = bgp.Const(rdf.IRI(p.resolveName(use.token)))
	}
	if p.at("[", "ON") {
		panic(refuse(p.tok.pos, "WINDOW takes only a name", "before WHERE, "+declareWindow))
	}
	p.windows.uses = append(p.windows.uses, use)
	return use.node
}

// checkWindows refuses a finished statement that needs a window which it does not declare.
func (p *parser) checkWindows() {
	if len(p.query.Windows) == 0 && p.query.Operator == RStream && len(p.given) > 0 {
		p.giveWindows()
		return
	}
	table := p.windows
	for _, use := range table.uses {
		name := brief(use.token.text)
		switch {
		case len(table.named) == 0 && use.node.IsVar():
			panic(refuse(use.token.pos, "WINDOW "+name+" has no named window to range over", declareWindow))
		case len(table.named) == 0:
			panic(refuse(use.token.pos, "window "+name+" is not declared", "add FROM NAMED WINDOW "+name+" ON :stream [RANGE … STEP …] before WHERE"))
		case !use.node.IsVar() && table.named[use.node.Term.Value()] == nil:
			panic(refuse(use.token.pos, "window "+name+" is not declared", "add a FROM NAMED WINDOW clause for it or use one of: "+table.list()))
		}
	}
	if p.query.Operator != RStream && len(p.query.Windows) == 0 {
		panic(refuse(p.operator.pos, p.operator.value+" compares successive answers, but the query has no window", declareWindow))
	}
}

// giveWindows declares those of [ParseOver] that the statement uses.
func (p *parser) giveWindows() {
	var table windowTable
	for _, name := range p.given {
		if name == "" || slices.Contains(table.spellings, "<"+name+">") {
			continue
		}
		table.spellings = append(table.spellings, "<"+name+">")
		if at := slices.IndexFunc(p.windows.uses, func(u windowUse) bool { return u.node.IsVar() || u.node.Term.Value() == name }); at >= 0 {
			pos := p.windows.uses[at].token.pos
			p.windows.named[name] = &Window{Pos: pos, Name: name, Stream: name, StreamPos: pos, Spec: window.Spec{Kind: window.All}, Given: true}
			p.query.Windows = append(p.query.Windows, p.windows.named[name])
		}
	}
	for _, use := range p.windows.uses {
		switch {
		case len(table.spellings) == 0:
			panic(refuse(use.token.pos, "the running query gives no name to any window on an input", "leave out WINDOW to match the content of all its windows"))
		case !use.node.IsVar() && p.windows.named[use.node.Term.Value()] == nil:
			panic(refuse(use.token.pos, "the running query has no window "+brief(use.token.text)+" on an input", "use one of: "+table.list()))
		}
	}
}

func (t windowTable) list() string {
	const most = 20
	if len(t.spellings) > most {
		return strings.Join(t.spellings[:most], ", ") + ", …"
	}
	return strings.Join(t.spellings, ", ")
}
