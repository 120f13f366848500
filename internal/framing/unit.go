package framing

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// A unit is what has been read of one name.
type unit struct {
	name   term.Key
	pos    diag.Pos
	stamps []stamp

	about   []statement
	carried int // of about, how many the previous unit left
	graph   []statement
	// graphSize counts the graph's statements, dropped ones too.
	graphSize         int
	hasGraph, inGraph bool
	bytes             int

	// turn is where a second element of the same name would start: the first
	// switch between the graph and the default graph after both were seen.
	turn   struct{ about, graph int }
	turned bool
	// regraphed is set if the turn was into the graph, so the second element has one.
	regraphed bool
	twin      *twin
}

// A twin is the unit before, if that had the same name.
type twin struct {
	stamp
	hadGraph bool
}

func (u *unit) reset(left []statement) {
	*u = unit{stamps: u.stamps[:0], about: append(u.about[:0], left...), carried: len(left), graph: u.graph[:0]}
}

func (u *unit) enterGraph(pos diag.Pos) {
	if !u.inGraph {
		u.noteTurn()
	}
	if !u.hasGraph {
		u.pos = pos
	}
	u.hasGraph, u.inGraph = true, true
}

func (u *unit) leaveGraph() {
	if u.inGraph {
		u.noteTurn()
	}
	u.inGraph = false
}

func (u *unit) noteTurn() {
	if !u.turned && u.hasGraph && len(u.stamps) > 0 {
		u.turned, u.turn.about, u.turn.graph, u.regraphed = true, len(u.about), len(u.graph), !u.inGraph
	}
}

// stampedAgain handles a second timestamp with one predicate for the unit's
// name. Unless it only repeats the first, it starts another element.
func (f *Framer) stampedAgain(q *syntax.Quad, p *predicate) (repeated bool, err error) {
	u := &f.unit
	first := u.stamps[slices.IndexFunc(u.stamps, func(s stamp) bool { return s.predicate.key == p.key })]
	if !u.turned {
		if first.object == q.Object.View() {
			return true, nil
		}
		if u.hasGraph {
			return false, f.twoTimes(u.name, first, q.ObjectPos)
		}
		u.turn.about, u.turn.graph = len(u.about), len(u.graph)
	}
	about, graph := slices.Clone(u.about[u.turn.about:]), slices.Clone(u.graph[u.turn.graph:])
	name, had, has := u.name, u.hasGraph, u.regraphed
	u.about, u.graph = u.about[:u.turn.about], u.graph[:u.turn.graph]
	if err := f.finish(); err != nil {
		return false, err
	}
	u.name, u.pos, u.about, u.graph = name, q.Pos, append(u.about, about...), graph
	u.hasGraph, u.twin = has, &twin{first, had}
	return false, nil
}

func (f *Framer) twoTimes(name term.Key, first stamp, pos diag.Pos) error {
	return f.errorAt(pos,
		fmt.Sprintf("graph %s has a second %s, after the one on line %d", show(name), show(first.predicate.key), first.objectPos.Line),
		"give a graph one time for each predicate, or repeat the graph for each time")
}

// finish yields the unit's elements, and starts the next unit with the statements that were not about this one.
func (f *Framer) finish() error {
	u := &f.unit
	about, left, unclaimed := u.claim()
	if err := f.stray(left[:unclaimed]); err != nil {
		return err
	}
	var err error
	switch {
	case u.twin == nil || u.twin.hadGraph == u.hasGraph:
		err = f.emit(about)
	case u.hasGraph || u.stamps[0].object != u.twin.object:
		err = f.twoTimes(u.name, u.twin.stamp, u.stamps[0].objectPos)
	} // or else the timestamp was written both before and after the graph
	if err == nil {
		u.reset(left[unclaimed:])
	}
	return err
}

// claim splits the default-graph statements into those about the unit and the
// rest. Of the rest, the first unclaimed were already left by the unit before.
func (u *unit) claim() (about, left []statement, unclaimed int) {
	if !slices.ContainsFunc(u.about, func(s statement) bool { return s.subject != u.name }) {
		return u.about, nil, 0
	}
	nodes := reachable(u.name, u.about)
	for i, s := range u.about {
		if nodes[s.subject] {
			about = append(about, s)
		} else if left = append(left, s); i < u.carried {
			unclaimed++
		}
	}
	return about, left, unclaimed
}

// reachable returns a name and the nodes that describe it: blank nodes, and those that describe a time.
func reachable(name term.Key, statements []statement) map[term.Key]bool {
	links := map[term.Key][]term.Key{}
	for _, s := range statements {
		if s.object.Tag() == term.Blank || s.object.Tag() == term.IRI && s.predicate.leadsToTime() {
			links[s.subject] = append(links[s.subject], s.object)
		}
	}
	nodes := map[term.Key]bool{name: true}
	for queue := []term.Key{name}; len(queue) > 0; queue = queue[1:] {
		for _, next := range links[queue[0]] {
			if !nodes[next] {
				nodes[next], queue = true, append(queue, next)
			}
		}
	}
	return nodes
}

func (f *Framer) stray(statements []statement) error {
	if len(statements) == 0 || f.options.SkipUntimed {
		f.Untimed += len(statements)
		return nil
	}
	s := statements[0]
	return f.errorAt(s.pos,
		fmt.Sprintf("the statement %s %s … belongs to no element", show(s.subject), show(s.predicate.key)),
		"load static data with --data, or leave it out with --untimed skip; if the file is a dump, in which a graph and the statements about it stand apart, make it a stream with rsp sort")
}

// emit yields an element for each track that times the unit.
func (f *Framer) emit(about []statement) error {
	u := &f.unit
	if len(u.stamps) == 0 {
		return f.untimed(about)
	}
	for i := range u.stamps {
		if err := f.resolve(&u.stamps[i], about); err != nil {
			return err
		}
	}
	graph := f.kept(u.graph)
	for _, s := range u.stamps {
		e := f.timed(s)
		e.Name, e.About, e.Graph = u.name, f.kept(about), graph
		// The timestamp comes first.
		if at := slices.Index(e.About, s.triple()); at > 0 {
			copy(e.About[1:], e.About[:at])
			e.About[0] = s.triple()
		}
		if err := f.yield(e); err != nil {
			return err
		}
	}
	return nil
}

func (f *Framer) kept(statements []statement) []term.Triple {
	count := 0
	for i := range statements {
		if statements[i].predicate.keep {
			count++
		}
	}
	triples := f.arena.list(count)
	for i := range statements {
		if s := &statements[i]; s.predicate.keep {
			triples = append(triples, s.triple())
		}
	}
	return triples
}

func (f *Framer) untimed(about []statement) error {
	u := &f.unit
	if others := f.timePredicates(u.name, about); len(others) > 0 {
		f.Elsewhere, f.Other = f.Elsewhere+1, others[0]
		return nil
	}
	if f.options.SkipUntimed {
		f.Untimed += u.graphSize + len(about)
		return nil
	}
	return f.errorAt(u.pos, fmt.Sprintf("graph %s has no timestamp", show(u.name)), fmt.Sprintf(
		"put a %s statement about it just before or after it, or leave it out with --untimed skip; "+
			"if the file is a dump, with its timestamps elsewhere, make it a stream with rsp sort", show(f.tracks[0].path[0])))
}
