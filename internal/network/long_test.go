package network_test

import (
	"fmt"
	"testing"
)

// These windows outgrow the blocks of a ranking and the pages of an index, then shrink and grow again.
func TestEvaluatorsAgreeOnLargeWindows(t *testing.T) {
	t.Parallel()
	const from = "FROM NAMED WINDOW :w ON :s [RANGE 12s STEP 1s]"
	program := fmt.Sprintf(`
		SELECT ?a ?x %[1]s { WINDOW :w { ?a :v ?x } } ORDER BY DESC(?x) LIMIT 20 OFFSET 600;
		SELECT ISTREAM DISTINCT ?b %[1]s { WINDOW :w { ?a :p ?b ; :v ?x } } ORDER BY ?x LIMIT 300;
		SELECT DSTREAM ?b (MIN(?x) AS ?least) (MEDIAN(?x) AS ?middle) %[1]s { WINDOW :w { ?a :p ?b . ?b :v ?x MINUS { ?b :p ?a } } } GROUP BY ?b`, from)
	forAll(t, 1, func(g *generator) error {
		var events []event
		for at := range 30 {
			text := ""
			for range oneOf(g, 5, 120, 160) {
				text += fmt.Sprintf("n%d v %d, n%[1]d p n%[3]d, ", 20*at+g.IntN(400), g.IntN(900), 20*at+g.IntN(400))
			}
			events = append(events, pushed("s", at+at/20*9, text))
		}
		_, err := agreeWithSnapshot(program, append(events, ended("s")))
		return err
	})
}
