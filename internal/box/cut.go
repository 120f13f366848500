package box

import (
	"slices"

	"github.com/rdfstream/rsp/internal/row"
)

// These put a conforming row in the windows of its group, and close those that it completes.

func (a *aggregate) cutByValue(g *Group[series], at place, r row.Row) error {
	s, size, advance := &g.State, a.axis.lengths[0], a.axis.lengths[1]
	for floor := s.lead.floor(a.order.Slack); s.windows.Len() > 0 && reaches(floor, s.windows.Items()[0].end); {
		if err := a.close(g); err != nil {
			return err
		}
	}
	start := nextMultiple(minus(at, size), advance)
	if start.IsZero() {
		return a.Refuse(r, "the ordered value is too large for "+a.Name+" to find its windows", "correct the value")
	}
	from, _ := slices.BinarySearchFunc(s.windows.Items(), start, func(w *window, start place) int { return compare(w.start, start) })
	to := from
	for ; !start.IsZero() && compare(start, at) <= 0; start, to = plus(start, advance), to+1 {
		if to-from == MaxOverlap {
			return a.Error(TooMuchOverlap())
		}
		if to == s.windows.Len() || compare(s.windows.Items()[to].start, start) != 0 {
			if err := a.open(g, to, start, plus(start, size), r.Stamp); err != nil {
				return err
			}
		}
	}
	return a.add(s.windows.Items()[from:to], r)
}

func (a *aggregate) cutByCount(g *Group[series], at place, r row.Row) error {
	s := &g.State
	if s.rows == 0 {
		if err := a.open(g, s.windows.Len(), at, place{}, r.Stamp); err != nil {
			return err
		}
	}
	s.rows = (s.rows + 1) % a.windows.Stride
	if err := a.add(s.windows.Items(), r); err != nil || s.windows.Len() == 0 || s.windows.Items()[0].rows < a.windows.Rows {
		return err
	}
	return a.close(g)
}

func (a *aggregate) cutWhen(g *Group[series], at place, r row.Row) error {
	s := &g.State
	if s.windows.Len() > 0 && a.windows.When(r) {
		if err := a.close(g); err != nil {
			return err
		}
	}
	if s.windows.Len() == 0 {
		if err := a.open(g, 0, at, place{}, r.Stamp); err != nil {
			return err
		}
	}
	return a.add(s.windows.Items(), r)
}
