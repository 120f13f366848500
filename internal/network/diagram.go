package network

import (
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Diagram is the program as boxes and arrows.
type Diagram struct {
	Nodes []DiagramNode
	Edges []DiagramEdge
}

// A DiagramNode is an input, a query, a box, or a name that INTO gives.
type DiagramNode struct {
	// Kind is "input", "query", "box" or "name".
	Kind  string
	Label string
	Pos   diag.Pos
	// Counts is nil except for a box.
	Counts *BoxCounts
}

// A DiagramEdge joins two nodes, given by their indexes.
type DiagramEdge struct {
	From, To int
	Label    string
	// Rows is what has passed, on an edge that leaves a FILTER with INTO. Routed says that it is such.
	Rows   int64
	Routed bool
}

// Diagram returns the program's network.
func (n *Network) Diagram() *Diagram {
	d := &Diagram{}
	named := map[string]int{}
	add := func(kind, label string, pos diag.Pos, counts *BoxCounts) int {
		d.Nodes = append(d.Nodes, DiagramNode{kind, label, pos, counts})
		return len(d.Nodes) - 1
	}
	var streams []string // that each edge comes from, or "" if it is known
	link := func(from int, stream string, to int, label string) {
		d.Edges, streams = append(d.Edges, DiagramEdge{From: from, To: to, Label: label}), append(streams, stream)
	}
	for _, in := range n.inputs() {
		named[in.Stream] = add("input", n.Prefixes.IRI(in.Stream), in.Pos, nil)
	}
	for _, s := range n.Statements {
		if !s.Match {
			named[s.Name] = add("query", s.heading(), s.Pos, nil)
			for i, w := range s.Windows {
				link(0, w.Stream, named[s.Name], s.cohort.windows[i].Spec().String())
			}
		}
	}
	previous := 0
	for _, st := range n.stages {
		written, from := st.written.Source(), previous
		if _, into := st.written.(*sparql.Into); !into {
			previous = add("box", written.Text, written.Pos, st.counts())
			if st.before != nil {
				link(from, "", previous, "")
			}
		}
		for _, stream := range st.reads() {
			link(0, stream, previous, "")
		}
		from = previous
		for i, name := range sparql.Names(st.written) {
			previous = add("name", n.Prefixes.IRI(name.Name), name.Pos, nil)
			named[name.Name] = previous
			link(from, "", previous, "")
			edge := &d.Edges[len(d.Edges)-1]
			edge.Rows, edge.Routed = st.routed(i)
		}
	}
	for i, stream := range streams {
		if stream != "" {
			d.Edges[i].From = named[stream]
		}
	}
	return d
}

// reads returns the streams that a stage reads by name.
func (st *stage) reads() []string {
	var streams []string
	for _, stream := range streamsOf(st.written) {
		streams = append(streams, stream.Name)
	}
	return streams
}

var dotShapes = map[string]string{"input": "cds", "query": "box3d", "box": "box", "name": "ellipse"}

// DOT returns the diagram in Graphviz's language, with each box's counts if measured is set.
func (d *Diagram) DOT(measured bool) string {
	var b strings.Builder
	b.WriteString("digraph rsp {\n")
	for i, node := range d.Nodes {
		lines := wrap(node.Label)
		if measured && node.Counts != nil {
			lines = append(lines, node.Counts.String())
		}
		fmt.Fprintf(&b, "  n%d [shape=%s, label=%s];\n", i, dotShapes[node.Kind], dotString(lines...))
	}
	for _, edge := range d.Edges {
		if measured && edge.Routed {
			edge.Label = fmt.Sprint("rows ", edge.Rows)
		}
		fmt.Fprintf(&b, "  n%d -> n%d [label=%s];\n", edge.From, edge.To, dotString(edge.Label))
	}
	return b.String() + "}\n"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`, "\r", "")

func dotString(lines ...string) string {
	return `"` + dotEscapes.Replace(strings.Join(lines, "\n")) + `"`
}

func wrap(text string) []string {
	const width = 48
	var lines []string
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
