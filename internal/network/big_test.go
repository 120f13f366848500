package network_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// repeated joins n copies of a text, in which %[1]d is the copy's number and %[2]d the next.
func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(parts, separator)
}

func nested(depth int, opening, core, closing string) string {
	return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
}

// Planning in exponential time, or in that of a high power, would keep these from ending.
func TestBigQueries(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		where string
		count int
	}{
		"chain":             {repeated(400, "?v%[1]d :p ?v%[2]d .", " "), 1},
		"star":              {repeated(400, "?a :p ?v%[1]d .", " "), 1},
		"cross product":     {repeated(200, "?a%[1]d :p ?v%[1]d . FILTER (?v%[1]d = ?v%[2]d || true)", " "), 1},
		"filters":           {"?a :p ?b " + repeated(3000, "FILTER (?b != %[1]d)", " "), 1},
		"unions":            {repeated(5000, "{ ?a :p ?b FILTER (?b != %[1]d) }", " UNION "), 5000},
		"optionals":         {"?a :p ?b " + repeated(200, "OPTIONAL { ?a :p ?b%[1]d }", " "), 1},
		"binds":             {"?a :p ?b0 " + repeated(400, "BIND (?b%[1]d AS ?b%[2]d)", " "), 1},
		"nested optionals":  {nested(490, "?a :p ?b OPTIONAL { ", "?a :p ?c", " }"), 1},
		"nested exists":     {nested(490, "?a :p ?b FILTER EXISTS { ", "?a :p ?c", " }"), 1},
		"correlated exists": {nested(60, "?a :p ?b FILTER EXISTS { ?c :p ?d MINUS { ?a :q ?c } ", "?a :p ?c", " }"), 1},
		"nested subqueries": {nested(240, "{ SELECT ?a { ", "?a :p ?c", " } LIMIT 5 }"), 1},
		"nested graphs":     {nested(100, "GRAPH ?g { ", "?a :p ?c", " }"), 1},
		"nested path":       {":a " + nested(490, "(", ":p", ")+") + " ?b", 1},
	} {
		t.Run(name, func(t *testing.T) {
			got := results(t, "SELECT (COUNT(*) AS ?n) FROM NAMED WINDOW :w ON :s [NOW] { WINDOW :w { "+c.where+" } }", pushed("s", 1, "a p a"), pushed("s", 2, ""), ended("s"))
			assert.Equal(t, []string{fmt.Sprint("1: ", c.count), "2: 0"}, got)
		})
	}
}

func TestNestedClosuresSeeTheGraphOfEachEvaluation(t *testing.T) {
	got := results(t, "SELECT ?b FROM NAMED WINDOW :w ON :s [NOW] { WINDOW :w { :a (:p+/:q)+ ?b } }",
		pushed("s", 1, "a p b, b q c, c p b"), pushed("s", 2, "a p d, d q e, b q c"), ended("s"))
	assert.Equal(t, []string{"1: :c", "2: :e"}, got)
}
