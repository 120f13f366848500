package sparql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
)

// FuzzParse checks that any text gets either a placed message with a remedy, or
// trees that can be printed and that have the shape which Query promises.
func FuzzParse(f *testing.F) {
	for _, c := range patternCases {
		f.Add("SELECT * {" + c[0] + "}")
	}
	for _, c := range slices.Concat(queryCases, mistakeCases) {
		f.Add(strings.Replace(c[0], here, "", 1))
	}
	for spec := range windowCases {
		f.Add(overWindow(spec))
	}
	for text := range operatorCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := sparql.Parse("q.rq", prologue+text, ex)
		if err != nil {
			var refusal *diag.Error
			require.ErrorAs(t, err, &refusal)
			require.Positive(t, refusal.Line)
			require.NotEmpty(t, refusal.Remedy)
			return
		}
		for _, q := range program.Statements {
			require.Regexp(t, `^(Slice\([^,]*, )?(Distinct\()?Project\(`, show(q.Body))
			require.ElementsMatch(t, q.Vars, sparql.InScope(q.Body))
			require.False(t, slices.ContainsFunc(q.Vars, sparql.Hidden))
		}
	})
}
