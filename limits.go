package rsp

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/limit"
)

// Limits bound what this package and package rdfstream read. Input past one is refused.
type Limits struct {
	// Term is the bytes of an IRI, a label or a literal: 64 MiB at first, and at most 1 GiB.
	Term int
	// Element is the bytes that one takes in memory: 128 MiB at first, and at most 1 GiB.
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
