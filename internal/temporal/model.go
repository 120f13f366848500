package temporal

import (
	"math"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/wire"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Modelling says which models are kept for each partition.
type Modelling struct {
	Series      []Series
	PartitionBy []string
	// Results is where the box leaves the value of each series before it calls Finish.
	Results []xsd.Value
	Finish  func(row.Row) row.Row
	// Ready is told for each row whether it is emitted.
	Ready func(bool)
}

// A Series is a model, and what it is given of each row.
type Series struct {
	Model
	Value func(row.Row) xsd.Value
	// Text names Value in errors.
	Text string
}

// A Model is a kind of estimate, with its parameters.
type Model struct {
	// needs is how many values it must have seen to give one, and keeps how many of them it holds.
	needs, keeps int
	start        func() estimator
}

// Needs returns how many values the model must have seen to give one.
func (m Model) Needs() int { return m.needs }

// An estimator is a model's state for one partition.
type estimator interface {
	// observe takes the next value, and returns the model's, or NaN if it has none.
	observe(p point) float64
	state(c *wire.Codec)
}

type modeller struct {
	box.Clock
	Modelling
	groups *box.Groups[[]fitted]
	values []xsd.Value
}

type fitted struct {
	estimator
	seen int // up to what the model needs
}

// NewModels returns a box that extends each row by the models' values, and emits it once all have seen enough.
// A model passes over a row that has no value for it. A value that is no number, or is beyond ±1e100, is refused.
func NewModels(b *box.Box, modelling Modelling) box.Sink {
	m := &modeller{Modelling: modelling, groups: box.NewGroups[[]fitted](b, modelling.PartitionBy), values: make([]xsd.Value, len(modelling.Series))}
	return m.Start(b, m)
}

func (m *modeller) Push(r row.Row) error {
	for i := range m.Series {
		v := m.Series[i].Value(r)
		if m.values[i] = v; !v.IsZero() && (!v.IsNumeric() || !inRange(v.Float64())) {
			return m.Refuse(r, m.Name+" needs "+m.Series[i].Text+" to be a number within ±1e100, but it is "+diag.Quote(v.Text()),
				"cast a number that is stored as text with xsd:double(…), or take such rows out with FILTER")
		}
	}
	g, err := m.groups.Of(&r)
	if err != nil {
		return err
	}
	if g.State == nil {
		g.State = m.unfitted()
	}
	ready, kept := true, 0
	for i, v := range m.values {
		model, f := &m.Series[i].Model, &g.State[i]
		if m.Results[i] = (xsd.Value{}); !v.IsZero() {
			if f.seen < model.keeps {
				kept++
			}
			f.seen = min(f.seen+1, model.needs)
			if result := f.observe(pointOf(r.Time, v)); finite(result) {
				m.Results[i] = xsd.Double(result)
			}
		}
		ready = ready && f.seen == model.needs
	}
	m.Ready(ready)
	if err := m.Hold(kept); err != nil || !ready {
		return err
	}
	return m.Out.Push(m.Finish(r))
}

func (m *modeller) unfitted() []fitted {
	all := make([]fitted, len(m.Series))
	for i := range all {
		all[i].estimator = m.Series[i].start()
	}
	return all
}

func (m *modeller) Advance(frontier timestamp.Instant) error { return m.Promise(frontier) }

// inRange reports whether x is so small that no sum of squares of such numbers overflows.
func inRange(x float64) bool { return math.Abs(x) <= 1e100 }

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// A point is a value at a time. Models compute with the differences between
// points, so it does not matter how far from zero the values or the times lie.
type point struct {
	time      timestamp.Instant
	high, low float64
}

func pointOf(t timestamp.Instant, v xsd.Value) point {
	high, low := v.Parts()
	return point{t, high, low}
}

// above returns how much p's value exceeds q's.
func (p point) above(q point) float64 { return (p.high - q.high) + (p.low - q.low) }

// plus returns p's value and a difference.
func (p point) plus(difference float64) float64 { return p.high + (p.low + difference) }

// after returns by how many nanoseconds p is later than q, even if an int64 cannot hold them.
func (p point) after(q point) float64 {
	if p.time < q.time {
		return -float64(uint64(q.time - p.time))
	}
	return float64(uint64(p.time - q.time))
}
