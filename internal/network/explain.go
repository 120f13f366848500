package network

import (
	"fmt"
	"strings"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

// Explain describes each statement: what it emits, its windows and its plan.
func (n *Network) Explain() string {
	var parts []string
	for _, s := range n.Statements {
		parts = append(parts, s.explain())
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
		fmt.Fprintf(&b, "%s on %s%s: %s\n", printer.Source(i+1), s.network.Prefixes.IRI(w.Stream), by, s.windows[i].Spec())
	}
	return b.String() + printer.Tree(plan.Build(s.Query))
}

func (s *Statement) printer() *plan.Printer {
	return &plan.Printer{Query: s.Query, Prefixes: s.network.Prefixes}
}
