package expr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/expr"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/store"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/internal/xsd"
	"github.com/rdfstream/rsp/rdf"
)

const prologue = `PREFIX xsd: <` + term.XSD + `> PREFIX math: <http://www.w3.org/2005/xpath-functions/math#> PREFIX : <http://example.org/>`

// parse puts the expression at the start of line 2.
func parse(t testing.TB, text string) sparql.Expr {
	t.Helper()
	program, err := sparql.Parse("q.rq", prologue+" SELECT (\n"+text+" AS ?result) {}", "")
	require.NoError(t, err)
	return program.Statements[0].Body.(*sparql.Project).In.(*sparql.Extend).Expr
}

// scope has ?a and ?b in the columns 0 and 1.
func scope() expr.Scope {
	return expr.Scope{File: "q.rq", Base: "http://example.org/base/", Column: func(name string) int { return slices.Index([]string{"a", "b"}, name) }}
}

func compile(t testing.TB, text string) *expr.Expr {
	t.Helper()
	e, err := expr.Compile(parse(t, text), scope())
	require.NoError(t, err, text)
	return e
}

func newContext(a, b xsd.Value) *expr.Context {
	dict := store.NewDict()
	return &expr.Context{Dict: dict, Row: []store.ID{dict.Intern(a.Key()), dict.Intern(b.Key())}, Now: xsd.DateTime(time.Unix(10, 0))}
}

func TestVariables(t *testing.T) {
	c := newContext(xsd.Integer(30), xsd.Value{})
	for text, want := range map[string][2]bool{
		"?a > 28": {true, true}, "28 > ?a": {false, true}, "?b > 28": {}, "?never > 28": {}, "?a = ?b": {},
		"BOUND(?a)": {true, true}, "BOUND(?b)": {false, true}, "BOUND(?never)": {false, true},
	} {
		holds, ok := compile(t, text).Test(c)
		assert.Equal(t, want, [2]bool{holds, ok}, text)
	}
	assert.Equal(t, c.Row[0], compile(t, "?a").ID(c))
	assert.Equal(t, c.Row[0], compile(t, "?a + 0").ID(c))
	assert.Zero(t, compile(t, "?a + ?b").ID(c))

	sum, product := compile(t, "?a + 1").ID(c), compile(t, "?a * 2").ID(c)
	assert.Equal(t, []string{"31", "60"}, []string{c.Dict.Key(sum).Value(), c.Dict.Key(product).Value()})
}

func TestFiltersAllocateNothing(t *testing.T) {
	c := newContext(xsd.Parse(term.Make(term.Decimal, "28.5")), xsd.Parse(term.Make(term.IRI, "http://example.org/x")))
	for _, text := range []string{"?a > 28", "?a * 1.8 + 32 >= 8e1 && ?b != :y", `STRSTARTS(STR(?b), "http")`, "?b IN (:x, :y)"} {
		e := compile(t, text)
		holds := false
		assert.Zero(t, testing.AllocsPerRun(10, func() { holds, _ = e.Test(c) }), text)
		assert.True(t, holds, text)
	}
}

func TestBlankNodes(t *testing.T) {
	c := &expr.Context{Scope: "7"}
	named, fresh := compile(t, `BNODE("x")`), compile(t, "BNODE()")
	first := named.Value(c).Key()
	assert.Equal(t, first, compile(t, `BNODE("x")`).Value(c).Key())
	labels := map[term.Key]bool{first: true, compile(t, `BNODE("y")`).Value(c).Key(): true}
	c.NextSolution()
	for _, v := range []xsd.Value{named.Value(c), fresh.Value(c), fresh.Value(c), fresh.Value(&expr.Context{Scope: "8"})} {
		assert.Regexp(t, "^_:f[78]", v.Key().String())
		labels[v.Key()] = true
	}
	assert.Len(t, labels, 6)
}

func TestVolatileFunctions(t *testing.T) {
	c := newContext(xsd.Value{}, xsd.Value{})
	for _, text := range []string{"RAND()", "STR(UUID())", "STRUUID()", "BNODE()"} {
		e := compile(t, text)
		assert.NotEqual(t, e.Value(c).Key(), e.Value(c).Key(), text)
		assert.True(t, expr.Volatile(parse(t, text)), text)
	}
	assert.Regexp(t, `^<urn:uuid:[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}>$`, compile(t, "UUID()").Value(c).Key().String())
	assert.Equal(t, "10", compile(t, "SECONDS(NOW())").Value(c).Text())
	assert.True(t, expr.Volatile(parse(t, "1 + YEAR(NOW())")))
	assert.False(t, expr.Volatile(parse(t, "?a + 1 || EXISTS { FILTER(RAND() < 1) }")))
}

