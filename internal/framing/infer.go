package framing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// An event is a statement or, with no predicate, the opening of a graph.
type event struct {
	triple         term.Triple
	graph          term.Key
	pos, objectPos diag.Pos
}

func eventOf(q *syntax.Quad) event {
	return event{term.Triple{Subject: q.Subject.Key(), Predicate: q.Predicate.Key(), Object: q.Object.Key()}, q.Graph.Key(), q.Pos, q.ObjectPos}
}

// maxTape is how many statements may go by before the predicate is chosen from those.
const maxTape = 1 << 18

// record keeps an event, and replays the tape once that shows the first element's timestamp predicate.
func (f *Framer) record(e event) error {
	f.tape = append(f.tape, e)
	if e.graph != "" && e.graph != f.taped.latest {
		f.taped.latest = e.graph
		if f.taped.graphs++; f.taped.graphs > 1 {
			return f.replay()
		}
	}
	if e.graph == "" && e.triple.Predicate == term.GeneratedAtTime || len(f.tape) >= maxTape {
		return f.replay()
	}
	return nil
}

func (f *Framer) replay() error {
	followed, err := f.infer()
	if err != nil {
		return err
	}
	for i := range f.tracks {
		if len(f.tracks[i].path) == 0 {
			f.tracks[i].path = Track{followed}
		}
	}
	tape := f.tape
	f.tape, f.recording = nil, false
	for _, e := range tape {
		if t := e.triple; t.Predicate == "" {
			err = f.OpenGraph(term.Bytes(e.graph), e.pos)
		} else {
			err = f.Quad(&syntax.Quad{
				Subject: term.Bytes(t.Subject), Predicate: term.Bytes(t.Predicate), Object: term.Bytes(t.Object),
				Graph: term.Bytes(e.graph), Pos: e.pos, ObjectPos: e.objectPos,
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// infer returns the predicate to follow.
func (f *Framer) infer() (term.Key, error) {
	var about, all []statement
	first := slices.IndexFunc(f.tape, func(e event) bool { return e.graph != "" })
	for _, e := range f.tape {
		s := statement{e.triple.Subject, e.triple.Object, &predicate{key: e.triple.Predicate}, e.pos, e.objectPos}
		if e.graph == "" {
			about = append(about, s)
		}
		if s.predicate.key != "" {
			all = append(all, s)
		}
	}
	var candidates []term.Key
	if first >= 0 {
		candidates = f.timePredicates(f.tape[first].graph, about)
	}
	hasProv := slices.ContainsFunc(about, func(s statement) bool { return s.predicate.key == term.GeneratedAtTime })
	switch {
	case slices.Contains(candidates, term.GeneratedAtTime) || len(candidates) == 0 && hasProv:
		return term.GeneratedAtTime, nil
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		return "", f.errorAt(f.tape[first].pos, "the first element has several timestamp predicates: "+list(candidates),
			"choose one with --timestamp, or with BY in the window")
	}
	return "", f.noTimestamp(first, f.timePredicates("", all))
}

func (f *Framer) noTimestamp(firstGraph int, seen []term.Key) error {
	cause, pos := "the input has no named graph with a timestamp", f.tape[0].pos
	if firstGraph >= 0 {
		cause, pos = fmt.Sprintf("graph %s has no timestamp", show(f.tape[firstGraph].graph)), f.tape[firstGraph].pos
	}
	remedy := "put a prov:generatedAtTime statement about each graph just before or after it, or name another predicate with --timestamp"
	if len(seen) > 0 {
		remedy = "name the predicate that gives the time with --timestamp (times are given by " + list(seen) + ")"
	}
	if firstGraph >= 0 {
		remedy += "; if the file is a dump, with its timestamps elsewhere, make it a stream with rsp sort"
	}
	return f.errorAt(pos, cause, remedy)
}

func list(keys []term.Key) string {
	const most = 8
	var names []string
	for _, key := range keys[:min(len(keys), most)] {
		names = append(names, show(key))
	}
	return strings.Join(names, ", ")
}
