package sparql

import (
	"strings"

	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// FormatExpr returns e as SPARQL, with no more parentheses than it needs. The
// pattern of an [Exists] is written "{ … }". iri spells an IRI, as a prefixed
// name or with its angle brackets; if it is nil, IRIs are written in full.
func FormatExpr(e Expr, iri func(string) string) string {
	f := formatter{spell: iri}
	f.expr(e, 0)
	return f.String()
}

// FormatPath returns p as SPARQL. iri is as in [FormatExpr].
func FormatPath(p *Path, iri func(string) string) string {
	f := formatter{spell: iri}
	f.path(p, 0)
	return f.String()
}

type formatter struct {
	strings.Builder
	spell func(string) string
}

func (f *formatter) write(pieces ...string) {
	for _, piece := range pieces {
		f.WriteString(piece)
	}
}

func (f *formatter) iri(iri string) string {
	if f.spell == nil {
		return "<" + iri + ">"
	}
	return f.spell(iri)
}

// How tightly the parts of an expression bind.
const (
	precOr = iota + 1
	precAnd
	precCompare
	precAdd
	precMultiply
	precUnary
	precPrimary
)

// binaryPrecedence returns 0 for anything but a binary operator.
func binaryPrecedence(operator string) int {
	switch operator {
	case "||":
		return precOr
	case "&&":
		return precAnd
	case "=", "!=", "<", ">", "<=", ">=":
		return precCompare
	case "+", "-":
		return precAdd
	case "*", "/":
		return precMultiply
	default:
		return 0
	}
}

// bracket runs body, between parentheses if they are needed.
func (f *formatter) bracket(needed bool, body func()) {
	if needed {
		f.write("(")
		defer f.write(")")
	}
	body()
}

// expr writes e in a place that takes nothing looser than least.
func (f *formatter) expr(e Expr, least int) {
	switch e := e.(type) {
	case *Variable:
		if !isReading(e.Name) {
			f.write("?")
		}
		f.write(e.Name)
	case *Constant:
		f.term(e.Term)
	case *Exists:
		f.write("EXISTS { … }")
	case *Call:
		f.call(e, least)
	}
}

func (f *formatter) call(c *Call, least int) {
	prec := binaryPrecedence(c.Name)
	switch {
	case c.Name == "IN":
		f.membership(c, " IN ", least)
	case prec > 0 && len(c.Args) == 2:
		f.bracket(prec < least, func() {
			left := prec
			if prec == precCompare {
				left++
			}
			f.expr(c.Args[0], left)
			f.write(" ", c.Name, " ")
			f.expr(c.Args[1], prec+1)
		})
	case prec > 0 || c.Name == "!":
		f.unary(c, least)
	case strings.Contains(c.Name, ":"):
		f.write(f.iri(c.Name))
		f.list(c.Args)
	default:
		f.write(c.Name)
		f.list(c.Args)
	}
}

func (f *formatter) unary(c *Call, least int) {
	operand := c.Args[0]
	if inner, ok := operand.(*Call); ok && c.Name == "!" && inner.Name == "IN" {
		f.membership(inner, " NOT IN ", least)
		return
	}
	if _, ok := operand.(*Exists); ok && c.Name == "!" {
		f.write("NOT ")
		f.expr(operand, precPrimary)
		return
	}
	// A sign straight before a number would become part of it.
	_, constant := operand.(*Constant)
	f.bracket(precUnary < least, func() {
		f.write(c.Name)
		f.bracket(constant && c.Name != "!", func() { f.expr(operand, precPrimary) })
	})
}

func (f *formatter) membership(c *Call, keyword string, least int) {
	f.bracket(precCompare < least, func() {
		f.expr(c.Args[0], precCompare+1)
		f.write(keyword)
		f.list(c.Args[1:])
	})
}

func (f *formatter) list(args []Expr) {
	f.write("(")
	for i, arg := range args {
		if i > 0 {
			f.write(", ")
		}
		f.expr(arg, 0)
	}
	f.write(")")
}

func (f *formatter) term(t rdf.Term) {
	switch {
	case t.Kind() == rdf.KindIRI:
		f.write(f.iri(t.Value()))
	case write.StandsBare(term.Encode(t)):
		f.write(t.Value())
	case t.Kind() == rdf.KindLiteral && t.Language() == "" && t.Datatype() != term.XSD+"string":
		f.write(rdf.Literal(t.Value(), "").String(), "^^", f.iri(t.Datatype()))
	default:
		f.write(t.String())
	}
}

// How tightly the parts of a path bind.
const (
	precAlternative = iota + 1
	precSequence
	precInverse
	precRepeat
	precLink
)

var repeatMarks = map[PathKind]string{ZeroOrOne: "?", ZeroOrMore: "*", OneOrMore: "+"}

func (f *formatter) path(p *Path, least int) {
	switch p.Kind {
	case Link:
		f.term(p.IRIs[0])
	case NegatedSet:
		f.write("!")
		f.bracket(len(p.IRIs) != 1, func() {
			for i, iri := range p.IRIs {
				if i > 0 {
					f.write("|")
				}
				f.term(iri)
			}
		})
	case Inverse:
		f.bracket(precInverse < least, func() {
			f.write("^")
			f.path(p.Parts[0], precRepeat)
		})
	case Sequence:
		f.parts(p.Parts, "/", precSequence, least)
	case Alternative:
		f.parts(p.Parts, "|", precAlternative, least)
	case ZeroOrOne, ZeroOrMore, OneOrMore:
		f.bracket(precRepeat < least, func() {
			f.path(p.Parts[0], precLink)
			f.write(repeatMarks[p.Kind])
		})
	}
}

func (f *formatter) parts(parts []*Path, separator string, prec, least int) {
	f.bracket(prec < least, func() {
		for i, part := range parts {
			if i > 0 {
				f.write(separator)
			}
			f.path(part, prec+1)
		}
	})
}
