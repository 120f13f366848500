package framing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/term"
)

// decide gives the empty tracks the predicate that the tape shows.
func (f *Framer) decide() error {
	if !f.undecided() {
		return nil
	}
	followed, err := f.infer()
	if err != nil {
		return err
	}
	for i := range f.tracks {
		if len(f.tracks[i].path) == 0 {
			f.tracks[i].path = Track{followed}
		}
	}
	return nil
}

func (f *Framer) infer() (term.Key, error) {
	about, all := f.tape.statements(true), f.tape.statements(false)
	candidates, pos := f.timePredicates("", all), f.tape.events[0].pos
	if !f.mayBeWhole() {
		candidates, pos = f.firstTimed(about)
	}
	declared := slices.IndexFunc(about, func(s statement) bool { return s.predicate.key == TimestampPath && s.object.Tag() == term.IRI })
	hasProv := slices.ContainsFunc(about, func(s statement) bool { return s.predicate.key == term.GeneratedAtTime })
	switch {
	case declared >= 0:
		return about[declared].object, nil
	case slices.Contains(candidates, term.GeneratedAtTime) || len(candidates) == 0 && hasProv:
		return term.GeneratedAtTime, nil
	case len(candidates) == 1 || len(candidates) > 1 && f.options.AllPredicates && !f.mayBeWhole():
		return candidates[0], nil
	case len(candidates) > 1:
		return "", f.errorAt(pos, "the first element has several timestamp predicates: "+list(candidates),
			"choose one with --timestamp, or with BY in the window")
	}
	return "", f.noTimestamp(f.timePredicates("", all))
}

// firstTimed returns the timestamp predicates of the first graph, or of the first that has any if others may be set aside.
func (f *Framer) firstTimed(about []statement) ([]term.Key, diag.Pos) {
	var previous term.Key
	for _, e := range f.tape.events {
		if e.graph == "" || e.graph == previous {
			continue
		}
		if candidates := f.timePredicates(e.graph, about); len(candidates) > 0 || !f.lenient() {
			return candidates, e.pos
		}
		previous = e.graph
	}
	return nil, diag.Pos{}
}

func (f *Framer) noTimestamp(seen []term.Key) error {
	events := f.tape.events
	cause, pos := "the input has no named graph with a timestamp", events[0].pos
	remedy := "add a prov:generatedAtTime statement about each graph, or name another predicate with --timestamp"
	if len(seen) > 0 {
		remedy = "name the predicate that gives the time with --timestamp (times are given by " + list(seen) + ")"
	}
	if first := slices.IndexFunc(events, func(e event) bool { return e.graph != "" }); f.mayBeWhole() {
		cause = "this message or document has no timestamp"
	} else if first >= 0 {
		cause, pos = fmt.Sprintf("graph %s has no timestamp", Show(events[first].graph)), events[first].pos
		remedy += "; if the file is a dump, with its timestamps elsewhere, make it a stream with rsp sort"
	}
	return f.errorAt(pos, cause, remedy)
}

func list(keys []term.Key) string {
	const most = 8
	return strings.Join(convert(keys[:min(len(keys), most)], Show), ", ")
}
