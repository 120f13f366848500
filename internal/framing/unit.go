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
	// anonymous is set for a whole message, and afterMembers if tree:members had been listed before the unit began.
	anonymous, afterMembers bool
	hasGraph, inGraph       bool
	bytes                   int
	mistake                 error // for which the unit will be skipped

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
func (f *Framer) stampedAgain(q *syntax.Quad, first stamp) (repeated bool, err error) {
	u := &f.unit
	if !u.turned {
		if first.object == q.Object.View() {
			return true, nil
		}
		var known bool
		if u.turn.about, known = u.secondStart(first, q.Pos); !known {
			return false, f.spoil(f.twoTimes(u.name, first, q.ObjectPos))
		}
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

// secondStart returns where the statements of a second element begin, in a unit
// with no graph: where its subject is written again, at pos. Where each
// statement writes the subject, that is known only if timestamps come first.
func (u *unit) secondStart(first stamp, pos diag.Pos) (start int, known bool) {
	if u.hasGraph || first.pos == pos {
		return 0, false
	}
	if start = slices.IndexFunc(u.about, func(s statement) bool { return s.pos == pos }); start >= 0 {
		return start, true
	}
	opening := u.about[slices.IndexFunc(u.about, func(s statement) bool { return s.subject == u.name })]
	return len(u.about), opening.pos == first.pos
}

func (f *Framer) twoTimes(name term.Key, first stamp, pos diag.Pos) error {
	return f.errorAt(pos,
		fmt.Sprintf("%s has a second %s, after the one on line %d", show(name), show(first.predicate.key), first.objectPos.Line),
		"give an element one time for each predicate, or give each element a name of its own")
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
	case !f.takeMember():
		err = f.stray(about)
	case u.mistake != nil:
		err = f.reject(u.mistake, u.name, about, u.graph)
	case u.twin == nil || u.twin.hadGraph == u.hasGraph:
		err = f.emit(about)
	case u.hasGraph || u.stamps[0].object != u.twin.object:
		err = f.reject(f.twoTimes(u.name, u.twin.stamp, u.stamps[0].objectPos), u.name, about, u.graph)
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
		if s.object.Tag() == term.Blank || s.object.Tag() == term.IRI && s.predicate.leads {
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
