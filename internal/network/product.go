package network

import (
	"slices"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/framing"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/results"
	"github.com/rdfstream/rsp/timestamp"
)

// A Product is a stream that the program makes: a query's results, the end of a pipeline, or an arrow that INTO names.
type Product struct {
	// Name is an IRI or a plain word, or empty.
	Name string
	Pos  diag.Pos
	// Output receives the results, if it is set before the first input. Its error ends the run.
	Output func(*Result) error
	// Emitted counts the rows or triples.
	Emitted int

	graphs, read, stepped bool
	origins               origins
	derived               *slide.Log     // of its elements, if windows read them
	flow                  *pipeline.Flow // of its rows, if it is a pipeline's or a pipeline reads them
	printer               *rowPrinter    // of a pipeline's rows
	frontier              func() timestamp.Instant
}

// Graphs reports whether the stream has elements, and not rows.
func (p *Product) Graphs() bool { return p.graphs }

// Read reports whether a statement reads the stream.
func (p *Product) Read() bool { return p.read }

// Stepped reports whether a result at t sums up the time before t.
func (p *Product) Stepped() bool { return p.stepped }

// Frontier returns the time below which it will emit nothing more. Call it between inputs.
func (p *Product) Frontier() timestamp.Instant { return p.frontier() }

func (p *Product) send(result *Result) error {
	if p.Output == nil {
		return nil
	}
	return p.Output(result)
}

// An origin is one way of timing an input. The zero origin stands for all of the program's.
type origin struct {
	input *Input
	track int
}

// origins are those from which a stream has its times.
type origins []origin

func (o origins) plus(more origins) origins {
	o = slices.Clip(o)
	for _, next := range more {
		if !slices.Contains(o, next) {
			o = append(o, next)
		}
	}
	return o
}

func (o origins) has(in *Input) bool {
	return slices.ContainsFunc(o, func(o origin) bool { return o.input == in })
}

func (n *Network) expand(o origins) origins {
	if slices.Contains(o, origin{}) {
		return n.origins
	}
	return o
}

// unitOf returns what the timestamps of some origins count, if all are integers of one unit, and else 0.
func (n *Network) unitOf(o origins) time.Duration {
	unit := unknownUnit
	for _, o := range n.expand(o) {
		if u := o.input.units[o.track]; unit == unknownUnit {
			unit = u
		} else if u != unit && u != unknownUnit {
			return 0
		}
	}
	return max(unit, 0)
}

const unknownUnit = time.Duration(-1)

// A rowPrinter makes a result of each row of a product.
type rowPrinter struct {
	product *Product
	table   results.Table
	result  Result
	// columns holds the column of each cell of the latest shape, or −1 for a hidden one.
	shape   *row.Shape
	columns []int
	at      row.Stamp
}

// maxColumns bounds the keys that results go on listing once a record has had them.
const maxColumns = 1000

func newRowPrinter(p *Product) *rowPrinter {
	return &rowPrinter{product: p, table: results.Table{Stream: p.Name, Rows: 1}}
}

func (p *rowPrinter) learn(shape *row.Shape) {
	if p.shape, p.columns = shape, p.columns[:0]; len(p.table.Vars) > maxColumns {
		p.table.Vars = nil
	}
	for _, name := range shape.Names() {
		if sparql.Hidden(name) {
			p.columns = append(p.columns, -1)
		} else {
			p.columns = append(p.columns, p.column(name))
		}
	}
	for _, name := range p.product.flow.Vars {
		p.column(name)
	}
}

func (p *rowPrinter) column(name string) int {
	column := slices.Index(p.table.Vars, name)
	if column < 0 {
		column, p.table.Vars = len(p.table.Vars), append(p.table.Vars, name)
	}
	return column
}

func (p *rowPrinter) Push(r row.Row) error {
	if p.product.Output == nil {
		return nil
	}
	t := &p.table
	if r.Shape != p.shape || t.Time == "" {
		p.learn(r.Shape)
	}
	if r.Time != p.at.Time || r.Unit != p.at.Unit || t.Time == "" {
		p.at, t.Time = r.Stamp, framing.Format(r.Time, r.Unit)
	}
	t.Partial, t.Cells = r.Partial, slices.Grow(t.Cells[:0], len(t.Vars))[:len(t.Vars)]
	clear(t.Cells)
	for i, column := range p.columns {
		if column >= 0 {
			t.Cells[column] = r.Cells[i].Key()
		}
	}
	p.product.Emitted++
	p.result = Result{Time: r.Time, Unit: r.Unit, Partial: r.Partial, Table: t}
	return p.product.Output(&p.result)
}

func (*rowPrinter) Advance(timestamp.Instant) error { return nil }
