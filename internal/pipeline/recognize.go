package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/recognize"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/xsd"
)

// A recognizer compiles the parts of one MATCH_RECOGNIZE.
type recognizer struct {
	*scope
	written *sparql.Recognize
	symbols map[string]int
}

func (s *scope) recognize(b *sparql.Recognize) {
	c := recognizer{s, b, map[string]int{"": recognize.AnySymbol}}
	for i, symbol := range b.Symbols {
		c.symbols[symbol] = i
	}
	spec := recognize.Spec{
		PartitionBy: s.keys(b.PartitionBy), Pattern: c.pattern(b.Pattern), Definitions: make([]recognize.Definition, len(b.Symbols)),
		Overlap: b.Overlap, Within: b.Within, Quiet: b.Quiet, Absent: c.symbols[b.Absent], Measures: &recognize.Readings{},
	}
	for _, column := range b.Measures {
		if slices.Contains(spec.PartitionBy, column.Var) {
			s.fail(column.Pos, "?"+column.Var+" is already in the result, so AS cannot bind it", "choose a new name")
		}
	}
	vars := union(spec.PartitionBy, columnNames(b.Measures))
	compute, shape := c.reading(spec.Measures).columns(b.Measures), row.NewShape(vars...)
	spec.Result = func(partition, last row.Row) row.Row {
		cells := make([]xsd.Value, len(vars))
		compute(last, cells[copy(cells, partition.Cells):])
		return row.Row{Shape: shape, Cells: cells, Stamp: last.Stamp}
	}
	for i, symbol := range b.Symbols {
		c.refuseChance(b.Definitions[symbol])
		spec.Definitions[i].Holds = c.reading(&spec.Definitions[i].Readings).test(b.Definitions[symbol])
	}
	if mayBeEmpty(b.Pattern) {
		s.Doubts = append(s.Doubts, s.errorAt(b.Pattern.Pos, "the pattern can match no rows at all, and each such empty match gives a row too",
			"require a row, as with + in place of *, or filter on a measure COUNT(*)"))
	}
	if b.Quiet > 0 && b.Within == 0 && endsGreedily(b.Pattern) {
		s.Doubts = append(s.Doubts, s.errorAt(b.Pattern.Pos, "the pattern ends in a greedy quantifier, so while the input is open, a partition that falls silent is never reported",
			"delete that quantifier, or give the pattern a WITHIN of its own before NOT FOLLOWED BY"))
	}
	sink, err := recognize.New(s.Box, spec)
	if s.err == nil {
		s.err = err
	}
	s.connect(&Flow{Vars: vars, Stepped: s.in.Stepped && b.Quiet == 0, numbers: plan.Both(s.in.numbers, spec.PartitionBy)}, sink)
}

func (c recognizer) pattern(written *sparql.RowPattern) *recognize.Pattern {
	p := &recognize.Pattern{Op: recognize.Sequence, Min: written.Min, Max: written.Max, Reluctant: written.Reluctant}
	switch {
	case written.Symbol != "":
		p.Op, p.Symbol = recognize.Symbol, c.symbols[written.Symbol]
	case written.Choice:
		p.Op = recognize.Choice
	case written.Max != 0:
		p.Op = recognize.Repeat
	}
	for _, part := range written.Parts {
		p.Parts = append(p.Parts, c.pattern(part))
	}
	return p
}

func mayBeEmpty(p *sparql.RowPattern) bool {
	switch {
	case p.Symbol != "":
		return false
	case p.Choice:
		return slices.ContainsFunc(p.Parts, mayBeEmpty)
	default:
		return p.Max != 0 && p.Min == 0 || !slices.ContainsFunc(p.Parts, func(part *sparql.RowPattern) bool { return !mayBeEmpty(part) })
	}
}

func endsGreedily(p *sparql.RowPattern) bool {
	switch {
	case p.Symbol != "":
		return false
	case p.Choice:
		return slices.ContainsFunc(p.Parts, endsGreedily)
	default:
		return p.Max != p.Min && !p.Reluctant || endsGreedily(p.Parts[len(p.Parts)-1])
	}
}

// reading returns a scope that adds what its expressions read of a match to a list.
func (c recognizer) reading(into *recognize.Readings) *scope {
	s, places := c.over(c.in), map[string]int{}
	s.own = func(e sparql.Expr) func() xsd.Value {
		name, written := c.readingAt(e)
		if written == nil {
			return nil
		}
		i, known := places[name]
		if !known {
			i, places[name] = len(into.List), len(into.List)
			watched := s.argument(written.Aggregate)
			into.List, into.Values = append(into.List, c.take(*written, watched)), append(into.Values, xsd.Value{})
			s.warmUp(func() *xsd.Value { return &into.Values[i] }, &watched.valued)
		}
		return func() xsd.Value { return into.Values[i] }
	}
	return s
}

// readingAt returns nil unless an expression stands for a reading.
func (c recognizer) readingAt(e sparql.Expr) (name string, written *sparql.Reading) {
	if v, ok := e.(*sparql.Variable); ok {
		if r, ok := c.written.Readings[v.Name]; ok {
			return v.Name, &r
		}
	}
	return "", nil
}

func (c recognizer) take(written sparql.Reading, watched *argument) recognize.Reading {
	r := recognize.Reading{Symbol: c.symbols[written.Symbol], Offset: written.Offset, Back: written.Back}
	switch s := c.over(c.in); {
	case written.Arg != nil:
		r.Value = watched.through(s.value(written.Arg))
	case written.Distinct:
		c.in.KeepAll()
		r.Value = whole
	default:
		r.Value = func(row.Row) xsd.Value { return xsd.Boolean(true) }
	}
	switch {
	case written.Name == "LAST":
		r.Take = recognize.Last
	case written.Name == "FIRST":
		r.Take = recognize.First
	case written.Name == "COUNT" && !written.Distinct:
		r.Take = recognize.Count
	default:
		r.Take, r.New = recognize.Fold, aggregate.NewGrowing(written.Aggregate)
		if written.Name == "COUNT" { // as in SQL, any other aggregate of nothing is unbound
			r.Empty = xsd.Integer(0)
		}
	}
	return r
}

// refuseChance refuses a condition that may not give the same answer each time that it is tested.
func (c recognizer) refuseChance(condition sparql.Expr) {
	sparql.WalkExpr(condition, func(e sparql.Expr) {
		if _, written := c.readingAt(e); written != nil {
			c.refuseChance(written.Arg)
		}
		if call, ok := e.(*sparql.Call); ok && plan.ByChance(call.Name) {
			c.fail(call.Pos, call.Name+" cannot stand in DEFINE, which may test a row many times", "call it once for each row, with MAP before the box")
		}
	})
}
