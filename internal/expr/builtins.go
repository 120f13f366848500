package expr

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A builtin says how to compile the calls of one operator or function.
type builtin struct {
	least, most int // arguments
	volatile    bool
	build       func(args []*Expr, s Scope) (*Expr, *mistake)
}

const many = math.MaxInt

// rowFunction is the planner's name for [row]. No query can spell it.
const rowFunction = "ROW"

// builtins is by the Name of a sparql.Call.
var builtins = withLibraries(map[string]builtin{
	"||": pure(2, many, connective(true)),
	"&&": pure(2, many, connective(false)),
	"!":  pure(1, 1, not),
	"=":  comparison(xsd.Equate, xsd.Equal),
	"!=": comparison(xsd.Equate, xsd.Less|xsd.Greater|xsd.Unequal),
	"<":  comparison(xsd.Compare, xsd.Less),
	"<=": comparison(xsd.Compare, xsd.Less|xsd.Equal),
	">":  comparison(xsd.Compare, xsd.Greater),
	">=": comparison(xsd.Compare, xsd.Greater|xsd.Equal),
	"+":  signOrSum(xsd.Plus, xsd.Add),
	"-":  signOrSum(xsd.Negate, xsd.Subtract),
	"*":  binary(xsd.Multiply),
	"/":  binary(xsd.Divide),

	"IN":        pure(1, many, in),
	"BOUND":     pure(1, 1, bound),
	"IF":        pure(3, 3, conditional),
	"COALESCE":  pure(0, many, coalesce),
	"SAMETERM":  binary(sameTerm),
	rowFunction: pure(0, many, row),

	"ISIRI":     kindTest(func(v xsd.Value) bool { return v.Kind() == term.IRI }),
	"ISBLANK":   kindTest(func(v xsd.Value) bool { return v.Kind() == term.Blank }),
	"ISLITERAL": kindTest(xsd.Value.IsLiteral),
	"ISNUMERIC": kindTest(xsd.Value.IsNumeric),
	"STR":       unary(str),
	"LANG":      unary(lang),
	"DATATYPE":  unary(datatype),
	"IRI":       {least: 1, most: 1, build: buildIRI},
	"BNODE":     impure(0, 1, bnode),
	"STRDT":     binary(strDT),
	"STRLANG":   binary(strLang),
	"UUID":      generator(func(*Context) xsd.Value { return iriValue("urn:uuid:" + newUUID()) }),
	"STRUUID":   generator(func(*Context) xsd.Value { return xsd.String(newUUID()) }),

	"STRLEN":         unary(strLen),
	"SUBSTR":         pure(2, 3, substr),
	"UCASE":          unary(upperCase),
	"LCASE":          unary(lowerCase),
	"STRSTARTS":      textTest(strings.HasPrefix),
	"STRENDS":        textTest(strings.HasSuffix),
	"CONTAINS":       textTest(strings.Contains),
	"STRBEFORE":      textCut(func(before, _ string) string { return before }),
	"STRAFTER":       textCut(func(_, after string) string { return after }),
	"ENCODE_FOR_URI": unary(encodeForURI),
	"CONCAT":         pure(0, many, concat),
	"LANGMATCHES":    binary(langMatches),
	"REGEX":          {least: 2, most: 3, build: buildRegex},
	"REPLACE":        {least: 3, most: 4, build: buildReplace},

	"ABS":   unary(xsd.Abs),
	"ROUND": unary(xsd.Round),
	"CEIL":  unary(xsd.Ceil),
	"FLOOR": unary(xsd.Floor),
	"RAND":  generator(func(*Context) xsd.Value { return xsd.Double(rand.Float64()) }),

	"NOW":      generator(func(c *Context) xsd.Value { return c.Now }),
	"YEAR":     field(term.Date, time.Time.Year),
	"MONTH":    field(term.Date, func(t time.Time) int { return int(t.Month()) }),
	"DAY":      field(term.Date, time.Time.Day),
	"HOURS":    field(term.Time, time.Time.Hour),
	"MINUTES":  field(term.Time, time.Time.Minute),
	"SECONDS":  momentPart(term.Time, xsd.Value.Seconds),
	"TIMEZONE": unary(xsd.Timezone),
	"TZ":       unary(xsd.TZ),

	"MD5":    digest(md5.New),
	"SHA1":   digest(sha1.New),
	"SHA256": digest(sha256.New),
	"SHA384": digest(sha512.New384),
	"SHA512": digest(sha512.New),
})

// withLibraries adds the functions that are named by IRIs.
func withLibraries(table map[string]builtin) map[string]builtin {
	for datatype, cast := range xsd.Casts() {
		table[datatype] = unary(cast)
	}
	for name, f := range mathFunctions {
		table[mathNamespace+name] = f
	}
	return table
}

func (b builtin) arity() string {
	switch {
	case b.most == many:
		return fmt.Sprintf("%d or more arguments", b.least)
	case b.least != b.most:
		return fmt.Sprintf("%d or %d arguments", b.least, b.most)
	case b.least == 1:
		return "1 argument"
	default:
		return fmt.Sprintf("%d arguments", b.least)
	}
}

// pure is a function whose value follows from its arguments.
func pure(least, most int, build func(args []*Expr) *Expr) builtin {
	return builtin{least: least, most: most, build: func(args []*Expr, _ Scope) (*Expr, *mistake) { return build(args), nil }}
}

func impure(least, most int, build func(args []*Expr) *Expr) builtin {
	b := pure(least, most, build)
	b.volatile = true
	return b
}

func generator(f func(*Context) xsd.Value) builtin {
	return impure(0, 0, func([]*Expr) *Expr { return ofValue(f) })
}

// unary and binary pass an error on to f as the zero Value.
func unary(f func(xsd.Value) xsd.Value) builtin {
	return pure(1, 1, func(args []*Expr) *Expr { return apply(f, args[0]) })
}

func binary(f func(a, b xsd.Value) xsd.Value) builtin {
	return pure(2, 2, func(args []*Expr) *Expr { return combine(f, args[0], args[1]) })
}

func apply(f func(xsd.Value) xsd.Value, arg *Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value { return f(arg.value(c)) })
}

func combine(f func(a, b xsd.Value) xsd.Value, left, right *Expr) *Expr {
	return ofValue(func(c *Context) xsd.Value { return f(left.value(c), right.value(c)) })
}

// momentPart is a function of a dateTime, or of the other kind of moment that has the part.
func momentPart(other term.Tag, part func(xsd.Value) xsd.Value) builtin {
	return unary(func(v xsd.Value) xsd.Value {
		if v.Kind() != term.DateTime && v.Kind() != other {
			return xsd.Value{}
		}
		return part(v)
	})
}

func field(other term.Tag, read func(time.Time) int) builtin {
	return momentPart(other, func(v xsd.Value) xsd.Value { return xsd.Integer(int64(read(v.Reading()))) })
}
