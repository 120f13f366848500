package expr

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/lexical"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

func kindTest(is func(xsd.Value) bool) builtin {
	return pure(1, 1, func(args []*Expr) *Expr {
		return ofTest(func(c *Context) (holds, ok bool) {
			v := args[0].value(c)
			return is(v), !v.IsZero()
		})
	})
}

func sameTerm(a, b xsd.Value) xsd.Value {
	if a.IsZero() || b.IsZero() {
		return xsd.Value{}
	}
	return xsd.Boolean(xsd.SameTerm(a, b))
}

// row gives a string that is the same exactly when the arguments are the same terms.
func row(args []*Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value {
		text := make([]byte, 0, 256)
		for _, arg := range args {
			key := arg.value(c).Key()
			text = append(append(strconv.AppendInt(text, int64(len(key)), 10), ':'), key...)
		}
		return xsd.String(string(text))
	})
}

func str(v xsd.Value) xsd.Value {
	if v.Kind() < term.IRI {
		return xsd.Value{}
	}
	return xsd.String(v.Text())
}

func lang(v xsd.Value) xsd.Value {
	if !v.IsLiteral() {
		return xsd.Value{}
	}
	return xsd.String(v.Language())
}

func datatype(v xsd.Value) xsd.Value {
	if !v.IsLiteral() {
		return xsd.Value{}
	}
	return iriValue(v.Key().Datatype())
}

func iriValue(text string) xsd.Value { return xsd.Parse(term.Make(term.IRI, text)) }

func buildIRI(args []*Expr, s Scope) (*Expr, *mistake) {
	return apply(func(v xsd.Value) xsd.Value {
		switch v.Kind() {
		case term.IRI:
			return v
		case term.String:
			text := iri.Resolve(s.Base, v.Text())
			if iri.IsAbsolute(text) && !strings.ContainsFunc(text, func(r rune) bool { return !lexical.IsIRIChar(r) }) {
				return iriValue(text)
			}
		}
		return xsd.Value{}
	}, args[0]), nil
}

func bnode(args []*Expr) *Expr {
	if len(args) == 0 {
		return ofValue((*Context).freshBlank)
	}
	return ofValue(func(c *Context) xsd.Value {
		name := args[0].value(c)
		if name.Kind() != term.String {
			return xsd.Value{}
		}
		return c.namedBlank(name.Text())
	})
}

func strDT(text, datatype xsd.Value) xsd.Value {
	if text.Kind() != term.String || datatype.Kind() != term.IRI || datatype.Text() == term.RDF+"langString" {
		return xsd.Value{}
	}
	return xsd.Parse(term.Literal(text.Text(), datatype.Text()))
}

func strLang(text, language xsd.Value) xsd.Value {
	if text.Kind() != term.String || language.Kind() != term.String || !lexical.IsLanguageTag(language.Text()) {
		return xsd.Value{}
	}
	return inLanguage(text.Text(), language.Text())
}

// newUUID returns a random UUID, of version 4.
func newUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0F|0x40, b[8]&0x3F|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
