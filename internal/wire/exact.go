package wire

import (
	"math"
	"strings"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// The forms of an exact value.
const (
	asTerm = iota
	asWord
	asFloating
	asDigest
)

// Exact handles a value so that a computed one stays computed, with its decimal places. [Value] gives
// the same term, but a box that tells its partial matches apart with == would take that for another value.
func Exact(c *Codec, v *xsd.Value) {
	form, kind := asDigest, v.Kind()
	units, places, isWord := v.Word()
	switch {
	case !v.IsComputed():
		form = asTerm
	case isWord:
		form = asWord
	case kind == term.Float || kind == term.Double:
		form = asFloating
	}
	switch Int(c, &form); form {
	case asTerm:
		Value(c, v)
	case asWord:
		Int(c, &kind)
		Int(c, &units)
		if Int(c, &places); c.reading && c.Require((kind == term.Integer || kind == term.Decimal) && units != math.MinInt64 && 0 <= places && places <= 18) {
			*v = xsd.FromWord(kind, units, places)
		}
	case asFloating:
		f := v.Float64()
		Int(c, &kind)
		if c.Float(&f); c.reading && c.Require(kind == term.Float || kind == term.Double) {
			*v = xsd.Cast(xsd.Double(f), kind)
		}
	default:
		text := v.Digest()
		Int(c, &kind)
		if Name(c, &text); c.reading {
			*v = xsd.Recompute(kind, text)
			c.Require(form == asDigest && !v.IsZero())
		}
	}
}

// ExactRow is [Row] with [Exact] cells.
func ExactRow(c *Codec, r *row.Row) { rowOf(c, r, Exact) }

// Name is [Text] for a string that is kept for long, and so must not keep all the data in memory.
func Name[T ~string](c *Codec, text *T) {
	if Text(c, text); c.reading {
		*text = T(strings.Clone(string(*text)))
	}
}

// Pointers handles a slice of pointers, none of them nil.
func Pointers[T any](c *Codec, list *[]*T, item func(*Codec, *T)) {
	List(c, list, func(c *Codec, p **T) {
		if c.reading {
			*p = new(T)
		}
		item(c, *p)
	})
}

// Ints handles several whole numbers of one type.
func Ints[T Integer](c *Codec, numbers ...*T) {
	for _, n := range numbers {
		Int(c, n)
	}
}

// Floats handles several float64s.
func (c *Codec) Floats(numbers ...*float64) {
	for _, f := range numbers {
		c.Float(f)
	}
}
