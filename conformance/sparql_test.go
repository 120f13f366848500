package conformance_test

import "testing"

func TestSPARQLEvaluationVerdicts(t *testing.T) {
	const (
		values = `SELECT ?v { ?s <x:p> ?v }`
		graph  = `CONSTRUCT WHERE { ?s <x:p> 2 }`
		ranked = `PREFIX : <http://www.w3.org/2001/sw/DataAccess/tests/result-set#> [] a :ResultSet ; :resultVariable "v" ;
			:solution [:index 10 ; :binding [:variable "v" ; :value 2]], [:index 9 ; :binding [:variable "v" ; :value 01]] .`
	)
	for name, c := range map[string]struct{ query, file, result, failure string }{
		"any order":          {values, "r.tsv", "?v\n2\n01\n", ""},
		"wrong order":        {values + `ORDER BY ?v`, "r.tsv", "?v\n2\n01\n", "another order"},
		"hidden sort key":    {values + `ORDER BY (-?v)`, "r.tsv", "?v\n01\n2\n", "another order"},
		"order by index":     {values + `ORDER BY ?v`, "r.ttl", ranked, ""},
		"against the index":  {values + `ORDER BY DESC(?v)`, "r.ttl", ranked, "another order"},
		"respelled data":     {values, "r.tsv", "?v\n1\n2\n", `missing: {?v="1"`},
		"respelled copy":     {`SELECT (?v AS ?w) { ?s <x:p> ?v }`, "r.tsv", "?w\n1\n2\n", `missing: {?w="1"`},
		"respelled sum":      {`SELECT (SUM(?v) AS ?w) { ?s <x:p> ?v }`, "r.tsv", "?w\n+03\n", ""},
		"nodes of two files": {`ASK { ?s ?p ?v GRAPH ?g { ?s ?p ?v } }`, "r.srj", `{"boolean":true}`, "is false, and should be true"},
		"FROM":               {`SELECT ?v FROM <other.ttl> { ?s ?p ?v }`, "r.csv", "v\nother\n", ""},
		"FROM a lost file":   {`ASK FROM <gone.ttl> {}`, "r.srj", `{"boolean":true}`, "gone.ttl"},
		"graph":              {graph, "r.ttl", `[] <x:p> 2 .`, ""},
		"wrong graph":        {graph, "r.ttl", `[] <x:p> 3 .`, "the statements differ"},
		"malformed result":   {values, "r.srx", `<sparql>`, "r.srx: XML syntax error"},
		"two queries":        {`ASK {} ; ASK {}`, "r.srj", `{"boolean":true}`, "is not plain SPARQL"},
	} {
		t.Run(name, func(t *testing.T) {
			assertVerdict(t, map[string]string{
				"manifest.ttl": prefixes + `PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
					<> mf:entries ([a mf:QueryEvaluationTest ; mf:result <` + c.file + `> ;
						mf:action [qt:query <q.rq> ; qt:data <data.ttl> ; qt:graphData <data.ttl>]]) .`,
				"data.ttl":  `_:a <x:p> 01, 2 .`,
				"other.ttl": `<x:s> <x:p> "other" .`,
				"q.rq":      c.query,
				c.file:      c.result,
			}, c.failure)
		})
	}
}

func TestSPARQLSyntaxVerdicts(t *testing.T) {
	for _, c := range []struct{ testType, query, failure string }{
		{"PositiveSyntaxTest11", `ASK {}`, ""},
		{"PositiveSyntaxTest11", `ASK {`, "q.rq:1:"},
		{"NegativeSyntaxTest11", `ASK {`, ""},
		{"NegativeSyntaxTest11", `ASK {}`, "was accepted"},
	} {
		assertVerdict(t, map[string]string{
			"manifest.ttl": prefixes + `<> mf:entries ([a mf:` + c.testType + ` ; mf:action <q.rq>]) .`,
			"q.rq":         c.query,
		}, c.failure)
	}
}
