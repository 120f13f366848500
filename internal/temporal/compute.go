package temporal

import (
	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// Computation says what is added to each row.
type Computation struct {
	Aggregates
	// Frame is a Range or Elements without a step, or All. It bounds the aggregates, and not the lags.
	Frame       slide.Spec
	PartitionBy []string
	Lags        []Lag
	// Lagged is where the box leaves the value of each lag before it calls Finish.
	Lagged []xsd.Value
	Finish func(row.Row) row.Row
}

// A Lag is the value that an expression had some rows earlier. With no Value, it is the row's number instead.
type Lag struct {
	Value func(row.Row) xsd.Value
	Rows  int
}

type compute struct {
	box.Clock
	Computation
	groups *box.Groups[partition]
	ledger *ledger[partition]
	trail  trail // if the frame is a range
}

type partition struct {
	tally
	trail   trail // if the frame counts
	number  int64
	earlier []box.Queue[xsd.Value] // for each lag
}

// NewCompute returns a box that extends each row by what it and the earlier rows of its partition give.
func NewCompute(b *box.Box, computation Computation) box.Sink {
	c := &compute{Computation: computation, groups: box.NewGroups[partition](b, computation.PartitionBy)}
	c.ledger = newLedger[partition](b, c.Aggregates, c.Frame.Kind != slide.All)
	return c.Start(b, c)
}

func (c *compute) Push(r row.Row) error {
	g, err := c.groups.Of(&r)
	if err != nil {
		return err
	}
	p := &g.State
	switch c.Frame.Kind {
	case slide.Range:
		err = c.ledger.enter(&c.trail, g, &p.tally, &r)
	case slide.Elements:
		if p.rows == c.Frame.Count {
			c.ledger.drop(&p.trail)
		}
		err = c.ledger.enter(&p.trail, g, &p.tally, &r)
	default:
		err = c.ledger.grow(g, &p.tally, &r)
	}
	if err == nil && len(c.Lags) > 0 {
		err = c.lag(p, r)
	}
	if err != nil {
		return err
	}
	c.ledger.read(&p.tally)
	if c.Frame.Kind == slide.Elements && c.Frame.Count == 1 {
		c.release(c.ledger.drop(&p.trail))
	}
	return c.Out.Push(c.Finish(r))
}

func (c *compute) lag(p *partition, r row.Row) error {
	if p.number++; p.earlier == nil {
		p.earlier = make([]box.Queue[xsd.Value], len(c.Lags))
	}
	kept := 0
	for i, lag := range c.Lags {
		switch earlier := &p.earlier[i]; {
		case lag.Value == nil:
			c.Lagged[i] = xsd.Integer(p.number)
		case earlier.Len() == lag.Rows:
			c.Lagged[i] = earlier.Pop()
			earlier.Push(lag.Value(r))
		default:
			c.Lagged[i], kept = xsd.Value{}, kept+1
			earlier.Push(lag.Value(r))
		}
	}
	return c.Hold(kept)
}

// release lets a partition rest if nothing of it can matter.
func (c *compute) release(g *box.Group[partition]) {
	if g.State.rows == 0 && len(c.Lags) == 0 {
		c.groups.Rest(g)
	}
}

func (c *compute) Advance(frontier timestamp.Instant) error {
	for from, _ := c.Frame.Bounds(frontier); c.trail.before(from); {
		c.release(c.ledger.expire(&c.trail))
	}
	return c.Promise(frontier)
}
