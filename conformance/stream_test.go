package conformance_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/conformance"
)

// streamTest loads one test, in whose text STREAM stands for a stream and WINDOW for a query's text after its form.
func streamTest(t *testing.T, entry string) conformance.Test {
	t.Helper()
	entry = strings.NewReplacer(
		"STREAM", "t:stream <s.trig>",
		"WINDOW", "FROM NAMED WINDOW :w ON :s [RANGE 2s STEP 2s] { WINDOW :w { ?x :v ?v } }",
	).Replace(entry)
	const example = "PREFIX : <http://example.org/>\n"
	tests, err := conformance.Load(filepath.Join(suite(t, map[string]string{
		"manifest.ttl": prefixes + example + `PREFIX t: <https://github.com/rdfstream/rsp/conformance/suite/vocabulary.ttl#>
			<> t:prologue <prologue.txt> ; mf:entries (<x:test>) . <x:test> ` + entry + " .",
		"prologue.txt": example,
		"s.trig":       example + `:e :at "1970-01-01T00:00:01Z" . :e { :a :v 1, 2 }`,
		"t.trig":       example + `:f :at "1970-01-01T00:00:02Z" . :f { :a :v 3 }`,
	}), "manifest.ttl"))
	require.NoError(t, err)
	return tests[0]
}

func TestWrongExpectationsFail(t *testing.T) {
	const (
		run     = `mf:action [ STREAM ; t:query "SELECT ?v WINDOW" ] ; t:variables "v" ; `
		selects = `a t:EvaluationTest ; ` + run
		right   = `[ t:at 2 ; t:partial true ; t:rows ((1) (2)) ]`
		builds  = `a t:EvaluationTest ; mf:action [ STREAM ; t:query "CONSTRUCT { ?x :v 1 } WINDOW" ] ; `
		refused = `a t:QueryErrorTest ; mf:action [ STREAM ; t:query `
		both    = `mf:action [ t:operands (<s.trig> <t.trig>) ] ; `
		one     = `mf:action [ t:operands (<s.trig>) ] ; `
	)
	require.NoError(t, conformance.Runner{}.Run(t.Context(), streamTest(t, selects+"mf:result ("+right+")")))
	for _, c := range [][2]string{
		{selects + `mf:result ([ t:at 3 ; t:partial true ; t:rows ((1) (2)) ])`, "time should be 1970-01-01T00:00:03Z"},
		{selects + `mf:result ([ t:at "2000" ; t:partial true ; t:rows ((1) (2)) ])`, "time should be 2000"},
		{selects + `mf:result ([ t:at 2 ; t:rows ((1) (2)) ])`, "partial is true"},
		{selects + `mf:result ([ t:from :out ; t:partial true ; t:rows ((1) (2)) ])`, "its stream is"},
		{selects + `mf:result ([ t:partial true ; t:rows ((1) (2) (2)) ])`, "solutions differ"},
		{selects + `mf:result ([ t:partial true ; t:rows ((1) (2.0)) ])`, "solutions differ"},
		{selects + `mf:result ([ t:partial true ; t:rows ((2) (1)) ]) ; t:ordered true`, "another order"},
		{selects + `mf:result ([ t:partial true ; t:boolean true ])`, "should be true"},
		{selects + `mf:result ()`, "is not expected"},
		{selects + `mf:result (` + right + right + `)`, "result 2, at 1970-01-01T00:00:02Z, is missing"},
		{selects + `mf:result (` + right + `) ; t:skipped 1`, "left out is 0"},
		{selects + `mf:result (` + right + `) ; t:output [ t:name :out ; mf:result ([ t:boolean true ]) ]`, "output <http://example.org/out>"},
		{builds + `mf:result ([ t:at 2 ; t:triples ((:a :v 2)) ])`, "statements differ"},
		{builds + `mf:result ([ t:at 2 ; t:rows () ])`, "statements differ"},
		{`a t:StreamErrorTest ; ` + run + `mf:result (` + right + `)`, "should with a stream error"},
		{refused + `"SELECT ?v WINDOW" ]`, "should with a query error"},
		{refused + `"SELECT" ] ; t:cause "something else"`, "should say"},
		{`a t:UnionTest ; ` + both + `mf:result <s.trig>`, "not isomorphic"},
		{`a t:IsomorphismTest ; ` + both + `mf:result true`, "isomorphic is false"},
		{`a t:ValidationTest ; ` + one + `mf:result [ t:valid false ]`, "valid is true"},
		{`a t:ValidationTest ; ` + one + `mf:result [ t:valid true ; t:spacing "1s" ]`, "spacing"},
		{`a t:WindowFunctionTest ; mf:action [ t:operands (<s.trig>) ; t:span [ t:predicate :at ; t:above 1 ] ] ; mf:result (:e)`, "the window is []"},

		// A mistake in a test is never taken for the error that the test expects.
		{refused + `<gone.rq> ]`, "gone.rq"},
		{refused + `"SELECT ?v WINDOW" ; t:latenes "1s" ]`, "unknown option"},
		{refused + `"SELECT ?v WINDOW" ; t:on-late "ignore" ]`, "none of error, drop"},
		{refused + `"SELECT ?v WINDOW" ; t:lateness "soon" ]`, "not a duration"},
		{`a t:QueryErrorTest ; mf:action [ t:query "SELECT ?v WINDOW" ]`, "the test gives 0"},
		{selects + `mf:result ([ t:rows ((1 2)) ])`, "a row of 2 terms"},
		{selects + `mf:result ([ t:at :noon ])`, "number of seconds"},
		{selects + `t:ordered true`, "lacks a list"},
		{`a t:UnionTest ; ` + one + `mf:result <s.trig>`, "takes 2"},
		{`a t:ValidationTest ; ` + one + `mf:result []`, "whether its stream is valid"},
	} {
		assert.ErrorContains(t, conformance.Runner{}.Run(t.Context(), streamTest(t, c[0])), c[1], c[0])
	}
}
