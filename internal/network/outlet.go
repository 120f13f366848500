package network

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Port is an output, from 0, of the query, source or box at a place in the text.
type Port struct {
	diag.Pos
	Output int
}

// An Outlet describes a port. Rows counts what has left by it: rows, a box's elements, or a query's triples.
type Outlet struct {
	Port
	Rows int64
	// Vars are those that its rows may have, beside the keys of records.
	Vars []string

	flow    *pipeline.Flow // nil unless it has the rows of a pipeline
	product *Product
}

// Outlets returns those that are at work in this network, which in a division is not all.
func (n *Network) Outlets() (all []Outlet) {
	for _, s := range n.Statements[:len(n.program.Statements)] {
		if n.sender == nil {
			all = append(all, Outlet{Port: Port{Pos: s.Pos}, Rows: int64(s.Emitted), Vars: s.table.Vars, product: &s.Product})
		}
	}
	for _, st := range n.stages {
		pos := st.written.Source().Pos
		switch _, names := st.written.(*sparql.Into); {
		case names || n.runByParts(st):
		case st.elements != nil:
			all = append(all, Outlet{Port: Port{Pos: pos}, Rows: st.node.Elements.Count, product: st.elements.products[0]})
		case st.node == nil:
			all = append(all, outletOf(Port{Pos: pos}, st.flow))
		default:
			for i, flow := range st.node.Out {
				all = append(all, outletOf(Port{pos, i}, flow))
			}
		}
	}
	return all
}

func outletOf(port Port, flow *pipeline.Flow) Outlet {
	return Outlet{Port: port, Rows: flow.Rows, Vars: slices.DeleteFunc(slices.Clone(flow.Vars), sparql.Hidden), flow: flow}
}

// Tap has take given what leaves by a port while wants says so, until stop is called. Both calls must be between inputs,
// and a port has one tap at a time. stop is nil if there is no such outlet. A network without taps does no work for them.
func (n *Network) Tap(port Port, wants func() bool, take func(*Result)) (stop func()) {
	outlets := n.Outlets()
	at := slices.IndexFunc(outlets, func(o Outlet) bool { return o.Port == port })
	if at < 0 {
		return nil
	}
	if flow := outlets[at].flow; flow != nil {
		t := &rowTap{newRowPrinter(&Product{flow: flow, Output: func(r *Result) error { take(r); return nil }}), wants}
		flow.Connect(t)
		return func() { flow.Disconnect(t) }
	}
	p := outlets[at].product
	output := p.Output
	p.Output = func(r *Result) error {
		if wants() {
			take(r)
		}
		if output == nil {
			return nil
		}
		return output(r)
	}
	return func() { p.Output = output }
}

type rowTap struct {
	*rowPrinter
	wants func() bool
}

func (t *rowTap) Push(r row.Row) error {
	if !t.wants() {
		return nil
	}
	return t.rowPrinter.Push(r)
}
