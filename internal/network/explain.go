package network

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Explain describes each statement: what it emits, its windows and its plan.
// With [Options.Clock], it adds what each operator has done so far. It needs the incremental evaluator.
func (n *Network) Explain() string {
	var parts []string
	for _, s := range n.Statements[:len(n.program.Statements)] {
		parts = append(parts, s.explain())
	}
	for _, st := range n.stages {
		if st.before == nil {
			parts = append(parts, "")
		}
		parts[len(parts)-1] += n.explainStage(st)
	}
	if n.profile != nil && len(n.Statements) > 0 {
		parts = append(parts, fmt.Sprintf("matching triples to scans and stars: %s\n", n.profile.Matching.Time.Round(time.Microsecond)))
	}
	return strings.Join(parts, "\n")
}

// explainStage draws a box below the arrow that enters it.
func (n *Network) explainStage(st *stage) string {
	var b strings.Builder
	if before := st.before; before != nil {
		fmt.Fprintf(&b, "│  %s\n▼\n", before.describe())
	}
	b.WriteString(st.written.Source().Text)
	if counts := st.counts(); counts != nil && n.profile != nil {
		fmt.Fprintf(&b, "  [%s]", counts)
	}
	b.WriteString("\n")
	if st.match != nil {
		for line := range strings.Lines(st.match.printer().Tree(st.match.answerer.Plan)) {
			b.WriteString("   " + line)
		}
	}
	for i, name := range sparql.Names(st.written) {
		fmt.Fprintf(&b, "   %s goes to %s", n.Prefixes.IRI(name.Name), n.readers(name.Name))
		if rows, ok := st.routed(i); ok && n.profile != nil {
			fmt.Fprintf(&b, "  [rows %d]", rows)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// describe says what leaves a stage.
func (st *stage) describe() string {
	if st.flow == nil {
		return "elements"
	}
	var parts []string
	if len(st.flow.Vars) > 0 {
		parts = append(parts, "?"+strings.Join(st.flow.Vars, " ?"))
	}
	if len(st.flow.Open) > 0 {
		parts = append(parts, "the records' keys")
	}
	return cmp.Or(strings.Join(parts, " and "), "no variables")
}

func (n *Network) readers(stream string) string {
	var readers []string
	for _, s := range n.program.Statements {
		if slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return w.Stream == stream }) {
			readers = append(readers, fmt.Sprintf("the query on line %d", s.Pos.Line))
		}
	}
	for _, st := range n.stages {
		follows := st.before != nil && slices.ContainsFunc(st.before.products, func(p *Product) bool { return p.Name == stream })
		if written := st.written.Source(); follows || slices.Contains(st.reads(), stream) {
			readers = append(readers, fmt.Sprintf("%s on line %d", written.Keyword, written.Pos.Line))
		}
	}
	return cmp.Or(strings.Join(readers, ", "), "the output")
}

func (s *Statement) heading() string {
	form := [...]string{sparql.Select: "SELECT", sparql.Construct: "CONSTRUCT", sparql.Ask: "ASK", sparql.Describe: "DESCRIBE"}[s.Form]
	if len(s.Windows) > 0 {
		form += [...]string{sparql.RStream: " RSTREAM", sparql.IStream: " ISTREAM", sparql.DStream: " DSTREAM"}[s.Operator]
	}
	if s.Name != "" {
		form += " as " + s.network.Prefixes.IRI(s.Name)
	}
	return form
}

func (s *Statement) explain() string {
	var b strings.Builder
	printer := s.printer()
	fmt.Fprintln(&b, s.heading())
	for i, w := range s.Windows {
		by := ""
		if w.By != "" {
			by = " by " + s.network.Prefixes.IRI(w.By)
		}
		fmt.Fprintf(&b, "%s on %s%s: %s\n", printer.Source(i+1), s.network.Prefixes.IRI(w.Stream), by, s.cohort.windows[i].Spec())
	}
	if s.network.sender == nil {
		return b.String() + printer.Tree(s.answerer.Plan)
	}
	for _, cut := range s.network.division.queries[s.Query.Query].Cuts {
		fmt.Fprintf(&b, "to the last stage, which %s:\n%s", merges[cut.Kind], printer.Tree(cut.Node))
	}
	return b.String()
}

func (s *Statement) printer() *plan.Printer {
	printer := &plan.Printer{Query: s.Query, Prefixes: s.network.Prefixes}
	if profile := s.network.profile; profile != nil {
		printer.Note = func(node plan.Node) string {
			if m := profile.Operators[node]; m != nil {
				return fmt.Sprintf("  [rows %d, state %d, time %s]", m.Rows, m.State, m.Time.Round(time.Microsecond))
			}
			return ""
		}
	}
	return printer
}
