package framing

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/term"
)

// Neighbouring elements may have one name, and one graph may be written in pieces.
// What tells them apart is that a further element has a time of its own.

// A piece is where a run of a graph's statements starts: after so many of the unit's statements.
type piece struct {
	about, graph int
	pos          diag.Pos
	// opened is set if the syntax marks the start, as N-Quads does not.
	opened bool
}

// A twin is the unit before, if that had the same name.
type twin struct {
	stamp
	hadGraph bool
}

// stampedAgain handles a second timestamp with one predicate for the unit's
// name. Unless it only repeats the first, it starts another element.
func (f *Framer) stampedAgain(q *syntax.Quad, first stamp) (repeated bool, err error) {
	u := &f.unit
	at := slices.Index(u.about, first.statement)
	next := slices.IndexFunc(u.pieces, func(p piece) bool { return p.about > at })
	cut, hasGraph := piece{graph: len(u.graph), pos: q.Pos}, next > 0
	switch {
	case hasGraph: // timestamps follow their graphs
		cut = u.pieces[next]
	case next == 0: // they precede them
		cut.about = u.pieces[len(u.pieces)-1].about
	case first.object == q.Object.View():
		return true, nil
	default:
		var known bool
		if cut.about, known = u.secondStart(first, q.Pos); !known {
			return false, f.spoil(f.twoTimes(u.name, first, q.ObjectPos))
		}
	}
	before := &twin{first, u.hasGraph()}
	err = f.split(cut.about, cut, hasGraph)
	u.twin = before
	return false, err
}

// secondStart returns where the statements of a second element begin, in a unit
// with no graph: where its subject is written again, at pos. Where each
// statement writes the subject, that is known only if timestamps come first.
func (u *unit) secondStart(first stamp, pos diag.Pos) (start int, known bool) {
	if u.hasGraph() || first.pos == pos {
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
		fmt.Sprintf("%s has a second %s, after the one on line %d", Show(name), Show(first.predicate.key), first.objectPos.Line),
		"give an element one time for each predicate, or give each element a name of its own")
}

// splitPieces makes the latest piece of the graph another element if it and the one
// before each have a time: under any predicate before them, or after them, or inside.
func (f *Framer) splitPieces() error {
	u := &f.unit
	n := len(u.pieces)
	if n < 2 || !u.pieces[n-1].opened {
		return nil
	}
	start, first, second := 0, u.pieces[n-2], u.pieces[n-1]
	if n > 2 {
		start = u.pieces[n-3].about
	}
	timed := func(about []statement) bool { return len(f.timesOfName(about)) > 0 }
	before, between, after := timed(u.about[start:first.about]), timed(u.about[first.about:second.about]), timed(u.about[second.about:])
	switch {
	case before && between:
		return f.split(first.about, second, true)
	case between && after, len(u.stamps) == 0 && f.differInside(u.graph[first.graph:second.graph], u.graph[second.graph:]):
		return f.split(second.about, second, true)
	default:
		return nil
	}
}

// differInside reports whether a track finds different times in two graphs.
func (f *Framer) differInside(a, b []statement) bool {
	for track := range f.tracks {
		x, errX := f.search(track, "", a)
		y, errY := f.search(track, "", b)
		if errX == nil && errY == nil && x.read && y.read && x.reading.Interval != y.reading.Interval {
			return true
		}
	}
	return false
}

// split ends the unit early. The default-graph statements from an index on, and
// the graph's from a piece on, make the next unit, which has the same name.
func (f *Framer) split(from int, at piece, hasGraph bool) error {
	u := &f.unit
	name, inGraph := u.name, u.inGraph
	about, graph := slices.Clone(u.about[from:]), slices.Clone(u.graph[at.graph:])
	u.about, u.graph, u.pieces = u.about[:from], u.graph[:at.graph], u.pieces[:min(1, len(u.pieces))]
	u.stamps = slices.DeleteFunc(u.stamps, func(s stamp) bool { return slices.Contains(about, s.statement) })
	if err := f.finish(); err != nil {
		return err
	}
	if hasGraph {
		u.pieces = append(u.pieces, piece{about: len(u.about) + at.about - from, pos: at.pos})
	}
	u.name, u.pos, u.about, u.graph, u.inGraph = name, at.pos, append(u.about, about...), graph, inGraph
	for _, s := range about {
		if s.predicate.times && s.subject == name {
			if err := f.stamp(s); err != nil {
				return err
			}
		}
	}
	return nil
}
