package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// summarize says what the run did, and what may explain an empty answer.
func (r *run) summarize() {
	var evaluations int
	read, made := tally{}, tally{}
	var skipped []string
	empty := false
	for _, b := range r.bindings {
		read[b.noun()], skipped = read[b.noun()]+b.Input.Elements, append(skipped, r.skipped(b)...)
		if b.Input.Elements == 0 {
			empty = true
			r.screen.warn(r.noElements(b))
		}
	}
	r.screen.warnAll(r.Warnings())
	for _, p := range r.Products {
		if p.Graphs() {
			made["triple"] += p.Emitted
		} else {
			made["row"] += p.Emitted
		}
	}
	for _, s := range r.Statements {
		if s.Match {
			continue
		}
		if evaluations += s.Evaluations; s.Evaluations == 0 && !empty {
			cause, remedy := "no window closed holding an element", "compare the windows' bounds with the times in the input"
			if s.Withheld > 0 {
				cause, remedy = "an input ended before the first window closed", "leave out --at-end stop to see the partial results"
			}
			r.screen.warn(&diag.Error{File: r.text.File, Pos: s.Pos, Cause: "this query was never evaluated, since " + cause, Remedy: remedy})
		}
	}
	if skipped = append(skipped, r.discarded()...); r.quiet && len(skipped) == 0 {
		return
	}
	parts := read.list()
	if len(r.text.Statements) > 0 {
		parts = append(parts, count(evaluations, "evaluation"))
	}
	say("rsp: " + strings.Join(append([]string{strings.Join(append(parts, made.list()...), ", ")}, skipped...), "; "))
}

// A tally counts things by their noun.
type tally map[string]int

func (t tally) list() (counts []string) {
	for _, noun := range slices.Sorted(maps.Keys(t)) {
		counts = append(counts, count(t[noun], noun))
	}
	return counts
}

func (b binding) noun() string {
	if b.Input.Records != nil {
		return "record"
	}
	return "element"
}

func (r *run) discarded() (notes []string) {
	for _, box := range r.Boxes() {
		if box.Discarded > 0 {
			notes = append(notes, fmt.Sprintf("%s on line %d discarded %s out of order or after a timeout", box.Keyword, box.Pos.Line, count(int(box.Discarded), "row")))
		}
		if box.Unmatched > 0 {
			notes = append(notes, fmt.Sprintf("%s on line %d found nothing for %s", box.Keyword, box.Pos.Line, count(int(box.Unmatched), "row")))
		}
	}
	return notes
}

func (r *run) skipped(b binding) []string {
	var notes []string
	if b.Dropped > 0 {
		notes = append(notes, fmt.Sprintf("dropped %s of %s", count(b.Dropped, "late "+b.noun()), b.Document.File))
	}
	if b.Skipped > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s of %s", count(b.Skipped, "malformed part"), b.Document.File))
	}
	if len(notes) > 0 && b.rejects.name != "" {
		notes[len(notes)-1] += ", kept in " + b.rejects.name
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
	if b.Input.Matched() && b.Format.HasRecords() {
		remedy = "if it holds plain JSON, delete MATCH { … } to read it as records; else " + remedy
	}
	if b.Counts.Elsewhere > 0 {
		remedy = "its graphs are timed by " + r.Prefixes.Term(b.Counts.Other) + ", so name that with --timestamp, or with BY in the window"
	}
	return &diag.Error{File: b.Document.File, Cause: "stream " + r.Prefixes.IRI(b.Input.Stream) + " had no " + b.noun() + "s", Remedy: remedy}
}
