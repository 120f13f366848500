package box

import (
	"cmp"

	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/timestamp"
)

type resample struct {
	band
	fold  func() Fold
	open  Heap[*sample]
	ready Heap[*sample]
	bases row.Merger
	// reached is the right input's last frontier before its end.
	reached timestamp.Instant
}

// A sample is the rows of one right group that are near one left row.
type sample struct {
	left  *stored
	group *Group[strand]
	end   place
	fold  Fold
	stamp row.Stamp
	age   age
	// These are its places among all open samples, and among those of its group.
	inOpen, inGroup int32
}

func (s *sample) before(other *sample) bool {
	return cmp.Or(compare(s.end, other.end), cmp.Compare(s.group.Rank, other.group.Rank), cmp.Compare(s.left.number, other.left.number)) < 0
}

// NewResample returns the inputs of a box that folds, for each left row and each right group, the right rows that a band pairs with it.
func NewResample(b *Box, spec Band, fold func() Fold) (left, right Sink) {
	r := &resample{band: newBand(b, spec), fold: fold}
	r.open = Heap[*sample]{Less: (*sample).before, Place: func(s *sample) *int32 { return &s.inOpen }}
	r.ready.Less = (*sample).before
	b.Include(r)
	return r.inputs(r)
}

func (r *resample) take(input int, next row.Row) error {
	item, partners, err := r.admit(input, next)
	if item == nil || err != nil {
		return err
	}
	for _, partner := range partners {
		if err := r.add(ordered(input, item, partner)); err != nil {
			return err
		}
	}
	if input == right {
		r.complete(item.group)
	}
	for _, partner := range partners {
		if input == left {
			r.complete(partner.group)
		}
	}
	return r.release()
}

func (r *resample) add(pair [2]*stored) error {
	var err error
	l, g := pair[left], pair[right].group
	s := l.samples[g]
	if s == nil {
		s = &sample{left: l, group: g, fold: r.fold(), stamp: l.Stamp}
		r.enrol(s)
		err = r.Hold(1)
	}
	s.stamp = row.Oldest(s.stamp, pair[right].Stamp)
	r.ages.set(&s.age, s.stamp.Time)
	return cmp.Or(err, s.fold.Add(pair[right].Row))
}

// enrol opens the sample of a left row and a group.
func (r *resample) enrol(s *sample) {
	l, g := s.left, s.group
	if l.samples == nil {
		l.samples = map[*Group[strand]]*sample{}
	}
	s.end, l.samples[g] = plus(l.at, r.axis.lengths[0]), s
	g.State.samples.Less, g.State.samples.Place = (*sample).before, func(s *sample) *int32 { return &s.inGroup }
	g.State.samples.Push(s)
	r.open.Push(s)
}

// complete readies the samples that the group's own order closes.
func (r *resample) complete(g *Group[strand]) {
	floor := g.State.lead.floor(r.sides[right].order.Slack)
	for samples := &g.State.samples; samples.Len() > 0 && reaches(floor, samples.First().end); {
		r.finish(samples.First())
	}
}

func (r *resample) finish(s *sample) {
	r.open.Remove(s)
	s.group.State.samples.Remove(s)
	delete(s.left.samples, s.group)
	r.ready.Push(s)
}

// release emits the samples that no right row can still enter.
func (r *resample) release() error {
	if err := r.expire(); err != nil {
		return err
	}
	rights := r.sides[right]
	for r.open.Len() > 0 && r.passed(rights, r.open.First().end) {
		s := r.open.First()
		filled := !rights.closed || rights.order.Timed() && r.axis.instant(s.end) <= r.reached
		s.stamp.Partial = s.stamp.Partial || !filled
		r.finish(s)
	}
	for r.ready.Len() > 0 {
		s := r.ready.Pop()
		group := rights.groups.Row(s.group, s.stamp)
		base := r.bases.Join(&s.left.Row, &group)
		frontier := r.ages.frontier(r.frontier)
		r.ages.Remove(&s.age)
		r.Release(1)
		r.rest(rights, s.group)
		if err := r.Emit(frontier, s.fold.Finish(base)); err != nil {
			return err
		}
	}
	return r.expire()
}

func (r *resample) close(input int, reached timestamp.Instant) error {
	if r.sides[input].closed = true; input == right {
		r.reached = reached
	}
	return r.release()
}

// Advance stops at the end of each sample, so that the frontier before its row does not depend on the size of the step.
func (r *resample) Advance(frontier timestamp.Instant) error {
	for r.sides[right].order.Timed() && r.open.Len() > 0 {
		if r.frontier = r.axis.instant(r.open.First().end); r.frontier >= frontier {
			break
		}
		if err := r.release(); err != nil {
			return err
		}
	}
	r.frontier = frontier
	return r.release()
}
