package sparql_test

func init() {
	for _, c := range [][2]string{
		{"PARTITION BY ?k ▸ORDER BY ?t PATTERN (A)", "delete ORDER BY"},
		{"▸GROUP BY ?k PATTERN (A)", "write PARTITION BY"},
		{"▸ALL ROWS PER MATCH PATTERN (A)", "sum up the rows in MEASURES"},
		{"PATTERN (A B) ▸SUBSET U = (A, B)", "SUBSET is not supported"},
		{"AFTER MATCH SKIP TO ▸LAST A PATTERN (A)", "SKIP TO NEXT ROW"},
		{"▸DEFINE A AS (true)", `expected "PATTERN"`},
		{"PATTERN (A) DEFINE A AS (true) ▸WITHIN 5s", "WITHIN is out of place"},
		{"PATTERN (A) ▸MEASURES (?x AS ?y)", "MEASURES is out of place"},
		{"PATTERN (A) ▸LIMIT 1", "in that order"},
		{"PATTERN (A) WITHIN ▸0s", "longer than zero"},
		{"PATTERN (A) WITHIN ▸INTERVAL '5' MINUTE", "PT10S"},

		{"PATTERN (▸)", "expected a symbol"},
		{"PATTERN (A |▸)", "expected a symbol"},
		{"PATTERN (A▸, B)", "only a space"},
		{"PATTERN (A ▸?b)", "no variables"},
		{"PATTERN (A (B ▸DEFINE", "first close"},
		{"PATTERN (▸^A)", "anchors"},
		{"PATTERN (▸PERMUTE(A, B))", "list the orders"},
		{"PATTERN (A ▸{- B -})", "exclusions"},
		{"PATTERN (A ▸NOT B)", "NOT FOLLOWED BY"},
		{"PATTERN (A+▸+)", "cannot follow another"},
		{"PATTERN (A▸{0})", "no row at all"},
		{"PATTERN (A▸{3,2})", "lower bound first"},

		{"PATTERN (A) NOT FOLLOWED BY B▸", `expected "WITHIN"`},
		{"MEASURES (▸B.?x AS ?y) PATTERN (A) NOT FOLLOWED BY B WITHIN 5s", "only if no such row comes"},

		{"PATTERN (A B) DEFINE ▸C AS (true)", "use one of: A, B"},
		{"PATTERN (A) DEFINE A AS (true), ▸a AS (false)", "defined twice"},
		{"PATTERN (A B) DEFINE A AS (true) ▸B AS (true)", "put a comma"},

		{"PATTERN (A B) DEFINE B AS (B.TIMESTAMP() - A.TIMESTAMP() > ▸PT1M)", `write "PT1M"^^xsd:dayTimeDuration`},
		{"PATTERN (A B) DEFINE B AS (▸pt1.5s < B.TIMESTAMP() - A.TIMESTAMP())", `write "PT1.5S"^^xsd:dayTimeDuration`},

		{"MEASURES (▸C.?x AS ?y) PATTERN (A)", "no symbol C"},
		{"MEASURES ▸A.price AS p PATTERN (A)", "(LAST(A.?x) AS ?name)"},
		{"MEASURES (Up.▸price AS ?p) PATTERN (Up)", "write Up.?price"},
		{"MEASURES (▸?A.price AS ?p) PATTERN (A)", "write A.?x"},
		{"MEASURES (COUNT(▸A) AS ?n) PATTERN (A)", "COUNT(A.*)"},
		{"MEASURES (SUM(A.▸*) AS ?n) PATTERN (A)", "COUNT(A.*)"},
		{"MEASURES (▸TIMESTAMP(A) AS ?t) PATTERN (A)", "write A.TIMESTAMP()"},
		{"MEASURES (SUM(A.?x + ▸B.?x) AS ?n) PATTERN (A B)", "different symbols"},
		{"MEASURES (SUM(▸PREV(?x)) AS ?n) PATTERN (A)", "cannot stand inside"},
		{"MEASURES (▸NEXT(?x) AS ?n) PATTERN (A)", "look back"},
		{"MEASURES (▸FINAL COUNT(*) AS ?n) PATTERN (A)", "delete it"},
		{"MEASURES (PREV(?x, ▸10001) AS ?n) PATTERN (A)", "limit of 10000"},
	} {
		mistakeCases = append(mistakeCases, [2]string{"FROM :s |> MATCH_RECOGNIZE (" + c[0] + ")", c[1]})
	}
}
