package plan

import (
	"slices"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// joins is an inner join whose order is still open, with plain conditions on its result.
type joins struct {
	factors    []factor
	conditions []sparql.Expr
}

// A factor is one operand of a join, with what the choice of order goes by.
type factor struct {
	node     Node
	source   int
	subjects []string            // the variables that are subjects of its triple patterns
	narrow   int                 // a guess at how selective it is: more is fewer solutions
	path     *sparql.PathPattern // if it is a repeated path between two variables
}

// mixed is the source of a factor that reads several.
const mixed = -1

// Guesses at selectivity. Nearly every subject in a stream has its type, so that narrows least.
const (
	byType = iota - 1
	_
	byObject
	byFilter
)

func (j *joins) add(node Node, s scope) {
	f := factor{node: node, source: s.source}
	if scan := scanOf(node); scan != nil {
		f.subjects = varsOf(scan.Pattern.Subject)
		if pattern := scan.Pattern; !pattern.Object.IsVar() {
			f.narrow = byObject
			if pattern.Predicate.Term == term.Type.Term() {
				f.narrow = byType
			}
		}
	}
	j.factors = append(j.factors, f)
}

// addNames makes a join inside GRAPH hold for each graph, if it reads none.
func (j *joins) addNames(s scope) {
	if s.named() {
		j.add(names(s), s)
	}
}

func scanOf(node Node) *Scan {
	if d, ok := node.(*Distinct); ok {
		scan, _ := d.In.(*Scan)
		return scan
	}
	return nil
}

// order builds the join. A stream has no statistics, so it goes by shape: it
// joins the patterns about one subject first, narrowest first, then follows
// links from object to subject, and forms a cross product only when nothing else is left.
func (p *planner) order(j *joins) Node {
	if len(j.factors) == 0 {
		j.add(newValues(nil, [][]rdf.Term{{}}), scope{})
	}
	j.applyConditions()
	slices.SortStableFunc(j.factors, func(a, b factor) int { return b.narrow - a.narrow })
	j.gatherStars()
	j.applyConditions()
	for len(j.factors) > 1 {
		a, b := j.bestPair()
		j.factors[a] = p.merge(j.factors[a], j.factors[b])
		j.factors = slices.Delete(j.factors, b, b+1)
		j.applyConditions()
	}
	return j.factors[0].node
}

// applyConditions moves each condition into the factors that decide it.
func (j *joins) applyConditions() {
	j.conditions = slices.DeleteFunc(j.conditions, func(c sparql.Expr) bool {
		var bound []string // of the condition's variables, those that a factor may bind
		vars := ExprVars(c)
		for _, f := range j.factors {
			bound = With(bound, both(vars, f.node.Columns().Vars)...)
		}
		for i := range j.factors {
			if f := &j.factors[i]; len(j.factors) == 1 || f.path == nil && decides(f.node, vars, bound) {
				f.node, f.narrow = push(f.node, c), byFilter
				return true
			}
		}
		return false
	})
}

func (j *joins) bestPair() (int, int) {
	bestA, bestB, best := 0, 1, -1
	for a, left := range j.factors {
		for b := a + 1; b < len(j.factors); b++ {
			if score := j.affinity(left, j.factors[b]); score > best {
				bestA, bestB, best = a, b, score
			}
			if best == star {
				return bestA, bestB
			}
		}
	}
	return bestA, bestB
}

// The scores of a pair of factors.
const (
	compared   = 1 + iota // only a condition relates them
	sharing               // they share a variable that may be unbound
	keyed                 // they share a variable
	_                     // and a source
	linked                // the variable is a subject in one
	_                     // and they share a source
	star                  // it is a subject in both, of one source
	sameSource = 1
)

func (j *joins) affinity(a, b factor) int {
	left, right := a.node.Columns(), b.node.Columns()
	shared := func(vars, others []string) bool {
		return slices.ContainsFunc(vars, func(name string) bool { return slices.Contains(others, name) })
	}
	bonus := 0
	if a.source == b.source {
		bonus = sameSource
	}
	switch {
	case bonus > 0 && shared(a.subjects, b.subjects):
		return star
	case shared(a.subjects, right.Certain) || shared(b.subjects, left.Certain):
		return linked + bonus
	case shared(left.Certain, right.Certain):
		return keyed + bonus
	case shared(left.Vars, right.Vars):
		return sharing
	case slices.ContainsFunc(j.conditions, func(c sparql.Expr) bool {
		vars := ExprVars(c)
		return shared(vars, left.Vars) && shared(vars, right.Vars)
	}):
		return compared
	default:
		return 0
	}
}

func (p *planner) merge(a, b factor) factor {
	if a.path != nil {
		a, b = b, a
	}
	merged := factor{source: a.source, subjects: With(a.subjects, b.subjects...), narrow: max(a.narrow, b.narrow)}
	join := newJoin(Inner, a.node, b.node)
	keys, _ := join.Keys()
	switch {
	case a.source != b.source:
		merged.node, merged.source = join, mixed
	case b.path != nil && len(keys) > 0:
		merged.node = p.follow(a, b)
	default:
		merged.node = join
	}
	return merged
}
