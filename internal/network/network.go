// Package network runs a compiled program: it wires statements to inputs and to
// one another, and evaluates each when the frontiers allow. It is synchronous
// and deterministic. It opens nothing, reads no clock and starts no goroutine.
package network

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/timestamp"
)

// Options configure a network.
type Options struct {
	Functions map[string]expr.Function
	// StopAtEnd leaves out the partial evaluations.
	StopAtEnd bool
	// Snapshot answers each evaluation afresh, which is slow and is the definition.
	Snapshot bool
	// StateLimit, if positive, is how many rows, windows and groups each box of a pipeline may hold.
	StateLimit int64
	// Clock, if set, is a monotonic clock with which the operators are measured for [Network.Explain].
	Clock func() time.Duration
	// Guard, if set, is called every so often during all work, with [Network.Bytes] and the intermediate
	// results. Its error is returned by the call under way and by all later ones: the network is then of no use.
	Guard func(bytes int64) error
	// Stepped, if set, says whether an input is the results of a product for which [Product.Stepped] holds.
	Stepped func(stream string) bool
	// Unsaved promises that [Network.Save] will not be called, which spares ISTREAM and DSTREAM a copy of their answer.
	Unsaved bool
	// Role, if set, makes the network one stage of a program for which [Divide] has found a division.
	Role *Role
}

// A Result is what one evaluation emitted. It is valid only during the call that passes it, but its terms may be kept.
type Result struct {
	Time timestamp.Instant
	// Unit is what the times of its inputs count, if all are integers of one unit.
	Unit    time.Duration
	Partial bool
	// Table is set for SELECT and ASK, and Element for CONSTRUCT and DESCRIBE.
	Table   *results.Table
	Element *syntax.Element
}

// A Network is a program with its state.
type Network struct {
	// Statements are the queries in the order of the text, and then the patterns of MATCH.
	Statements []*Statement
	// Products are the streams that the program makes, in the order of the text.
	Products []*Product
	// Inputs are the streams that no statement produces, in order of first use.
	Inputs []*Input
	// Prefixes shortens IRIs as the program would write them.
	Prefixes write.Prefixes
	// Busy, if set, is called between the evaluations that one step of time makes due, which may be millions. Its error stops them.
	Busy func() error
	// Share is given what a part has for the last stage, and may keep it. Its error ends the run.
	Share func(data []byte) error
	// Malformed takes the place of [Input.Malformed] in the last stage. If it is nil, such rows are skipped.
	Malformed func(stream string, reason *diag.Error) error

	program *sparql.Program
	options Options
	dict    *store.Dict
	sorted  []*cohort // each after those that it reads
	static  static
	profile *incremental.Profile
	queries []*sparql.Query // of Statements
	err     error           // of the guard

	compiler   *pipeline.Compiler
	stages     []*stage
	heartbeats []*heartbeat
	origins    origins
	units      []unitUse
	watched    []meeting         // where positions may turn out to meet real times
	mixed      []*diag.Error     // the warnings of those where they have
	first      timestamp.Instant // the earliest event time so far

	// With a role, division is set, and one of the others.
	division *division
	sender   *sender
	gatherer *gatherer
}

// New compiles a program. Its errors are mistakes in the program.
func New(program *sparql.Program, options Options) (_ *Network, err error) {
	n := &Network{program: program, options: options, dict: store.NewDict(), Prefixes: write.NewPrefixes(term.WithWellKnown(program.Prefixes))}
	defer n.catch(&err)
	if options.Role != nil {
		if err := n.takeRole(); err != nil {
			return nil, err
		}
		program = n.program
	}
	if n.meter(); options.Clock != nil {
		n.profile = incremental.NewProfile(options.Clock)
	}
	n.first, n.queries = timestamp.Max, slices.Concat(program.Statements, matches(program))
	n.compiler = &pipeline.Compiler{
		File: program.File, Prefixes: n.Prefixes, Functions: options.Functions, Dict: n.dict,
		Template: box.Box{Limit: options.StateLimit, StopAtEnd: options.StopAtEnd},
	}
	for i, query := range n.queries {
		s, err := n.newStatement(plan.Query{Query: query, File: program.File, Functions: options.Functions}, fmt.Sprintf("q%d", i+1))
		if err != nil {
			return nil, err
		}
		n.Statements = append(n.Statements, s)
	}
	for _, line := range program.Pipelines {
		n.addPipeline(line)
	}
	if err := n.wire(); err != nil || options.Role == nil {
		return n, err
	}
	for _, in := range n.Inputs {
		in.Arrival = true
	}
	if options.Role.Part == Last {
		n.wireLast()
	} else {
		n.wirePart()
	}
	return n, nil
}

func matches(program *sparql.Program) []*sparql.Query {
	var queries []*sparql.Query
	for _, line := range program.Pipelines {
		if match, ok := line.Boxes[0].(*sparql.Match); ok {
			queries = append(queries, match.Query)
		}
	}
	return queries
}

func (n *Network) errorAt(pos diag.Pos, cause, remedy string) *diag.Error {
	return &diag.Error{File: n.program.File, Pos: pos, Cause: cause, Remedy: remedy}
}

// run makes all the evaluations that are due.
func (n *Network) run() error {
	if err := n.runQueries(); err != nil || len(n.heartbeats) == 0 {
		return err
	}
	for _, h := range n.heartbeats {
		if err := n.beat(h); err != nil {
			return err
		}
	}
	return n.runQueries()
}

func (n *Network) runQueries() error {
	for _, c := range n.sorted {
		if err := c.run(n); err != nil {
			return err
		}
	}
	n.sweep()
	return nil
}

func (n *Network) busy() error {
	if n.Busy == nil {
		return nil
	}
	return n.Busy()
}

func (n *Network) sweep() {
	n.static.release(n.Statements, n.dict)
	n.dict.Sweep()
}

// Answer evaluates, once, each statement that declares no window. Its results have no time, and NOW() is now.
func (n *Network) Answer(now timestamp.Instant) (err error) {
	defer n.catch(&err)
	if n.err != nil {
		return n.err
	}
	for _, s := range n.Statements {
		if !s.oneShot() {
			continue
		}
		for _, w := range s.cohort.windows {
			w.TakeAll()
		}
		if err := s.answerOnce(now); err != nil {
			return err
		}
	}
	n.sweep()
	return nil
}

// Terms returns the number of terms that have an ID, which is a measure of the state.
func (n *Network) Terms() int { return n.dict.Len() }
