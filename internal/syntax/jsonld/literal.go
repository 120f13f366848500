package jsonld

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/syntax/jsonld/tape"
	"github.com/rdfstream/rsp/internal/term"
)

// A form is the datatype or language that a literal is given, if any.
type form struct {
	tag      term.Tag // None if no datatype is given
	datatype string
	language string // applies to strings only
}

func typedForm(datatype string) form { return form{tag: term.TagOf(datatype), datatype: datatype} }

// scalar fills a slot with a string, number or boolean that is the value of p.
func (w *walker) scalar(i int, ctx *context, p *property, to *slot) error {
	if w.t.Kind(i) != tape.String || p.coercion == asLiteral {
		return w.literal(i, &p.form, to)
	}
	relative := document
	if p.coercion == asVocab {
		relative |= vocabulary
	}
	object, err := w.resource(i, ctx, relative)
	w.fill(to, object, w.t.Pos(i))
	return err
}

func (w *walker) valueObject(i int, ctx *context, s *shape, to *slot) error {
	const untyped, typed = 1<<kwValue | 1<<kwIndex | 1<<kwLanguage | 1<<kwDirection, 1<<kwValue | 1<<kwIndex | 1<<kwType
	if !s.only(untyped) && !s.only(typed) || s.moreTypes {
		return w.unusual(i)
	}
	if s.has(kwType) && w.t.Kind(int(s.at[kwType])) == tape.Array {
		return w.errorAt(int(s.at[kwType]), "the datatype of a value is an array", "give it as one IRI")
	}
	for _, kw := range [...]keyword{kwType, kwLanguage, kwDirection} {
		if s.has(kw) && w.t.Kind(int(s.at[kw])) != tape.String {
			return w.unusual(int(s.at[kw]))
		}
	}
	value := int(s.at[kwValue])
	var f form
	if s.has(kwType) {
		start := len(w.out.terms)
		w.out.terms = ctx.appendIRI(w.out.terms, w.t.Text(int(s.at[kwType])), vocabulary|document)
		if f = typedForm(string(w.out.since(start).View())); f.datatype == "@json" {
			return w.jsonLiteral(value, to)
		}
		if !wellFormed(f.datatype) {
			return w.errorAt(int(s.at[kwType]), fmt.Sprintf("the datatype %s is not a well-formed absolute IRI", diag.Quote(f.datatype)),
				"write it in full, or define it in the context")
		}
	}
	switch kind := w.t.Kind(value); {
	case kind == tape.Null:
		return nil
	case kind == tape.Object || kind == tape.Array || s.has(kwLanguage) && kind != tape.String:
		return w.unusual(value)
	case s.has(kwLanguage):
		f.language = w.t.Text(int(s.at[kwLanguage]))
	}
	return w.literal(value, &f, to)
}

// literal fills a slot with scalar i.
func (w *walker) literal(i int, f *form, to *slot) error {
	b, text := w.out, w.t.Text(i)
	start := len(b.terms)
	b.terms = append(b.terms, byte(term.String))
	switch w.t.Kind(i) {
	case tape.Number:
		var tag term.Tag
		if b.terms, tag = appendNumber(b.terms, text, f.tag == term.Double); tag == term.None {
			return w.tooLarge(i, text)
		}
		if b.terms[start] = byte(tag); tag == term.Double && f.tag == term.Decimal {
			b.warn(exponentInDecimal, "", w.t.Pos(i))
		}
	case tape.String:
		b.terms = append(b.terms, text...)
		if f.language == "" {
			break
		}
		if !wellFormedLanguage(f.language) {
			b.warn(illFormedLanguage, strings.ToLower(f.language), w.t.Pos(i))
			return w.fillLiteral(i, nil, to)
		}
		b.terms = term.SetLanguage(b.terms, start, f.language)
	default:
		b.terms = append(b.terms, text...)
		b.terms[start] = byte(term.Boolean)
	}
	if f.tag == term.Typed {
		b.terms = term.SetDatatype(b.terms, start, f.datatype)
	} else if f.tag != term.None {
		b.terms[start] = byte(f.tag)
	}
	return w.fillLiteral(i, b.since(start), to)
}

// jsonLiteral fills a slot with value i as an rdf:JSON literal, in the canonical form of RFC 8785.
func (w *walker) jsonLiteral(i int, to *slot) error {
	text := jsontext.Value(w.t.AppendJSON(nil, i))
	if number := hugeNumber(text); number != "" {
		return w.tooLarge(i, number)
	}
	if err := text.Canonicalize(); err != nil {
		return w.errorAt(i, "this JSON literal has no canonical form: "+err.Error(), "write it as a string")
	}
	start := len(w.out.terms)
	w.out.terms = term.SetDatatype(append(append(w.out.terms, 0), text...), start, term.RDF+"JSON")
	return w.fillLiteral(i, w.out.since(start), to)
}

// hugeNumber returns the first number in text that no double holds, or "". Canonicalize would make it the largest double.
func hugeNumber(text []byte) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() != '0' {
			continue
		}
		if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
			return token.String()
		}
	}
	return ""
}

func (w *walker) tooLarge(i int, number string) error {
	return w.errorAt(i, fmt.Sprintf("the number %s is too large for a double", diag.Quote(number)), "write it as a string")
}

func (w *walker) fillLiteral(i int, literal term.Bytes, to *slot) error {
	switch {
	case to.reverse:
		return w.unusual(i)
	case to.free:
		w.out.warn(freeValue, "", w.t.Pos(i))
	default:
		w.fill(to, literal, w.t.Pos(i))
	}
	return nil
}

// wellFormedLanguage adds to Turtle's grammar that of BCP 47, in which no subtag is long.
func wellFormedLanguage(tag string) bool {
	const longest = 8
	for subtag := range strings.SplitSeq(tag, "-") {
		if len(subtag) > longest {
			return false
		}
	}
	return lexical.IsLanguageTag(tag)
}

// appendNumber appends the canonical form of a JSON number, and returns its
// datatype: Integer, Double, or None if it is out of range. An integer keeps all its digits.
func appendNumber(dst []byte, text string, asDouble bool) ([]byte, term.Tag) {
	if !asDouble && !strings.ContainsAny(text, ".eE") && text != "-0" {
		return append(dst, text...), term.Integer
	}
	value, err := strconv.ParseFloat(text, 64)
	switch size := math.Abs(value); {
	case err != nil:
		return dst, term.None
	case asDouble || size >= 1e21 || value != math.Trunc(value):
		return appendDouble(dst, value), term.Double
	case size < 1<<53:
		return strconv.AppendInt(dst, int64(value), 10), term.Integer
	}
	const longest = 100 // keeps the exact arithmetic cheap
	if len(text) < longest {
		if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() {
			return exact.Num().Append(dst, 10), term.Integer
		}
	}
	return appendDouble(dst, value), term.Double
}

// appendDouble appends a form such as 1.05E1, with the fewest digits that give the value back.
func appendDouble(dst []byte, value float64) []byte {
	var buf [32]byte
	mantissa, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], value, 'E', -1, 64), []byte{'E'})
	dst = append(dst, mantissa...)
	if bytes.IndexByte(mantissa, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	power, _ := strconv.Atoi(string(exponent))
	return strconv.AppendInt(append(dst, 'E'), int64(power), 10)
}
