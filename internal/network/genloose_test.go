package network_test

import "fmt"

// loose returns a group over just ?a, ?x and ?y, which its parts may or may not
// bind. That is where moving a condition or replacing EXISTS by a join can go wrong.
func (g *generator) loose(depth int) string {
	if depth == 0 {
		return "{ " + oneOf(g, "?a :u ?x", "?a :v ?y", "?a :v ?x", ":n0 :u ?y", "?a :u ?x ; :v ?y", "?a a :C",
			"VALUES (?x ?y) { (1 UNDEF) (UNDEF 2) }", "?a :u ?y BIND (2 / ?y AS ?x)") + " }"
	}
	part := func() string { return g.loose(g.IntN(depth)) }
	text := g.loose(depth-1) + oneOf(g, " ", " ", " OPTIONAL ", " OPTIONAL ", " UNION ", " UNION ", " MINUS ", " FILTER EXISTS ", " FILTER NOT EXISTS ") + part()
	if g.percent(50) {
		condition := oneOf(g, "BOUND(%s)", "!BOUND(%s)", "%s > 0", "COALESCE(%s, 1) = 1", "%s != ?y || ?a = :n0")
		text += " FILTER (" + fmt.Sprintf(condition, oneOf(g, "?x", "?y")) + ")"
	}
	return fmt.Sprintf(oneOf(g, "{ %s }", "{ %s }", "{ %s }", "{ %s }", "{ %s }", "{ SELECT DISTINCT ?a ?x { %s } }", "{ GRAPH ?g { %s } }"), text)
}
