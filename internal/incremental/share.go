package incremental

import (
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// A block computes a join of stars once, for all the queries whose joins have
// its shape. Its stars let in what any of them wants, and each picks from the result.
type block struct {
	// arms holds, for each arm of the shape, where to add a demand.
	arms    []readerArm
	clients []client
	pair    [2]store.ID
}

type readerArm struct {
	reader *reader
	number int
}

type client struct {
	checks []check
	out    sink
}

// A check is a demand on two columns of a row.
type check struct {
	demand
	subject, object int
}

// shared builds a join as a client of a block, if it has a shape.
func (c *circuit) shared(n *plan.Join, columns []string, out sink) bool {
	if c.windows.blocks == nil || c.inBlock != nil {
		return false
	}
	shape, ok := plan.ShapeOf(n)
	if !ok {
		return false
	}
	b := c.windows.blocks[shape.Key]
	if b == nil {
		b = &block{}
		c.windows.blocks[shape.Key], c.inBlock = b, b
		c.join(shape.Node.(*plan.Join), shape.Columns(), b.distribute)
		c.inBlock = nil
	}
	me := client{out: rearranged(shape.Vars, columns, out)}
	for i, a := range shape.Arms {
		d := c.demand(a.Arm, b.arms[i])
		if !d.open() {
			me.checks = append(me.checks, check{d, a.Subject, a.Object})
		}
	}
	b.clients = append(b.clients, me)
	return true
}

func (b *block) distribute(row []store.ID, weight int64) {
clients:
	for i := range b.clients {
		for j := range b.clients[i].checks {
			c := &b.clients[i].checks[j]
			if b.pair = [2]store.ID{row[c.subject], row[c.object]}; !c.met(b.pair[:], 0) {
				continue clients
			}
		}
		b.clients[i].out(row, weight)
	}
}

// A demand is what a pattern asks of a triple beyond its predicate.
type demand struct {
	object store.ID // or 0 for any
	tests  []test   // of the subject and the object
}

// demand compiles what an arm asks, and makes a star's reader accept that too.
func (c *circuit) demand(a plan.Arm, at readerArm) demand {
	d := demand{object: c.dict.Constant(term.Encode(a.Pattern.Object.Term))}
	for _, condition := range a.Conditions {
		if iri, ok := plan.EqualsIRI(condition, a.Pattern.Object.Var); ok && d.object == 0 {
			d.object = c.dict.Constant(term.Encode(iri))
		} else {
			d.tests = append(d.tests, c.test(condition, []string{a.Pattern.Subject.Var, a.Pattern.Object.Var}))
		}
	}
	arm := at.reader.star.arms[at.number]
	arm.demands.add(d)
	at.reader.demands[at.number].add(d)
	w := watcher{d, new(bool)}
	arm.unrepeated = append(arm.unrepeated, w)
	c.observeScan(a.Scan, w.repeated)
	return d
}

func (d *demand) open() bool { return d.object == 0 && len(d.tests) == 0 }

func (d *demand) met(pair []store.ID, weight int64) bool {
	if d.object != 0 && d.object != pair[1] {
		return false
	}
	for _, holds := range d.tests {
		if !holds(pair, weight) {
			return false
		}
	}
	return true
}

// demands are met if any one of them is.
type demands struct {
	open bool
	list []demand
}

func (ds *demands) add(d demand) { ds.open, ds.list = ds.open || d.open(), append(ds.list, d) }

func (ds *demands) met(pair []store.ID, weight int64) bool {
	for i := 0; !ds.open && i < len(ds.list); i++ {
		if ds.list[i].met(pair, weight) {
			return true
		}
	}
	return ds.open
}
