package network_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/row"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
)

// lookupSteps follow one another in a pattern.
var lookupSteps = []string{
	"?a :p ?b .", "?b :q ?c .", "?a :q ?c .", "?a :p* ?b .", "?b :q? ?c .", "?a :p/:q* ?c .",
	"OPTIONAL { ?b :q ?c }", "OPTIONAL { ?a :q* ?c FILTER (?c != ?b) }", "MINUS { ?a :q ?d }", "MINUS { ?c :p ?d }",
	"{ ?a :p ?b } UNION { ?b :p ?c }", "{ SELECT ?a { ?a :p ?d } ORDER BY DESC(?a) LIMIT 1 }", "{ SELECT ?b (MAX(?d) AS ?c) { ?b :q ?d } GROUP BY ?b }",
	"{ ?a :p ?b FILTER (!BOUND(?c)) }", "{ ?a :p ?b BIND (COALESCE(?c, ?b) AS ?d) }", "VALUES (?a ?c) { (:n0 UNDEF) (:n4 :n1) }",
	"FILTER (?a != ?c)", "FILTER NOT EXISTS { ?c :p ?a }",
}

func node(i int) term.Key { return term.Make(term.IRI, fmt.Sprint(namespace, "n", i)) }

// collecting compiles a program, whose results are added to rows as texts.
func collecting(text string, rows *[]string) (*network.Network, error) {
	program, err := sparql.Parse("q.rq", prologue+text, "")
	if err != nil {
		return nil, err
	}
	n, err := network.New(program, network.Options{Snapshot: true})
	if err == nil {
		n.Products[0].Output = func(r *network.Result) error {
			for cells := range slices.Chunk(r.Table.Cells, len(r.Table.Vars)) {
				*rows = append(*rows, fmt.Sprintf("%q", cells))
			}
			return nil
		}
	}
	return n, err
}

func TestLookupIsOptionalWithTheRowOnItsLeft(t *testing.T) {
	matched := 0
	forAll(t, 300, func(g *generator) error {
		var pattern string
		for range 1 + g.IntN(3) {
			pattern += lookupSteps[g.IntN(len(lookupSteps))] + " "
		}
		var got, want []string
		piped, err := collecting("FROM :s |> LOOKUP OPTIONAL { "+pattern+"} |> MAP ?a ?b ?c ?d", &got)
		if err != nil {
			return err
		}
		var data []term.Triple
		for range 6 {
			for range 2 * g.IntN(3) { // the data changes between some of the rows
				data = append(data, term.Triple{Subject: node(g.IntN(4)), Predicate: term.Make(term.IRI, namespace+[]string{"p", "q"}[g.IntN(2)]), Object: node(g.IntN(4))})
				piped.Change("", data[len(data)-1], 1)
			}
			values, cells := []string{"UNDEF", "UNDEF", "UNDEF"}, make([]xsd.Value, 3)
			for i := range values {
				if n := g.IntN(9); n < 5 {
					values[i], cells[i] = fmt.Sprint(":n", n), xsd.Parse(node(n))
				}
			}
			query, err := collecting("SELECT ?a ?b ?c ?d { VALUES (?a ?b ?c) { ("+strings.Join(values, " ")+") } OPTIONAL { "+pattern+"} }", &want)
			if err != nil {
				return err
			}
			for _, triple := range data {
				query.Change("", triple, 1)
			}
			got, want = nil, nil
			require.NoError(t, query.Answer(0))
			require.NoError(t, piped.Inputs[0].PushRecord(row.Row{Shape: row.NewShape("a", "b", "c"), Cells: cells}))
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				return fmt.Errorf("%s\nfor %v over %q gives\n%v\nand not\n%v", pattern, values, data, got, want)
			}
		}
		matched += 6 - int(piped.Boxes()[0].Unmatched)
		return nil
	})
	assert.Greater(t, matched, 300, "too few rows find something for the comparison to mean much")
}
