package resultset

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

func TestFormatsAgree(t *testing.T) {
	want := Set{Vars: []string{"a", "b"}, Solutions: []Solution{
		{"a": rdf.IRI("x:i"), "b": rdf.LangString(" tag ", "en")},
		{"a": rdf.Blank("b_n"), "b": rdf.Literal("01", term.XSD+"integer")},
		{"b": rdf.Literal("", "")},
	}}
	for text, read := range map[string]func([]byte) (Set, error){
		"?a\t?b\r\n<x:i>\t\" tag \"@en\r\n_:n\t01\r\n\t\"\"\r\n": ReadTSV,
		`{"time":"1","head":{"vars":["a","b"]},"results":{"bindings":[
		{"a":{"type":"uri","value":"x:i"},"b":{"type":"literal","value":" tag ","xml:lang":"en"}},
		{"a":{"type":"bnode","value":"b_n"},"b":{"type":"literal","value":"01","datatype":"` + term.XSD + `integer"}},
		{"b":{"type":"literal","value":""}}]}}`: ReadJSON,
		`<sparql><head><variable name="a"/><variable name="b"/></head><results>
		<result><binding name="a"><uri>x:i</uri></binding><binding name="b"><literal xml:lang="en"> tag </literal></binding></result>
		<result><binding name="a"><bnode>b_n</bnode></binding><binding name="b"><literal datatype="` + term.XSD + `integer">01</literal></binding></result>
		<result><binding name="b"><literal/></binding></result></results></sparql>`: ReadXML,
	} {
		got, err := read([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestMalformedAnswers(t *testing.T) {
	for _, c := range []struct {
		read       func([]byte) (Set, error)
		text, want string
	}{
		{ReadJSON, `{"head":{}}`, "neither results nor a boolean"},
		{ReadJSON, `{"results":{"bindings":[{"a":{"type":"triple"}}]}}`, `"triple" is no type of term`},
		{ReadXML, `<sparql/>`, "neither results nor a boolean"},
		{ReadXML, `<html/>`, "expected element type <sparql>"},
		{ReadCSV, ``, "no header"},
		{ReadTSV, "a\n", `"a" is not a variable`},
		{ReadTSV, "?a\n1\t2\n", "row 1 has 2 cells"},
		{ReadTSV, "?a\n1, 2\n", `row 1: "1, 2" is not a term`},
	} {
		_, err := c.read([]byte(c.text))
		assert.ErrorContains(t, err, c.want, c.text)
	}
	_, err := FromGraph(nil)
	assert.ErrorContains(t, err, "not one answer")
}

// table reads rows for ?a and ?b, with ";" between rows and a space between cells.
func table(t *testing.T, rows string) Set {
	t.Helper()
	set, err := ReadTSV([]byte(strings.NewReplacer(";", "\n", " ", "\t").Replace("?a ?b;" + rows)))
	require.NoError(t, err)
	return set
}

func TestCompare(t *testing.T) {
	byA, computedA := Rules{Ordered: true, SortedBy: []string{"a"}}, Rules{Computed: []string{"a"}}
	for _, c := range []struct {
		got, want string
		rules     Rules
		failure   string
	}{
		{"1 2;3 4", "3 4;1 2", Rules{}, ""},
		{"1 2;1 2", "1 2", Rules{}, `unexpected: {?a="1"`},
		{"1 ", "1 2", Rules{}, "missing"},
		{" ", "", Rules{}, "unexpected: {}"},
		{"_:x _:y;_:y 1", "_:q 1;_:p _:q", Rules{}, ""},
		{"_:x 1;_:x 2", "_:p 1;_:q 2", Rules{}, "linked differently"},
		{"1 2;3 4", "3 4;1 2", Rules{Ordered: true}, "another order"},
		{"1 2;1 4", "1 4;1 2", Rules{Ordered: true}, "another order"},
		{"1 2;1.0 4;2 0", "1.0 4;1 2;2 0", byA, ""},
		{"_:x 1;_:y 2", "_:p 2;_:q 1", byA, ""},
		{"1 2;2 0;1 4", "1 4;1 2;2 0", byA, "another order"},
		{"1 1;2 2", "1 1;1 1;2 2", Rules{Reduced: true}, ""},
		{"1 1;2 2;2 2", "1 1;1 1;2 2", Rules{Reduced: true}, "comes 2 times"},
		{"1 1", "1 1;1 1;2 2", Rules{Reduced: true}, "missing"},
		{"1.50 1;1e2 1", "1.5 1;100.0E0 1", computedA, ""},
		{"1.50 1", "1.5 1", Rules{}, "missing"},
		{"1 1.50", "1 1.5", computedA, "missing"},
		{"1.0 1", "1 1", computedA, "missing"},
		{"1.51 1", "1.5 1", computedA, "missing"},
	} {
		if err := Compare(table(t, c.got), table(t, c.want), c.rules); c.failure == "" {
			assert.NoError(t, err, c)
		} else {
			assert.ErrorContains(t, err, c.failure, c)
		}
	}
	assert.EqualError(t, Compare(Set{Ask: true}, Set{Ask: true, Boolean: true}, Rules{}), "the answer is false, and should be true")
	assert.EqualError(t, Compare(Set{}, Set{Ask: true}, Rules{}), "the answer is a table, and should be false")
	assert.EqualError(t, Compare(Set{Vars: []string{"a"}}, Set{}, Rules{}), "the variables are [a], and should be []")
}
