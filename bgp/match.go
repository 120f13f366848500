// Package bgp has basic graph patterns, the triple patterns with variables that
// every SPARQL query is built from, and matches them against a graph of package
// dataset. Filters and the rest of the algebra are the engine's.
package bgp

import (
	"iter"
	"slices"

	"github.com/rdfstream/rsp/dataset"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

// A Solution gives each variable, named without "?", its term.
type Solution map[string]rdf.Term

// Match yields each solution under which all patterns are triples of g, in no
// particular order. The caller may keep the solutions. The dataset must not change meanwhile.
func Match(g dataset.Graph, patterns ...Triple) iter.Seq[Solution] {
	return func(yield func(Solution) bool) {
		dict, graph := store.Open(g)
		compiled, vars, possible := compile(dict, patterns)
		if !possible {
			return
		}
		row := make([]store.ID, len(vars))
		store.Match(graph, compiled, row, func() bool {
			solution := make(Solution, len(vars))
			for i, name := range vars {
				solution[name] = dict.Key(row[i]).Term()
			}
			return yield(solution)
		})
	}
}

// compile reports false if a pattern has a term that the graph cannot have.
func compile(dict *store.Dict, patterns []Triple) (compiled []store.Pattern, vars []string, possible bool) {
	compiled = make([]store.Pattern, len(patterns))
	for i, pattern := range patterns {
		for position, node := range pattern.Nodes() {
			if !node.IsVar() {
				if compiled[i].Terms[position] = dict.Find(term.Encode(node.Term)); compiled[i].Terms[position] == 0 {
					return nil, nil, false
				}
				continue
			}
			if !slices.Contains(vars, node.Var) {
				vars = append(vars, node.Var)
			}
			compiled[i].Columns[position] = slices.Index(vars, node.Var)
		}
	}
	return compiled, vars, true
}
