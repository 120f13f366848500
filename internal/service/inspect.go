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
	Outlets          []network.Outlet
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
	found := Inspection{Warnings: n.Warnings(), Windows: n.Windows(), Boxes: n.Boxes(), Outlets: n.Outlets(), Unmatched: n.Unmatched(), ExpressionErrors: n.ExpressionErrors()}
	if missing, ok := errors.AsType[*diag.Error](n.CheckGraphs()); ok {
		missing.Remedy = "PUT it at /graphs?graph=IRI"
		found.Warnings = append(found.Warnings, missing)
	}
	if r.gathers() { // whose rows come from no one input
		for _, reason := range r.inputs[0].Reasons {
			found.Warnings = append(found.Warnings, &reason)
		}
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

// combine returns what the inspections of a query's tasks come to together. The first is that of the last stage, if there are parts.
func combine(tasks []Inspection) (all Inspection) {
	var matched []diag.Pos
	parts := tasks[1:]
	for _, t := range parts {
		for _, p := range t.Unmatched {
			if slices.ContainsFunc(parts, func(other Inspection) bool { return !slices.Contains(other.Unmatched, p) }) {
				matched = append(matched, p.Pos)
			}
		}
	}
	for _, t := range tasks {
		merge(&all.Unmatched, slices.DeleteFunc(slices.Clone(t.Unmatched), func(p network.Pattern) bool { return slices.Contains(matched, p.Pos) }),
			func(p network.Pattern) network.Pattern { return p }, func(*network.Pattern, network.Pattern) {})
		merge(&all.Warnings, slices.DeleteFunc(t.Warnings, func(w *diag.Error) bool { return slices.Contains(matched, w.Pos) }),
			(*diag.Error).Error, func(**diag.Error, *diag.Error) {})
		merge(&all.Inputs, t.Inputs, func(in InputStatus) string { return in.Stream }, (*InputStatus).add)
		merge(&all.Waits, t.Waits, func(w Wait) Wait { return Wait{Pos: w.Pos, Stream: w.Stream} }, func(w *Wait, other Wait) {
			if other.Frontier < w.Frontier {
				*w = other
			}
		})
		merge(&all.Windows, t.Windows, func(w network.WindowState) diag.Pos { return w.Pos }, addWindow)
		merge(&all.Boxes, t.Boxes, func(b network.BoxCounts) diag.Pos { return b.Pos }, addBox)
		merge(&all.Outlets, t.Outlets, func(o network.Outlet) network.Port { return o.Port }, func(o *network.Outlet, part network.Outlet) { o.Rows += part.Rows })
		merge(&all.ExpressionErrors, t.ExpressionErrors, func(e network.ExpressionError) network.ExpressionError { e.Count = 0; return e },
			func(e *network.ExpressionError, other network.ExpressionError) { e.Count += other.Count })
	}
	slices.SortStableFunc(all.Windows, func(a, b network.WindowState) int { return diag.Compare(a.Pos, b.Pos) })
	slices.SortStableFunc(all.Boxes, func(a, b network.BoxCounts) int { return diag.Compare(a.Pos, b.Pos) })
	return all
}

// merge adds each item to the one with its key that a list had before, or else to the list.
func merge[T any, K comparable](list *[]T, items []T, key func(T) K, add func(*T, T)) {
	before := len(*list)
	for _, item := range items {
		if at := slices.IndexFunc((*list)[:before], func(other T) bool { return key(other) == key(item) }); at >= 0 {
			add(&(*list)[at], item)
		} else {
			*list = append(*list, item)
		}
	}
}

func (in *InputStatus) add(part InputStatus) {
	in.Read, in.Held, in.Skipped, in.Frontier = in.Read+part.Read, in.Held+part.Held, in.Skipped+part.Skipped, min(in.Frontier, part.Frontier)
	in.Reasons = append(in.Reasons, part.Reasons[:min(len(part.Reasons), keptReasons-len(in.Reasons))]...)
}

func addWindow(w *network.WindowState, part network.WindowState) {
	if w.Elements == 0 {
		w.Oldest, w.Newest = part.Oldest, part.Newest
	} else if part.Elements > 0 {
		w.Oldest, w.Newest = min(w.Oldest, part.Oldest), max(w.Newest, part.Newest)
	}
	w.Elements, w.Waiting = w.Elements+part.Elements, w.Waiting+part.Waiting
}

func addBox(b *network.BoxCounts, part network.BoxCounts) {
	b.In, b.Out, b.Held, b.MostHeld = b.In+part.In, b.Out+part.Out, b.Held+part.Held, b.MostHeld+part.MostHeld
	b.Discarded, b.Unmatched = b.Discarded+part.Discarded, b.Unmatched+part.Unmatched
	for i, queued := range part.Queued {
		b.Queued[i] += queued
	}
}
