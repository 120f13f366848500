package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/syntax/write"
	"github.com/rdfstream/rsp/internal/term"
)

// A Printer writes plans for people.
type Printer struct {
	Query    Query
	Prefixes write.Prefixes
	// Note, if set, returns a text to follow an operator's line.
	Note func(Node) string
	// hidden lists the made-up variables met so far, which are shown by number.
	hidden []string
}

// Tree returns a line for each operator, with its operands below it.
func (p *Printer) Tree(root Node) string {
	var b strings.Builder
	p.tree(&b, root, "", "")
	return b.String()
}

func (p *Printer) tree(b *strings.Builder, node Node, first, rest string) {
	note := p.note(node)
	if d, ok := node.(*Distinct); ok && isLeaf(d.In) {
		node, note = d.In, cmp.Or(note, p.note(d.In)) // that a graph is a set goes without saying
	}
	b.WriteString(first + p.line(node) + note + "\n")
	inputs := Inputs(node)
	for i, in := range inputs {
		if i < len(inputs)-1 {
			p.tree(b, in, rest+"├─ ", rest+"│  ")
		} else {
			p.tree(b, in, rest+"└─ ", rest+"   ")
		}
	}
}

func (p *Printer) note(node Node) string {
	if p.Note == nil {
		return ""
	}
	return p.Note(node)
}

func isLeaf(node Node) bool {
	switch n := node.(type) {
	case *Filter:
		return isLeaf(n.In)
	case *Scan, *Names:
		return true
	default:
		return false
	}
}

func (p *Printer) line(node Node) string {
	switch n := node.(type) {
	case *Scan:
		return "scan " + p.Pattern(n.Pattern.Triple) + p.place(n.Source, n.Graph)
	case *Names:
		return "each graph" + p.place(n.Source, n.Graph)
	case *Values:
		return fmt.Sprintf("values (%s), rows: %d", p.vars(n.Vars), len(n.Rows))
	case *Join:
		return p.join(n)
	case *Filter:
		return "filter " + p.expr(n.Condition)
	case *Extend:
		return "bind " + p.vars([]string{n.Var}) + " = " + p.expr(n.Expr)
	case *Star:
		return "star on " + p.vars(n.Vars[:1])
	case *Union:
		return "union"
	case *Project:
		return "project " + p.vars(n.Vars)
	case *Distinct:
		return "distinct"
	case *Group:
		return p.group(n)
	case *Top:
		return p.top(n)
	case *Own:
		if n.Var == "" {
			return "in the first partition only"
		}
		return "in the partition of " + p.vars([]string{n.Var}) + " only"
	case *Gathered:
		return "from the partitions: " + cmp.Or(p.vars(n.Vars), "no variables")
	case *Merged:
		return "merge from the partitions: " + p.group(n.Group)
	default:
		return p.recompute(node.(*Recompute))
	}
}

// Source returns the name of a source.
func (p *Printer) Source(source int) string {
	switch {
	case source > 0 && sparql.Hidden(p.Query.Windows[source-1].Name):
		return fmt.Sprintf("window %d", source)
	case source > 0:
		return "window " + p.Prefixes.IRI(p.Query.Windows[source-1].Name)
	case slices.ContainsFunc(p.Query.Windows, func(w *sparql.Window) bool { return w.Default }):
		return "the streams and the static data"
	default:
		return "the static data"
	}
}

func (p *Printer) place(source int, graph bgp.Node) string {
	if graph == (bgp.Node{}) {
		return " in " + p.Source(source)
	}
	return " in graph " + p.node(graph) + " of " + p.Source(source)
}

// Pattern writes a triple pattern.
func (p *Printer) Pattern(t bgp.Triple) string {
	return p.node(t.Subject) + " " + p.node(t.Predicate) + " " + p.node(t.Object)
}

func (p *Printer) node(n bgp.Node) string {
	if n.IsVar() {
		return "?" + p.name(n.Var)
	}
	return p.Prefixes.Term(term.Encode(n.Term))
}

func (p *Printer) name(variable string) string {
	if !sparql.Hidden(variable) {
		return variable
	}
	p.hidden = With(p.hidden, variable)
	return fmt.Sprintf("_%d", slices.Index(p.hidden, variable)+1)
}

func (p *Printer) vars(names []string) string {
	var parts []string
	for _, name := range names {
		parts = append(parts, "?"+p.name(name))
	}
	return strings.Join(parts, " ")
}

func (p *Printer) expr(e sparql.Expr) string { return sparql.FormatExpr(p.renamed(e), p.Prefixes.IRI) }

func (p *Printer) renamed(e sparql.Expr) sparql.Expr {
	switch e := e.(type) {
	case *sparql.Variable:
		return &sparql.Variable{Name: p.name(e.Name)}
	case *sparql.Call:
		call := &sparql.Call{Name: e.Name}
		for _, arg := range e.Args {
			call.Args = append(call.Args, p.renamed(arg))
		}
		return call
	default:
		return e
	}
}

func (p *Printer) join(n *Join) string {
	line := [...]string{Inner: "join", Optional: "optional", Semi: "exists", Anti: "not exists", Minus: "minus", Mark: "exists"}[n.Kind]
	keys, loose := n.Keys()
	if len(keys) > 0 {
		line += " on " + p.vars(keys)
	} else if n.Kind == Inner {
		line = "cross product"
	}
	if len(loose) > 0 {
		line += ", checking " + p.vars(loose)
	}
	for _, c := range n.Conditions {
		line += " if " + p.expr(c)
	}
	if n.Kind == Mark {
		line += " as " + p.vars([]string{n.Var})
	}
	return line
}

func (p *Printer) group(n *Group) string {
	line := "group all"
	if len(n.Keys) > 0 {
		line = "group by " + p.vars(n.Keys)
	}
	for _, a := range n.Aggregates {
		arg := "*"
		if a.Arg != nil {
			arg = p.expr(a.Arg)
		}
		if a.Distinct {
			arg = "DISTINCT " + arg
		}
		line += fmt.Sprintf(", %s = %s(%s)", p.vars([]string{a.Var}), a.Name, arg)
	}
	return line
}

func (p *Printer) top(n *Top) string {
	line := "select "
	if n.Distinct {
		line += "distinct "
	}
	line += p.vars(n.Vars)
	for i, key := range n.Keys {
		if i == 0 {
			line += " order by"
		}
		if line += " " + p.vars([]string{key.Var}); key.Descending {
			line += " descending"
		}
	}
	if n.Offset > 0 {
		line += fmt.Sprint(" offset ", n.Offset)
	}
	if n.Limit >= 0 {
		line += fmt.Sprint(" limit ", n.Limit)
	}
	return line
}

func (p *Printer) recompute(n *Recompute) string {
	var what []string
	for _, op := range spine(n.Op) {
		if path, ok := op.(*sparql.PathPattern); ok {
			what = append(what, p.node(path.Subject)+" "+sparql.FormatPath(path.Path, p.Prefixes.IRI)+" "+p.node(path.Object))
		}
		for _, e := range sparql.Expressions(op) {
			what = append(what, p.expr(e))
		}
	}
	if len(what) == 0 {
		what = []string{"a subquery"}
	}
	when := "when its inputs change"
	if n.Always {
		when = "at each evaluation"
	}
	return fmt.Sprintf("recompute %s %s (%s)", strings.Join(what, ", "), when, n.Reason)
}

// spine returns op and its inputs, without the patterns of EXISTS.
func spine(op sparql.Op) []sparql.Op {
	ops := []sparql.Op{op}
	for _, in := range sparql.Inputs(op) {
		ops = append(ops, spine(in)...)
	}
	return ops
}
