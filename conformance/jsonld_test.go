package conformance_test

import "testing"

func TestJSONLDVerdicts(t *testing.T) {
	const (
		positive = `"@type":["ToRDFTest","PositiveEvaluationTest"],"mf:result":{"@id":"out.nq"}`
		negative = `"@type":["ToRDFTest","NegativeEvaluationTest"],"mf:result":"invalid @id value"`
	)
	for name, c := range map[string]struct{ entry, input, failure string }{
		"local context":   {positive, `{"@context":"context.jsonld","@id":"s","p":"v"}`, ""},
		"distant context": {positive, `{"@context":"x://elsewhere/c","@id":"s","p":"v"}`, "is not a local file"},
		"expandContext":   {positive + `,"option":{"expandContext":{"@id":"context.jsonld"}}`, `{"@id":"s","p":"v"}`, ""},
		"base":            {positive + `,"option":{"base":"x:/other/"}`, `{"@id":"s","x:p":"v"}`, "unexpected: <x:/other/s>"},
		"fixed option":    {positive + `,"option":{"processingMode":"json-ld-1.0"}`, `{"@id":"s","x:p":"v"}`, "does not offer"},
		"right error":     {negative, `{"@id":1}`, ""},
		"wrong error":     {negative, `{"@type":1}`, `not for "invalid @id value"`},
		"no error":        {negative, `{}`, "was accepted"},
	} {
		t.Run(name, func(t *testing.T) {
			assertVerdict(t, map[string]string{
				"a-manifest.jsonld": `{"@context":{"@vocab":"https://w3c.github.io/json-ld-api/tests/vocab#",
						"mf":"http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"},
					"baseIri":"https://example.org/",
					"mf:entries":{"@list":[{"option":{"specVersion":"json-ld-1.0"}},{"mf:action":{"@id":"in.jsonld"},` + c.entry + `}]}}`,
				"context.jsonld": `{"@context":{"p":"x:p"}}`,
				"in.jsonld":      c.input,
				"out.nq":         `<https://example.org/s> <x:p> "v" .`,
			}, c.failure)
		})
	}
}
