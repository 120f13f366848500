// Package xsd gives literals their values.
package xsd

import (
	"strings"

	"github.com/rdfstream/rsp/internal/term"
)

// A Value is a term with its parsed value. The zero Value is unbound, or an error.
type Value struct{ key term.Key }

// Parse returns the value of a term.
func Parse(key term.Key) Value { return Value{key} }

// Order is the total order of terms.
func Order(a, b Value) int { return strings.Compare(string(a.key), string(b.key)) }
