package stored

import (
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/wire"
)

// A Query is one in the catalog.
type Query struct {
	Name, Text string
	// Deleted is set while its logs are being removed.
	Deleted bool
	// Generation counts the texts that it has had, and Attempt the times that it has been told to run.
	Generation, Attempt int64
	// Budget is for its state, in bytes. 0 stands for the server's default.
	Budget int64
	// Claims has a number for each named output. Of two queries, that with the lower came first, and has the stream of that name.
	Claims map[string]int64
	// Start is where this generation began.
	Start Progress
	// Handover is where the generation before had come, and Marks what its outputs had emitted.
	Handover Progress
	Marks    map[string]Mark
	// Pending is set until the generation before has been stopped, and those two have been found. Ends is where the inputs ended when this one came.
	Pending bool
	Ends    map[string]Place

	// Parts is 0 unless it is divided by the Layouts of its inputs. Its tasks have consecutive seats from Seat on.
	Parts, Seat int
	Layouts     map[string]Layout
	// Shares has, for each part that it has ever had, the place in that part's log at which this generation starts.
	Shares []uint64
}

// A Layout is how a stream is partitioned, and its first timestamp if that is known.
type Layout struct {
	partition.Scheme
	Timestamp string
}

// Code describes the query.
func (q *Query) Code(c *wire.Codec) {
	wire.Text(c, &q.Name)
	c.Bool(&q.Deleted)
	wire.Text(c, &q.Text)
	ints(c, &q.Generation, &q.Attempt, &q.Budget)
	wire.Map(c, &q.Claims, wire.Int)
	q.Start.code(c)
	q.Handover.code(c)
	marks(c, &q.Marks)
	c.Bool(&q.Pending)
	places(c, &q.Ends)
	ints(c, &q.Parts, &q.Seat)
	wire.Map(c, &q.Layouts, func(c *wire.Codec, l *Layout) {
		wire.Int(c, &l.Count)
		wire.Text(c, &l.By)
		wire.Text(c, &l.Timestamp)
	})
	wire.List(c, &q.Shares, wire.Int)
}

// A Name is a stream in the catalog.
type Name struct {
	Name string
	// Deleted is set while its logs are being removed.
	Deleted bool
}

// Code describes the name.
func (n *Name) Code(c *wire.Codec) {
	wire.Text(c, &n.Name)
	c.Bool(&n.Deleted)
}

// A Sink is a connector in the catalog, which has delivered a query's results through an ID.
type Sink struct {
	Log       string
	Delivered uint64
}

// Code describes the sink.
func (s *Sink) Code(c *wire.Codec) {
	wire.Text(c, &s.Log)
	wire.Int(c, &s.Delivered)
}

// Floors has, by the ID of each log, the place through which its entries may be removed at any moment.
type Floors map[string]uint64

// Code describes the floors.
func (f *Floors) Code(c *wire.Codec) { wire.Map(c, (*map[string]uint64)(f), wire.Int) }
