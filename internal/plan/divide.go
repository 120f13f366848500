package plan

import (
	"math"
	"slices"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/aggregate"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/partition"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Division is a plan in two stages. The cuts run on each partition of the streams, and Last reads no window.
type Division struct {
	Cuts []Cut
	Last *Top
}

// A Cut is a node whose solutions each partition sends to the last stage.
type Cut struct {
	Kind    CutKind
	Node    Node
	Columns []string
}

// A CutKind says how a partition has reduced what it sends.
type CutKind uint8

// The kinds of cut.
const (
	AllRows CutKind = iota
	DistinctRows
	TopRows
	Partials // Node is a [*Group], and has no Columns
)

// A site is where a node's solutions are found.
type site uint8

const (
	everywhere site = iota // it reads no window, so each stage can have them all
	apart                  // each partition has some
	last                   // only the last stage has them
)

// A placed node has its site and, if that is apart, its anchors. An inner join whose factors have none
// in common has a list for each, and is right only if a later join links them. stray is the first such.
type placed struct {
	Node
	site    site
	anchors []anchors
	stray   Node
}

type divider struct {
	Query
	schemes []partition.Scheme
	cuts    []Cut
	reason  *diag.Error
}

// Divide returns the plan of a query whose windows are on partitioned streams, or why there
// is none. The query has passed [Query.Check], and schemes has one for each window.
func Divide(q Query, schemes []partition.Scheme) (*Division, *diag.Error) {
	d, root := &divider{Query: q, schemes: schemes}, Build(q)
	if q.Form == sparql.Ask && root.Limit < 0 && root.Offset == 0 { // only the number of solutions counts
		if in := d.whole(root.In); in.site == apart {
			root.In = d.cut(AllRows, in.Node, nil)
		} else {
			root.In = in.Node
		}
	} else {
		d.top(root)
	}
	if len(d.cuts) == 0 {
		d.refuse(q.Pos, "the query matches nothing in a window", "put the patterns about the stream inside WINDOW")
	}
	if d.reason != nil {
		return nil, d.reason
	}
	return &Division{d.cuts, root}, nil
}

func (d *divider) refuse(pos diag.Pos, cause, remedy string) {
	if d.reason == nil {
		d.reason = &diag.Error{File: d.File, Pos: pos, Cause: cause, Remedy: remedy}
	}
}

// position returns the place of a node's first pattern in a window.
func (d *divider) position(node Node) diag.Pos {
	var found []diag.Pos
	Walk(node, func(node Node) {
		if scan, ok := node.(*Scan); ok && scan.Source > 0 {
			found = append(found, scan.Pattern.Pos)
		}
	})
	return append(found, d.Pos)[0]
}

func (d *divider) refuseJoin(right Node) {
	remedy := "join on one subject or on the object of the key's predicate, or put patterns that one element matches inside one GRAPH ?g { }"
	if !slices.ContainsFunc(d.schemes, func(s partition.Scheme) bool { return s.By != partition.ByGraph }) {
		remedy = "join on one subject or inside one GRAPH ?g { }, or partition the stream by the predicate whose object is joined on"
	}
	d.refuse(d.position(right), "this pattern is joined with solutions that may lie in another partition", remedy)
}

func (d *divider) cut(kind CutKind, node Node, columns []string) Node {
	d.cuts = append(d.cuts, Cut{kind, node, columns})
	return &Gathered{projected(node, columns), len(d.cuts) - 1}
}

// gather returns the node as the last stage has it.
func (d *divider) gather(p placed, columns []string) Node {
	if p.site == apart {
		return d.cut(AllRows, p.Node, columns)
	}
	return p.Node
}

func anchored(node Node, as anchors) placed {
	return placed{Node: node, site: apart, anchors: []anchors{as}}
}

// above returns the place of a node that deals with each solution of p alone.
func (p placed) above(node Node) placed {
	p.Node = node
	return p
}

// whole places a node whose solutions must be complete.
func (d *divider) whole(node Node) placed {
	p := d.place(node)
	if len(p.anchors) > 1 {
		d.refuseJoin(p.stray)
		p.anchors = p.anchors[:1]
	}
	return p
}

// place finds the site of a node, and makes the cuts below it.
func (d *divider) place(node Node) placed {
	switch n := node.(type) {
	case *Scan:
		return d.leaf(n, n.Source, n.Graph, n.Pattern.Triple)
	case *Names:
		return d.leaf(n, n.Source, n.Graph, bgp.Triple{})
	case *Star:
		star := d.place(n.Arms[0])
		for _, arm := range n.Arms[1:] {
			star.anchors = link(star.anchors, d.place(arm).anchors)
		}
		return star.above(n)
	case *Filter:
		in := d.place(n.In)
		n.In = in.Node
		return in.above(n)
	case *Extend:
		in := d.place(n.In)
		n.In = in.Node
		for i, as := range in.anchors {
			in.anchors[i] = as.extended(n)
		}
		return in.above(n)
	case *Project:
		in := d.whole(n.In)
		if n.In = in.Node; in.site == apart {
			return anchored(n, in.anchors[0].among(n.Vars))
		}
		return in.above(n)
	case *Join:
		if n.Kind == Inner {
			return d.inner(n)
		}
		return d.outer(&n.Left, &n.Right).above(n)
	case *Union:
		return d.union(n)
	case *Distinct:
		return d.distinct(n)
	case *Group:
		return d.group(n)
	case *Top:
		return d.top(n)
	case *Recompute:
		return d.recompute(n)
	default:
		return placed{Node: node}
	}
}

func (d *divider) leaf(node Node, source int, graph bgp.Node, pattern bgp.Triple) placed {
	if source == 0 {
		return placed{Node: node}
	}
	return anchored(node, anchorsIn(d.Windows[source-1], d.schemes[source-1], graph, pattern))
}

// link puts together the lists that have an anchor in common.
func link(lists, more []anchors) []anchors {
	for _, as := range more {
		linked := as
		lists = slices.DeleteFunc(lists, func(other anchors) bool {
			meets := len(other.common(as)) > 0
			if meets {
				linked = linked.plus(other)
			}
			return meets
		})
		lists = append(lists, linked)
	}
	return lists
}

// mixes refuses to join what the partitions have with what only the last stage has.
func (d *divider) mixes(left, right placed) {
	if left.site == last {
		left, right = right, left
	}
	if left.site == apart && right.site == last {
		d.refuse(d.position(left.Node), "this pattern is joined with an aggregate, DISTINCT, LIMIT or random value that takes in all partitions",
			"group the subquery by the key, or compute it in a query of its own")
	}
}

func (d *divider) inner(n *Join) placed {
	left, right := d.place(n.Left), d.place(n.Right)
	d.mixes(left, right)
	n.Left, n.Right = left.Node, right.Node
	p := placed{Node: n, site: max(left.site, right.site), stray: n.Right}
	if len(left.anchors) > 1 {
		p.stray = left.stray
	} else if len(right.anchors) > 1 {
		p.stray = right.stray
	}
	if p.site == apart {
		p.anchors = link(left.anchors, right.anchors)
	}
	return p
}

// outer places a join that judges each left solution by all its matches.
func (d *divider) outer(leftNode, rightNode *Node) placed {
	left, right := d.whole(*leftNode), d.whole(*rightNode)
	d.mixes(left, right)
	switch {
	case left.site == last || right.site == last:
		left = placed{Node: left.Node, site: last}
	case right.site == everywhere:
	case left.site == everywhere:
		keys := Both(right.anchors[0].keys(), left.Columns().Certain)
		if len(keys) == 0 {
			d.refuse(d.position(right.Node), "the matches of this pattern for one solution outside the window may lie in several partitions",
				"bind the key outside the window too, or partition the stream by the predicate whose object the two sides share")
			break
		}
		left = anchored(&Own{*left.Columns(), left.Node, keys[0]}, anchors{{node: bgp.Var(keys[0])}})
	case len(left.anchors[0].common(right.anchors[0])) == 0:
		d.refuseJoin(right.Node)
	}
	*leftNode, *rightNode = left.Node, right.Node
	return left
}

func (d *divider) union(n *Union) placed {
	left, right := d.whole(n.Left), d.whole(n.Right)
	if site := max(left.site, right.site); site != apart {
		n.Left, n.Right = d.gather(left, left.Columns().Vars), d.gather(right, right.Columns().Vars)
		return placed{Node: n, site: site}
	}
	for _, side := range []*placed{&left, &right} {
		if side.site == everywhere {
			*side = anchored(&Own{Schema: *side.Columns(), In: side.Node}, nil)
		}
	}
	n.Left, n.Right = left.Node, right.Node
	return anchored(n, left.anchors[0].common(right.anchors[0]))
}

func (d *divider) distinct(n *Distinct) placed {
	in := d.whole(n.In)
	if n.In = in.Node; in.site != apart || isLeaf(n.In) || in.anchors[0].confine(n.Vars) {
		return in.above(n)
	}
	return placed{Node: newDistinct(d.cut(DistinctRows, n, n.Vars)), site: last}
}

func (d *divider) group(n *Group) placed {
	in := d.whole(n.In)
	if n.In = in.Node; in.site != apart {
		return in.above(n)
	}
	as := in.anchors[0]
	if len(n.Keys) > 0 && as.confine(n.Keys) {
		return anchored(n, as.among(n.Keys))
	}
	if slices.ContainsFunc(n.Aggregates, func(a sparql.Aggregate) bool { return !aggregate.Merges(a, as.confine(ExprVars(a.Arg))) }) {
		n.In = d.gather(in, n.Reads())
		return placed{Node: n, site: last}
	}
	d.cuts = append(d.cuts, Cut{Kind: Partials, Node: n})
	return placed{Node: &Merged{n.Schema, n, len(d.cuts) - 1}, site: last}
}

func (d *divider) top(n *Top) placed {
	in, columns := d.whole(n.In), n.Reads()
	schema := projected(in.Node, columns)
	switch {
	case in.site != apart:
		n.In = in.Node
		return in.above(n)
	case n.Distinct && (n.Limit < 0 || len(columns) > len(n.Vars)):
		n.In = d.cut(DistinctRows, newDistinct(&Project{schema, in.Node}), columns)
	case n.Limit < 0 || n.Offset > math.MaxInt64-n.Limit:
		n.In = d.gather(in, columns)
	default:
		n.In = d.cut(TopRows, &Top{Schema: schema, In: in.Node, Keys: n.Keys, Distinct: n.Distinct, Limit: n.Offset + n.Limit}, columns)
	}
	return placed{Node: n, site: last}
}

// recompute relies on a subtree with one input dealing with each solution alone, and on one with two being an OPTIONAL.
func (d *divider) recompute(n *Recompute) placed {
	switch chancy := d.Chancy(n.Op); {
	case slices.ContainsFunc(d.Reads(n.Op)[1:], func(r Reads) bool { return r.Any() }):
		return d.recomputeInWindow(n, chancy)
	case chancy:
		for i, input := range n.Inputs {
			n.Inputs[i].Node = d.gather(d.whole(input.Node), input.Table.Vars)
		}
		return placed{Node: n, site: last}
	case len(n.Inputs) == 0:
		return placed{Node: n}
	case len(n.Inputs) == 1:
		in := d.place(n.Inputs[0].Node)
		n.Inputs[0].Node = in.Node
		return in.above(n)
	default:
		return d.outer(&n.Inputs[0].Node, &n.Inputs[1].Node).above(n)
	}
}

// recomputeInWindow accepts only what stays inside one GRAPH.
func (d *divider) recomputeInWindow(n *Recompute, chancy bool) placed {
	var scopes []sparql.Op
	walkOps(n.Op, func(op sparql.Op) {
		switch op.(type) {
		case *sparql.InWindow, *sparql.Graph:
			scopes = append(scopes, op)
		}
	})
	if window, ok := n.Op.(*sparql.InWindow); ok && len(scopes) == 2 && !chancy {
		if graph, ok := window.In.(*sparql.Graph); ok {
			p := d.leaf(n, d.Sources(window.Name)[0], graph.Name, bgp.Triple{})
			if !slices.ContainsFunc(n.Inputs, func(input Input) bool {
				in := d.whole(input.Node)
				return in.site != apart || len(in.anchors[0].common(p.anchors[0])) == 0
			}) {
				return p
			}
		}
	}
	pos := d.Pos
	if uses := slices.DeleteFunc(d.Uses(n.Op), func(u Use) bool { return u.Source == 0 }); len(uses) > 0 {
		pos = uses[0].Pos
	}
	remedy := "if one element has all that it needs, put it inside GRAPH ?g { }"
	if chancy {
		remedy = "compute RAND, UUID, STRUUID and BNODE outside it"
	}
	d.refuse(pos, "this pattern is evaluated over the whole window, since "+n.Reason, remedy)
	return anchored(n, nil)
}
