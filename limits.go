package rsp

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/limit"
)

// Limits bound the text that the packages of this module read. Input past one is refused.
// They do not apply to the terms and elements that a Go program makes itself.
type Limits struct {
	// Term is the most bytes in an IRI, a label or a literal of the data: 64 MiB at first, and at most 1 GiB.
	Term int
	// Element is the most bytes that an element may take in memory: 128 MiB at first, and at most 1 GiB.
	// A server's answer to package digest may have twice as many.
	Element int
	// Nesting is the depth of brackets in data or a query: 1,000 at first, and at most 5,000.
	Nesting int
}

// SetLimits changes, for the whole process, each limit that is not 0. If one is out of range, it changes none.
// It must not be called while anything is being read or compiled.
func SetLimits(l Limits) error {
	changes := []struct {
		name string
		of   *limit.Limit
		to   int
	}{{"Term", &limit.Term, l.Term}, {"Element", &limit.Element, l.Element}, {"Nesting", &limit.Nesting, l.Nesting}}
	for _, c := range changes {
		if c.to < 0 || c.to > c.of.Ceiling {
			return &Error{Cause: fmt.Sprintf("Limits.%s is %d, which is out of range", c.name, c.to), Remedy: fmt.Sprintf("give 1 to %d, or 0 to leave it", c.of.Ceiling)}
		}
	}
	for _, c := range changes {
		if c.to > 0 {
			c.of.Max = c.to
		}
	}
	return nil
}
