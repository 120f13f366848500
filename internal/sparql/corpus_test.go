package sparql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/testenv"
)

// refused holds, for each broken query of the corpus, how its message starts: as
// the file stands, and once its missing prefixes are declared ("" if it then parses).
var refused = map[string][2]string{
	"cqels/requirements-sliding.cqels":                {"3:10: prefix ex:", ""},
	"cqels/requirements-tumbling.cqels":               {"3:10: prefix ex:", ""},
	"cqels/smarthome-q4.cqels":                        {"13:17: prefix rdfs:", `41:1: "}" closes nothing`},
	"csparql/requirements-count-window.csparql":       {"3:13: prefix ex:", ""},
	"csparql/requirements-sliding.csparql":            {"3:13: prefix ex:", ""},
	"csparql/requirements-timestamp-function.csparql": {"5:47: prefix lv:", "10:10: there is no function timestamp"},
	"csparql/taxi-query2.csparql":                     both(`12:5: a "." is missing`),
	"rspql-cg/debs-query1.rspql":                      both("4:8: the call of COUNT is not a column"),
	"rspql-cg/debs-query2.rspql":                      {`4:17: prefix ":"`, `7:1: expected ")"`},
	"rspql-cg/debs-query5.rspql":                      both(`4:48: expected "AS"`),
	"rspql-cg/debs-query6.rspql":                      {`6:19: prefix ":"`, ""},
	"rspql-cg/debs-query7.rspql":                      {`8:19: prefix ":"`, "10:6: FROM takes a graph's IRI"},
	"rspql-cg/gallehault.rspql":                       both("6:2: UNDER ENTAILMENT REGIME"),
	"rspql-cg/requirements-count-window.rspql":        {`2:19: prefix ":"`, "2:44: RANGE BGP"},
	"rspql-cg/requirements-istream.rspql":             {`2:19: prefix ":"`, ""},
	"rspql-cg/requirements-no-window-spec.rspql":      {`2:19: prefix ":"`, "3:1: expected the window's extent"},
	"rspql-cg/requirements-sliding.rspql":             {`2:19: prefix ":"`, ""},
	"rspql-cg/srbench-q1.rspql":                       both("5:20: the window has no name"),
	"rspql-cg/srbench-q4.rspql":                       both("7:20: the window has no name"),
	"rspql-cg/srbench-q5.rspql":                       both("6:20: the window has no name"),
	"unknown-window/query.rq":                         both("8:10: window :win is not declared"),
}

func both(message string) [2]string { return [2]string{message, message} }

func TestQueriesOfOthers(t *testing.T) {
	var declarations strings.Builder
	for prefix := range strings.FieldsSeq(": ex: lv: s: debs: rdfs:") {
		fmt.Fprintf(&declarations, "PREFIX %s <urn:%[1]s> ", prefix)
	}
	for _, pattern := range []string{
		"streams/queries/rspql-*/*", "streams/queries/cqels/*", "streams/queries/csparql/*", "streams/citybench/*_query/*",
		"bench/queries/*.rq", "cases/first/*/query.rq", "cases/sparql/*/query.rq", "cases/time/*/query.rq",
	} {
		paths, err := filepath.Glob(filepath.Join(testenv.Shared(t), pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
			for i, head := range []string{"", declarations.String()} {
				_, err := sparql.Parse(name, head+string(text), ex)
				if want := refused[name][i]; want == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, name+":"+want)
				}
			}
		}
	}
}
