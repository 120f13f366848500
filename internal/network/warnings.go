package network

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
)

// Doubts returns what is legal in the program but is unlikely to be meant. Call it once the static data is loaded.
func (n *Network) Doubts() []*diag.Error {
	var doubts []*diag.Error
	for _, s := range n.Statements {
		for _, u := range s.Unbound() {
			doubts = append(doubts, n.unbound(u))
		}
		if graphs := slices.Concat(s.From, s.FromNamed); len(graphs) > 0 && n.static.hasDefault {
			doubts = append(doubts, n.errorAt(graphs[0].Pos, "FROM replaces the default graph, so this query does not see the data of a plain --data FILE",
				"load that file with --data IRI=FILE and add FROM <IRI>"))
		}
	}
	for _, st := range n.stages {
		if st.node != nil {
			doubts = append(doubts, st.node.Doubts...)
		}
	}
	return doubts
}

func (n *Network) unbound(u plan.Unbound) *diag.Error {
	name := "?" + u.Name
	switch {
	case u.Alias:
		return n.errorAt(u.Pos, name+" is unbound here, because it is defined only later", "repeat its expression here: HAVING and FILTER come before SELECT")
	case u.Elsewhere:
		return n.errorAt(u.Pos, name+" is unbound here, because what binds it is out of scope",
			"move this into the group that binds it and after its BIND, project it from its subquery, or group by it")
	default:
		return n.errorAt(u.Pos, "nothing binds "+name, "check its spelling and letter case")
	}
}

// Warnings returns what the run so far has shown that may explain an empty or surprising answer.
func (n *Network) Warnings() []*diag.Error {
	var warnings []*diag.Error
	for _, in := range n.Inputs {
		if in.Records != nil && in.Elements > 0 {
			warnings = append(warnings, in.Records.Missing(n.program.File, n.Prefixes.IRI(in.Stream))...)
		}
	}
	for _, st := range n.stages {
		if st.node != nil {
			warnings = append(warnings, st.node.Warnings()...)
		}
	}
	for _, s := range n.Statements {
		for _, use := range s.unmatchedUses() {
			if s.Evaluations > 0 {
				warnings = append(warnings, s.unmatched(use))
			}
		}
		if s.answerer.Observed != nil {
			warnings = slices.Concat(warnings, s.failedFilters(), s.aggregateTraps())
		}
	}
	return warnings
}

func (s *Statement) unmatched(use plan.Use) *diag.Error {
	n := s.network
	var parts []string
	for _, node := range use.Nodes() {
		switch {
		case sparql.Hidden(node.Var):
			parts = append(parts, "[]")
		case node.IsVar():
			parts = append(parts, node.String())
		default:
			parts = append(parts, n.Prefixes.Term(term.Encode(node.Term)))
		}
	}
	where, remedy := "the static data", "check its IRIs and prefixes against the data"
	switch {
	case use.Source > 0:
		where = "stream " + n.Prefixes.IRI(s.Windows[use.Source-1].Stream)
	case slices.ContainsFunc(s.Windows, func(w *sparql.Window) bool { return w.Default }):
		where = "the streams or the static data"
	case len(s.Windows) > 0:
		remedy += ", load static data with --data, or put the pattern inside WINDOW to match a stream"
	case !use.Named && len(n.static.names) > 0 && len(s.From) == 0:
		where, remedy = "the default graph", remedy+", or put the pattern inside GRAPH ?g { } to match the named graphs"
	}
	return n.errorAt(use.Pos, fmt.Sprintf("nothing in %s has matched the pattern %s", where, strings.Join(parts, " ")), remedy)
}

func (s *Statement) failedFilters() []*diag.Error {
	var warnings []*diag.Error
	for _, condition := range s.answerer.Observed.FailedFilters() {
		warnings = append(warnings, s.network.errorAt(condition.Position(),
			fmt.Sprintf("the condition %s has been an error for every row, which drops the row", sparql.FormatExpr(condition, s.network.Prefixes.IRI)),
			"check that its variables are bound and have the types that it expects; a number stored as text needs a cast such as xsd:double(?x)"))
	}
	return warnings
}

func (s *Statement) aggregateTraps() []*diag.Error {
	var warnings []*diag.Error
	for _, a := range s.answerer.Observed.OverRepeats() {
		if !a.Distinct && !slices.Contains([]string{"MIN", "MAX", "SAMPLE"}, a.Name) {
			warnings = append(warnings, s.network.errorAt(a.Pos,
				a.Name+" counted a triple once although several elements carried it, since a window's graph is a set",
				"to count it for each element, put the pattern inside GRAPH ?g { }, and give each element a name of its own"))
		}
	}
	for _, a := range s.answerer.Observed.OverNothing() {
		if a.Name == "AVG" {
			warnings = append(warnings, s.network.errorAt(a.Pos,
				"AVG had no values, and SPARQL defines that average as 0", "to get no row instead, add HAVING (COUNT(*) > 0)"))
		}
	}
	return warnings
}
