package xsd

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// A Relation is the outcome of a comparison. Each but Incomparable is one bit,
// so that an operator is the set of those for which it holds.
type Relation uint8

// The relations.
const (
	Incomparable Relation = 0 // a type error
	Less         Relation = 1 << (iota - 1)
	Equal
	Greater
	Unequal // neither less nor greater, as NaN is to every number
)

// relation converts −1, 0 or +1.
func relation(order int) Relation { return Less << uint(order+1) }

// Compare relates two values as SPARQL's <, <=, > and >= do.
func Compare(a, b Value) Relation {
	switch kind := promoted(a, b); {
	case kind >= term.Float:
		return compareFloats(a.promote(kind), b.promote(kind))
	case kind != term.None:
		return relation(compareDecimals(a, b))
	case a.isDuration() && b.isDuration():
		return a.duration().relate(b.duration())
	case a.kind != b.kind:
		return Incomparable
	case a.isMoment():
		return relation(a.span().compare(b.span()))
	case a.IsString() && a.Language() == b.Language():
		return relation(strings.Compare(a.Text(), b.Text()))
	case a.kind == term.Boolean:
		return relation(cmp.Compare(a.n, b.n))
	default:
		return Incomparable
	}
}

func compareFloats(x, y float64) Relation {
	switch {
	case x < y:
		return Less
	case x > y:
		return Greater
	case x == y:
		return Equal
	default:
		return Unequal
	}
}

// Equate relates two values as SPARQL's = and != do. Two different literals are
// Incomparable only if one has no known value, and the other no language.
func Equate(a, b Value) Relation {
	switch {
	case a.IsZero() || b.IsZero():
		return Incomparable
	case a.kind > term.Typed && b.kind > term.Typed:
		return cmp.Or(Compare(a, b), Unequal)
	case SameTerm(a, b):
		return Equal
	case a.kind < term.Typed || b.kind < term.Typed:
		return Unequal
	default:
		return Incomparable
	}
}

// SameTerm reports whether a and b have the same key.
func SameTerm(a, b Value) bool { return a.kind == b.kind && compareKeys(a, b) == 0 }

func compareKeys(a, b Value) int {
	if a.keyed && b.keyed {
		return strings.Compare(a.text, b.text)
	}
	var x, y [64]byte
	return bytes.Compare(a.AppendKey(x[:0]), b.AppendKey(y[:0]))
}
