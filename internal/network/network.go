// Package network runs a compiled program: it wires statements to inputs and to
// one another, and evaluates each when the frontiers allow. It is synchronous
// and deterministic. It opens nothing, reads no clock and starts no goroutine.
package network

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/incremental"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/slide"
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
	// Clock, if set, is a monotonic clock with which the operators are measured for [Network.Explain].
	Clock func() time.Duration
}

// A Result is what one evaluation emitted. It is valid only during the call that passes it, but its terms may be kept.
type Result struct {
	Time    timestamp.Instant
	Partial bool
	// Table is set for SELECT and ASK, and Element for CONSTRUCT and DESCRIBE.
	Table   *results.Table
	Element *syntax.Element
}

// A Network is a program with its state.
type Network struct {
	// Statements are in the order of the text.
	Statements []*Statement
	// Inputs are the streams that no statement produces, in order of first use.
	Inputs []*Input
	// Prefixes shortens IRIs as the program would write them.
	Prefixes write.Prefixes

	program *sparql.Program
	options Options
	dict    *store.Dict
	sorted  []*cohort // each after those that it reads
	static  static
	profile *incremental.Profile
	// unit is what the inputs' timestamps count if they are integers, and else 0.
	unit time.Duration
}

// New compiles a program. Its errors are mistakes in the program.
func New(program *sparql.Program, options Options) (*Network, error) {
	n := &Network{program: program, options: options, dict: store.NewDict(), Prefixes: write.NewPrefixes(term.WithWellKnown(program.Prefixes))}
	if options.Clock != nil {
		n.profile = incremental.NewProfile(options.Clock)
	}
	for i, query := range program.Statements {
		s, err := n.newStatement(plan.Query{Query: query, File: program.File, Functions: options.Functions}, fmt.Sprintf("q%d", i+1))
		if err != nil {
			return nil, err
		}
		n.Statements = append(n.Statements, s)
	}
	for _, s := range n.Statements {
		if err := n.connect(s.cohort, nil); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// connect puts a cohort's windows on their streams, after doing so for the statements that it reads.
func (n *Network) connect(c *cohort, readers []*cohort) error {
	if len(c.declared) == 0 || c.schedule != nil {
		return nil
	}
	readers = append(readers, c)
	for i, w := range c.declared {
		at := slices.IndexFunc(n.Statements, func(other *Statement) bool { return other.Name == w.Stream })
		if at < 0 {
			n.input(w).attach(c, i)
			continue
		}
		producer := n.Statements[at]
		if err := n.checkProducer(producer, w, readers); err != nil {
			return err
		}
		if err := n.connect(producer.cohort, readers); err != nil {
			return err
		}
		producer.attach(c, i)
	}
	c.schedule, n.sorted = slide.NewSchedule(c.windows), append(n.sorted, c)
	return nil
}

func (n *Network) checkProducer(producer *Statement, w *sparql.Window, readers []*cohort) error {
	name := n.Prefixes.IRI(w.Stream)
	switch {
	case slices.Contains(readers, producer.cohort):
		return n.errorAt(w.StreamPos, "stream "+name+" depends on itself", "give the input and the results different names; statements may not form a cycle")
	case len(producer.Windows) == 0:
		return n.errorAt(w.StreamPos, name+" has no window, so its answer is not a stream", "give that query a window")
	case !producer.Graphs():
		return n.errorAt(w.StreamPos, "stream "+name+" has rows, and a window needs graphs", "make "+name+" a CONSTRUCT query")
	case w.By != "" && w.By != term.GeneratedAtTime.Value():
		return n.errorAt(w.Pos, "the elements of "+name+" are timed by prov:generatedAtTime alone", "remove BY from this window")
	default:
		return nil
	}
}

func (n *Network) errorAt(pos diag.Pos, cause, remedy string) *diag.Error {
	return &diag.Error{File: n.program.File, Pos: pos, Cause: cause, Remedy: remedy}
}

// run makes all the evaluations that are due.
func (n *Network) run() error {
	for _, c := range n.sorted {
		if err := c.run(n.dict); err != nil {
			return err
		}
	}
	n.sweep()
	return nil
}

func (n *Network) sweep() {
	n.static.release(n.Statements, n.dict)
	n.dict.Sweep()
}

// Answer evaluates, once, each statement that has no window. Its results have no time, and NOW() is now.
func (n *Network) Answer(now timestamp.Instant) error {
	for _, s := range n.Statements {
		if len(s.Windows) > 0 {
			continue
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
