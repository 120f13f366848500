package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/timestamp"
)

// A stage is one box of a pipeline, with what leaves it.
type stage struct {
	written sparql.Box
	line    *sparql.Pipeline
	before  *stage // nil for the source
	// products has one for each name that the box gives, or an unnamed one at the end of a pipeline.
	products []*Product

	busy, built bool
	match       *Statement     // for MATCH
	node        *pipeline.Node // nil for a source and for INTO
	flow        *pipeline.Flow // nil after CONSTRUCT
	elements    *elementFan    // nil before CONSTRUCT
	origins     origins
	sides       []origins  // of each input of a box
	additions   []addition // that LOOKUP has not seen yet
}

func (n *Network) addPipeline(line *sparql.Pipeline) {
	var st *stage
	for _, written := range line.Boxes {
		if st != nil && len(st.products) > 0 {
			st.products[0].read = true // by this box
		}
		st = &stage{written: written, line: line, before: st}
		for _, name := range sparql.Names(written) {
			st.products = append(st.products, &Product{Name: name.Name, Pos: name.Pos})
		}
		if match, ok := written.(*sparql.Match); ok {
			st.match = n.Statements[slices.IndexFunc(n.Statements, func(s *Statement) bool { return s.Query.Query == match.Query })]
			st.match.Match = true
		}
		n.stages = append(n.stages, st)
	}
	if len(st.products) == 0 {
		st.products = []*Product{{Pos: line.Pos}}
	}
}

// blocked reports whether building the stage would come back to something that is being wired.
func (st *stage) blocked() bool {
	for ; st != nil && !st.built; st = st.before {
		if st.busy || st.match != nil && st.match.cohort.busy {
			return true
		}
	}
	return false
}

func (n *Network) build(st *stage) error {
	if st.built {
		return nil
	}
	st.busy = true
	if st.before != nil {
		if err := n.build(st.before); err != nil {
			return err
		}
		st.flow, st.elements, st.origins = st.before.flow, st.before.elements, st.before.origins
	}
	var err error
	switch written := st.written.(type) {
	case *sparql.Into:
	case *sparql.From:
		st.flow, st.origins, err = n.rows(written, st.line.Base)
	case *sparql.Match:
		if err = n.connect(st.match.cohort); err == nil {
			st.match.offer()
			st.flow, st.origins = st.match.flow, st.match.origins
		}
	case *sparql.Heartbeat:
		st.flow, st.origins = n.addHeartbeat(written), origins{{}}
	default:
		err = n.compile(st)
	}
	if err != nil {
		return err
	}
	st.busy, st.built = false, true
	if n.sender != nil {
		n.sender.follow(st)
	}
	if st.publish(); st.flow != nil && n.options.Guard != nil {
		st.flow.Connect(ticker{&n.dict.Meter})
	}
	return nil
}

func (n *Network) compile(st *stage) (err error) {
	inputs := []*pipeline.Flow{st.flow}
	st.sides = []origins{st.origins}
	for _, stream := range pipeline.Reads(st.written) {
		flow, from, err := n.rows(n.sourceOf(stream, st.line.Base))
		if err != nil {
			return err
		}
		inputs, st.sides, st.origins = append(inputs, flow), append(st.sides, from), st.origins.plus(from)
	}
	if st.node, err = n.compiler.Compile(st.written, st.line.Base, inputs); err != nil {
		return err
	}
	st.node.Malformed = func(r row.Row, reason *diag.Error) error { return n.malformed(st, r, reason) }
	n.units = append(n.units, unitUse{st.node.Unit, st.origins})
	if st.node.Lookup != nil {
		n.static.serve(st)
	}
	if c := st.node.Elements; c != nil {
		st.elements = &elementFan{stepped: st.flow.Stepped, progress: slide.Start}
		st.flow, c.Emit, c.Progress = nil, st.elements.emit, st.elements.advance
	} else {
		st.flow = st.node.Out[0]
	}
	return nil
}

// malformed reports a row at its place in its input or, if it has none, at the box.
func (n *Network) malformed(st *stage, r row.Row, reason *diag.Error) error {
	in := n.expand(st.origins)[0].input
	if r.Input > 0 {
		in, reason.File, reason.Pos = n.inputs()[r.Input-1], "", r.Pos()
	}
	if r.Input > 0 && n.division != nil {
		reason.Pos = diag.Pos{} // it numbers the row
	}
	if n.gatherer != nil {
		return n.refuseGathered(in, reason)
	}
	if in.Records != nil && len(in.Records.Missing("", "")) > 0 { // the cause may be a misspelt key
		reason.Remedy += " (the keys seen are " + in.Records.Keys() + ")"
	}
	return in.refuse(r, reason)
}

func (st *stage) publish() {
	for i, p := range st.products {
		if p.origins = st.origins; st.elements != nil {
			p.graphs, p.stepped, st.elements.products = true, st.elements.stepped, append(st.elements.products, p)
			p.frontier = func() timestamp.Instant { return st.elements.progress.Frontier }
			continue
		}
		if p.flow = st.flow; i > 0 {
			p.flow = st.node.Out[i]
		}
		p.stepped, p.frontier, p.printer = p.flow.Stepped, p.flow.Frontier, newRowPrinter(p)
		p.flow.Connect(p.printer)
	}
}

// An elementFan passes the elements of CONSTRUCT to the products that follow it.
type elementFan struct {
	products []*Product
	stepped  bool
	progress slide.Progress
	partial  bool // a row has been, so time has gone past the input
}

func (f *elementFan) emit(e *syntax.Element, of row.Stamp) error {
	if f.partial = f.partial || of.Partial; f.partial {
		f.progress.Filled = min(f.progress.Filled, of.Time.Add(-1))
	}
	for _, p := range f.products {
		if p.Emitted += len(e.Graph); p.derived != nil {
			p.derived.Append(of.Time, e)
		}
		if err := p.send(&Result{Time: of.Time, Unit: of.Unit, Partial: of.Partial, Element: e}); err != nil {
			return err
		}
	}
	return nil
}

func (f *elementFan) advance(frontier timestamp.Instant) {
	if f.progress.Frontier = frontier; frontier != timestamp.Max {
		if f.progress.Horizon = frontier; !f.partial {
			f.progress.Filled = frontier
		}
	}
	for _, p := range f.products {
		if p.derived != nil {
			p.derived.Progress = f.progress
		}
	}
}
