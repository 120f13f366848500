package jsonld

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// maxWarnings bounds the distinct warnings of each kind for one input.
const maxWarnings = 20

// A loss is a way in which JSON-LD gives input no meaning, or a doubtful one.
type loss int

const (
	undefinedKey loss = iota
	someKey
	repeatedKey
	plainJSON
	illFormedIRI
	illFormedLanguage
	blankPredicate
	freeValue
	exponentInDecimal
)

// A cause with a verb takes the piece of input that it is about.
var losses = [...]struct{ cause, remedy string }{
	undefinedKey: {"the context does not define the key %s, so it is dropped with its value",
		`define it in "@context", set "@vocab", or map it to null to drop it on purpose`},
	someKey: {"the context does not define one of the keys within this object, so it is dropped with its value",
		`define every key in "@context", or set "@vocab"`},
	repeatedKey: {"the key %s occurs twice in this object: every value is kept here, but other readers keep only one",
		"give it once, with its values in an array"},
	plainJSON: {`this is plain JSON with no "@context", so it holds no RDF statements`,
		`add an "@context" that maps its keys to IRIs`},
	illFormedIRI: {"%s is not a well-formed absolute IRI, so the statements that use it are dropped",
		"give it a scheme, and percent-encode spaces and any of <>\"{}|^`\\"},
	illFormedLanguage: {"%s is not a well-formed language tag, so the strings that have it are dropped",
		`write a tag such as "en" or "en-GB"`},
	blankPredicate: {"the property %s is a blank node, which RDF does not allow, so its statements are dropped",
		"map it to an IRI"},
	freeValue: {"this value belongs to no property, so it is dropped",
		"make it the value of a key of a node object"},
	exponentInDecimal: {"JSON-LD writes a JSON number with a fraction as a double, such as 1.05E1, which is not a valid xsd:decimal",
		"write the number as a string, or give it the type xsd:double"},
}

type warningKey struct {
	loss loss
	text string
}

type warning struct {
	warningKey
	pos diag.Pos
}

// warn notes a loss. The text must stay valid until the batch is flushed.
func (b *batch) warn(what loss, text string, pos diag.Pos) {
	if b.doc.Warn != nil {
		b.warnings = append(b.warnings, warning{warningKey{what, text}, pos})
	}
}

// onlyDroppedKeys reports whether the batch has no statement, and a key was dropped.
func (b *batch) onlyDroppedKeys() bool {
	return len(b.events) == 0 && slices.ContainsFunc(b.warnings, func(w warning) bool { return w.loss == undefinedKey })
}

func (b *batch) flushWarnings() {
	const longest = 1 << 10
	for _, w := range b.warnings {
		w.text = w.text[:min(len(w.text), longest)]
		if b.warnedOf[w.loss] > maxWarnings || b.warned[w.warningKey] {
			continue
		}
		if b.warned == nil {
			b.warned = map[warningKey]bool{}
		}
		b.warned[warningKey{w.loss, strings.Clone(w.text)}] = true
		cause := losses[w.loss].cause
		if strings.Contains(cause, "%s") {
			cause = fmt.Sprintf(cause, diag.Quote(w.text))
		}
		if b.warnedOf[w.loss]++; b.warnedOf[w.loss] > maxWarnings {
			cause += " (further warnings of this kind are left out)"
		}
		b.doc.Warn(&diag.Error{File: b.doc.File, Pos: w.pos, Cause: cause, Remedy: losses[w.loss].remedy})
	}
}
