package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/plan"
	"github.com/rdfstream/rsp/internal/sparql"
)

func parse(t *testing.T, where string) plan.Query {
	t.Helper()
	program, err := sparql.Parse("q.rq", "PREFIX : <http://example.org/> SELECT * FROM NAMED WINDOW :v ON :s [NOW] FROM NAMED WINDOW :w ON :t [NOW] {"+where+"}", "")
	require.NoError(t, err)
	return plan.Query{Query: program.Statements[0]}
}

// nodes returns the nodes of one type in the plan of a pattern.
func nodes[T plan.Node](t *testing.T, where string) []T {
	t.Helper()
	var found []T
	plan.Walk(plan.Build(parse(t, where)), func(node plan.Node) {
		if n, ok := node.(T); ok {
			found = append(found, n)
		}
	})
	return found
}

func crossProducts(t *testing.T, where string) (count int) {
	t.Helper()
	for _, join := range nodes[*plan.Join](t, where) {
		if keys, loose := join.Keys(); len(keys)+len(loose) == 0 {
			count++
		}
	}
	return count
}

func TestCrossProductsJoinOnlyWhatNothingConnects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	forms := []string{"%s :p %s .", "%s :q %s . ", "%s :p/:q %s .", "{ %s :p %s FILTER (%[1]s != :a) }", "{ %s :p %s } UNION { %[1]s :q %[2]s }", "VALUES (%s %s) { (1 2) }"}
	for range 200 {
		var parts []string
		components := 1 + random.IntN(3)
		for c := range components {
			for i := range []int{1, 3, 6, 50}[random.IntN(4)] {
				ends := []any{fmt.Sprintf("?c%dv%d", c, random.IntN(i+1)), fmt.Sprintf("?c%dv%d", c, i+1)}
				random.Shuffle(2, func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
				wrapper := []string{"%s", "WINDOW :v { %s }", "WINDOW :w { %s }"}[random.IntN(3)]
				parts = append(parts, fmt.Sprintf(wrapper, fmt.Sprintf(forms[random.IntN(len(forms))], ends...)))
			}
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		where := strings.Join(parts, "\n")
		require.Equal(t, components-1, crossProducts(t, where), where)
	}
}

func TestCrossProductThatAConditionNarrowsComesFirst(t *testing.T) {
	filters := nodes[*plan.Filter](t, "?a :p ?x . ?b :p ?y . ?c :p ?z FILTER (?x < ?z)")
	require.Len(t, filters, 1)
	assert.ElementsMatch(t, []string{"a", "x", "c", "z"}, filters[0].Vars)
}

func TestConditionsGoDownAsFarAsTheyMeanTheSame(t *testing.T) {
	for where, want := range map[string][]string{
		"?a :p ?b ; :q ?x . ?b :p ?c FILTER (?x > 1)":                        {"a", "x"},
		"?a :p ?x OPTIONAL { ?a :q ?y } FILTER (?x > 1)":                     {"a", "x"},
		"?a :p ?x OPTIONAL { ?a :q ?y } FILTER (?y > 1)":                     {"a", "x", "y"},
		"?a :p ?x OPTIONAL { ?a :q ?y } FILTER (BOUND(?y)) FILTER (?x > 1)":  {"a", "x"},
		"{ ?a :p ?b OPTIONAL { ?a :q ?x } } ?c :r ?x . FILTER (?x > 1)":      {"c", "x"},
		"{ ?a :p ?b OPTIONAL { ?a :q ?x } FILTER (!BOUND(?x)) } ?c :r ?x . ": {"a", "b", "x"},
	} {
		filters := nodes[*plan.Filter](t, where)
		assert.ElementsMatch(t, want, filters[len(filters)-1].Vars, where)
	}
}

func TestOnlyWhatHasNoCheapChangeIsRecomputed(t *testing.T) {
	const onChange, always = "on change", "always"
	for where, want := range map[string][]string{
		"?a :p ?b OPTIONAL { ?b :q ?c FILTER (?c != ?a) } MINUS { ?a :r ?d }":    nil,
		"?a :p ?x FILTER NOT EXISTS { WINDOW :w { ?a :q ?y FILTER (?y > ?x) } }": nil,
		"?a :p ?x BIND (EXISTS { ?a :q ?y } || ?x > 1 AS ?z)":                    nil,
		"?a (:p/^:q)|!:r ?b": nil,
		"{ SELECT ?a (MAX(?x) AS ?y) { ?a :p ?x } GROUP BY ?a ORDER BY ?y LIMIT 3 }": nil,
		"GRAPH ?g { SELECT ?a (COUNT(*) AS ?n) { ?a :p ?x } GROUP BY ?a }":           nil,
		"WINDOW :w { ?a :q ?x } ?a :p+ :root":                                        {onChange},
		"?a :p ?x FILTER EXISTS { ?b :q ?c OPTIONAL { ?c :q ?x } }":                  {onChange},
		"GRAPH ?g { SELECT ?a { ?a :p ?x } LIMIT 1 }":                                {onChange},
		"?a :p ?x FILTER (?x < NOW())":                                               {always},
		"?a :p* :root BIND (RAND() AS ?x)":                                           {always, onChange},
	} {
		var got []string
		for _, r := range nodes[*plan.Recompute](t, where) {
			got = append(got, map[bool]string{false: onChange, true: always}[r.Always])
		}
		assert.Equal(t, want, got, where)
	}
}

func TestJoinBelowARecomputedFilterStaysIncremental(t *testing.T) {
	recomputed := nodes[*plan.Recompute](t, "WINDOW :w { ?a :at ?t } ?a :in ?room FILTER (?t < NOW())")
	require.Len(t, recomputed, 1)
	assert.IsType(t, &plan.Join{}, recomputed[0].Inputs[0].Node)
	assert.Empty(t, parse(t, "").Uses(recomputed[0].Op))
}

func TestNestedWindowVariablesAreBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("WINDOW ?w {", depth) + strings.Repeat("}", depth) }
	require.NoError(t, parse(t, nested(10)).Check())
	require.ErrorContains(t, parse(t, nested(60)).Check(), "more than 1024 combinations of windows; name the windows")
}
