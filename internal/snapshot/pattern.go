package snapshot

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
)

// An extender appends to rows the join of r with a pattern.
type extender func(s scope, r row, rows []row) []row

// extender returns nil if op is not a pattern that can be searched from a given solution.
func (e *Evaluator) extender(op sparql.Op) extender {
	switch op := op.(type) {
	case *sparql.BGP:
		return e.basic(op)
	case *sparql.PathPattern:
		return e.pathPattern(op)
	default:
		return nil
	}
}

func (e *Evaluator) basic(op *sparql.BGP) extender {
	patterns := make([]store.Pattern, len(op.Triples))
	for i, t := range op.Triples {
		for position, node := range t.Nodes() {
			s := e.slot(node)
			patterns[i].Terms[position], patterns[i].Columns[position] = s.id, s.column
		}
	}
	return func(s scope, r row, rows []row) []row {
		r = slices.Clone(r)
		e.meter.Match(s.graph, patterns, r, func() bool {
			e.made(r)
			rows = append(rows, slices.Clone(r))
			return true
		})
		return rows
	}
}

func (e *Evaluator) graph(op *sparql.Graph) solver {
	name, in := e.slot(op.Name), e.compile(op.In)
	return func(s scope) []row {
		var rows []row
		match := func(id store.ID, graph *store.Graph) {
			for _, r := range in(scope{s.dataset, graph, s.fixed}) {
				rows = name.bind(rows, r, id)
			}
		}
		if id := name.in(s.fixed); id == 0 {
			var names []store.ID
			for id := range s.dataset.Named() {
				names = append(names, id)
			}
			if e.mints {
				slices.SortFunc(names, e.dict.Compare)
			}
			for _, id := range names {
				match(id, s.dataset.Graph(id))
			}
		} else if graph := s.dataset.Graph(id); graph != nil {
			match(id, graph)
		}
		return rows
	}
}

func (e *Evaluator) window(op *sparql.InWindow) solver {
	name, in, sources := e.slot(op.Name), e.compile(op.In), e.query.Sources(op.Name)
	ids := make([]store.ID, len(sources))
	for i, source := range sources {
		ids[i] = e.dict.Constant(term.Encode(e.query.WindowName(source)))
	}
	return func(s scope) []row {
		var rows []row
		for i, source := range sources {
			dataset := e.sources[source]
			for _, r := range in(scope{dataset, dataset.Default, s.fixed}) {
				rows = name.bind(rows, r, ids[i])
			}
		}
		return rows
	}
}

func (e *Evaluator) values(op *sparql.Values) solver {
	columns, table := e.columnsOf(op.Vars), e.tables[op]
	if table == nil {
		table = e.dict.Table(len(op.Vars), op.Rows)
	}
	return func(s scope) []row {
		var rows []row
		wide := make(row, len(s.fixed))
		for cells, count := range table.All() {
			for i, column := range columns {
				wide[column] = cells[i]
			}
			if r := merge(s.fixed, wide); r != nil {
				e.meter.Reserve(count, 48)
				e.meter.Scratch += 48 * count
				rows = append(rows, slices.Repeat([]row{r}, int(count))...)
			}
		}
		return rows
	}
}
