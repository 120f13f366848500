package plan

import (
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/sparql"
)

// An anchor is a variable that is always bound, or a term, that decides in which partition a solution is found.
// Solutions with an anchor in common can match only within a partition. docs/partitions.md has the promise behind that.
type anchor struct {
	node bgp.Node
	// stream is empty if the node is the key. Otherwise it is a subject in that stream.
	stream string
	// loose is set for a subject where the key is an element's name. Only joins rely on it.
	loose bool
}

type anchors []anchor

// anchorsIn returns those of a pattern in a window. Inside GRAPH they need not rely on subjects, and do not.
func anchorsIn(w *sparql.Window, scheme partition.Scheme, graph bgp.Node, pattern bgp.Triple) anchors {
	byGraph, named := scheme.By == partition.ByGraph, graph != bgp.Node{}
	as := anchors{{pattern.Subject, w.Stream, byGraph}}
	if named {
		as[0].node = graph // the subject of the element's timestamp
	}
	if named && byGraph {
		as = append(as, anchor{node: graph})
	}
	if key := scheme.Predicate(); key != "" && !pattern.Predicate.IsVar() && pattern.Predicate.Term.Value() == key {
		as = append(as, anchor{node: pattern.Object})
	}
	return as
}

func (as anchors) where(keep func(anchor) bool) anchors {
	return slices.DeleteFunc(slices.Clone(as), func(a anchor) bool { return !keep(a) })
}

func (as anchors) common(others anchors) anchors {
	return as.where(func(a anchor) bool { return slices.Contains(others, a) })
}

func (as anchors) plus(others anchors) anchors {
	return slices.Concat(as, others.where(func(a anchor) bool { return !slices.Contains(as, a) }))
}

// among returns those that are left if only some variables are.
func (as anchors) among(vars []string) anchors {
	return as.where(func(a anchor) bool { return !a.node.IsVar() || slices.Contains(vars, a.node.Var) })
}

// confine reports whether the solutions that agree on some variables all lie in one partition.
func (as anchors) confine(vars []string) bool {
	return slices.ContainsFunc(as.among(vars), func(a anchor) bool { return !a.loose })
}

// extended adds the variable that n binds, if it only copies an anchor.
func (as anchors) extended(n *Extend) anchors {
	v, ok := n.Expr.(*sparql.Variable)
	if !ok {
		return as
	}
	copies := as.where(func(a anchor) bool { return a.node == bgp.Var(v.Name) })
	for i := range copies {
		copies[i].node = bgp.Var(n.Var)
	}
	return as.plus(copies)
}

// keys returns the variables that hold the key.
func (as anchors) keys() (vars []string) {
	for _, a := range as {
		if a.stream == "" && a.node.IsVar() {
			vars = With(vars, a.node.Var)
		}
	}
	return vars
}

// ElementKeys returns the variables that hold an element's key in each solution of a query over that element alone.
func ElementKeys(q Query, scheme partition.Scheme) []string {
	var find func(node Node) anchors
	find = func(node Node) anchors {
		var as anchors
		switch n := node.(type) {
		case *Scan:
			as = anchorsIn(q.Windows[0], scheme, n.Graph, n.Pattern.Triple)
		case *Join:
			if as = find(n.Left); n.Kind == Inner {
				as = as.plus(find(n.Right))
			}
		case *Union:
			as = find(n.Left).common(find(n.Right))
		case *Extend:
			as = find(n.In).extended(n)
		case *Star:
			for _, arm := range n.Arms {
				as = as.plus(find(arm))
			}
		default:
			if in := Inputs(node); len(in) > 0 {
				as = find(in[0])
			}
		}
		return as.among(node.Columns().Vars)
	}
	return find(Build(q)).keys()
}