func TestRowTellsRowsApart(t *testing.T) {
	e, err := expr.Compile(&sparql.Call{Name: "ROW", Args: []sparql.Expr{parse(t, "?a"), parse(t, "?b")}}, scope())
	require.NoError(t, err)
	values := []xsd.Value{{}, xsd.String(""), xsd.String("1"), xsd.String("0:"), xsd.Integer(1), xsd.Parse(term.InLanguage("1", "en"))}
	rows := map[term.Key]int{}
	for _, a := range values {
		for _, b := range append(values, values...) {
			rows[e.Value(newContext(a, b)).Key()]++
		}
	}
	assert.Len(t, rows, len(values)*len(values))
	assert.NotContains(t, rows, term.Key(""))
}

func TestExists(t *testing.T) {
	s := scope()
	_, err := expr.Compile(parse(t, "EXISTS {}"), s)
	require.ErrorContains(t, err, "q.rq:2:1: EXISTS")

	s.Exists = func(*sparql.Exists) (func(*expr.Context) bool, error) {
		return func(c *expr.Context) bool { return c.Row[0] != 0 }, nil
	}
	e, err := expr.Compile(parse(t, "NOT EXISTS {}"), s)
	require.NoError(t, err)
	assert.Equal(t, xsd.Boolean(false), e.Value(newContext(xsd.Integer(1), xsd.Value{})))
	assert.Equal(t, xsd.Boolean(true), e.Value(newContext(xsd.Value{}, xsd.Value{})))
}

func TestExtensionFunctions(t *testing.T) {
	s, calls := scope(), 0
	s.Functions = map[string]expr.Function{"http://example.org/twice": func(args []rdf.Term) (rdf.Term, error) {
		if calls++; len(args) != 1 {
			return rdf.IRI("a:ignored"), errors.New("want one argument")
		}
		return rdf.Literal(strings.Repeat(args[0].Value(), 2), args[0].Datatype()), nil
	}}
	c := newContext(xsd.Integer(4), xsd.Value{})
	for text, want := range map[string]string{":twice(?a) + 1": "45", ":twice(1)": "11", ":twice(?b)": "", ":twice()": ""} {
		before := calls
		e, err := expr.Compile(parse(t, text), s)
		require.NoError(t, err)
		assert.Equal(t, before, calls, "called at compile time")
		assert.Equal(t, want, e.Value(c).Text(), text)
	}
	assert.Equal(t, 3, calls)

	_, err := expr.Compile(parse(t, ":twcie(1)"), s)
	assert.ErrorContains(t, err, "did you mean <http://example.org/twice>?")
}

func TestMistakesAreFoundAtCompileTime(t *testing.T) {
	for text, want := range map[string]string{
		`math:sqr(2)`:                 "math#sqr>; did you mean <http://www.w3.org/2005/xpath-functions/math#sqrt>?",
		`xsd:datetime(?a)`:            "did you mean <" + term.XSD + "dateTime>?",
		`:concat(?a)`:                 "did you mean CONCAT?",
		`:row(?a)`:                    "unknown function <http://example.org/row>",
		`:haversine(?a)`:              "unknown function <http://example.org/haversine>; use a function",
		`math:pow(2)`:                 "takes 2 arguments, not 1",
		`xsd:int(1, 2)`:               "takes 1 argument, not 2",
		`REGEX(?a, "(a)\\1")`:         "back-reference",
		`REGEX(?a, "a(?=b)")`:         "look-around",
		`REGEX(?a, "\\bword")`:        `escape \b`,
		`REGEX(?a, "a", "g")`:         `flags "g"`,
		`REGEX(?a, "(a")`:             "missing closing )",
		`REGEX(?a, "[a-")`:            "not closed",
		`REGEX(?a, "[]")`:             "empty character class",
		`REGEX(?a, "[z-a]")`:          "range",
		`REGEX(?a, "[[:alpha:]]")`:    "inside a character class",
		`REGEX(?a, "a{,2}")`:          "starts no count",
		`REGEX(?a, "a{1001}")`:        "limit",
		`REGEX(?a, "a\\")`:            `ends with a \`,
		`REGEX(?a, "\\pL")`:           "without braces",
		`REGEX(?a, "\\p{IsTengwar}")`: `block "IsTengwar"`,
		`REPLACE(?a, "x*", "y")`:      "matches the empty string",
		`REPLACE(?a, "x", "US$")`:     "stray",
		`REGEX(?a, CONCAT("(", "a"))`: "missing closing )",
		`REGEX(?a, "` + strings.Repeat("[a-", 100) + `")`:  "limit",
		`REGEX(?a, "` + strings.Repeat(`\\W`, 1000) + `")`: "limit",
	} {
		_, err := expr.Compile(parse(t, text), scope())
		var problem *diag.Error
		require.ErrorAs(t, err, &problem, text)
		assert.Equal(t, diag.Pos{Line: 2, Column: 1}, problem.Pos, text)
		assert.NotEmpty(t, problem.Remedy, text)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkTest(b *testing.B) {
	c := newContext(xsd.Parse(term.Make(term.Decimal, "28.5")), xsd.Double(28.5))
	for _, text := range []string{"?a > 28", "?b > 28", "?a * 1.8 + 32 > 80", "?a / 7 > 4"} {
		e := compile(b, text)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				e.Test(c)
			}
		})
	}
}
