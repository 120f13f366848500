package service

import (
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Planning cannot be interrupted, and its cost grows with the cube of a statement's size. These limits keep it to about a second.
const (
	maxPatterns  = 250 // in a statement
	maxInProgram = 2000
	maxVariables = 500
)

// checkEffort refuses a program that would take long to plan.
func checkEffort(name, text string, windows []string) error {
	program, err := sparql.ParseOver(name, text, "", windows)
	if err != nil {
		return err
	}
	queries := program.Statements
	for _, line := range program.Pipelines {
		for _, box := range line.Boxes {
			switch box := box.(type) {
			case *sparql.Match:
				queries = append(queries, box.Query)
			case *sparql.Lookup:
				queries = append(queries, box.Query)
			}
		}
	}
	tooLarge := func(pos diag.Pos, what string, limit int) error {
		return &diag.Error{File: name, Pos: pos, Cause: fmt.Sprintf("this passes the server's limit of %d %s", limit, what), Remedy: "split it into several, or put long lists in VALUES or the static data"}
	}
	total := 0
	for _, q := range queries {
		patterns := len(plan.Query{Query: q}.Uses(q.Body))
		if total += patterns; patterns > maxPatterns {
			return tooLarge(q.Pos, "triple patterns in a statement", maxPatterns)
		} else if total > maxInProgram {
			return tooLarge(q.Pos, "triple patterns in a program", maxInProgram)
		}
	}
	if program.Variables > maxVariables {
		return tooLarge(diag.Pos{}, "variables", maxVariables)
	}
	return nil
}
