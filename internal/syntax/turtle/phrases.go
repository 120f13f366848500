package turtle

import (
	"hash/crc32"

	"github.com/rdfstream/rsp/internal/term"
)

// The elements of a stream tend to have the same predicates in the same order, each with
// the same datatype and often with the same object. So the parser remembers what came
// after each predicate, and compares the text with that before it scans anything.

// A phrase is an IRI as it was written, with its key. The zero phrase matches nothing.
type phrase struct {
	text, key []byte
	tag       term.Tag // of the literals that have it as their datatype
	after     *habits  // if it is a predicate
}

// habits are what last came after a predicate. Several predicates may share them.
type habits struct{ object, datatype, predicate phrase }

// A memory holds phrases. The zero memory is empty, and must replace one when a text may stand for another IRI.
type memory struct {
	scanned int // predicates
	all     []habits
	latest  *habits // nil as long as all is
	// subject and graph serve the syntaxes that repeat them on every line.
	subject, graph phrase
}

const (
	// Nothing is remembered until so many predicates show that the document is not one short message.
	unremembered = 64
	maxPhrase    = 256
	habitCount   = 127
)

// recall consumes the phrase's text if that is the whole of the next token.
func (p *parser) recall(ph *phrase) bool {
	rest, n := p.buf[p.i:], len(ph.text)
	if n == 0 || n >= len(rest) || rest[n-1] != ph.text[n-1] || string(rest[:n]) != string(ph.text) {
		return false
	}
	if c := rest[n]; c != ';' && c != ',' && class[c]&boundary == 0 {
		return false
	}
	p.i += n
	return true
}

// learn makes a phrase of the term just scanned from an index, if it is an IRI and has left the origin of columns alone.
func (p *parser) learn(ph *phrase, key []byte, from, origin int) bool {
	if term.Bytes(key).View().Tag() != term.IRI || max(len(key), p.i-from) > maxPhrase || p.origin != origin {
		return false
	}
	ph.text, ph.key = append(ph.text[:0], p.buf[from:p.i]...), append(ph.key[:0], key...)
	return true
}

// usual is [parser.resource] for a place that may well hold the phrase.
func (p *parser) usual(ph *phrase, dst []byte, c int) []byte {
	if p.memory.latest == nil {
		return p.resource(dst, c)
	}
	if p.recall(ph) {
		return append(dst, ph.key...)
	}
	from, origin := p.i, p.origin
	dst = p.resource(dst, c)
	p.learn(ph, dst, from, origin)
	return dst
}

// objectNode is [parser.resource] for an object.
func (p *parser) objectNode(dst []byte, c int) []byte {
	if p.memory.latest == nil {
		return p.resource(dst, c)
	}
	return p.usual(&p.memory.latest.object, dst, c)
}

// predicate scans the predicate that must start with c.
func (p *parser) predicate(dst []byte, c int) []byte {
	m := &p.memory
	before := m.latest
	if before != nil && p.recall(&before.predicate) {
		m.latest = before.predicate.after
		return append(dst, before.predicate.key...)
	}
	from, origin := p.i, p.origin
	if dst = p.iri(dst, c); len(dst) == 0 {
		if p.dialect.lineBased() || !p.keyword("a", false) {
			p.noPredicate()
		}
		dst = append(dst, term.Type...)
	}
	if m.scanned++; m.scanned == unremembered {
		m.all = make([]habits, habitCount)
	}
	if m.all != nil {
		m.latest = &m.all[crc32.ChecksumIEEE(dst)%habitCount]
	}
	if before != nil && p.learn(&before.predicate, dst, from, origin) {
		before.predicate.after = m.latest
	}
	return dst
}

// datatype scans the IRI that must start with c, and finishes the literal with it.
func (p *parser) datatype(literal []byte, c int) []byte {
	h := p.memory.latest
	if h != nil && p.recall(&h.datatype) {
		if h.datatype.tag == term.Typed {
			return term.SetDatatype(literal, 0, text(h.datatype.key[1:]))
		}
		literal[0] = byte(h.datatype.tag)
		return literal
	}
	from, origin := p.i, p.origin
	if p.scratch = p.iri(p.scratch[:0], c); len(p.scratch) == 0 {
		p.unexpected("a datatype IRI", `write it as in "1"^^<`+term.XSD+"integer>")
	}
	literal = term.SetDatatype(literal, 0, text(p.scratch[1:]))
	if h != nil && p.learn(&h.datatype, p.scratch, from, origin) {
		h.datatype.tag = term.Tag(literal[0])
	}
	return literal
}
