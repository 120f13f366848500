// Package order takes the elements of one stream and one timestamp predicate as
// they arrive, and passes them on in order of time, with a frontier. It finds
// the late ones, and holds others back as far as its policy allows.
package order

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/partialorder"
	"github.com/rdfstream/rsp/timestamp"
)

// A Policy says how much disorder a stream may have. The zero Policy allows none.
type Policy struct {
	// Orders may be nil, which leaves every predicate chronological.
	Orders *partialorder.Bindings
	// Lateness is how far behind the newest an element may be, and Slack by how many elements.
	Lateness time.Duration
	Slack    int
	// MaxJump, if positive, is how far ahead of the newest an element may be.
	MaxJump time.Duration
}

// A Sequence puts elements in order. An interval counts as being at its end.
type Sequence struct {
	policy  Policy
	release func(*framing.Element)

	predicate term.Key // that picked the order
	order     partialorder.Order
	checker   *Checker // nil if the policy allows disorder
	bounded   bool     // the order says that nothing can end before the newest beginning

	frontier timestamp.Instant
	reached  timestamp.Instant // the latest time released or promised
	newest   timestamp.Instant // the latest beginning accepted
	before   timestamp.Instant // what newest was before that
	promised timestamp.Instant // by the latest heartbeat
	slack    queue[timestamp.Instant]
	held     queue[waiting]
	arrivals int64
	bytes    int64 // of what is held
}

type waiting struct {
	element framing.Element
	arrival int64
}

// New returns a sequence that passes each element to release.
func New(policy Policy, release func(*framing.Element)) *Sequence {
	s := &Sequence{policy: policy, release: release, frontier: timestamp.Min, reached: timestamp.Min, newest: timestamp.Min, before: timestamp.Min, promised: timestamp.Min}
	s.slack.compare = cmp.Compare[timestamp.Instant]
	s.held.compare = func(a, b waiting) int {
		return cmp.Or(cmp.Compare(a.element.Time.End, b.element.Time.End), cmp.Compare(a.arrival, b.arrival))
	}
	return s
}

// Frontier returns the time below which nothing more will be released.
func (s *Sequence) Frontier() timestamp.Instant { return s.frontier }

// Reached returns the time up to which the stream is known to extend.
func (s *Sequence) Reached() timestamp.Instant { return s.reached }

// Newest returns the latest beginning accepted, or [timestamp.Min].
func (s *Sequence) Newest() timestamp.Instant { return s.newest }

// SetPolicy changes the policy for what comes from now on.
func (s *Sequence) SetPolicy(policy Policy) { s.policy, s.order, s.checker = policy, nil, nil }

// bind picks the order, once the predicate is known.
func (s *Sequence) bind(predicate term.Key) {
	s.predicate = term.Key(strings.Clone(string(predicate)))
	s.order = s.policy.Orders.Of(predicate.Value())
	s.bounded = s.order == partialorder.Chronological || s.order == partialorder.Bounds
	if !s.bounded || s.policy.Lateness == 0 && s.policy.Slack == 0 {
		s.checker = NewChecker(s.order)
	}
}

// Push accepts an element, or returns why it is out of place and changes nothing. The error names no file.
func (s *Sequence) Push(e *framing.Element) *diag.Error {
	if s.order == nil {
		s.bind(e.Predicate)
	}
	if err := s.check(e); err != nil {
		return err
	}
	if e.Time.Begin > s.newest {
		s.before, s.newest = s.newest, e.Time.Begin
	}
	frontier := s.newest.Add(-s.policy.Lateness)
	if s.policy.Slack > 0 {
		passed := timestamp.Min
		if heap.Push(&s.slack, e.Time.Begin); s.slack.Len() > s.policy.Slack {
			passed = heap.Pop(&s.slack).(timestamp.Instant)
		}
		frontier = min(frontier, passed)
	}
	if !s.bounded {
		frontier = timestamp.Min
	}
	if s.held.Len() == 0 && e.Time.End <= frontier {
		s.release(e)
	} else {
		s.arrivals, s.bytes = s.arrivals+1, s.bytes+size(e)
		heap.Push(&s.held, waiting{*e, s.arrivals})
	}
	s.advance(frontier)
	return nil
}

