package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/box"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

func (s *scope) filter(routes []sparql.Route) {
	var filter box.Filter
	for i, route := range routes {
		to := &s.Box.Out
		if i > 0 {
			to = &box.Arrow{}
		}
		filter, s.Out = append(filter, box.Route{Holds: s.test(route.Condition), To: to}), append(s.Out, s.in.like(to))
	}
	s.in.Connect(filter)
}

func (s *scope) mapping(b *sparql.Map) {
	out := s.in.with(b.Columns)
	if b.All {
		s.connect(out, box.Map{Apply: s.extender(b.Columns), Arrow: &s.Box.Out})
		return
	}
	compute, shape := s.columns(b.Columns), row.NewShape(columnNames(b.Columns)...)
	s.connect(out.only(shape.Names()), box.Map{Arrow: &s.Box.Out, Apply: func(r row.Row) row.Row {
		cells := make([]xsd.Value, len(b.Columns))
		compute(r, cells)
		return row.Row{Shape: shape, Cells: cells, Stamp: r.Stamp}
	}})
}

func (s *scope) union() {
	out := *s.in
	for _, in := range s.In[1:] {
		out.Vars, out.Open, out.Stepped = union(out.Vars, in.Vars), union(out.Open, in.Open), out.Stepped && in.Stepped
		out.times, out.moments, out.numbers = plan.Both(out.times, in.times), plan.Both(out.moments, in.moments), plan.Both(out.numbers, in.numbers)
	}
	s.connect(&out, box.NewUnion(s.Box, len(s.In))...)
}

// order compiles an order specification, and checks the lengths that are measured along it.
func (s *scope) order(written sparql.Order, lengths ...sparql.Length) box.Order {
	o := box.Order{Slack: written.Slack, GroupBy: s.keys(written.GroupBy)}
	if written.On != nil {
		o.Text = s.format(written.On)
	}
	if v, ok := written.On.(*sparql.Variable); ok {
		o.Var = v.Name
	}
	if written.On != nil && !s.in.isTime(written.On) {
		o.On, o.Ticks = s.value(written.On), s.in.isMoment(written.On)
	}
	for _, l := range lengths {
		switch {
		case l.Duration == 0 || !l.Number.IsZero():
		case o.Timed() || o.Ticks:
			s.Unit = cmp.Or(s.Unit, l.Pos)
		case s.in.isNumber(written.On):
			s.fail(l.Pos, "this size is a duration, but "+o.Text+" is a number", "give a bare number, or order on a time")
		}
	}
	return o
}

func length(l sparql.Length) box.Length {
	number := xsd.Parse(term.Encode(l.Number))
	if number.Kind() == term.Double {
		number = xsd.Cast(number, term.Decimal)
	}
	return box.Length{Number: number, Duration: l.Duration}
}

func (s *scope) bsort(b *sparql.BSort) { s.connect(s.in, box.NewBSort(s.Box, s.order(b.Order))) }

// overlap returns in how many windows a row can lie, roughly.
func overlap(size, advance sparql.Length) float64 {
	switch {
	case size.Rows > 0:
		return float64(size.Rows) / float64(advance.Rows)
	case size.Duration > 0 && advance.Duration > 0:
		return float64(size.Duration) / float64(advance.Duration)
	case !size.Number.IsZero() && !advance.Number.IsZero():
		return length(size).Number.Float64() / length(advance).Number.Float64()
	default:
		return 1
	}
}

func (s *scope) aggregate(b *sparql.Summarize) {
	order := s.order(b.Order, b.Size, b.Advance)
	if overlap(b.Size, b.Advance) > box.MaxOverlap {
		cause, remedy := box.TooMuchOverlap()
		s.fail(b.Size.Pos, cause, remedy)
	}
	windows := box.Windows{
		Size: length(b.Size), Advance: length(b.Advance), Rows: b.Size.Rows, Stride: b.Advance.Rows, When: s.test(b.When), Timeout: b.Timeout,
	}
	vars := order.GroupBy
	if order.Var != "" {
		vars = union(vars, []string{order.Var})
	}
	base := s.over(&Flow{Vars: vars, moments: plan.Both(s.in.moments, vars), numbers: plan.Both(s.in.numbers, vars)})
	base.grouped = true
	sink := box.NewAggregate(s.Box, order, windows, s.folds(b.Summary, base))
	s.connect(base.in.with(b.Columns), sink)
}

// band compiles what JOIN and RESAMPLE have in common, and returns the scope of the right input too.
func (s *scope) band(b sparql.Band) (box.Band, *scope) {
	right := s.over(s.In[1])
	band := box.Band{Size: length(b.Size), Left: s.order(b.Left, b.Size), Right: right.order(b.Right, b.Size)}
	for _, sides := range [][2]*scope{{s, right}, {right, s}} {
		if len(sides[1].in.Open) > 0 {
			sides[0].in.KeepAll()
		}
		for _, name := range sides[1].in.Vars {
			sides[0].mention(name)
		}
	}
	s.PairsTimes = band.Left.Timed() && band.Right.Timed()
	for _, name := range plan.Both(having(s.in.times, band.Left.Var, band.Left.Var != ""), having(right.in.times, band.Right.Var, band.Right.Var != "")) {
		pos := s.Written.Pos
		if name == band.Right.Var {
			pos = b.Right.On.Position()
		}
		s.Doubts = append(s.Doubts, s.errorAt(pos, "both inputs have ?"+name+", so only rows with the very same ?"+name+" can be paired",
			"rename it in one input with MAP"))
	}
	for i, order := range []box.Order{band.Left, band.Right} {
		if !order.Timed() && len(order.GroupBy) > 0 {
			sides := []string{"left", "right"}
			s.Doubts = append(s.Doubts, s.errorAt(s.Written.Pos,
				fmt.Sprintf("%s keeps every %s row, since a %s group not yet seen may bring any value of %s", s.Name, sides[1-i], sides[i], order.Text),
				"make that value the timestamp, so that time frees the rows"))
		}
	}
	return band, right
}

func (s *scope) join(b *sparql.BandJoin) {
	band, right := s.band(b.Band)
	out := &Flow{Vars: union(s.in.Vars, right.in.Vars), Open: union(s.in.Open, right.in.Open), numbers: union(s.in.numbers, right.in.numbers)}
	out.moments = union(s.in.moments, right.in.moments)
	leftSink, rightSink := box.NewJoin(s.Box, band, s.over(out).test(b.Condition))
	s.connect(out, leftSink, rightSink)
}

func (s *scope) resample(b *sparql.Resample) {
	band, right := s.band(b.Band)
	base := s.over(&Flow{Vars: union(s.in.Vars, band.Right.GroupBy), Open: s.in.Open, moments: s.in.moments, numbers: s.in.numbers})
	base.grouped = true
	right.own = func(e sparql.Expr) func() xsd.Value {
		if v, ok := e.(*sparql.Variable); ok && len(right.in.Open) == 0 && !slices.Contains(right.in.Vars, v.Name) && slices.Contains(s.in.Vars, v.Name) {
			s.fail(v.Pos, "only the left rows have ?"+v.Name+", and the aggregates of RESAMPLE are over the right rows",
				"use it outside the aggregate, as in (AVG(?right) - ?"+v.Name+" AS ?difference)")
		}
		return nil
	}
	leftSink, rightSink := box.NewResample(s.Box, band, right.folds(b.Summary, base))
	s.connect(base.in.with(b.Columns), leftSink, rightSink)
}
