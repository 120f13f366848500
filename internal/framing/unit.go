package framing

import (
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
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
	pieces  []piece // of the graph
	// anonymous is set for a whole message, and afterMembers if tree:members had been listed before the unit began.
	anonymous, afterMembers bool
	inGraph                 bool
	bytes                   int
	mistake                 error // for which the unit will be skipped

	twin *twin
}

func (u *unit) reset(left []statement) {
	*u = unit{stamps: u.stamps[:0], about: append(u.about[:0], left...), carried: len(left), graph: u.graph[:0], pieces: u.pieces[:0]}
}

func (u *unit) hasGraph() bool { return len(u.pieces) > 0 }

// finish yields the unit's elements, and starts the next unit with the statements that were not about this one.
func (f *Framer) finish() error {
	if err := f.splitPieces(); err != nil {
		return err
	}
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
	case u.twin == nil || u.twin.hadGraph == u.hasGraph():
		err = f.emit(about)
	case u.hasGraph() || u.stamps[0].object != u.twin.object:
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
