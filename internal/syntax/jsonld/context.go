package jsonld

import (
	"slices"
	"strings"

	"github.com/piprate/json-gold/ld"

	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
)

// A keyword is what a key stands for.
type keyword uint8

const (
	kwID keyword = iota
	kwType
	kwValue
	kwLanguage
	kwDirection
	kwIndex
	kwList
	kwSet
	kwGraph
	kwReverse
	kwIncluded
	kwProperty  // not a keyword, but a predicate
	kwContext   // applied before the other keys are looked at
	kwUndefined // dropped, since the context does not define it
	kwIgnored   // dropped on purpose
	kwUnusual   // left to json-gold
)

var keywords = map[string]keyword{
	"@id": kwID, "@type": kwType, "@value": kwValue, "@language": kwLanguage, "@direction": kwDirection,
	"@index": kwIndex, "@list": kwList, "@set": kwSet, "@graph": kwGraph, "@reverse": kwReverse,
	"@included": kwIncluded, "@context": kwContext,
}

// A coercion is how a property reads its values.
type coercion uint8

const (
	asLiteral coercion = iota
	asID
	asVocab
	asJSON
)

// A property is all that a context says about one key.
type property struct {
	keyword   keyword
	iri       string
	predicate term.Bytes // nil if iri cannot be a predicate
	coercion  coercion
	form      form // of literals
	reverse   bool
	list      bool
	indexed   bool // an object as its value is a map, not a node

	seenIn uint64 // the latest object in which the walker met the key
}

// A context is an active context of json-gold's, with each key compiled on first use.
type context struct {
	*ld.Context
	properties map[string]*property
	// outer is the context of nested nodes: this one, unless it does not propagate.
	outer *context
	// scoped is set if some term has a context of its own.
	scoped bool
}

func newContext(active *ld.Context) *context {
	c := &context{Context: active, properties: map[string]*property{}}
	c.outer = c
	if previous := active.RevertToPreviousContext(); previous != active {
		c.outer = newContext(previous)
	}
	for _, definition := range active.TermDefinitions {
		c.scoped = c.scoped || definition != nil && definition.HasContext
	}
	return c
}

func (c *context) property(key string) *property {
	const mostKeys, longestKey = 1 << 12, 1 << 10
	p := c.properties[key]
	if p == nil {
		key = strings.Clone(key)
		p = c.compile(key)
		if len(c.properties) == mostKeys {
			clear(c.properties)
		}
		if len(key) <= longestKey {
			c.properties[key] = p
		}
	}
	return p
}

func (c *context) compile(key string) *property {
	definition, defined := c.TermDefinitions[key]
	p := &property{keyword: kwProperty, iri: string(c.appendIRI(nil, key, vocabulary))}
	kw, known := keywords[p.iri]
	switch {
	case defined && definition == nil:
		p.keyword = kwIgnored
	case defined && (definition.HasContext || slices.Contains(definition.Container, "@graph")):
		p.keyword = kwUnusual
	case known:
		p.keyword = kw
	case ld.IsKeyword(p.iri):
		p.keyword = kwUnusual
	case !strings.Contains(p.iri, ":"):
		p.keyword = kwUndefined
	case wellFormed(p.iri):
		p.predicate = term.Bytes(term.Make(term.IRI, p.iri))
	}
	p.form.language = c.GetLanguageMapping(key)
	if definition != nil {
		p.define(definition)
	}
	return p
}

func (p *property) define(definition *ld.TermDefinition) {
	p.reverse = definition.Reverse
	p.list = slices.Contains(definition.Container, "@list")
	p.indexed = slices.ContainsFunc(definition.Container, func(kind string) bool { return kind != "@list" && kind != "@set" })
	switch definition.Type {
	case "", "@none":
	case "@id":
		p.coercion = asID
	case "@vocab":
		p.coercion = asVocab
	case "@json":
		p.coercion = asJSON
	default:
		p.form = typedForm(definition.Type)
		if !wellFormed(definition.Type) {
			p.keyword = kwUnusual
		}
	}
}

// A relativity says what a string that is not an absolute or compact IRI may be.
type relativity uint8

const (
	vocabulary relativity = 1 << iota // a term, or relative to the vocabulary
	document                          // relative to the base
)

// appendIRI appends what the IRI Expansion algorithm makes of value: an IRI, a
// blank node identifier, a keyword, or nothing. Unlike json-gold's, it neither
// allocates nor percent-encodes.
func (c *context) appendIRI(dst []byte, value string, to relativity) []byte {
	if looksLikeKeyword(value) {
		if ld.IsKeyword(value) {
			return append(dst, value...)
		}
		return dst
	}
	if to&vocabulary != 0 {
		if definition, defined := c.TermDefinitions[value]; definition != nil {
			return append(dst, definition.ID...)
		} else if defined {
			return dst
		}
	}
	if colon := strings.IndexByte(value, ':'); colon > 0 {
		prefix, suffix := value[:colon], value[colon+1:]
		if prefix == "_" || strings.HasPrefix(suffix, "//") {
			return append(dst, value...)
		}
		if definition := c.TermDefinitions[prefix]; definition != nil && definition.Prefix != nil && *definition.Prefix {
			return append(append(dst, definition.ID...), suffix...)
		}
		if iri.IsAbsolute(value) {
			return append(dst, value...)
		}
	}
	switch {
	case to&vocabulary != 0 && c.Values.Vocab != nil:
		return append(append(dst, *c.Values.Vocab...), value...)
	case to&document != 0:
		return iri.AppendResolved(dst, c.Values.Base, value)
	default:
		return append(dst, value...)
	}
}

func looksLikeKeyword(text string) bool {
	if len(text) < 2 || text[0] != '@' {
		return false
	}
	for _, c := range []byte(text[1:]) {
		if !isLetter(c) {
			return false
		}
	}
	return true
}

var notInIRI = func() (table [256]byte) {
	for c := range table {
		if !lexical.IsIRIChar(rune(c)) {
			table[c] = 1
		}
	}
	return table
}()

// wellFormed reports whether text is an absolute IRI that N-Triples can hold.
func wellFormed(text string) bool {
	var bad byte
	for i := range len(text) {
		bad |= notInIRI[text[i]]
	}
	return bad == 0 && iri.IsAbsolute(text)
}
