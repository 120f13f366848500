package slide

import (
	"slices"

	"github.com/rdfstream/rsp/timestamp"
)

// A Schedule moves the windows of one query from each evaluation to the next.
type Schedule struct {
	windows []*Window
	now     timestamp.Instant // to which the windows last moved
	started bool              // an evaluation has happened
	// idle is set while evaluations are skipped: the windows were empty at the last one, and still are.
	idle bool
	done bool
	// touches are times, ascending, whose next evaluation is not to be skipped.
	touches []timestamp.Instant
	// ahead is set while the next evaluation's time is certain. The windows then
	// move towards it as elements arrive, which leaves little to do when it is due.
	ahead  bool
	target timestamp.Instant
	bounds [][2]timestamp.Instant // of each window at the target
}

// An Evaluation is a time at which a query is answered.
type Evaluation struct {
	Time timestamp.Instant
	// Partial is set if it happens only because an input ended.
	Partial bool
}

// NewSchedule returns the schedule of a query with at least one window.
func NewSchedule(windows []*Window) *Schedule {
	return &Schedule{windows: windows, now: timestamp.Min, idle: true}
}

// Touch makes the first evaluation after t happen even if the windows stay empty, because the static data changes then.
func (s *Schedule) Touch(t timestamp.Instant) {
	if at, found := slices.BinarySearch(s.touches, t); !found {
		s.touches = slices.Insert(s.touches, at, t)
	}
}

// TouchNext is [Schedule.Touch] for the first evaluation that the streams have not yet completed.
func (s *Schedule) TouchNext() {
	if !s.idle || !s.started {
		return // the next evaluation is not one that could be skipped
	}
	completed := timestamp.Max
	for _, w := range s.windows {
		completed = min(completed, w.completed())
	}
	s.Touch(completed)
}

// inputs returns the progress of the slowest stream, and the furthest horizon.
func (s *Schedule) inputs() Progress {
	p := Progress{timestamp.Max, timestamp.Max, timestamp.Min}
	for _, w := range s.windows {
		p = Progress{min(p.Frontier, w.log.Frontier), min(p.Filled, w.log.Filled), max(p.Horizon, w.log.Horizon)}
	}
	return p
}

// Progress returns the progress of the stream of results, once [Schedule.Next] has reported false.
func (s *Schedule) Progress() Progress {
	p := s.inputs()
	p.Horizon = max(p.Horizon, s.now)
	for _, w := range s.windows {
		p.Frontier = min(p.Frontier, w.owes())
	}
	if !s.done && !slices.ContainsFunc(s.windows, func(w *Window) bool { return w.spec.shift() > 0 }) {
		p.Frontier = p.Frontier.Add(1) // an evaluation at the frontier itself has happened
	}
	return p
}

// Next moves the windows to the next evaluation, if the streams have come far enough to decide it.
func (s *Schedule) Next() (Evaluation, bool) {
	if w := s.windows[0]; len(s.windows) == 1 && w.spec.Kind == Elements {
		return s.nextElements(w)
	}
	if s.ahead && s.approach() {
		return Evaluation{}, false
	}
	for !s.done {
		t, forced := s.candidate()
		if !s.decided(t) {
			s.done = s.inputs().Frontier == timestamp.Max
			s.lookAhead(t)
			s.rest()
			break
		}
		for _, w := range s.windows {
			w.aim(t)
		}
		s.move(t)
		wasIdle := s.idle
		s.idle = !slices.ContainsFunc(s.windows, func(w *Window) bool { return !w.empty() })
		if !s.idle || !wasIdle || forced {
			s.started = true
			return Evaluation{t, t > s.inputs().Filled}, true
		}
	}
	return Evaluation{}, false
}

// rest lets go of what has left the windows, if they are empty. Otherwise the
// elements and evaluations that follow do that, a little at a time.
func (s *Schedule) rest() {
	for i := 0; s.idle && i < len(s.windows); i++ {
		log := s.windows[i].log
		log.trim(log.Len())
	}
}

// lookAhead makes the candidate t the target, unless more input or a change of static data could bring an earlier one.
func (s *Schedule) lookAhead(t timestamp.Instant) {
	if s.ahead || slices.ContainsFunc(s.windows, func(w *Window) bool {
		return !w.spec.Stepped() || s.idle && (s.started || w.fills() == timestamp.Max)
	}) {
		return
	}
	s.aimAhead(t)
}

func (s *Schedule) aimAhead(t timestamp.Instant) {
	s.ahead, s.target = true, t
	s.bounds = s.bounds[:0]
	for _, w := range s.windows {
		from, to := w.spec.Bounds(s.target)
		s.bounds = append(s.bounds, [2]timestamp.Instant{from, to})
	}
}

// approach reports false, and does nothing, once the streams have reached the target.
func (s *Schedule) approach() bool {
	if !slices.ContainsFunc(s.windows, func(w *Window) bool { return !w.ready(s.target) }) {
		return false
	}
	for i, w := range s.windows {
		w.approach(s.bounds[i][0], s.bounds[i][1])
	}
	return true
}

// nextElements evaluates a lone ELEMENTS window by count, and so possibly several times at one time.
func (s *Schedule) nextElements(w *Window) (Evaluation, bool) {
	number, ok := w.trigger()
	if !ok {
		s.done = w.log.ended()
		return Evaluation{}, false
	}
	w.aimAt(w.held.from, number+1)
	s.move(w.log.at(number).time)
	return Evaluation{s.now, s.now > w.log.Filled}, true
}

// candidate returns the next time at which a window is due, leaving out those
// at which all are sure to be empty still, and whether it happens even if they are.
func (s *Schedule) candidate() (t timestamp.Instant, forced bool) {
	if s.ahead {
		return s.target, false
	}
	after := s.now
	if s.idle {
		fills := timestamp.Max
		for _, w := range s.windows {
			fills = min(fills, w.fills())
		}
		after = max(after, fills.Add(-1))
	}
	t, report := timestamp.Max, timestamp.Max
	for _, w := range s.windows {
		if t = min(t, w.due(after)); w.spec.ReportEmpty && s.started {
			report = min(report, w.due(s.now))
		}
		if len(s.touches) > 0 && s.started {
			report = min(report, w.due(max(s.now, s.touches[0])))
		}
	}
	return min(t, report), report <= t
}

// decided reports whether the windows' contents at t are final, and the input reaches that far or is flushed.
func (s *Schedule) decided(t timestamp.Instant) bool {
	if t == timestamp.Max || slices.ContainsFunc(s.windows, func(w *Window) bool { return !w.ready(t) }) {
		return false
	}
	return t <= s.inputs().Horizon || slices.ContainsFunc(s.windows, func(w *Window) bool { return t <= w.lastHolding() })
}

// move takes out before it puts in, which keeps the operators' state small.
func (s *Schedule) move(t timestamp.Instant) {
	s.now, s.ahead = t, false
	passed, _ := slices.BinarySearch(s.touches, t)
	s.touches = s.touches[passed:]
	for _, w := range s.windows {
		w.leave()
	}
	for _, w := range s.windows {
		w.enter()
		w.log.trim(w.log.Len())
		w.kept, w.taken, w.shown = w.held.from, w.held.to, w.span()
	}
}
