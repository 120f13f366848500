package service

import (
	"errors"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/timestamp"
)

// An Inspection is what only a run can say of itself.
type Inspection struct {
	Warnings         []*diag.Error
	Inputs           []InputStatus
	Waits            []Wait
	Windows          []network.WindowState
	Boxes            []network.BoxCounts
	Unmatched        []network.Pattern
	ExpressionErrors []network.ExpressionError
}

// An InputStatus describes the queue between a stream and a query.
type InputStatus struct {
	Stream string
	Exists bool
	// Lag is as for the query. Held counts the elements or records that wait in case earlier ones come.
	Lag        uint64
	Read, Held int
	Frontier   timestamp.Instant
	Skipped    int64
	Reasons    []diag.Error
}

// A Wait says that the statement at Pos waits for a stream's frontier to pass a time, which is [timestamp.Max] if it is unknown.
type Wait struct {
	Pos             diag.Pos
	Stream          string
	Frontier, Until timestamp.Instant
}

func (r *run) inspect() Inspection {
	n := r.net
	found := Inspection{Warnings: n.Warnings(), Windows: n.Windows(), Boxes: n.Boxes(), Unmatched: n.Unmatched(), ExpressionErrors: n.ExpressionErrors()}
	if missing, ok := errors.AsType[*diag.Error](n.CheckGraphs()); ok {
		missing.Remedy = "PUT it at /graphs?graph=IRI"
		found.Warnings = append(found.Warnings, missing)
	}
	if r.gathers() {
		return found
	}
	for _, in := range r.inputs {
		found.Inputs = append(found.Inputs, InputStatus{Stream: in.name, Read: in.Elements, Held: in.Held(), Frontier: in.Frontier(), Skipped: in.Skipped, Reasons: slices.Clone(in.Reasons)})
	}
	for _, w := range n.Waits() {
		found.Waits = append(found.Waits, Wait{w.Pos, w.Input.Stream, w.Input.Frontier(), w.Until})
	}
	if last := slowest(r.inputs); len(found.Waits) == 0 && last != nil { // nothing is pending, so it waits for anything at all
		found.Waits = []Wait{{last.Pos, last.name, last.Frontier(), timestamp.Max}}
	}
	return found
}

// combine returns what the inspections of a query's tasks come to together.
func combine(tasks []Inspection) Inspection { return tasks[len(tasks)-1] }
