// Package drawing takes a program's text apart for an editor: into tokens, and into nodes with the fields of their forms and the arrows between them.
// Every place is an offset in UTF-16 code units, as a browser counts them.
package drawing

import (
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/pipeline"
	"github.com/rdfstream/rsp/internal/sparql"
)

// A Network is a program as nodes. Prologue is the text before its first statement, and Epilogue that after its last.
type Network struct {
	Prologue string            `json:"prologue"`
	Epilogue string            `json:"epilogue"`
	Prefixes map[string]string `json:"prefixes"`
	Nodes    []*Node           `json:"nodes"`
}

// A Node is an input stream, a source, a box, a query or one of its windows. INTO is none: it names an output.
// Neither is a plain FROM that only passes a stream on to a box.
type Node struct {
	// Kind is "stream", "query", "query_window", "match", "heartbeat", "split" for a FILTER with INTO, or else a box's keyword in lower case.
	Kind   string `json:"kind"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	// Before has the comments and declarations since the node before. Begins is set for the first node of a statement.
	Before string `json:"before"`
	// After has the comment on its last line, and Within those between its clauses.
	After  string `json:"after"`
	Within string `json:"within"`
	Begins bool   `json:"begins"`
	// Fields has the text of each clause, without its keywords and brackets.
	Fields  map[string]string `json:"fields"`
	Inputs  []Port            `json:"inputs"`
	Outputs []Output          `json:"outputs"`
}

// A Port is an output of the node with an index.
type Port struct {
	Node   int `json:"node"`
	Output int `json:"output"`
}

// An Output has a Name as the text can write it, and the Stream that this stands for, or neither.
type Output struct {
	Name      string   `json:"name"`
	Stream    string   `json:"stream"`
	Variables []string `json:"variables"`
}

type builder struct {
	*Text
	Network
	pieces map[diag.Pos]*sparql.Piece
	// read is the offset through which the text has been given to nodes, and carried what is left over for the next.
	read    int
	carried []string
	// last is the node that has been read through there, if any has.
	last *Node
	// redeclares is set if a prefix or the base may mean different things in different statements.
	redeclares bool
	named      map[string]Port
	references []reference
}

// A reference is an input that the text gives by name.
type reference struct {
	node  *Node
	input int
	to    Output
	span  sparql.Span
	pos   diag.Pos
}

// Network returns that of the text, or its first mistake. A text with no statement yet has both: its network is empty.
func (t *Text) Network(file string) (*Network, error) {
	program, pieces, err := sparql.Layout(file, t.text)
	if err != nil {
		// If any pipeline at all would complete the text, it has only a prologue.
		if longer, failure := sparql.Parse(file, t.text+"\nFROM s", ""); failure == nil && len(longer.Statements) == 0 && len(longer.Pipelines) == 1 {
			return &Network{Prologue: t.text, Prefixes: longer.Prefixes}, err
		}
		return nil, err
	}
	b := &builder{Text: t, Network: Network{Prefixes: program.Prefixes}, pieces: pieces, named: map[string]Port{}}
	var starts []diag.Pos
	add := map[diag.Pos]func(){}
	for _, q := range program.Statements {
		starts, add[q.Pos] = append(starts, q.Pos), func() { b.query(q) }
	}
	for _, line := range program.Pipelines {
		starts, add[line.Pos] = append(starts, line.Pos), func() { b.pipeline(line) }
	}
	slices.SortFunc(starts, diag.Compare)
	b.read = pieces[starts[0]].Start
	b.Prologue = t.text[:b.read]
	b.redeclares = slices.ContainsFunc(t.tokens, func(token sparql.Token) bool {
		return token.Start > b.read && slices.Contains([]string{"PREFIX", "BASE"}, strings.ToUpper(t.of(token.Span)))
	})
	for _, pos := range starts {
		add[pos]()
	}
	b.skipTo(sparql.Span{Start: len(t.text)})
	b.Epilogue = strings.Join(b.carried, "\n")
	b.resolve()
	return &b.Network, nil
}

// skipTo carries what lies before a piece, less the marks that separate pieces.
func (b *builder) skipTo(piece sparql.Span) {
	from := b.read
	carry := func(end int) {
		if text := strings.TrimSpace(b.text[from:end]); text != "" {
			b.carried = append(b.carried, text)
		}
	}
	for _, token := range b.tokensIn(sparql.Span{Start: from, End: piece.Start}) {
		trails := token.Kind == "comment" && b.last != nil && !strings.ContainsAny(b.text[b.read:token.Start], "\r\n")
		if trails {
			b.last.After = strings.TrimSpace(b.last.After + " " + b.of(token.Span))
		}
		if trails || token.Kind == "mark" {
			carry(token.Start)
			from = token.End
		}
	}
	carry(piece.Start)
	b.read = piece.End
}

func (b *builder) add(kind string, pos diag.Pos, span sparql.Span) *Node {
	n := &Node{Kind: kind, Line: pos.Line, Column: pos.Column, Start: b.units[span.Start], End: b.units[span.End], Outputs: make([]Output, 1)}
	b.Nodes = append(b.Nodes, n)
	return n
}

// addPiece also returns the spans of the names of streams in it.
func (b *builder) addPiece(kind string, pos diag.Pos) (n *Node, names []sparql.Span) {
	piece := b.pieces[pos]
	n = b.add(kind, pos, piece.Span)
	n.Fields, names = b.fields(kind, piece)
	return n, names
}

func (b *builder) lastPort() Port { return Port{Node: len(b.Nodes) - 1} }

func (b *builder) output(stream string, written sparql.Span) Output {
	name := b.of(written)
	if b.redeclares && name != stream {
		name = "<" + stream + ">"
	}
	return Output{Name: name, Stream: stream}
}

func (b *builder) name(port Port, stream string, written sparql.Span) {
	b.Nodes[port.Node].Outputs[port.Output], b.named[stream] = b.output(stream, written), port
}

func (b *builder) refer(n *Node, stream sparql.StreamName, written sparql.Span) {
	b.references = append(b.references, reference{n, len(n.Inputs), b.output(stream.Name, written), written, stream.Pos})
	n.Inputs = append(n.Inputs, Port{})
}

// resolve adds a node for each stream that the program does not make.
func (b *builder) resolve() {
	for _, r := range b.references {
		if _, known := b.named[r.to.Stream]; !known {
			b.add("stream", r.pos, r.span).Outputs[0] = r.to
			b.named[r.to.Stream] = b.lastPort()
		}
		r.node.Inputs[r.input] = b.named[r.to.Stream]
	}
}

// takeComments gives the node that has just been read those before it and within it.
func (b *builder) takeComments(n *Node, piece *sparql.Piece) {
	var within []string
	for _, token := range b.tokensIn(piece.Span) {
		if token.Kind == "comment" && !slices.ContainsFunc(piece.Clauses, func(c sparql.Clause) bool { return c.Start <= token.Start && token.Start < c.End }) {
			within = append(within, b.of(token.Span))
		}
	}
	n.Before, n.Within, b.carried, b.last = strings.Join(b.carried, "\n"), strings.Join(within, "\n"), nil, n
}

func (b *builder) query(q *sparql.Query) {
	var windows []Port
	for _, w := range q.Windows {
		n, names := b.addPiece("query_window", w.Pos)
		if !w.Default && sparql.Hidden(w.Name) {
			n.Fields["inline"] = "STREAM"
		}
		b.refer(n, sparql.StreamName{Pos: w.StreamPos, Name: w.Stream}, names[0])
		windows = append(windows, b.lastPort())
	}
	b.skipTo(b.pieces[q.Pos].Span)
	n, names := b.addPiece("query", q.Pos)
	b.takeComments(n, b.pieces[q.Pos])
	if n.Begins, n.Inputs = true, windows; q.Name != "" {
		b.name(b.lastPort(), q.Name, names[0])
	}
}

func (b *builder) pipeline(line *sparql.Pipeline) {
	var source func(*Node) // of a plain FROM that has no node
	var previous Port
	for i, box := range line.Boxes {
		piece, kind := b.pieces[box.Source().Pos], kindOf(box)
		_, names := b.fields(kind, piece)
		b.skipTo(piece.Span)
		if from, ok := box.(*sparql.From); ok && from.Timestamp == nil && len(line.Boxes) > 1 && kindOf(line.Boxes[1]) != "into" {
			b.last, source = nil, func(n *Node) { b.refer(n, from.Stream, names[0]) }
			continue
		}
		into, isInto := box.(*sparql.Into)
		if isInto && b.Nodes[previous.Node].Outputs[0].Name == "" {
			b.name(previous, into.Stream.Name, names[0])
			continue
		}
		n, _ := b.addPiece(kind, box.Source().Pos)
		b.takeComments(n, piece)
		if n.Begins = i == 0 || source != nil; source != nil {
			source(n)
		} else if i > 0 {
			n.Inputs = []Port{previous}
		}
		source, previous = nil, b.lastPort()
		b.connect(n, box, names)
	}
}

// connect gives the last node the names that its box has.
func (b *builder) connect(n *Node, box sparql.Box, names []sparql.Span) {
	reads := pipeline.Reads(box)
	switch box := box.(type) {
	case *sparql.From:
		reads = []sparql.StreamName{box.Stream}
	case *sparql.Match:
		w := box.Query.Windows[0]
		reads = []sparql.StreamName{{Pos: w.StreamPos, Name: w.Stream}}
	}
	for i, stream := range reads {
		b.refer(n, stream, names[i])
	}
	given := sparql.Names(box)
	n.Outputs = make([]Output, max(1, len(given)))
	for i, stream := range given {
		b.name(Port{b.lastPort().Node, i}, stream.Name, names[i])
	}
}

func kindOf(box sparql.Box) string {
	switch box.(type) {
	case *sparql.Match:
		return "match"
	case *sparql.Heartbeat:
		return "heartbeat"
	case *sparql.Split:
		return "split"
	default:
		return strings.ToLower(box.Source().Keyword)
	}
}

// AddVariables takes them from the outlets of the compiled program.
func (n *Network) AddVariables(outlets []network.Outlet) {
	variables := map[network.Port][]string{}
	for _, o := range outlets {
		variables[o.Port] = o.Vars
	}
	for _, node := range n.Nodes {
		for i := range node.Outputs {
			node.Outputs[i].Variables = variables[network.Port{Pos: diag.Pos{Line: node.Line, Column: node.Column}, Output: i}]
		}
	}
}