// Expect moves the frontier for an element whose time has been read but whose end has not.
func (s *Sequence) Expect(e *framing.Element) {
	if s.order == nil {
		s.bind(e.Predicate)
	}
	if s.bounded && s.policy.Slack == 0 && !s.jumps(e) {
		s.advance(e.Time.Begin.Add(-s.policy.Lateness))
	}
}

// Pass moves the frontier as an element would that begins at a time, and is released elsewhere. The policy must have no slack.
func (s *Sequence) Pass(predicate term.Key, begin timestamp.Instant) {
	if s.order == nil {
		s.bind(predicate)
	}
	if begin > s.newest {
		s.before, s.newest = s.newest, begin
	}
	if s.bounded {
		s.advance(s.newest.Add(-s.policy.Lateness))
	}
}

// Advance promises that nothing before t will come. [timestamp.Max] ends the stream.
func (s *Sequence) Advance(t timestamp.Instant) {
	s.promised = max(s.promised, t)
	s.advance(t)
}

func (s *Sequence) advance(t timestamp.Instant) {
	s.frontier = max(s.frontier, t)
	for s.held.Len() > 0 && s.held.items[0].element.Time.End <= s.frontier {
		first := heap.Pop(&s.held).(waiting)
		s.reached, s.bytes = max(s.reached, first.element.Time.End), s.bytes-size(&first.element)
		s.release(&first.element)
	}
	if t != timestamp.Max {
		s.reached = max(s.reached, t)
	}
}

func (s *Sequence) jumps(e *framing.Element) bool {
	return s.policy.MaxJump > 0 && s.newest != timestamp.Min && e.Time.Begin > max(s.newest, s.promised).Add(s.policy.MaxJump)
}

func (s *Sequence) check(e *framing.Element) *diag.Error {
	if s.jumps(e) {
		return &diag.Error{
			Pos: e.Pos,
			Cause: fmt.Sprintf("the element at %s is more than %s ahead of the newest before it, at %s",
				e.Format(e.Time), s.policy.MaxJump, e.Format(timestamp.At(s.newest))),
			Remedy: "correct its time, raise --max-jump, or skip such elements with --on-late drop",
		}
	}
	if e.Time.End < s.frontier {
		return s.late(e, timestamp.At(max(s.newest, s.frontier)))
	}
	if s.checker != nil {
		if earlier, ok := s.checker.Admit(e.Time); !ok {
			return s.late(e, earlier)
		}
	}
	return nil
}

func (s *Sequence) late(e *framing.Element, earlier timestamp.Interval) *diag.Error {
	behind := earlier.Begin.Time().Sub(e.Time.End.Time())
	allow := fmt.Sprintf("--lateness %ds", max(1, int64(math.Ceil(behind.Seconds()))))
	return &diag.Error{
		Pos:    e.Pos,
		Cause:  fmt.Sprintf("the element at %s is late: the stream had already reached %s", e.Format(e.Time), e.Format(earlier)),
		Remedy: JumpAdvice(s.before, s.newest, e.Time.End) + "allow for disorder with " + allow + " or --slack N, skip late elements with --on-late drop, or put the file in order with rsp sort",
	}
}

// JumpAdvice starts the remedy for a late time if the fault seems to lie with the newest instead: when
// that alone is over a year ahead, and the late one follows on the newest before it. Otherwise it is empty.
func JumpAdvice(before, newest, late timestamp.Instant) string {
	const year = 365 * 24 * time.Hour
	if before == timestamp.Min || late < before || newest <= late.Add(year) {
		return ""
	}
	return "if " + newest.String() + " is the wrong date, leave out its element with --max-jump 365d --on-late drop; otherwise "
}
