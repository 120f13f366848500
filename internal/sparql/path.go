package sparql

import (
	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/rdf"
)

func (p *parser) path() *Path {
	return p.pathList(Alternative, "|", func() *Path { return p.pathList(Sequence, "/", p.pathStep) })
}

// pathList reads parts with a separator between them. A single part stands for itself.
func (p *parser) pathList(kind PathKind, separator string, part func() *Path) *Path {
	defer p.branch()()
	parts := []*Path{part()}
	for p.accept(separator) {
		parts = append(parts, part())
		p.grow()
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return pathOf(kind, parts...)
}

func pathOf(kind PathKind, parts ...*Path) *Path { return &Path{Kind: kind, Parts: parts} }

func (p *parser) pathStep() *Path {
	inverse := p.accept("^")
	path := p.pathPrimary()
	switch {
	case p.accept("?"):
		path = pathOf(ZeroOrOne, path)
	case p.accept("*"):
		path = pathOf(ZeroOrMore, path)
	case p.accept("+"):
		path = pathOf(OneOrMore, path)
	}
	if inverse {
		return pathOf(Inverse, path)
	}
	return path
}

func (p *parser) pathPrimary() *Path {
	switch {
	case p.accept("!"):
		return p.negatedSet()
	case p.at("("):
		p.enter("(", "")
		path := p.path()
		p.leave()
		return path
	default:
		return &Path{Kind: Link, IRIs: []rdf.Term{p.pathIRI()}}
	}
}

func (p *parser) pathIRI() rdf.Term {
	if p.atTypeKeyword() {
		p.next()
		return rdfType
	}
	if !p.tok.isIRI() {
		panic(p.unexpected("an IRI as a step of the path", `a path has no variables, and a "/" within a prefixed name is written \/`))
	}
	return rdf.IRI(p.iri())
}

// negatedSet reads what follows "!". Its inverted members make a set of their own, to be followed backwards.
func (p *parser) negatedSet() *Path {
	forward, backward := &Path{Kind: NegatedSet}, &Path{Kind: NegatedSet}
	member := func() {
		set := forward
		if p.accept("^") {
			set = backward
		}
		set.IRIs = append(set.IRIs, p.pathIRI())
	}
	if p.at("(") {
		p.enter("(", "")
		for more := !p.at(")"); more; more = p.accept("|") {
			member()
		}
		p.leave()
	} else {
		member()
	}
	switch {
	case len(backward.IRIs) == 0:
		return forward
	case len(forward.IRIs) == 0:
		return pathOf(Inverse, backward)
	default:
		return pathOf(Alternative, forward, pathOf(Inverse, backward))
	}
}

// addPath adds a path between two nodes to b, as triple patterns as far as it can be.
func (p *parser) addPath(b *block, subject bgp.Node, path *Path, object bgp.Node, pos diag.Pos) {
	switch path.Kind {
	case Link:
		b.addTriple(subject, bgp.Const(path.IRIs[0]), object, pos)
	case Inverse:
		p.addPath(b, object, path.Parts[0], subject, pos)
	case Sequence:
		last := len(path.Parts) - 1
		for _, part := range path.Parts[:last] {
			via := bgp.Var(p.hidden("via"))
			p.addPath(b, subject, part, via, pos)
			subject = via
		}
		p.addPath(b, subject, path.Parts[last], object, pos)
	default:
		b.count(pos)
		b.ops = append(b.ops, &PathPattern{At: At{pos}, Subject: subject, Object: object, Path: path})
	}
}
