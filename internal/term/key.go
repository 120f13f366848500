// Package term is the engine's encoding of an RDF term as one run of bytes, so
// that comparing, hashing and copying a term are each a single operation.
//
// The first byte is a [Tag] and the IRI, label or lexical form follows. A
// [LangString] or [Typed] literal ends with 0xFF, which UTF-8 never uses, and
// its language or datatype. Each term has exactly one encoding.
package term

import (
	"strings"

	"github.com/rdfstream/rsp/rdf"
)

// A Tag says what kind of term a key is and, for the common datatypes, which.
type Tag byte

// The tags. Every tag from LangString on is a literal's.
const (
	None Tag = iota
	Blank
	IRI
	LangString
	Typed // a datatype with no tag of its own
	String
	Boolean
	Integer
	Decimal
	Float
	Double
	DateTime
	DateTimeStamp
	Date
	Time
	Duration
	DayTimeDuration
	YearMonthDuration
)

const separator = 0xFF

var datatypes = [...]string{
	LangString:        RDF + "langString",
	String:            XSD + "string",
	Boolean:           XSD + "boolean",
	Integer:           XSD + "integer",
	Decimal:           XSD + "decimal",
	Float:             XSD + "float",
	Double:            XSD + "double",
	DateTime:          XSD + "dateTime",
	DateTimeStamp:     XSD + "dateTimeStamp",
	Date:              XSD + "date",
	Time:              XSD + "time",
	Duration:          XSD + "duration",
	DayTimeDuration:   XSD + "dayTimeDuration",
	YearMonthDuration: XSD + "yearMonthDuration",
}

// TagOf returns the tag of literals with the given datatype IRI.
func TagOf(datatype string) Tag {
	if name, ok := strings.CutPrefix(datatype, XSD); ok {
		for tag := String; int(tag) < len(datatypes); tag++ {
			if datatypes[tag][len(XSD):] == name {
				return tag
			}
		}
	}
	return Typed
}

// A Key is an encoded term. The empty Key is no term.
type Key string

// Make returns the key with the given tag, which must not be LangString or Typed.
func Make(tag Tag, value string) Key { return Key(string(rune(tag)) + value) }

// Literal returns the key of a literal with the given datatype IRI.
func Literal(lexical, datatype string) Key {
	if tag := TagOf(datatype); tag != Typed {
		return Make(tag, lexical)
	}
	return Key(string(rune(Typed)) + lexical + "\xff" + datatype)
}

// InLanguage returns the key of a language-tagged string.
func InLanguage(text, language string) Key {
	return Key(string(rune(LangString)) + text + "\xff" + strings.ToLower(language))
}

// Encode returns the key of t.
func Encode(t rdf.Term) Key {
	switch {
	case t.IsZero():
		return ""
	case t.Kind() == rdf.KindIRI:
		return Make(IRI, t.Value())
	case t.Kind() == rdf.KindBlank:
		return Make(Blank, t.Value())
	case t.Language() != "":
		return InLanguage(t.Value(), t.Language())
	default:
		return Literal(t.Value(), t.Datatype())
	}
}

// Term decodes k. The result shares k's memory.
func (k Key) Term() rdf.Term {
	switch k.Tag() {
	case None:
		return rdf.Term{}
	case IRI:
		return rdf.IRI(k.Value())
	case Blank:
		return rdf.Blank(k.Value())
	case LangString:
		return rdf.LangString(k.Value(), k.Language())
	default:
		return rdf.Literal(k.Value(), k.Datatype())
	}
}

// Tag returns k's tag.
func (k Key) Tag() Tag {
	if k == "" {
		return None
	}
	return Tag(k[0])
}

// IsLiteral reports whether k is a literal.
func (k Key) IsLiteral() bool { return k.Tag() >= LangString }

// Value returns the IRI, the blank node's label or the literal's lexical form.
func (k Key) Value() string {
	switch k.Tag() {
	case None:
		return ""
	case LangString, Typed:
		return string(k[1:k.suffix()])
	default:
		return string(k[1:])
	}
}

// Datatype returns a literal's datatype IRI, and "" for other terms.
func (k Key) Datatype() string {
	if k.Tag() == Typed {
		return string(k[k.suffix()+1:])
	}
	return datatypes[k.Tag()]
}

// Language returns a literal's language tag, or "" if it has none.
func (k Key) Language() string {
	if k.Tag() == LangString {
		return string(k[k.suffix()+1:])
	}
	return ""
}

func (k Key) suffix() int { return strings.LastIndexByte(string(k), separator) }

// String returns the term as N-Triples writes it.
func (k Key) String() string { return k.Term().String() }

// A Triple is a statement of encoded terms.
type Triple struct {
	Subject, Predicate, Object Key
}

// EncodeTriple returns the keys of t.
func EncodeTriple(t rdf.Triple) Triple {
	return Triple{Encode(t.Subject), Encode(t.Predicate), Encode(t.Object)}
}

// Decode is the inverse of [EncodeTriple].
func (t Triple) Decode() rdf.Triple {
	return rdf.Triple{Subject: t.Subject.Term(), Predicate: t.Predicate.Term(), Object: t.Object.Term()}
}
