package incremental

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A star joins the triples of several predicates on their subject, as a set. It
// keeps what it knows of a subject in one place, found by the subject's ID, and
// stores no intermediate result.
//
// All the patterns of a source that have the same predicates share one star,
// even in different queries. It stores a triple if any of them wants it.
type star struct {
	arms    []*arm
	cells   *store.Direct[cell] // by subject, one for each arm
	readers []*reader
	row     []store.ID // the subject, then each arm's object
	pair    [2]store.ID
	size    int // the triples stored
	meter   *store.Meter
}

// A cell is one object of a subject's. If it is empty, the subject has none.
type cell struct {
	object store.ID
	copies int32
}

type arm struct {
	demands demands    // those of all readers
	more    *store.Bag // the subjects' further objects
	// unrepeated holds the patterns that no triple has met with a second copy.
	unrepeated []watcher
}

type watcher struct {
	demand
	repeated *bool
}

// A reader takes a star's rows that meet its demands on each arm.
type reader struct {
	star    *star
	demands []demands
	out     sink
}

func (c *circuit) star(arms []plan.Arm, columns []string, out sink) {
	s := c.sharedStar(arms)
	r, vars := &reader{star: s, demands: make([]demands, len(arms))}, []string{arms[0].Pattern.Subject.Var}
	for i, a := range arms {
		if vars = append(vars, a.Pattern.Object.Var); c.inBlock != nil {
			c.inBlock.arms = append(c.inBlock.arms, readerArm{r, i}) // its clients make the demands
		} else {
			c.demand(a, readerArm{r, i})
		}
	}
	c.stores(func() int { return s.size })
	r.out, s.readers = rearranged(vars, columns, out), append(s.readers, r)
}

// sharedStar returns the source's star for the predicates of arms.
func (c *circuit) sharedStar(arms []plan.Arm) *star {
	source, key := c.sources[arms[0].Source], ""
	for _, a := range arms {
		key += fmt.Sprintf("%q", a.Pattern.Predicate.Term.Value())
	}
	if s := source.stars[key]; s != nil {
		return s
	}
	s := &star{cells: store.NewDirect[cell](len(arms)), row: make([]store.ID, 1+len(arms)), meter: &c.dict.Meter}
	source.stars[key] = s
	s.meter.Track(s.cells.Bytes)
	for i, a := range arms {
		s.arms = append(s.arms, &arm{more: store.NewIndex(2, 1)})
		s.meter.TrackBags(s.arms[i].more)
		route := source.unnamed.route(c.dict.Constant(term.Encode(a.Pattern.Predicate.Term)))
		route.arms = append(route.arms, armOf{s, i})
	}
	return s
}

// change takes a triple of the i-th arm's predicate.
func (s *star) change(i int, subject, object store.ID, weight int64) {
	s.pair = [2]store.ID{subject, object}
	a, pair := s.arms[i], s.pair[:]
	if weight > 0 && !a.demands.met(pair, weight) {
		return
	}
	cells := s.cells.Peek(pair[0])
	if cells == nil {
		if weight < 0 {
			return
		}
		cells = s.cells.At(pair[0])
	}
	presence := a.store(&cells[i], pair, weight)
	if s.size += int(presence); presence == 0 {
		return
	}
	for other := range cells {
		if cells[other].copies == 0 && other != i {
			return
		}
	}
	s.row[0], s.row[1+i] = pair[0], pair[1]
	s.combine(cells, 0, i, presence)
}

// store counts a triple and returns the change in its presence. The retraction of one that nothing wanted changes nothing.
func (a *arm) store(c *cell, pair []store.ID, weight int64) (presence int64) {
	switch {
	case c.copies == 0 && weight > 0:
		*c = cell{pair[1], int32(weight)}
		return 1
	case c.copies == 0:
		return 0
	case c.object == pair[1]:
		if c.copies += int32(weight); c.copies == 0 {
			a.promote(c, pair)
			return -1
		}
	case weight < 0 && a.more.Find(pair) == 0:
		return 0
	default:
		_, count := a.more.Add(pair, weight)
		presence = store.Presence(count, weight)
	}
	if presence == 0 && weight > 0 && len(a.unrepeated) > 0 {
		a.noteRepeat(pair)
	}
	return presence
}

func (a *arm) noteRepeat(pair []store.ID) {
	a.unrepeated = slices.DeleteFunc(a.unrepeated, func(w watcher) bool {
		*w.repeated = w.met(pair, 0)
		return *w.repeated
	})
}

// promote moves one of a subject's further objects, if it has any, into its empty cell.
func (a *arm) promote(c *cell, pair []store.ID) {
	if at := a.more.First(pair[:1]); at != 0 {
		next, copies := a.more.Row(at), a.more.Count(at)
		*c = cell{next[1], int32(copies)}
		a.more.Add(next, -copies)
	}
}

// combine emits s.row with each choice of objects for the arms from the given one on, but for the fixed arm.
func (s *star) combine(cells []cell, from, fixed int, weight int64) {
	for i := from; i < len(cells); i++ {
		if i == fixed {
			continue
		}
		if more := s.arms[i].more; more.Len() > 0 {
			for at := more.First(s.row[:1]); at != 0; at = more.Next(at) {
				s.meter.Tick()
				s.row[1+i] = more.Row(at)[1]
				s.combine(cells, i+1, fixed, weight)
			}
		}
		s.row[1+i] = cells[i].object
	}
	if len(s.readers) == 1 {
		s.readers[0].out(s.row, weight)
		return
	}
	for _, r := range s.readers {
		if s.suits(r) {
			r.out(s.row, weight)
		}
	}
}

// suits reports whether s.row meets the demands of one of several readers.
func (s *star) suits(r *reader) bool {
	for i := range r.demands {
		if s.pair = [2]store.ID{s.row[0], s.row[1+i]}; !r.demands[i].met(s.pair[:], 0) {
			return false
		}
	}
	return true
}
