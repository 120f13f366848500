package xsd

import "github.com/rdfstream/rsp/internal/term"

// IsComputed reports whether v is the result of an operation, and so has no spelling of its own.
func (v Value) IsComputed() bool { return !v.keyed && !v.IsZero() }

// Digest returns a text from which [Recompute] makes the very same computed value, which is no [Value.Word].
func (v Value) Digest() string {
	if v.IsNumeric() && v.isWide() {
		return v.text
	}
	return v.Text()
}

// Recompute is the inverse of [Value.Digest]. It returns the zero Value for a text that is none.
func Recompute(kind term.Tag, text string) Value {
	switch {
	case kind < term.String || kind > term.YearMonthDuration:
		return Value{}
	case kind == term.String:
		return String(text)
	case kind != term.Integer:
		return parseLexical(kind, text)
	}
	v := parseDecimal(term.Decimal, text) // a quotient may have zeros after its point
	if !v.IsZero() {
		v.kind = kind
	}
	return v
}
