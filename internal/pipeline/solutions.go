package pipeline

import (
	"slices"

	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/snapshot"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/xsd"
)

// solutions finds those of a pattern that may agree with a row, and never evaluates the whole pattern
// for each. Where it can, it searches the data from the row's values. Else it keeps all solutions in a table.
type solutions struct {
	dict      *store.Dict
	context   *expr.Context
	evaluator *snapshot.Evaluator

	// seed holds the row from which the search starts, and seeded its columns among those of the
	// solutions. The search is narrow only if one of the anchors, which are columns too, has a value.
	seed            *store.Bag
	seeded, anchors []int
	scratch         []store.ID

	table   [][]store.ID         // whose terms are held
	indexes []map[store.ID][]int // of the table by each column, or nil; made when first needed
	current bool
	// timed is set if the pattern has NOW(), so that the table is good only for the time now.
	timed bool
	now   xsd.Value
	// chancy is set if the pattern calls a function that goes by chance, so that no two tables are alike.
	chancy bool
}

func newSolutions(q plan.Query, pattern sparql.Op, context *expr.Context) (s *solutions, err error) {
	isNow := func(function string) bool { return function == "NOW" }
	s = &solutions{dict: context.Dict, context: context, timed: plan.Calls(pattern, isNow), chancy: plan.Calls(pattern, plan.ByChance)}
	seed := &sparql.Values{}
	if searched, first, _ := withSeed(pattern, seed); searched != nil {
		pattern, seed.Vars = searched, plan.Both(seed.Vars, q.Vars)
		for _, name := range seed.Vars {
			if s.seeded = append(s.seeded, slices.Index(q.Vars, name)); slices.Contains(first, name) {
				s.anchors = append(s.anchors, slices.Index(q.Vars, name))
			}
		}
	}
	s.seed, s.scratch = store.NewBag(len(s.seeded)), make([]store.ID, len(s.seeded))
	s.evaluator, err = snapshot.New(q, pattern, q.Vars, context, map[*sparql.Values]*store.Bag{seed: s.seed})
	return s, err
}

// withSeed returns op with seed joined to its first pattern, and that pattern's variables, or nil unless each later step
// searches on from a solution. The seed gets the variables that every solution binds before any step but a join has
// seen it, so that to join it first is the same as to join it last. plain is set if there has been no such step.
func withSeed(op sparql.Op, seed *sparql.Values) (searched sparql.Op, first []string, plain bool) {
	if searchable(op) {
		seed.Vars = sparql.InScope(op)
		return &sparql.Join{Left: seed, Right: op}, seed.Vars, true
	}
	inputs := sparql.Inputs(op)
	if len(inputs) == 0 || len(inputs) == 2 && !searchable(inputs[1]) {
		return nil, nil, false
	}
	in, first, plain := withSeed(inputs[0], seed)
	if in == nil {
		return nil, nil, false
	}
	switch op := op.(type) {
	case *sparql.Join:
		if plain {
			seed.Vars = union(seed.Vars, sparql.InScope(op.Right))
		}
		return &sparql.Join{At: op.At, Left: in, Right: op.Right}, first, plain
	case *sparql.LeftJoin:
		return &sparql.LeftJoin{At: op.At, Left: in, Right: op.Right, Condition: op.Condition}, first, false
	case *sparql.Filter:
		return &sparql.Filter{At: op.At, In: in, Condition: op.Condition}, first, false
	case *sparql.Extend:
		return &sparql.Extend{At: op.At, In: in, Var: op.Var, Expr: op.Expr}, first, false
	default:
		return nil, nil, false
	}
}

func searchable(op sparql.Op) bool {
	switch op.(type) {
	case *sparql.BGP, *sparql.PathPattern:
		return true
	default:
		return false
	}
}

// near calls each for at least the solutions that are compatible with given, which has their columns.
func (s *solutions) near(given []store.ID, each func(solution []store.ID)) {
	if slices.ContainsFunc(s.anchors, func(column int) bool { return given[column] != 0 }) {
		for i, column := range s.seeded {
			s.scratch[i] = given[column]
		}
		s.search(each)
		return
	}
	if !s.current || s.timed && xsd.Order(s.now, s.context.Now) != 0 {
		s.tabulate(len(given))
	}
	var same, unbound []int
	narrowed := false
	for column, id := range given {
		if id == 0 {
			continue
		}
		if index := s.index(column); !narrowed || len(index[id])+len(index[0]) < len(same)+len(unbound) {
			same, unbound, narrowed = index[id], index[0], true
		}
	}
	if !narrowed {
		for _, solution := range s.table {
			each(solution)
		}
	}
	for _, places := range [][]int{same, unbound} {
		for _, i := range places {
			each(s.table[i])
		}
	}
}

func (s *solutions) search(each func(solution []store.ID)) {
	s.seed.Clear()
	s.seed.Add(s.scratch, 1)
	s.evaluator.Evaluate(each)
}

func (s *solutions) tabulate(width int) {
	for _, solution := range s.table {
		s.dict.HoldAll(solution, -1)
	}
	s.table, s.indexes, s.current, s.now = nil, make([]map[store.ID][]int, width), true, s.context.Now
	clear(s.scratch)
	s.search(func(solution []store.ID) {
		s.dict.HoldAll(solution, 1)
		s.table = append(s.table, slices.Clone(solution))
	})
}

func (s *solutions) index(column int) map[store.ID][]int {
	if s.indexes[column] == nil {
		s.indexes[column] = map[store.ID][]int{}
		for i, solution := range s.table {
			s.indexes[column][solution[column]] = append(s.indexes[column][solution[column]], i)
		}
	}
	return s.indexes[column]
}

// Triples implements [store.Feed].
func (s *solutions) Triples(graph store.ID, triples []store.Triple, weight int64) {
	s.current = s.current && len(triples) == 0
	s.evaluator.Source(0).Triples(graph, triples, weight)
}

// Name implements [store.Feed].
func (s *solutions) Name(graph store.ID, weight int64) {
	s.current = false
	s.evaluator.Source(0).Name(graph, weight)
}
