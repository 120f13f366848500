package incremental

import (
	"time"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
)

// A Profile measures the operators of any number of circuits that run on one goroutine.
type Profile struct {
	// Matching is the time spent on handing triples to scans and stars, which may serve many operators.
	Matching  Measure
	Operators map[plan.Node]*Measure

	clock   func() time.Duration
	current *Measure // whose code is running, or nil
	since   time.Duration
}

// A Measure is what one operator has done.
type Measure struct {
	// Rows counts the rows emitted, retractions apart. State is the most that it stored at any evaluation.
	Rows  int64
	State int
	// Time is that of its own code.
	Time time.Duration
}

// NewProfile returns a profile that reads the time from a monotonic clock.
func NewProfile(clock func() time.Duration) *Profile {
	return &Profile{clock: clock, Operators: map[plan.Node]*Measure{}}
}

// charge starts to charge time to m, and returns whom it was charged to so far.
func (p *Profile) charge(m *Measure) *Measure {
	now, previous := p.clock(), p.current
	if previous != nil {
		previous.Time += now - p.since
	}
	p.current, p.since = m, now
	return previous
}

// measured makes node the operator being built until done is called, and returns the sink for it to use.
func (c *circuit) measured(node plan.Node, out sink) (_ sink, done func()) {
	p, reader := c.profile, c.building
	if p == nil {
		return out, func() {}
	}
	m := &Measure{}
	p.Operators[node], c.building = m, m
	return func(row []store.ID, weight int64) {
		m.Rows += max(0, weight)
		defer p.charge(p.charge(reader))
		out(row, weight)
	}, func() { c.building = reader }
}

// onFlush registers what the operator being built does at each evaluation. Call it after building its inputs.
func (c *circuit) onFlush(flush func()) {
	if p, m := c.profile, c.building; p != nil {
		c.flushes = append(c.flushes, func() {
			defer p.charge(p.charge(m))
			flush()
		})
		return
	}
	c.flushes = append(c.flushes, flush)
}

// stores registers how to count the state of the operator being built.
func (c *circuit) stores(size func() int) {
	if m := c.building; m != nil {
		c.gauges = append(c.gauges, func() { m.State = max(m.State, size()) })
	}
}

// timed charges a source's work to [Profile.Matching].
type timed struct {
	store.Feed
	profile *Profile
}

func (t timed) Triples(graph store.ID, triples []store.Triple, weight int64) {
	defer t.profile.charge(t.profile.charge(&t.profile.Matching))
	t.Feed.Triples(graph, triples, weight)
}
