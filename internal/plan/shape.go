package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/bgp"
)

// A Shape is a join of stars in windows, without the conditions, constant objects
// and names of variables in which queries about the same data tend to differ.
type Shape struct {
	// Key is equal for equal shapes.
	Key string
	// Node is the join. Its variables stand for those of Vars, where "" is a constant object.
	Node Node
	Vars []string
	// Arms holds the original of each of Node's arms, in the order of its stars from left to right and of [SortedArms].
	Arms []ShapedArm
}

// A ShapedArm is an arm, with the positions of its subject and object among its shape's variables.
type ShapedArm struct {
	Arm
	Subject, Object int
}

// ShapeOf returns the shape of a node, if it has one.
func ShapeOf(node Node) (*Shape, bool) {
	s := &Shape{}
	var key strings.Builder
	s.Node = s.generalize(node, &key)
	s.Key = key.String()
	return s, s.Node != nil
}

// Columns returns the names that Node gives to Vars.
func (s *Shape) Columns() []string {
	names := make([]string, len(s.Vars))
	for i := range names {
		names[i] = numbered(i).Var
	}
	return names
}

func numbered(i int) bgp.Node { return bgp.Var(fmt.Sprint(i)) }

func (s *Shape) generalize(node Node, key *strings.Builder) Node {
	join, ok := node.(*Join)
	if !ok {
		return s.generalizeStar(SortedArms(node), key)
	}
	if join.Kind != Inner {
		return nil
	}
	key.WriteString("(")
	defer key.WriteString(")")
	if left := s.generalize(join.Left, key); left != nil {
		if right := s.generalize(join.Right, key); right != nil {
			return newJoin(Inner, left, right)
		}
	}
	return nil
}

func (s *Shape) generalizeStar(arms []Arm, key *strings.Builder) Node {
	if len(arms) == 0 || arms[0].Source == 0 {
		return nil
	}
	star := &Star{}
	for _, arm := range arms {
		shaped, general := ShapedArm{arm, s.position(arm.Pattern.Subject), s.position(arm.Pattern.Object)}, arm.Pattern
		general.Subject, general.Object = numbered(shaped.Subject), numbered(shaped.Object)
		fmt.Fprintf(key, "%d %d %q %d,", arm.Source, shaped.Subject, general.Predicate.Term.Value(), shaped.Object)
		s.Arms, star.Arms = append(s.Arms, shaped), append(star.Arms, scan(general, scope{source: arm.Source}))
		star.Schema = certainly(With(star.Vars, general.Subject.Var, general.Object.Var)...)
	}
	key.WriteString(";")
	return star
}

func (s *Shape) position(node bgp.Node) int {
	if at := slices.Index(s.Vars, node.Var); at >= 0 && node.IsVar() {
		return at
	}
	s.Vars = append(s.Vars, node.Var)
	return len(s.Vars) - 1
}
