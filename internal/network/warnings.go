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
		for _, u := range s.unbound {
			doubts = append(doubts, n.unbound(u))
		}
		for _, w := range s.UnusedWindows() {
			if len(s.Windows) > 1 {
				doubts = append(doubts, n.errorAt(w.Pos, "nothing is matched in this window, but the query is evaluated at its times too", "remove it, or match it with WINDOW"))
			}
		}
		if graphs := slices.Concat(s.From, s.FromNamed); len(graphs) > 0 && n.static.hasDefault {
			doubts = append(doubts, n.errorAt(graphs[0].Pos, "FROM replaces the default graph, so this query does not see what a plain --data FILE has outside named graphs",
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
	warnings := slices.Clone(n.mixed)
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
		for _, t := range s.answerer.Refused() {
			warnings = append(warnings, n.errorAt(t.Pos, "every triple made from "+n.pattern(t)+" has been left out, since it was no RDF",
				"its subject must be an IRI or a blank node, and its predicate an IRI; make one of text with IRI()"))
		}
		if s.answerer.Observed != nil {
			warnings = slices.Concat(warnings, s.failures(), s.aggregateTraps())
		}
	}
	return warnings
}

func (n *Network) pattern(t sparql.TriplePattern) string {
	var parts []string
	for _, node := range t.Nodes() {
		switch {
		case sparql.Hidden(node.Var):
			parts = append(parts, "[]")
		case node.IsVar():
			parts = append(parts, node.String())
		default:
			parts = append(parts, n.Prefixes.Term(term.Encode(node.Term)))
		}
	}
	return strings.Join(parts, " ")
}

func (s *Statement) unmatched(use plan.Use) *diag.Error {
	where, remedy := s.searched(use)
	return s.network.errorAt(use.Pos, fmt.Sprintf("nothing in %s has matched the pattern %s", where, s.network.pattern(use.TriplePattern)), remedy)
}

// searched says what a pattern is matched against, and what to do if nothing matches.
func (s *Statement) searched(use plan.Use) (where, remedy string) {
	n := s.network
	where, remedy = "the static data", "check its IRIs and prefixes against the data"
	switch {
	case use.Source > 0:
		if where = "stream " + n.Prefixes.IRI(s.Windows[use.Source-1].Stream); use.Named && use.Subject == use.Graph {
			remedy = "move it out of GRAPH if it asks for an element's time or annotations, or else " + remedy
		}
	case s.joinsStreams() && use.Named:
		remedy += "; to match a stream's graphs, declare it with FROM NAMED WINDOW in place of FROM STREAM, and put GRAPH inside WINDOW"
	case s.joinsStreams():
		where = "the streams or the static data"
	case len(s.Windows) > 0:
		remedy += ", load static data with --data, or put the pattern inside WINDOW to match a stream"
	case !use.Named && len(n.static.names) > 0 && len(s.From) == 0:
		where, remedy = "the default graph", remedy+", or put the pattern inside GRAPH ?g { } to match the named graphs"
	}
	if !use.Graph.Term.IsZero() {
		where = "graph " + n.Prefixes.Term(term.Encode(use.Graph.Term)) + " of " + where
	}
	return where, remedy
}

// failures reports what has been an error every time, unless a variable that nothing binds explains it.
func (s *Statement) failures() []*diag.Error {
	const remedy = "check that its variables are bound and have the types that it expects; a number stored as text needs a cast such as xsd:double(?x)"
	n, observed := s.network, s.answerer.Observed
	var warnings []*diag.Error
	report := func(exprs []sparql.Expr, format string) {
		for _, e := range exprs {
			if vars := plan.ExprVars(e); !slices.ContainsFunc(s.unbound, func(u plan.Unbound) bool { return slices.Contains(vars, u.Name) }) {
				warnings = append(warnings, n.errorAt(e.Position(), fmt.Sprintf(format, sparql.FormatExpr(e, n.Prefixes.IRI)), remedy))
			}
		}
	}
	report(observed.FailedFilters(), "the condition %s has been an error for every row, which drops the row")
	report(slices.DeleteFunc(observed.FailedValues(), isVariable), "the expression %s has been an error for every row, which leaves its value unbound")
	for _, a := range observed.FailedAggregates() {
		if len(warnings) == 0 {
			warnings = append(warnings, n.errorAt(a.Pos, a.Name+" has been an error for every group, which leaves it unbound", remedy))
		}
	}
	return warnings
}

func isVariable(e sparql.Expr) bool {
	_, is := e.(*sparql.Variable)
	return is
}

func (s *Statement) aggregateTraps() []*diag.Error {
	var warnings []*diag.Error
	rest := ", and give each element a name of its own"
	if s.joinsStreams() {
		rest = " within WINDOW, with FROM NAMED WINDOW in place of FROM STREAM"
	}
	for _, a := range s.answerer.Observed.OverRepeats(s.streamed) {
		if !a.Distinct && !slices.Contains([]string{"MIN", "MAX", "SAMPLE"}, a.Name) {
			warnings = append(warnings, s.network.errorAt(a.Pos,
				a.Name+" counted a triple once although several elements carried it, since a window's graph is a set",
				"to count it for each element, put the pattern inside GRAPH ?g { }"+rest))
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
