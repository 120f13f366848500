// Package sparql parses SPARQL 1.1 queries and RSP-QL programs into the SPARQL
// algebra. It checks all that the text alone decides: grammar, scope of
// variables, declared prefixes and windows. It evaluates nothing.
package sparql

import (
	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/window"
)

// A Program is a parsed text: one or more statements.
type Program struct {
	File       string
	Base       string            // the last BASE, or the one given to the parser
	Prefixes   map[string]string // every declared prefix, without its colon
	Statements []*Query          // the queries
	Pipelines  []*Pipeline
	Variables  int // how many different names it has for them
}

// A Form is the kind of answer that a query gives.
type Form uint8

// The query forms.
const (
	Select Form = iota
	Construct
	Ask
	Describe
)

// An Operator turns successive answers into a stream.
type Operator uint8

// The stream operators.
const (
	RStream Operator = iota // each whole answer
	IStream                 // what the previous answer lacked
	DStream                 // what only the previous answer had
)

// A Query is one statement. With no windows it is plain SPARQL.
type Query struct {
	Pos      diag.Pos
	Name     string // of the stream of results: an IRI or a plain word; "" without REGISTER
	Base     string // for IRI()
	Form     Form
	Operator Operator

	Windows   []*Window
	From      []GraphName
	FromNamed []GraphName

	// Body yields the solutions, with every modifier applied. For every form it is
	// Slice?(Distinct?(Project(OrderBy?(…)))). Other forms than SELECT project the
	// variables in scope, as SELECT * does.
	Body Op
	// Vars are the variables of that Project, in the order of the result's columns.
	Vars []string
	// Template is CONSTRUCT's. Its blank nodes are terms, to be minted for each solution.
	Template []TriplePattern
	// Describe lists DESCRIBE's IRIs and variables, with * spelled out.
	Describe []bgp.Node
}

// A GraphName is an IRI after FROM or FROM NAMED.
type GraphName struct {
	Pos diag.Pos
	IRI string
}

// A Window is a declared window on a stream.
type Window struct {
	Pos diag.Pos // of the declaration
	// Name is an IRI. A window that the text does not name, as in FROM STREAM and
	// STREAM { }, gets a name for which [Hidden] holds.
	Name      string
	Stream    string // an IRI or a plain word
	StreamPos diag.Pos
	Spec      window.Spec
	By        string // the IRI after BY, or ""
	// Unit is the place of its first duration that has a unit, if it has one.
	Unit diag.Pos
	// Default is set for FROM STREAM, whose window joins the query's default graph.
	Default bool
	// Given is set for a window of [ParseOver], which the text does not declare. Its Stream is its name.
	Given bool
}

// Hidden reports whether the parser made up the name of a variable or a window.
// Such variables stand for a pattern's blank nodes, the inner nodes of a
// sequence path, aggregates and unnamed group keys. Each is unique in its
// statement, and starts with a character that no written name can.
func Hidden(name string) bool { return name != "" && name[0] == '.' }
