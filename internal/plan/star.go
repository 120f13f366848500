package plan

import (
	"cmp"
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/rdf"
)

// Star joins patterns about one subject, which share no other variable, in one
// step. Each of Arms is a node for which [ArmOf] reports true.
type Star struct {
	Schema
	Arms []Node
}

// An Arm is a scan of the default graph for a variable subject and a given
// predicate, with the conditions on its own variables.
type Arm struct {
	*Scan
	Conditions []sparql.Expr
}

// ArmOf takes a node apart, if it is a Distinct over an arm.
func ArmOf(node Node) (Arm, bool) {
	distinct, ok := node.(*Distinct)
	if !ok {
		return Arm{}, false
	}
	var arm Arm
	in := distinct.In
	for filter, ok := in.(*Filter); ok; filter, ok = in.(*Filter) {
		in, arm.Conditions = filter.In, append(arm.Conditions, filter.Condition)
	}
	slices.Reverse(arm.Conditions)
	if arm.Scan, ok = in.(*Scan); !ok {
		return Arm{}, false
	}
	p := arm.Pattern
	return arm, arm.Graph == bgp.Node{} && p.Subject.IsVar() && !p.Predicate.IsVar() && p.Object != p.Subject
}

// SortedArms returns the arms of a star or a lone arm, in the order of their predicates, and nil for any other node.
func SortedArms(node Node) []Arm {
	nodes := []Node{node}
	if star, ok := node.(*Star); ok {
		nodes = star.Arms
	}
	var arms []Arm
	for _, n := range nodes {
		if arm, ok := ArmOf(n); ok {
			arms = append(arms, arm)
		}
	}
	slices.SortStableFunc(arms, func(a, b Arm) int {
		return cmp.Compare(a.Pattern.Predicate.Term.Value(), b.Pattern.Predicate.Term.Value())
	})
	return arms
}

// EqualsIRI returns the IRI if all that a condition asks is that a variable be it.
func EqualsIRI(condition sparql.Expr, variable string) (rdf.Term, bool) {
	if call, ok := condition.(*sparql.Call); ok && (call.Name == "=" || call.Name == "SAMETERM") {
		for i, arg := range call.Args {
			v, isVariable := arg.(*sparql.Variable)
			constant, isConstant := call.Args[1-i].(*sparql.Constant)
			if isVariable && isConstant && v.Name == variable && constant.Term.Kind() == rdf.KindIRI {
				return constant.Term, true
			}
		}
	}
	return rdf.Term{}, false
}

// maxArms bounds a star, which keeps room for all its arms with each subject.
const maxArms = 16

// gatherStars replaces the factors that are arms about one subject by their star.
func (j *joins) gatherStars() {
	type hub struct {
		source  int
		subject string
	}
	open := map[hub]int{} // the factor that takes further arms
	var factors []factor
	for _, f := range j.factors {
		arm, ok := ArmOf(f.node)
		if !ok {
			factors = append(factors, f)
			continue
		}
		key := hub{arm.Source, arm.Pattern.Subject.Var}
		if at, found := open[key]; !found || !factors[at].addArm(f.node, arm.Pattern.Object.Var) {
			open[key], factors = len(factors), append(factors, f)
		}
	}
	j.factors = factors
}

func (f *factor) addArm(arm Node, object string) bool {
	arms := []Node{f.node}
	if star, ok := f.node.(*Star); ok {
		arms = star.Arms
	}
	vars := f.node.Columns().Vars
	if len(arms) == maxArms || slices.Contains(vars, object) {
		return false
	}
	f.node = &Star{certainly(With(vars, arm.Columns().Vars...)...), append(arms, arm)}
	return true
}

// pushIntoArm returns the star with a condition in one of its arms, or nil if none has all the variables.
func (s *Star) pushIntoArm(condition sparql.Expr) Node {
	at := slices.IndexFunc(s.Arms, func(arm Node) bool { return decides(arm, ExprVars(condition), s.Vars) })
	if at < 0 {
		return nil
	}
	arms := slices.Clone(s.Arms)
	arms[at] = push(arms[at], condition)
	return &Star{s.Schema, arms}
}
