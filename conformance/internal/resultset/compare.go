package resultset

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rdfstream/rsp/conformance/internal/bagdiff"
	"github.com/rdfstream/rsp/internal/isomorph"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

// Rules say which answers count as the expected one. Under the zero Rules it is
// the same bag of solutions, term for term, after one renaming of blank nodes.
type Rules struct {
	// Ordered asks for the expected sequence. If SortedBy is set, neighbours that
	// ORDER BY on those variables leaves tied may come in any order.
	Ordered  bool
	SortedBy []string
	// Reduced lets each solution come less often than expected, but at least once.
	Reduced bool
	// Computed names the variables whose numbers are compared by datatype and value, and not by spelling.
	Computed []string
}

// Compare returns nil if got counts as want, and otherwise says how they differ.
func Compare(got, want Set, rules Rules) error {
	if got.Ask != want.Ask || got.Boolean != want.Boolean {
		return fmt.Errorf("the answer is %s, and should be %s", got.summary(), want.summary())
	}
	if !slices.Equal(slices.Sorted(slices.Values(got.Vars)), slices.Sorted(slices.Values(want.Vars))) {
		return fmt.Errorf("the variables are %v, and should be %v", got.Vars, want.Vars)
	}
	have, need := respell(got.Solutions, rules.Computed), respell(want.Solutions, rules.Computed)
	if rules.Reduced {
		most := shapes(need)
		for shape, count := range shapes(have) {
			if most[shape] > 0 && count > most[shape] {
				return fmt.Errorf("%s comes %d times, and should at most %d", shape, count, most[shape])
			}
		}
		have, need = distinct(have), distinct(need)
	}
	if report := bagdiff.Report(shapes(have), shapes(need)); report != "" {
		return errors.New("the solutions differ:" + report)
	}
	if !isomorphic(have, need, make([]int, len(need))) {
		return errors.New("the solutions are the expected ones, but their blank nodes are linked differently")
	}
	if rules.Ordered && !isomorphic(have, need, ranks(need, rules.SortedBy)) {
		return errors.New("the solutions are the expected ones, but in another order")
	}
	return nil
}

func (s Set) summary() string {
	if s.Ask {
		return strconv.FormatBool(s.Boolean)
	}
	return "a table"
}

// respell gives the numbers in some variables one spelling for each value.
func respell(solutions []Solution, names []string) []Solution {
	respelled := make([]Solution, len(solutions))
	for i, solution := range solutions {
		respelled[i] = maps.Clone(solution)
		for _, name := range names {
			if v := solution.value(name); v.IsNumeric() {
				respelled[i][name] = rdf.Literal(xsd.Cast(v, term.String).Text(), solution[name].Datatype())
			}
		}
	}
	return respelled
}

func (s Solution) value(name string) xsd.Value { return xsd.Parse(term.Encode(s[name])) }

// text spells a solution, with or without the labels of its blank nodes.
func (s Solution) text(labels bool) string {
	var bindings []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		t := s[name]
		if t.Kind() == rdf.KindBlank && !labels {
			t = rdf.Blank("")
		}
		bindings = append(bindings, "?"+name+"="+t.String())
	}
	return "{" + strings.Join(bindings, " ") + "}"
}

func shapes(solutions []Solution) map[string]int {
	counts := map[string]int{}
	for _, solution := range solutions {
		counts[solution.text(false)]++
	}
	return counts
}

func distinct(solutions []Solution) []Solution {
	seen := map[string]bool{}
	return slices.DeleteFunc(solutions, func(s Solution) bool {
		text := s.text(true)
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// ranks numbers the runs of tied solutions. Without variables, nothing ties.
func ranks(solutions []Solution, sortedBy []string) []int {
	ranks := make([]int, len(solutions))
	for i := 1; i < len(solutions); i++ {
		differs := func(name string) bool {
			a, b := solutions[i-1], solutions[i]
			bothBlank := a[name].Kind() == rdf.KindBlank && b[name].Kind() == rdf.KindBlank
			return !bothBlank && xsd.OrderByValue(a.value(name), b.value(name)) != 0
		}
		if ranks[i] = ranks[i-1]; len(sortedBy) == 0 || slices.ContainsFunc(sortedBy, differs) {
			ranks[i]++
		}
	}
	return ranks
}

// isomorphic reports whether a renaming of blank nodes pairs off the solutions, each with one at a place of the same rank.
func isomorphic(a, b []Solution, ranks []int) bool {
	return isomorph.Quads(describe(a, ranks), describe(b, ranks))
}

// describe makes a node of each solution, with its rank and its bindings as properties.
func describe(solutions []Solution, ranks []int) (quads []rdf.Quad) {
	for i, solution := range solutions {
		add := func(predicate string, object rdf.Term) {
			quads = append(quads, rdf.Quad{Triple: rdf.Triple{Subject: rdf.Blank("s" + strconv.Itoa(i)), Predicate: rdf.IRI(predicate), Object: object}})
		}
		add("rank:", rdf.Literal(strconv.Itoa(ranks[i]), ""))
		for name, t := range solution {
			if t.Kind() == rdf.KindBlank {
				t = rdf.Blank("t" + t.Value())
			}
			add("variable:"+name, t)
		}
	}
	return quads
}
