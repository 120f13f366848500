package framing

import (
	"slices"
	"strconv"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/limit"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A tape records input that cannot be framed yet: because the predicate to
// follow is still unknown, or because the message may be one element as a whole.
type tape struct {
	recording bool
	events    []event
	bytes     int
	graphs    int      // how often the graph has changed
	latest    term.Key // the latest graph
	messages  int      // how many have been named
}

// An event is a statement or, with no predicate, the opening of a graph.
type event struct {
	term.Triple
	graph          term.Key
	pos, objectPos diag.Pos
}

// How far the search for a timestamp predicate goes: in statements, and in graphs that may be static data.
const (
	maxSearchedStatements = 1 << 18
	maxSearchedGraphs     = 100
)

func (f *Framer) undecided() bool {
	return slices.ContainsFunc(f.tracks, func(t track) bool { return len(t.path) == 0 })
}

// mayBeWhole reports whether the message is one element, unless a named graph still comes.
func (f *Framer) mayBeWhole() bool { return f.options.Whole || f.messages && !f.sawGraph }

// mayBeDiscarded reports whether the message has to be held, in case the rest of it is malformed.
func (f *Framer) mayBeDiscarded() bool { return f.announced && f.options.Skip != nil }

func (f *Framer) rewind() {
	f.tape = tape{recording: f.undecided() || f.mayBeWhole() || f.mayBeDiscarded(), events: f.tape.events[:0], messages: f.tape.messages}
}

// record keeps an event, and replays the tape once it can be framed.
func (f *Framer) record(q *syntax.Quad) error {
	t, key := &f.tape, f.arena.key
	e := event{term.Triple{Subject: key(q.Subject), Predicate: key(q.Predicate), Object: key(q.Object)}, key(q.Graph), q.Pos, q.ObjectPos}
	if t.bytes += len(e.Subject) + len(e.Predicate) + len(e.Object) + len(e.graph) + statementBytes; t.bytes > limit.Element.Max {
		return f.tooLarge(q.Pos)
	}
	previous := t.latest
	if t.events = append(t.events, e); e.graph != "" && e.graph != previous {
		t.graphs, t.latest, f.sawGraph = t.graphs+1, e.graph, true
	}
	if f.mayBeWhole() || f.mayBeDiscarded() {
		return nil
	}
	shown := e.graph == "" && (e.Predicate == term.GeneratedAtTime || e.Predicate == TimestampPath)
	if previous != "" && previous != t.latest {
		shown = !f.lenient() || t.graphs > maxSearchedGraphs || len(f.timePredicates(previous, t.statements(true))) > 0
	}
	if shown || !f.undecided() || len(t.events) >= maxSearchedStatements {
		return f.replay()
	}
	return nil
}

// statements returns the recorded statements, or only those of the default graph.
func (t *tape) statements(defaultOnly bool) []statement {
	var statements []statement
	for _, e := range t.events {
		if e.Predicate != "" && (e.graph == "" || !defaultOnly) {
			statements = append(statements, statement{e.Subject, e.Object, &predicate{key: e.Predicate}, e.pos, e.objectPos})
		}
	}
	return statements
}

func (f *Framer) replay() error {
	if f.undecided() && (f.lenient() && f.mayBeWhole() || f.mayBeDiscarded()) {
		if all := f.tape.statements(false); len(f.timePredicates("", all)) == 0 {
			mistake := f.noTimestamp(nil)
			if f.rewind(); f.lenient() {
				return f.setAside(all) // a message of static data, before the first element
			}
			return f.reject(mistake, "", nil, all)
		}
	}
	if err := f.decide(); err != nil {
		return err
	}
	events := f.tape.events
	if f.rewind(); f.mayBeWhole() {
		f.gather(events)
		return nil
	}
	f.tape.recording = false
	defer f.rewind()
	for _, e := range events {
		q := syntax.Quad{
			Subject: term.Bytes(e.Subject), Predicate: term.Bytes(e.Predicate), Object: term.Bytes(e.Object),
			Graph: term.Bytes(e.graph), Pos: e.pos, ObjectPos: e.objectPos,
		}
		var err error
		if e.Predicate == "" {
			err = f.OpenGraph(q.Graph, q.Pos)
		} else {
			err = f.Quad(&q)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gather makes the unit a whole message, named by a fresh blank node.
func (f *Framer) gather(events []event) {
	u := &f.unit
	f.tape.messages++
	u.name = term.Make(term.Blank, f.options.Scope+"m"+strconv.Itoa(f.tape.messages))
	u.pos, u.pieces, u.anonymous = events[0].pos, append(u.pieces, piece{}), true
	for _, e := range events {
		if e.Predicate != "" {
			u.graph = append(u.graph, statement{e.Subject, e.Object, f.predicate(term.Bytes(e.Predicate)), e.pos, e.objectPos})
		}
	}
	f.stampArrival(u.pos)
}
