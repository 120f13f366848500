package recognize

import (
	"reflect"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/timestamp"
)

// What an attempt has in place of the number of its cohort, if that has no threads.
const (
	over     = -1
	reported = -2
)

func (m *matcher) State(c *wire.Codec) {
	wire.Int(c, &m.now)
	m.groups.State(c, func(g *box.Group[*partition]) {
		if c.Reading() {
			new(partition).open(g)
		}
		m.partitionState(c, g.State)
	})
}

func (m *matcher) Bytes(sizes box.Sizes) int64 {
	return m.groups.Bytes(sizes) + int64(m.groups.Len())*int64(reflect.TypeFor[partition]().Size()) + m.Held*sizes.Row
}

func (m *matcher) partitionState(c *wire.Codec, p *partition) {
	wire.Int(c, &p.base)
	inRoom(c, &p.rows, func(c *wire.Codec, r *heldRow) {
		wire.ExactRow(c, &r.Row)
		wire.Ints(c, &r.tested, &r.passed)
	})
	numbers := map[*cohort]int{}
	inRoom(c, &p.cohorts, func(c *wire.Codec, of **cohort) {
		if c.Reading() {
			*of = &cohort{until: p.end()}
		}
		numbers[*of] = len(numbers)
		m.cohortState(c, *of)
	})
	inRoom(c, &p.attempts, func(c *wire.Codec, a *attempt) { p.attemptState(c, a, numbers) })
	inRoom(c, &p.claims, wire.Int)
	inRoom(c, &p.pending, func(c *wire.Codec, match *pending) {
		wire.ExactRow(c, &match.Row)
		wire.Int(c, &match.start)
		if c.Bool(new(match.notes != nil)) {
			m.notesState(c, &match.notes)
		}
	})
	wire.Int(c, &p.held)
	m.timers.state(c, p, &p.timer)
	m.ages.state(c, p, &p.age)
}

// inRoom is [wire.List] for a list that starts in the partition's room.
func inRoom[T any](c *wire.Codec, list *[]T, item func(*wire.Codec, *T)) {
	if n := c.Len(len(*list)); c.Reading() {
		*list = append(*list, make([]T, n)...)
	}
	for i := range *list {
		item(c, &(*list)[i])
	}
}

func (m *matcher) cohortState(c *wire.Codec, of *cohort) {
	wire.Ints(c, &of.first, &of.least, &of.end)
	wire.List(c, &of.threads, func(c *wire.Codec, t *thread) {
		wire.Int(c, &t.state)
		c.Require(0 <= t.state && int(t.state) < len(m.states))
		m.notesState(c, &t.notes)
	})
}

// attemptState keeps where an attempt is now, and not the cohorts by which it came there.
func (p *partition) attemptState(c *wire.Codec, a *attempt, numbers map[*cohort]int) {
	number, end := reported, int64(none)
	if a.cohort != nil {
		var of *cohort
		if of, end = a.resolve(); len(of.threads) > 0 {
			number = numbers[of]
		} else {
			number = over
		}
	}
	wire.Ints(c, &a.start, &end)
	if wire.Int(c, &number); !c.Reading() || !c.Require(reported <= number && number < len(p.cohorts) && p.base <= a.start && a.start < p.end()) {
		return
	}
	switch number {
	case reported:
	case over:
		a.cohort = &cohort{end: end}
	default:
		a.cohort = p.cohorts[number]
		if a.cohort.members++; a.cohort.end != end {
			a.cohort = &cohort{end: end, into: a.cohort, joined: p.end()}
		}
	}
}

func (m *matcher) notesState(c *wire.Codec, ns *notes) {
	if c.Reading() {
		*ns = make(notes, len(m.remembered))
	}
	for i, r := range m.remembered {
		n := &(*ns)[i]
		wire.Int(c, &n.count)
		wire.Exact(c, &n.value)
		if wire.Int(c, &n.kept); r.Take == Fold {
			aggregate.Optional(c, &n.bulk, r.New)
		} else {
			n.delayState(c, r)
		}
		if c.Reading() {
			m.buf = n.seal(m.buf)
		}
	}
}

func (n *note) delayState(c *wire.Codec, r *Reading) {
	d := delay{offset: r.Offset, result: n.value}
	if n.bulk != nil {
		d = *n.bulk.(*delay)
	}
	if wire.List(c, &d.since, wire.Exact); c.Reading() && len(d.since) > 0 {
		n.bulk = new(d)
	}
}

func (as *agenda) state(c *wire.Codec, p *partition, a *alarm) {
	t := timestamp.Max
	if a.isSet() {
		t = a.time
	}
	if wire.Int(c, &t); c.Reading() {
		as.set(p, a, t)
	}
}
