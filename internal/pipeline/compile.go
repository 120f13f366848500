package pipeline

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/timestamp"
)

// A Compiler holds what the boxes of one program share.
type Compiler struct {
	File      string
	Prefixes  write.Prefixes
	Functions map[string]expr.Function
	// Dict gives IDs to the static data.
	Dict *store.Dict
	// Template has the settings that each box starts from.
	Template box.Box

	scopes int // for blank nodes
}

// A Node is a compiled box.
type Node struct {
	*Compiler
	*box.Box
	Written *sparql.Written
	In      []*Flow
	// Sinks has the head of each input at which rows can wait.
	Sinks []box.Sink
	// Out has a flow for each output. It is empty for CONSTRUCT, which has Elements instead.
	Out      []*Flow
	Elements *Constructor
	// Lookup is set for LOOKUP.
	Lookup *Lookup
	// Unit is where the box measures timestamps by a duration with a unit, if it does.
	Unit diag.Pos
	// PairsTimes is set if the box pairs the rows of its inputs by their timestamps.
	PairsTimes bool
	// Doubts are what is legal in the box, but may not be meant.
	Doubts []*diag.Error

	base     string
	contexts []*expr.Context
	// These are for [Node.Bytes].
	aggregates int
	keepsText  bool
	// The watches from the one numbered compiled on have been added while the box ran.
	watches  []*watch
	compiled int
	watched  []*argument
	// warming are the warm-ups of this box, inherited those of earlier ones, and passed those that its columns add for later ones.
	warming, inherited, passed []*warmup
	err                        error // the first mistake
}

// Reads returns the streams that a box reads beside the arrow that enters it.
func Reads(b sparql.Box) []sparql.StreamName {
	switch b := b.(type) {
	case *sparql.Merge:
		return b.Streams
	case *sparql.BandJoin:
		return []sparql.StreamName{b.Stream}
	case *sparql.Resample:
		return []sparql.StreamName{b.Stream}
	default:
		return nil
	}
}

// Compile makes a box, other than a source or INTO, and connects it to its inputs: the arrow that enters it, and those of [Reads].
func (c *Compiler) Compile(b sparql.Box, base string, in []*Flow) (*Node, error) {
	settings, written := c.Template, b.Source()
	settings.Name, settings.File, settings.Pos = written.Keyword, c.File, written.Pos
	n := &Node{Compiler: c, Box: &settings, Written: written, In: in, Unit: written.Unit, base: base}
	for _, flow := range in {
		n.inherited = union(n.inherited, flow.warmups)
	}
	s := n.over(in[0])
	switch b := b.(type) {
	case *sparql.Keep:
		s.filter([]sparql.Route{{Condition: b.Condition}})
	case *sparql.Split:
		s.filter(b.Routes)
	case *sparql.Map:
		s.mapping(b)
	case *sparql.Merge:
		s.union()
	case *sparql.BSort:
		s.bsort(b)
	case *sparql.Summarize:
		s.aggregate(b)
	case *sparql.BandJoin:
		s.join(b)
	case *sparql.Resample:
		s.resample(b)
	case *sparql.Windowed:
		s.window(b)
	case *sparql.Compute:
		s.compute(b)
	case *sparql.Model:
		s.models(b)
	case *sparql.Recognize:
		s.recognize(b)
	case *sparql.Lookup:
		s.lookup(b)
	case *sparql.Template:
		s.construct(b)
	default:
		panic(fmt.Sprintf("pipeline: no box for %T", b))
	}
	for _, flow := range n.Out {
		flow.warmups = union(n.inherited, n.passed)
	}
	n.compiled = len(n.watches)
	return n, n.err
}

// connect puts a box's sinks on its inputs, and gives its one output a flow like out.
func (n *Node) connect(out *Flow, sinks ...box.Sink) {
	for i, sink := range sinks {
		n.In[i].Connect(sink)
	}
	n.Sinks, n.Out = sinks, []*Flow{out.like(&n.Box.Out)}
}

// fail notes a mistake in the program. Compiling goes on, and only the first is reported.
func (n *Node) fail(pos diag.Pos, cause, remedy string) {
	if n.err == nil {
		n.err = n.errorAt(pos, cause, remedy)
	}
}

func (c *Compiler) errorAt(pos diag.Pos, cause, remedy string) *diag.Error {
	return &diag.Error{File: c.File, Pos: pos, Cause: cause, Remedy: remedy}
}

func (c *Compiler) format(e sparql.Expr) string { return sparql.FormatExpr(e, c.Prefixes.IRI) }

// blankScope returns a new prefix for the labels of blank nodes.
func (c *Compiler) blankScope() string {
	c.scopes++
	return fmt.Sprintf("p%d", c.scopes)
}

// Warnings returns what the run so far has shown that may explain an empty or surprising result.
func (n *Node) Warnings() []*diag.Error {
	var warnings []*diag.Error
	ended := !slices.ContainsFunc(n.In, func(in *Flow) bool { return in.Frontier() < timestamp.Max })
	for _, w := range n.watches {
		if w.warns(ended) {
			warnings = append(warnings, w.warning)
		}
	}
	return warnings
}
