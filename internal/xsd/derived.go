package xsd

import (
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// An integerRange has the zero Value for a bound that it lacks.
type integerRange struct{ least, most Value }

func between(least, most string) integerRange {
	return integerRange{parseDecimal(term.Integer, least), parseDecimal(term.Integer, most)}
}

// derivedIntegers has the range of each datatype derived from xsd:integer, by its local name.
var derivedIntegers = map[string]integerRange{
	"long":               between("-9223372036854775808", "9223372036854775807"),
	"int":                between("-2147483648", "2147483647"),
	"short":              between("-32768", "32767"),
	"byte":               between("-128", "127"),
	"unsignedLong":       between("0", "18446744073709551615"),
	"unsignedInt":        between("0", "4294967295"),
	"unsignedShort":      between("0", "65535"),
	"unsignedByte":       between("0", "255"),
	"nonNegativeInteger": {least: Integer(0)},
	"positiveInteger":    {least: Integer(1)},
	"nonPositiveInteger": {most: Integer(0)},
	"negativeInteger":    {most: Integer(-1)},
}

func (r integerRange) contains(v Value) bool {
	return (r.least.IsZero() || compareDecimals(r.least, v) <= 0) && (r.most.IsZero() || compareDecimals(v, r.most) <= 0)
}

// parseDerived is parseLexical for a datatype that has no tag.
func parseDerived(text, datatype string) Value {
	name, inXSD := strings.CutPrefix(datatype, term.XSD)
	allowed, known := derivedIntegers[name]
	if !inXSD || !known {
		return Value{}
	}
	v := parseDecimal(term.Integer, text)
	if !v.IsZero() && !allowed.contains(v) {
		return illFormedValue()
	}
	return v
}
