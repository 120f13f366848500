package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
)

// summarize says what the run did, and what may explain an empty answer.
func (r *run) summarize() {
	var elements, evaluations, rows, triples int
	var skipped []string
	empty := false
	for _, b := range r.bindings {
		elements, skipped = elements+b.Input.Elements, append(skipped, r.skipped(b)...)
		if b.Input.Elements == 0 {
			empty = true
			r.screen.warn(r.noElements(b))
		}
	}
	r.screen.warnAll(r.Warnings())
	for _, s := range r.Statements {
		if evaluations += s.Evaluations; s.Graphs() {
			triples += s.Emitted
		} else {
			rows += s.Emitted
		}
		if s.Evaluations == 0 && !empty {
			r.screen.warn(&diag.Error{
				File: r.text.File, Pos: s.Pos, Cause: "this query was never evaluated, since no window closed holding an element",
				Remedy: "compare the windows' bounds with the times in the input",
			})
		}
	}
	if r.quiet && len(skipped) == 0 {
		return
	}
	parts := []string{count(elements, "element"), count(evaluations, "evaluation")}
	if r.any(false) {
		parts = append(parts, count(rows, "row"))
	}
	if r.any(true) {
		parts = append(parts, count(triples, "triple"))
	}
	say("rsp: " + strings.Join(append([]string{strings.Join(parts, ", ")}, skipped...), "; "))
}

// any reports whether a statement yields graphs, or whether one yields rows.
func (r *run) any(graphs bool) bool {
	return slices.ContainsFunc(r.Statements, func(s *network.Statement) bool { return s.Graphs() == graphs })
}

func (r *run) skipped(b binding) []string {
	var notes []string
	if b.Dropped > 0 {
		notes = append(notes, fmt.Sprintf("dropped %s of %s", count(b.Dropped, "late element"), b.Document.File))
	}
	if b.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s of %s", count(b.Skipped, "malformed part"), b.Document.File))
	}
	if len(notes) > 0 && b.rejects != "" {
		notes[len(notes)-1] += ", kept in " + b.rejects
	}
	if b.Counts.Untimed > 0 && b.KeepUntimed {
		notes = append(notes, fmt.Sprintf("took %s of %s as static data", count(b.Counts.Untimed, "untimed statement"), b.Document.File))
	} else if b.Counts.Untimed > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s of %s", count(b.Counts.Untimed, "untimed statement"), b.Document.File))
	}
	if b.Counts.Elsewhere > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s of %s timed only by other predicates, such as %s",
			count(b.Counts.Elsewhere, "graph"), b.Document.File, r.Prefixes.Term(b.Counts.Other)))
	}
	return notes
}

func (r *run) noElements(b binding) *diag.Error {
	remedy := "check that this is the right input"
	if b.Counts.Elsewhere > 0 {
		remedy = "its graphs are timed by " + r.Prefixes.Term(b.Counts.Other) + ", so name that with --timestamp, or with BY in the window"
	}
	return &diag.Error{File: b.Document.File, Cause: "stream " + r.Prefixes.IRI(b.Input.Stream) + " had no elements", Remedy: remedy}
}
