package service

import (
	"cmp"
	"fmt"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// An effort counts what makes planning slow. Mentions are those of variables in expressions.
type effort struct{ patterns, operators, mentions int }

// Planning cannot be interrupted, and its cost grows with the cube of a statement's size. These limits keep it to about two seconds.
var (
	maxInStatement = effort{patterns: 250, operators: 500, mentions: 2000}
	maxInProgram   = effort{patterns: 500, operators: 2000, mentions: 4000}
)

const maxVariables = 500

// checkEffort refuses a program that would take long to plan.
func checkEffort(name, text string, windows []string) error {
	program, err := sparql.ParseOver(name, text, "", windows)
	if err != nil {
		return err
	}
	var total effort
	count := func(pos diag.Pos, e effort) {
		total.add(e, 1)
		err = cmp.Or(err, e.check(maxInStatement, name, pos, "a statement"), total.check(maxInProgram, name, pos, "a program"))
	}
	for _, q := range program.Statements {
		count(q.Pos, effortOf(q, q.Body))
	}
	for _, line := range program.Pipelines {
		for _, box := range line.Boxes {
			switch box := box.(type) {
			case *sparql.Match:
				count(box.Pos, effortOf(box.Query, box.Query.Body))
			case *sparql.Lookup:
				count(box.Pos, effortOf(box.Query, box.Query.Body))
			default:
				count(box.Source().Pos, effort{operators: 1})
			}
		}
	}
	if err == nil && program.Variables > maxVariables {
		return pastLimit(name, diag.Pos{}, maxVariables, "variables")
	}
	return err
}

// effortOf returns that of a part of a query. What WINDOW ?w holds counts once for each window.
func effortOf(q *sparql.Query, op sparql.Op) effort {
	exprs := sparql.Expressions(op)
	e, times := effort{operators: max(1, len(exprs))}, 1 // each aggregate and key of ORDER BY is one
	switch op := op.(type) {
	case *sparql.BGP, *sparql.PathPattern:
		return effort{patterns: len(plan.Query{Query: q}.Uses(op))}
	case *sparql.InWindow:
		times = len(plan.Query{Query: q}.Sources(op.Name))
	}
	for _, in := range sparql.Inputs(op) {
		e.add(effortOf(q, in), times)
	}
	for _, expr := range exprs {
		sparql.WalkExpr(expr, func(part sparql.Expr) {
			switch part := part.(type) {
			case *sparql.Variable:
				e.mentions++
			case *sparql.Exists:
				e.add(effortOf(q, part.Pattern), 1)
			case *sparql.Call:
				if part.Name == "&&" { // each side becomes a filter
					e.operators += len(part.Args) - 1
				}
			}
		})
	}
	return e
}

func (e *effort) add(other effort, times int) {
	e.patterns += times * other.patterns
	e.operators += times * other.operators
	e.mentions += times * other.mentions
}

func (e *effort) check(limit effort, file string, pos diag.Pos, whole string) error {
	switch {
	case e.patterns > limit.patterns:
		return pastLimit(file, pos, limit.patterns, "triple patterns in "+whole)
	case e.operators > limit.operators:
		return pastLimit(file, pos, limit.operators, "operators, such as FILTER, && and OPTIONAL, in "+whole)
	case e.mentions > limit.mentions:
		return pastLimit(file, pos, limit.mentions, "uses of variables in the expressions of "+whole)
	default:
		return nil
	}
}

func pastLimit(file string, pos diag.Pos, limit int, what string) error {
	return &diag.Error{File: file, Pos: pos, Cause: fmt.Sprintf("this passes the server's limit of %d %s", limit, what), Remedy: "split it into several, or put long lists in VALUES or the static data"}
}
