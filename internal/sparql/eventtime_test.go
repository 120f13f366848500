package sparql_test

func init() {
	for _, c := range [][2]string{
		{"WINDOW ▸(COUNT(*) AS ?n)", "extent in [ ]"},
		{"WINDOW ▸[RANGE TRIPLES 5] (COUNT(*) AS ?n)", "count rows with [ELEMENTS n]"},
		{"WINDOW ▸[NOW BY :p] (COUNT(*) AS ?n)", "a row has one timestamp"},
		{"WINDOW [▸SESION 5s] (COUNT(*) AS ?n)", "RANGE, SESSION,"},
		{"WINDOW [NOW] (COUNT(*) AS ?n) HAVING (?n > 1) ▸GROUP BY ?k", "put it before HAVING"},
		{"COMPUTE (SUM(?x) AS ?n) OVER [ALL] ▸HAVING (?n > 1)", "|> FILTER"},
		{"MODEL (EWMA(?x, 0.5) AS ?n) PARTITION BY ?k ▸WHERE (?n > 1)", "|> FILTER"},
		{"WINDOW [SESSION ▸0s] (COUNT(*) AS ?n)", "longer than zero"},
		{"WINDOW [SESSION 5m ▸STEP 1m] (COUNT(*) AS ?n)", "a session has no other options"},
		{"WINDOW [NOW] ▸GROUP BY ?k", "expected an aggregate"},
		{"WINDOW [NOW] (COUNT(*) AS ?n) ▸PARTITION BY ?k", "write GROUP BY"},
		{"WINDOW [NOW] (COUNT(*) AS ?n) HAVING ▸?n > 1", "parentheses"},
		{"WINDOW [NOW] (MIN(▸WINDOW_START()) AS ?n)", "not inside an aggregate"},
		{"WINDOW [NOW] (WINDOW_END(▸1) AS ?n)", "WINDOW_END()"},
		{"WINDOW [NOW] (▸LAG(?x) AS ?n)", "the box COMPUTE"},
		{"WINDOW [NOW] (COUNT(*) AS ?n) |> MAP (▸WINDOW_END() AS ?end)", "the box WINDOW"},

		{"COMPUTE (SUM(?x) AS ?n) ▸PARTITION BY ?k", "OVER and a frame"},
		{"COMPUTE ▸?x (SUM(?x) AS ?n) OVER [ALL]", "without their being listed"},
		{"COMPUTE (SUM(?x) AS ?n) OVER ▸(ALL)", "OVER [ALL]"},
		{"COMPUTE (SUM(?x) AS ?n) OVER ▸[SESSION 5m]", "a frame is a RANGE"},
		{"COMPUTE (SUM(?x) AS ?n) OVER ▸[RANGE 5m STEP 1m]", "has no STEP"},
		{"COMPUTE (SUM(?x) AS ?n) OVER ▸[ELEMENTS 5 TUMBLING]", "has no STEP"},
		{"COMPUTE (SUM(?x) AS ?n) OVER [ALL] ▸GROUP BY ?k", "write PARTITION BY"},
		{"COMPUTE (LAG(?x, ▸0) AS ?n)", "a number of rows from 1"},
		{"COMPUTE (LAG(▸LAG(?x)) AS ?n)", "not inside"},
		{"COMPUTE (LAG(▸SUM(?x)) AS ?n) OVER [ALL]", "is an aggregate"},
		{"COMPUTE (SUM(▸ROW_NUMBER()) AS ?n) OVER [ALL]", "not inside"},
		{"COMPUTE (▸EWMA(?x, 0.5) AS ?n)", "the box MODEL"},

		{"MODEL ▸(?x + 1 AS ?n)", "has no model"},
		{"MODEL ▸EWMA(?x, 0.5)", "not a column on its own"},
		{"MODEL (EWMA(?x▸) AS ?n)", "EWMA(?value, 0.3)"},
		{"MODEL (EWMA(?x, ▸1.5) AS ?n)", "a weight from 0 to 1"},
		{"MODEL (EWMA(?x, ▸?alpha) AS ?n)", "a weight from 0 to 1"},
		{"MODEL (EWMA(▸ZSCORE(?x, 5), 0.5) AS ?n)", "not inside"},
		{"MODEL (ZSCORE(?x, ▸1) AS ?n)", "a number of rows from 2"},
		{"MODEL (ZSCORE(?x, ▸5m) AS ?n)", "a number of rows from 2"},
		{"MODEL (CUSUM(?x, 5, ▸-1) AS ?n)", "an allowance of 0 or more"},
		{"MODEL (FORECAST(?x, 5, ▸P1M) AS ?n)", "months"},
		{"MODEL (HOLT_WINTERS(?x, 0.5, 0.5, ▸24) AS ?n)", "a weight from 0 to 1"},
		{"MODEL (▸AVG(?x) AS ?n)", "is an aggregate"},
		{"MODEL (EWMA(?x, 0.5) AS ?n) ▸OVER [ALL]", "has no frame"},
	} {
		mistakeCases = append(mistakeCases, [2]string{"FROM :s |> " + c[0], c[1]})
	}
}
