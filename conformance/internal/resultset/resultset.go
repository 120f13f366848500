// Package resultset reads the answers of SELECT and ASK queries in the formats
// that test suites use, and compares two answers. It serves tests only, so it
// holds whole answers in memory.
package resultset

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/rdf"
)

// A Set is the answer of one query.
type Set struct {
	Vars      []string // without "?"
	Solutions []Solution
	// Ask says that the answer is Boolean, and not solutions.
	Ask, Boolean bool
}

// A Solution maps the variables that it binds to their terms.
type Solution map[string]rdf.Term

// FromTable copies an answer of this engine.
func FromTable(t *results.Table) Set {
	if t.Ask {
		return Set{Ask: true, Boolean: t.Boolean}
	}
	set := Set{Vars: slices.Clone(t.Vars)}
	for row := range t.Rows {
		solution := Solution{}
		for column, name := range t.Vars {
			if cell := t.Cells[row*len(t.Vars)+column]; cell != "" {
				solution[name] = cell.Term()
			}
		}
		set.Solutions = append(set.Solutions, solution)
	}
	return set
}

// makeTerm returns the term that the XML and JSON formats describe by these parts.
func makeTerm(kind, value, language, datatype string) (rdf.Term, error) {
	switch kind {
	case "uri":
		return rdf.IRI(value), nil
	case "bnode":
		return rdf.Blank(value), nil
	case "literal", "typed-literal":
		if language != "" {
			return rdf.LangString(value, language), nil
		}
		return rdf.Literal(value, datatype), nil
	default:
		return rdf.Term{}, fmt.Errorf("%q is no type of term; write uri, bnode or literal", kind)
	}
}
