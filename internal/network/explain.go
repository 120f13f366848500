package network

import (
	"fmt"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Explain describes each statement: what it emits, its windows and its plan.
// With [Options.Clock], it adds what each operator has done so far. It needs the incremental evaluator.
func (n *Network) Explain() string {
	var parts []string
	for _, s := range n.Statements {
		parts = append(parts, s.explain())
	}
	if n.profile != nil {
		parts = append(parts, fmt.Sprintf("matching triples to scans and stars: %s\n", n.profile.Matching.Time.Round(time.Microsecond)))
	}
	return strings.Join(parts, "\n")
}

func (s *Statement) explain() string {
	var b strings.Builder
	printer := s.printer()
	form := [...]string{sparql.Select: "SELECT", sparql.Construct: "CONSTRUCT", sparql.Ask: "ASK", sparql.Describe: "DESCRIBE"}[s.Form]
	if len(s.Windows) > 0 {
		form += [...]string{sparql.RStream: " RSTREAM", sparql.IStream: " ISTREAM", sparql.DStream: " DSTREAM"}[s.Operator]
	}
	if s.Name != "" {
		form += " as " + s.network.Prefixes.IRI(s.Name)
	}
	fmt.Fprintln(&b, form)
	for i, w := range s.Windows {
		by := ""
		if w.By != "" {
			by = " by " + s.network.Prefixes.IRI(w.By)
		}
		fmt.Fprintf(&b, "%s on %s%s: %s\n", printer.Source(i+1), s.network.Prefixes.IRI(w.Stream), by, s.cohort.windows[i].Spec())
	}
	return b.String() + printer.Tree(s.answerer.Plan)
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
