package rsp

import (
	"slices"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/rdf"
	"github.com/rdfstream/rsp/rdfstream"
	"github.com/rdfstream/rsp/timestamp"
)

// A Result is what one evaluation of a query emitted, or one row or element of a pipeline. The receiver may keep it.
type Result struct {
	// Stream is the name after REGISTER or INTO, if there is one.
	Stream string
	Time   timestamp.Instant
	// Partial is set if the windows were not filled, because an input ended.
	Partial bool

	// Vars and Rows are the answer of SELECT. An unbound variable has the zero Term.
	Vars []string
	Rows [][]rdf.Term
	// Boolean is the answer of ASK.
	Boolean bool
	// Element is the answer of CONSTRUCT or DESCRIBE, and else nil. It has no name if the query has no window.
	Element *rdfstream.Element
}

func newResult(s *network.Product, r *network.Result) Result {
	result := Result{Stream: s.Name, Time: r.Time, Partial: r.Partial}
	if r.Element != nil {
		result.Element = &rdfstream.Element{Name: r.Element.Name.Term(), Time: timestamp.At(r.Time)}
		for _, t := range r.Element.Graph {
			result.Element.Graph = append(result.Element.Graph, t.Decode())
		}
		return result
	}
	result.Vars, result.Boolean = slices.Clone(r.Table.Vars), r.Table.Boolean
	cells, width := make([]rdf.Term, len(r.Table.Cells)), len(r.Table.Vars)
	for i, key := range r.Table.Cells {
		cells[i] = key.Term()
	}
	for i := range r.Table.Rows {
		result.Rows = append(result.Rows, cells[i*width:(i+1)*width:(i+1)*width])
	}
	return result
}
