package jsonld

import (
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
	"github.com/rdfstream/rsp/internal/term"
)

// node fills a slot with the node object i, then adds the statements about the
// node, then its graph.
func (w *walker) node(i int, ctx *context, s *shape, to *slot) error {
	self := slot{pos: w.t.Pos(i)}
	var err error
	switch {
	case s.has(kwID):
		if self.subject, err = w.resource(int(s.at[kwID]), ctx, document); err != nil {
			return err
		}
	case !to.free || !s.only(1<<kwIndex):
		self.subject = w.out.freshBlank()
	}
	w.fill(to, self.subject, self.pos)
	if !s.has(kwGraph) {
		return w.members(i, ctx, &self)
	}
	outer := w.out.startElement()
	if err := w.members(i, ctx, &self); err != nil {
		return err
	}
	w.out.openGraph(self.subject, self.pos)
	err = w.value(int(s.at[kwGraph]), ctx, noProperty, &slot{free: true})
	w.out.endElement(outer)
	return err
}

// members adds the statements that the keys of object i make about a node.
func (w *walker) members(i int, ctx *context, self *slot) error {
	for key := i + 1; key < w.t.End(i); key = w.t.End(key + 1) {
		var err error
		switch p := w.properties[key-w.first]; p.keyword {
		case kwProperty:
			err = w.property(key, ctx, p, self)
		case kwType:
			err = w.types(key+1, ctx, self)
		case kwReverse:
			err = w.reverse(key+1, ctx, self)
		case kwIncluded:
			err = w.included(key+1, ctx)
		default:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) property(key int, ctx *context, p *property, self *slot) error {
	i := key + 1
	kind := w.t.Kind(i)
	if kind == tape.Null && p.coercion != asJSON {
		return nil
	}
	if p.predicate == nil {
		if err := w.dropPredicate(key, p.iri); err != nil {
			return err
		}
	}
	to := slot{subject: self.subject, predicate: p.predicate, pos: self.pos, reverse: self.reverse != p.reverse}
	switch {
	case kind == tape.Object && (p.indexed || p.list), p.coercion == asJSON && p.list, p.reverse && self.reverse:
		return w.unusual(i)
	case p.coercion == asJSON:
		return w.jsonLiteral(i, &to)
	case p.list:
		return w.list(i, ctx, p, &to)
	default:
		return w.value(i, ctx, p, &to)
	}
}

func (w *walker) dropPredicate(key int, text string) error {
	if strings.HasPrefix(text, "_:") {
		w.out.warn(blankPredicate, text, w.t.Pos(key))
		return nil
	}
	return w.dropIRI(key, text)
}

// span returns the tokens that hold the items of value i, which is its own only item unless it is an array.
func (w *walker) span(i int) (from, to int) {
	if w.t.Kind(i) == tape.Array {
		return i + 1, w.t.End(i)
	}
	return i, w.t.End(i)
}

func (w *walker) types(i int, ctx *context, self *slot) error {
	for item, end := w.span(i); item < end; item++ {
		if ctx.scoped {
			if definition := ctx.TermDefinitions[w.t.Text(item)]; definition != nil && definition.HasContext {
				return w.unusual(item)
			}
		}
		class, err := w.resource(item, ctx, vocabulary|document)
		if err != nil {
			return err
		}
		w.out.state(self.subject, rdfType, class, self.pos, w.t.Pos(item))
	}
	return nil
}

func (w *walker) reverse(i int, ctx *context, self *slot) error {
	if w.t.Kind(i) != tape.Object {
		return w.unusual(i)
	}
	var s shape
	ctx, err := w.survey(i, ctx, &s)
	if err != nil {
		return err
	}
	if !s.only(1 << kwProperty) {
		return w.unusual(i)
	}
	return w.members(i, ctx, &slot{subject: self.subject, pos: self.pos, reverse: true})
}

func (w *walker) included(i int, ctx *context) error {
	for item, end := w.span(i); item < end; item = w.t.End(item) {
		if w.t.Kind(item) != tape.Object {
			return w.unusual(item)
		}
		var s shape
		inner, err := w.survey(item, ctx, &s)
		if err != nil {
			return err
		}
		if s.has(kwValue) || s.has(kwList) || s.has(kwSet) || s.only(1<<kwID) {
			return w.unusual(item)
		}
		if err := w.object(item, inner, &s, noProperty, &slot{free: true}); err != nil {
			return err
		}
	}
	return nil
}

// resource returns the IRI or blank node that string i names, or nil if that is dropped.
func (w *walker) resource(i int, ctx *context, to relativity) (term.Bytes, error) {
	if w.t.Kind(i) != tape.String {
		return nil, w.unusual(i)
	}
	start := len(w.out.terms)
	w.out.terms = ctx.appendIRI(append(w.out.terms, byte(term.IRI)), w.t.Text(i), to)
	result := w.out.since(start)
	text := string(result.View()[1:])
	switch {
	case len(text) > limit.Term.Max:
		return nil, w.errorAt(i, fmt.Sprintf("this IRI is longer than %v", limit.Term), "shorten it")
	case strings.HasPrefix(text, "_:"):
		return w.out.blank(text[2:]), nil
	case wellFormed(text):
		return result, nil
	case text == "" && w.t.Text(i) != "":
		w.out.warn(illFormedIRI, w.t.Text(i), w.t.Pos(i))
		return nil, nil
	default:
		return nil, w.dropIRI(i, text)
	}
}

// dropIRI reports an IRI that RDF cannot hold. A relative one is an error if
// the caller gave no base, and is dropped if the document itself unset the base.
func (w *walker) dropIRI(i int, text string) error {
	if w.out.doc.Base == "" && !iri.IsAbsolute(text) && !looksLikeKeyword(text) {
		return w.errorAt(i, fmt.Sprintf("the IRI %s is relative, and there is no base", diag.Quote(text)),
			`give one with --base or "@base", or write the IRI in full`)
	}
	w.out.warn(illFormedIRI, text, w.t.Pos(i))
	return nil
}
