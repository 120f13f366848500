package framing

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/term"
)

// emit yields an element for each track that times the unit. about holds the default-graph statements that are the unit's.
func (f *Framer) emit(about []statement) error {
	u := &f.unit
	if err := f.settleStamps(about); err != nil {
		return f.reject(err, u.name, about, u.graph)
	}
	if len(u.stamps) == 0 {
		return f.untimed(about)
	}
	// Where there are no named graphs, a subject's statements are its graph.
	plain := !f.sawGraph && !u.hasGraph() && len(about) > 1
	graph := u.graph
	if plain {
		graph = about
		f.noteSubject(about)
	}
	triples := f.kept(nil, graph)
	for _, s := range u.stamps {
		annotations := about
		if plain || !s.object.IsLiteral() && len(u.graph) > 0 {
			annotations = timeAnnotations(s, about, graph, plain)
		}
		e := f.timed(s)
		e.Name, e.About, e.Graph = u.name, f.kept(&s.statement, annotations), triples
		e.AboutInGraph = (plain || f.inside && len(about) == 0) && len(e.About) > 0 && slices.Contains(triples, e.About[0])
		if err := f.yield(e); err != nil {
			return err
		}
	}
	return nil
}

// timeAnnotations returns the default-graph statements of an element whose time may be described in its graph.
func timeAnnotations(s stamp, about, graph []statement, plain bool) []statement {
	if plain {
		about = nil
	}
	if s.object.IsLiteral() {
		return about
	}
	nodes := reachable(s.object, graph)
	return append(slices.Clip(about), slices.DeleteFunc(slices.Clone(graph), func(s statement) bool { return !nodes[s.subject] })...)
}

// settleStamps reads the times that needed the whole unit: those described by other statements, and those inside the graph.
func (f *Framer) settleStamps(about []statement) error {
	u := &f.unit
	for i := range u.stamps {
		if s := &u.stamps[i]; !s.read {
			found, err := f.search(s.track, u.name, slices.Concat(about, u.graph))
			if err == nil && !found.read {
				err = f.errorAt(s.objectPos, fmt.Sprintf("the path %s leads from %s to no time", f.tracks[s.track], Show(u.name)), "check the path that --timestamp gives")
			}
			if *s = found; err != nil {
				return err
			}
		}
	}
	if err := f.checkGlance(); err != nil {
		return err
	}
	f.inside = len(u.stamps) == 0
	for track := range f.tracks {
		if u.stamped(track) {
			continue
		}
		found, err := f.search(track, "", u.graph)
		if err != nil {
			return err
		}
		if found.read {
			u.stamps = append(u.stamps, found)
		}
	}
	if f.inside = f.inside && len(u.stamps) > 0; f.options.AllPredicates && u.hasGraph() {
		return f.stampOthers(about)
	}
	return nil
}

// checkGlance refuses a timestamp after a graph that contradicts the time inside, if that may have been announced.
func (f *Framer) checkGlance() error {
	u := &f.unit
	if !f.glances() || !u.hasGraph() || len(u.stamps) == 0 || slices.Contains(u.about[:u.pieces[0].about], u.stamps[0].statement) {
		return nil
	}
	for _, s := range u.stamps {
		if inner, err := f.search(s.track, "", u.graph); err == nil && inner.read && inner.reading.Interval != s.reading.Interval {
			return f.errorAt(s.objectPos,
				fmt.Sprintf("this time differs from the one inside graph %s, on line %d, and the element before was timed from inside", Show(u.name), inner.objectPos.Line),
				"put the timestamp before its graph, or leave it out")
		}
	}
	return nil
}

// stampOthers adds a stamp for each other predicate that gives the name a time.
func (f *Framer) stampOthers(about []statement) error {
	u := &f.unit
	if len(about) <= len(u.stamps) && !f.inside {
		return nil
	}
	var malformed error
	for _, predicate := range f.timePredicates(u.name, about) {
		if slices.ContainsFunc(u.stamps, func(s stamp) bool { return s.predicate.key == predicate }) {
			continue
		}
		at := slices.IndexFunc(about, func(s statement) bool { return s.subject == u.name && s.predicate.key == predicate })
		other := stamp{statement: about[at], track: -1}
		if err := f.resolve(&other, about); err != nil {
			malformed = err
		} else {
			u.stamps = append(u.stamps, other)
		}
	}
	if len(u.stamps) > 0 {
		return nil // beside a timestamp, what only looks like one is an annotation
	}
	return malformed
}

// kept returns the wanted triples of statements, with first, which may be nil, at the front.
func (f *Framer) kept(first *statement, statements []statement) []term.Triple {
	count := 0
	for i := range statements {
		if statements[i].predicate.keep {
			count++
		}
	}
	var triples []term.Triple
	if first != nil && first.predicate.keep {
		triples = append(f.arena.list(count+1), first.triple())
	} else {
		triples = f.arena.list(count)
	}
	for i := range statements {
		if s := &statements[i]; s.predicate.keep && (first == nil || s.triple() != first.triple()) {
			triples = append(triples, s.triple())
		}
	}
	return triples
}
