package pipeline

import (
	"fmt"
	"slices"

	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/slide"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/temporal"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/timestamp"
)

// tallies compiles a summary of the rows of s. The function extends a row of base, once the box has left the results.
func (s *scope) tallies(written sparql.Summary, base *scope) (temporal.Aggregates, func(row.Row) row.Row) {
	sum := s.summary(written, base)
	all := temporal.Aggregates{Arguments: sum.arguments, Results: sum.results}
	all.Columns = func(slide bool) (columns []aggregate.Column) {
		for _, a := range written.Aggregates {
			s.keepsText = s.keepsText || aggregate.Keeps(a, slide) && s.hasText(a.Arg)
			columns = append(columns, aggregate.NewColumn(a, slide))
		}
		return columns
	}
	return all, func(r row.Row) row.Row {
		for i, empty := range sum.empty {
			if empty != nil && sum.results[i].Kind() == term.Integer { // any other mean is at least a decimal
				empty.note(false)
			}
		}
		return sum.extend(r)
	}
}

func (s *scope) window(b *sparql.Windowed) {
	summary := temporal.Summary{GroupBy: s.keys(b.GroupBy)}
	base := s.over(&Flow{Vars: summary.GroupBy, numbers: plan.Both(s.in.numbers, summary.GroupBy)})
	var start, end timestamp.Instant
	bounds := map[string]*timestamp.Instant{"WINDOW_START": &start, "WINDOW_END": &end}
	base.grouped, base.own = true, func(e sparql.Expr) func() xsd.Value {
		if call, ok := e.(*sparql.Call); ok && bounds[call.Name] != nil {
			bound := bounds[call.Name]
			return func() xsd.Value { return base.row.Value(*bound) }
		}
		return nil
	}
	var extend func(row.Row) row.Row
	summary.Aggregates, extend = s.tallies(b.Summary, base)
	base.in = base.in.with(b.Columns)
	having := base.test(b.Having)
	summary.Finish = func(r row.Row, from, to timestamp.Instant) (row.Row, bool) {
		start, end = from, to
		r = extend(r)
		return r, having == nil || having(r)
	}
	if b.Gap > 0 {
		s.connect(base.in, temporal.NewSessions(s.Box, b.Gap, b.Longest, summary))
		return
	}
	spec := slide.SpecOf(b.Spec)
	if spec.Stepped() && spec.Kind == slide.Range && (spec.Range-spec.Lag-1)/spec.Step >= temporal.MaxOverlap {
		s.fail(b.Pos, fmt.Sprintf("each row would lie in more windows than the limit of %d", temporal.MaxOverlap),
			"raise STEP, or leave it out to get a result only when a row comes")
	}
	if spec.Closed == slide.Unspecified && s.in.Stepped {
		spec.Closed = slide.Right
	}
	base.in.Stepped = spec.Stepped()
	s.connect(base.in, temporal.NewWindow(s.Box, spec, summary))
}

// recalling returns a scope over the rows of s, which reads the hidden variables of recalls from the slice.
func (s *scope) recalling(recalls []sparql.Recall, keys []*sparql.Variable) (*scope, []xsd.Value) {
	in := *s.in
	in.Vars = union(in.Vars, namesOf(keys)) // so that no column takes the place of a record's key
	base, values := s.over(&in), make([]xsd.Value, len(recalls))
	base.own = func(e sparql.Expr) func() xsd.Value {
		if v, ok := e.(*sparql.Variable); ok {
			if i := slices.IndexFunc(recalls, func(r sparql.Recall) bool { return r.Var == v.Name }); i >= 0 {
				return func() xsd.Value { return values[i] }
			}
		}
		return nil
	}
	return base, values
}

func (s *scope) compute(b *sparql.Compute) {
	base, lagged := s.recalling(b.Recalls, b.PartitionBy)
	c := temporal.Computation{Frame: slide.SpecOf(b.Frame), PartitionBy: s.keys(b.PartitionBy), Lagged: lagged}
	for i, r := range b.Recalls {
		lag := temporal.Lag{Rows: r.Rows}
		if r.Arg != nil {
			watched := s.argument(sparql.Aggregate{Name: r.Name})
			s.keepsText = s.keepsText || s.hasText(r.Arg)
			lag.Value = watched.through(s.value(r.Arg))
			base.warmUp(func() *xsd.Value { return &lagged[i] }, &watched.valued)
		}
		c.Lags = append(c.Lags, lag)
	}
	c.Aggregates, c.Finish = s.tallies(b.Summary, base)
	s.connect(s.in.with(b.Columns), temporal.NewCompute(s.Box, c))
}

func (s *scope) models(b *sparql.Model) {
	base, results := s.recalling(b.Recalls, b.PartitionBy)
	m := temporal.Modelling{PartitionBy: s.keys(b.PartitionBy), Results: results}
	needs := 0
	for i, r := range b.Recalls {
		value, text := s.value(r.Arg), s.format(r.Arg)
		fed := s.watch(r.Pos, r.Name+" has had nothing to work on, since "+text+" has had no value in any row", typeRemedy)
		m.Series = append(m.Series, temporal.Series{Model: modelOf(r), Text: text, Value: func(r row.Row) xsd.Value {
			v := value(r)
			fed.note(!v.IsZero())
			return v
		}})
		base.warmUp(func() *xsd.Value { return &results[i] }, fed)
		needs = max(needs, modelOf(r).Needs())
	}
	ready := s.watch(b.Pos, fmt.Sprintf("MODEL has emitted nothing, since no partition has had the %d values that its models need", needs),
		"give the models fewer rows to look back on, or partition by less")
	// Every row that is left out is part of the warm-up.
	ready.warmups, ready.patience = []*warmup{{func() *xsd.Value { return &xsd.Value{} }, &watch{}}}, int64(needs)*patience
	m.Ready = ready.note
	if needs == 1 { // the warning about a model without values says it better
		m.Ready = func(bool) {}
	}
	m.Finish = s.summary(sparql.Summary{Columns: b.Columns}, base).extend
	s.connect(s.in.with(b.Columns), temporal.NewModels(s.Box, m))
}

func modelOf(r sparql.Recall) temporal.Model {
	switch r.Name {
	case "EWMA":
		return temporal.EWMA(r.Numbers[0])
	case "ZSCORE":
		return temporal.ZScore(r.Rows)
	case "FORECAST":
		return temporal.Forecast(r.Rows, r.Ahead)
	case "HOLT_WINTERS":
		return temporal.HoltWinters(r.Numbers[0], r.Numbers[1], r.Numbers[2], r.Rows)
	default:
		return temporal.CUSUM(r.Rows, r.Numbers[0])
	}
}
