package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Each reader is wired after what it reads, so a cycle shows as a reader that is asked for while it is busy.

func (n *Network) wire() error {
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if err := n.connect(s.cohort); err != nil {
			return err
		}
		n.Products = append(n.Products, &s.Product)
	}
	for _, st := range n.stages {
		if err := n.build(st); err != nil {
			return err
		}
		n.Products = append(n.Products, st.products...)
	}
	for _, st := range n.stages {
		if st.node != nil {
			st.node.FixedSteps = len(n.expand(st.origins)) == 1
		}
	}
	n.Products = slices.DeleteFunc(n.Products, func(p *Product) bool { return p.Name == "" && p.read }) // sources that only time an input
	slices.SortFunc(n.Products, func(a, b *Product) int { return diag.Compare(a.Pos, b.Pos) })
	if len(n.heartbeats) > 0 && len(n.Inputs) == 0 {
		return n.errorAt(n.heartbeats[0].written.Pos, "a heartbeat follows the event time of the program's inputs, and there are none", "read a stream too")
	}
	return nil
}

// connect puts a cohort's windows on their streams.
func (n *Network) connect(c *cohort) error {
	if len(c.declared) == 0 || c.schedule != nil {
		return nil
	}
	c.busy = true
	for i, w := range c.declared {
		from, err := n.attach(c, i)
		if err != nil {
			return err
		}
		c.origins, n.units = c.origins.plus(from), append(n.units, unitUse{w.Unit, from})
		c.sources = append(c.sources, from)
	}
	for _, s := range c.statements {
		s.origins = c.origins
	}
	c.busy, c.schedule, n.sorted = false, slide.NewSchedule(c.windows), append(n.sorted, c)
	return nil
}

// attach puts a cohort's i-th window on its stream, and returns the origins of that.
func (n *Network) attach(c *cohort, i int) (origins, error) {
	w := c.declared[i]
	stream := streamOf(w)
	p, err := n.product(stream)
	name := n.Prefixes.IRI(w.Stream)
	switch {
	case err != nil:
		return nil, err
	case p == nil:
		in, err := n.input(stream, false)
		if err != nil {
			return nil, err
		}
		return origins{{in, in.attach(c, i)}}, nil
	case !p.graphs:
		return nil, n.errorAt(w.StreamPos, "stream "+name+" has rows, and a window or MATCH needs graphs", "make its elements with CONSTRUCT, or read its rows with a plain FROM")
	case !byGeneration(w):
		return nil, n.errorAt(w.Pos, "the elements of "+name+" are timed by prov:generatedAtTime alone", "remove BY from this window")
	}
	if p.derived == nil {
		p.derived = slide.NewLog(n.dict)
	}
	c.open(i, p.derived, p.stepped)
	return p.origins, nil
}

// product returns, wired and marked as read, the stream that the program makes under a name, or nil if it makes none.
func (n *Network) product(stream sparql.StreamName) (*Product, error) {
	name := n.Prefixes.IRI(stream.Name)
	cycle := n.errorAt(stream.Pos, "stream "+name+" depends on itself", "give the input and the results different names; statements may not form a cycle")
	if at := slices.IndexFunc(n.Statements, func(s *Statement) bool { return s.Name == stream.Name }); at >= 0 {
		s := n.Statements[at]
		switch s.read = true; {
		case s.cohort.busy:
			return nil, cycle
		case len(s.Windows) == 0:
			return nil, n.errorAt(stream.Pos, name+" has no window, so its answer is not a stream", "give that query a window")
		case s.Form == sparql.Ask:
			return nil, n.errorAt(stream.Pos, name+" has neither rows nor graphs", "make it a SELECT or CONSTRUCT query")
		}
		if err := n.connect(s.cohort); err != nil {
			return nil, err
		}
		s.offer()
		return &s.Product, nil
	}
	for _, st := range n.stages {
		if at := slices.IndexFunc(st.products, func(p *Product) bool { return p.Name == stream.Name }); at >= 0 {
			if st.products[at].read = true; st.blocked() {
				return nil, cycle
			}
			return st.products[at], n.build(st)
		}
	}
	return nil, nil
}

// rows returns the flow that a name in a pipeline stands for: a product's, or the records of an input, timed as from says.
func (n *Network) rows(from *sparql.From, base string) (*pipeline.Flow, origins, error) {
	p, err := n.product(from.Stream)
	name := n.Prefixes.IRI(from.Stream.Name)
	switch {
	case err != nil:
		return nil, nil, err
	case p == nil:
		in, err := n.input(from.Stream, true)
		if err != nil {
			return nil, nil, err
		}
		track, err := in.timeBy(from, base)
		if err != nil {
			return nil, nil, err
		}
		return in.timers[track].Flow, origins{{in, track}}, nil
	case p.graphs:
		return nil, nil, n.errorAt(from.Stream.Pos, "stream "+name+" has graphs, and a box needs rows", "make rows of them with FROM "+name+" MATCH { … }")
	case from.Timestamp != nil:
		return nil, nil, n.errorAt(from.Timestamp.Position(), "the rows of "+name+" have their times already", "delete TIMESTAMP BY, or order a box on this value")
	default:
		return p.flow, p.origins, nil
	}
}

// offer makes a statement's results available to other statements.
func (s *Statement) offer() {
	if !slices.Contains(s.cohort.producers, s) {
		s.cohort.producers = append(s.cohort.producers, s)
	}
	if s.flow == nil && !s.graphs {
		s.flow = pipeline.QueryFlow(s.Query.Query, s.stepped)
	}
}
