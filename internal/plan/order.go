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
	waiting := apply(j.pending(), j.factors)
	slices.SortStableFunc(j.factors, func(a, b factor) int { return b.narrow - a.narrow })
	j.gatherStars()
	waiting = apply(waiting, j.factors)
	factors := j.factors
	if len(factors) > lookout {
		factors = connectedOrder(factors)
	}
	for len(factors) > 1 {
		a, b := bestPair(factors[:min(len(factors), lookout)], waiting)
		factors[a] = p.merge(factors[a], factors[b])
		factors = slices.Delete(factors, b, b+1)
		waiting = apply(waiting, factors[a:a+1])
	}
	node := factors[0].node
	for _, c := range waiting {
		node = push(node, c.Expr)
	}
	return node
}

// lookout is among how many factors, and conditions, the best pair is sought, which keeps a big join from taking cubic time.
const lookout = 32

// connectedOrder puts each factor after one that it shares a variable with, if there is any such order.
func connectedOrder(factors []factor) []factor {
	binders := map[string][]int{}
	for i, f := range factors {
		for _, name := range f.node.Columns().Vars {
			binders[name] = append(binders[name], i)
		}
	}
	var ordered []factor
	placed := make([]bool, len(factors))
	for first := range factors {
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			if i := queue[0]; !placed[i] {
				ordered, placed[i] = append(ordered, factors[i]), true
				for _, name := range factors[i].node.Columns().Vars {
					queue = append(queue, binders[name]...)
					delete(binders, name)
				}
			}
		}
	}
	return ordered
}

// A condition waits for a factor that always binds vars: those of its variables that the join may bind.
type condition struct {
	sparql.Expr
	vars []string
}

func (j *joins) pending() []condition {
	var bound []string
	for _, f := range j.factors {
		bound = append(bound, f.node.Columns().Vars...)
	}
	waiting := make([]condition, len(j.conditions))
	for i, c := range j.conditions {
		waiting[i] = condition{c, Both(ExprVars(c), bound)}
	}
	return waiting
}

// apply moves each condition into the first of the factors that decides it, and returns the others.
func apply(waiting []condition, factors []factor) []condition {
	return slices.DeleteFunc(waiting, func(c condition) bool {
		for i := range factors {
			if f := &factors[i]; f.path == nil && within(c.vars, f.node.Columns().Certain) {
				f.node, f.narrow = push(f.node, c.Expr), byFilter
				return true
			}
		}
		return false
	})
}

func bestPair(factors []factor, waiting []condition) (int, int) {
	bestA, bestB, best := 0, 1, 0
	for a, left := range factors {
		for b := a + 1; b < len(factors); b++ {
			if score := affinity(left, factors[b]); score > best {
				bestA, bestB, best = a, b, score
			}
			if best == star {
				return bestA, bestB
			}
		}
	}
	// Of the cross products, one that a condition then narrows is the best.
	for i := 0; best == 0 && i < min(len(waiting), lookout); i++ {
		related := func(f factor) bool { return overlap(waiting[i].vars, f.node.Columns().Vars) }
		if a := slices.IndexFunc(factors, related); a >= 0 {
			if b := slices.IndexFunc(factors[a+1:], related); b >= 0 {
				return a, a + 1 + b
			}
		}
	}
	return bestA, bestB
}

// The scores of a pair of factors.
const (
	sharing    = 1 + iota // they share a variable that may be unbound
	keyed                 // they share a variable
	_                     // and a source
	linked                // the variable is a subject in one
	_                     // and they share a source
	star                  // it is a subject in both, of one source
	sameSource = 1
)

func affinity(a, b factor) int {
	left, right := a.node.Columns(), b.node.Columns()
	if !overlap(left.Vars, right.Vars) {
		return 0
	}
	bonus := 0
	if a.source == b.source {
		bonus = sameSource
	}
	switch {
	case bonus > 0 && overlap(a.subjects, b.subjects):
		return star
	case overlap(a.subjects, right.Certain) || overlap(b.subjects, left.Certain):
		return linked + bonus
	case overlap(left.Certain, right.Certain):
		return keyed + bonus
	default:
		return sharing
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
