package recognize

import "github.com/rdfstream/rsp/internal/box"

// A partition is the state of one key.
type partition struct {
	history
	// attempts are in order of their starts, and the first is not over.
	attempts []attempt
	cohorts  []*cohort
	// claims has, if matches cannot overlap, the row that dates each attempt's match so far.
	claims []int64
	// pending is in order of time, and then of starts.
	pending []pending

	group *box.Group[*partition]
	held  int
	// timer is no later than when time next changes the partition. age is no later than any match that it has found.
	timer, age alarm

	room room
}

// A room has a partition's lists while they are short. With many keys, the time goes
// on waiting for memory and on collecting it, and one block costs less than a dozen.
type room struct {
	attempts [4]attempt
	list     [4]*cohort
	claims   [2]int64
	rows     [4]heldRow
	cohorts  [3]cohort
	pending  [1]pending
}

// open makes an empty partition the state of a group.
func (p *partition) open(g *box.Group[*partition]) {
	p.rows, p.attempts, p.cohorts, p.claims = p.room.rows[:0], p.room.attempts[:0], p.room.list[:0], p.room.claims[:0]
	p.pending, p.group, g.State = p.room.pending[:0], g, p
}

// fetch reads a word of each part of the room and of the newest row, so that the processor
// waits for all of them at once and not for one after another. The result means nothing.
func (p *partition) fetch() (sum int64) {
	r := &p.room
	sum = r.attempts[0].start + r.claims[0] + r.pending[0].start
	for i := range r.rows {
		sum += int64(r.rows[i].Time)
	}
	for i := range r.cohorts {
		sum += r.cohorts[i].first + r.cohorts[i].until + int64(r.cohorts[i].room[1].state)
	}
	for _, held := range p.rows[max(0, len(p.rows)-len(r.rows)):] {
		if n := len(held.Cells); n > 0 {
			sum += int64(held.Cells[n-1].Kind())
		}
	}
	return sum
}

// first returns the number of the first row that can still be part of a match.
func (p *partition) first() int64 {
	if len(p.attempts) == 0 {
		return p.end()
	}
	return p.attempts[0].start
}

// newCohort returns a cohort of the one attempt that starts at a row.
func (p *partition) newCohort(at int64, threads []thread) *cohort {
	c := p.unusedCohort(p.first())
	*c = cohort{members: 1, first: at, until: at + 1, least: none, end: none}
	c.threads = append(c.room[:0], threads...)
	return c
}

// unusedCohort returns a cohort that no attempt from a row on refers to.
func (p *partition) unusedCohort(from int64) *cohort {
	for i := range p.room.cohorts {
		if c := &p.room.cohorts[i]; c.until <= from {
			return c
		}
	}
	return &cohort{}
}
