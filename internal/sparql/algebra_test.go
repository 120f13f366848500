package sparql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rdfstream/rsp/bgp"
	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/sparql"
	"github.com/rdfstream/rsp/internal/term"
	"github.com/rdfstream/rsp/rdf"
)

const (
	ex       = "http://example.org/"
	prologue = "PREFIX : <" + ex + "> PREFIX xsd: <" + term.XSD + "> PREFIX prov: <" + term.PROV + ">\n"
)

var abbreviations = strings.NewReplacer(ex, ":", term.RDF, "rdf:", term.XSD, "xsd:")

func short(iri string) string { return abbreviations.Replace(iri) }

func parse(t *testing.T, text string) *sparql.Query {
	t.Helper()
	program, err := sparql.Parse("q.rq", prologue+text, "")
	require.NoError(t, err, text)
	require.Len(t, program.Statements, 1)
	return program.Statements[0]
}

func showExpr(e sparql.Expr) string { return sparql.FormatExpr(e, short) }

func showNode(n bgp.Node) string {
	if n.IsVar() {
		return n.String()
	}
	return showExpr(&sparql.Constant{Term: n.Term})
}

func showTriples(triples []sparql.TriplePattern) string {
	var lines []string
	for _, t := range triples {
		lines = append(lines, showNode(t.Subject)+" "+showNode(t.Predicate)+" "+showNode(t.Object))
	}
	return "{" + strings.Join(lines, " . ") + "}"
}

// show writes a tree as Operator(details, operands).
func show(op sparql.Op) string {
	var parts []string
	switch op := op.(type) {
	case *sparql.BGP:
		return showTriples(op.Triples)
	case *sparql.PathPattern:
		return fmt.Sprintf("{%s %s %s}", showNode(op.Subject), sparql.FormatPath(op.Path, short), showNode(op.Object))
	case *sparql.LeftJoin:
		if op.Condition != nil {
			parts = append(parts, showExpr(op.Condition))
		}
	case *sparql.Filter:
		parts = append(parts, showExpr(op.Condition))
	case *sparql.Extend:
		parts = append(parts, op.Var+"="+showExpr(op.Expr))
	case *sparql.Graph:
		parts = append(parts, showNode(op.Name))
	case *sparql.InWindow:
		parts = append(parts, showNode(op.Name))
	case *sparql.Service:
		parts = append(parts, fmt.Sprint(showNode(op.Name), " ", op.Silent))
	case *sparql.Values:
		parts = append(parts, short(fmt.Sprint(op.Vars, op.Rows)))
	case *sparql.Group:
		parts = append(parts, fmt.Sprint(op.Keys))
		for _, a := range op.Aggregates {
			parts = append(parts, fmt.Sprintf("%s=%s(%s)", a.Var, a.Name, showExpr(a.Arg)))
		}
	case *sparql.OrderBy:
		for _, key := range op.Keys {
			parts = append(parts, fmt.Sprint(showExpr(key.Expr), " ", key.Descending))
		}
	case *sparql.Project:
		parts = append(parts, fmt.Sprint(op.Vars))
	case *sparql.Slice:
		parts = append(parts, fmt.Sprint(op.Offset, op.Limit))
	}
	for _, in := range sparql.Inputs(op) {
		parts = append(parts, show(in))
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", op), "*sparql.") + "(" + strings.Join(parts, ", ") + ")"
}

var patternCases = [][2]string{
	{``, `{}`},
	{`{{}} {?a :p ?b} {}`, `{?a :p ?b}`},
	{`?a :p ?b, 1 ;; a :C ; . $b :q TRUE.`, `{?a :p ?b . ?a :p 1 . ?a rdf:type :C . ?b :q true}`},
	{`FILTER(?b) ?a :p ?b FILTER(?c) ?a :q ?c`, `Filter(?c, Filter(?b, {?a :p ?b . ?a :q ?c}))`},
	{`?a :p ?b { FILTER(?b) ?a :q ?c }`, `Join({?a :p ?b}, Filter(?b, {?a :q ?c}))`},
	{`?a :p ?b OPTIONAL { ?a :q ?c FILTER(?b) FILTER(?c) }`, `LeftJoin(?b && ?c, {?a :p ?b}, {?a :q ?c})`},
	{`?a :p ?b OPTIONAL {{ ?a :q ?c FILTER(?b) }}`, `LeftJoin({?a :p ?b}, Filter(?b, {?a :q ?c}))`},
	{`OPTIONAL { ?a :q ?c } ?a :p ?b`, `Join(LeftJoin({}, {?a :q ?c}), {?a :p ?b})`},
	{`?a :p ?b MINUS { ?a :q ?c } BIND(1 AS ?c)`, `Extend(c=1, Minus({?a :p ?b}, {?a :q ?c}))`},
	{`BIND(1 AS ?b) ?a :p ?b`, `Join(Extend(b=1, {}), {?a :p ?b})`},
	{`{?a :p 1} UNION {?a :p 2} UNION {}`, `Union(Union({?a :p 1}, {?a :p 2}), {})`},
	{`GRAPH ?g { ?a :p ?b } SERVICE SILENT :s {}`, `Join(Graph(?g, {?a :p ?b}), Service(:s true, {}))`},
	{`VALUES (?a ?b) { (:x UNDEF) } VALUES ?c { "v"@EN }`, `Join(Values([a b] [[<:x> ]]), Values([c] [["v"@en]]))`},
	{`SELECT ?a { ?a :p ?b }`, `Project([a], {?a :p ?b})`},
	{`?a :p [ :q _:x ] FILTER EXISTS { [] :p 1 } _:x :r []`, `Filter(EXISTS { … }, {?a :p ?.b1 . ?.b1 :q ?.b2 . ?.b2 :r ?.b4})`},
	{`(1 ()) :p ?a`, `{?.b1 rdf:first 1 . ?.b1 rdf:rest ?.b2 . ?.b2 rdf:first rdf:nil . ?.b2 rdf:rest rdf:nil . ?.b1 :p ?a}`},
	{`?a :p/^:q ?b, ?c`, `{?a :p ?.via1 . ?b :q ?.via1 . ?a :p ?.via2 . ?c :q ?.via2}`},
	{`?a ^(:p/(:q)) ?b`, `{?b :p ?.via1 . ?.via1 :q ?a}`},
	{`?a :p/:q* ?b`, `Join({?a :p ?.via1}, {?.via1 :q* ?b})`},
	{`?a (:p/:q)+|^:r?|(^a)* ?b`, `{?a (:p/:q)+|^:r?|(^rdf:type)* ?b}`},
	{`?a !(:p|^:q|:r) ?b`, `{?a !(:p|:r)|^!:q ?b}`},
	{`?a !() ?b`, `{?a !() ?b}`},
	{`:a.b :c\/d%20 :1.`, `{:a.b :c/d%20 :1}`},
	{`?a :p 1.e2, -.5, +3, '''a'b''', "\u00e9\t"^^:t, 1.`, "{?a :p 1.e2 . ?a :p -.5 . ?a :p +3 . ?a :p \"a'b\" . ?a :p \"é\t\"^^:t . ?a :p 1}"},
}

func TestPatterns(t *testing.T) {
	for _, c := range patternCases {
		body := parse(t, "ASK {"+c[0]+"}").Body
		assert.Equal(t, c[1], show(body.(*sparql.Project).In), c[0])
	}
}

var queryCases = [][2]string{
	{`SELECT * { ?s ?p [ ?q ?o ] }`, `Project([s p q o], {?s ?p ?.b1 . ?.b1 ?q ?o})`},
	{`SELECT REDUCED ?a ?a {} ORDER BY ?b DESC(?c) OFFSET 2`, `Slice(2 -1, Distinct(Project([a], OrderBy(?b false, ?c true, {}))))`},
	{`SELECT (1 AS ?a) (?a AS ?b) {} ORDER BY ?b LIMIT 0`, `Slice(0 0, Project([a b], OrderBy(?b false, Extend(b=?a, Extend(a=1, {})))))`},
	{`ASK {} LIMIT 99999999999999999999999`, `Slice(0 4611686018427387903, Project([], {}))`},
	{`SELECT (COUNT(*) AS ?n) {}`, `Project([n], Extend(n=?.count1, Group([], .count1=COUNT(), {})))`},
	{`SELECT (SUM(?x) AS ?x) { ?s :p ?x }`, `Project([x], Extend(x=?.sum1, Group([], .sum1=SUM(?x), {?s :p ?x})))`},
	{
		`SELECT ?k {} GROUP BY (?a + 1 AS ?k) STR(?b) (?c) ?c (?d AS ?d)`,
		`Project([k], Group([k .key1 c d], Extend(.key1=STR(?b), Extend(k=?a + 1, {}))))`,
	},
	{
		`SELECT ?s {} GROUP BY ?s HAVING (MIN(?v) > 1) (?loose) ORDER BY MAX(?v) VALUES ?s {}`,
		`Project([s], OrderBy(?.max2 false, Join(Filter(?loose, Filter(?.min1 > 1, Group([s], .min1=MIN(?v), .max2=MAX(?v), {}))), Values([s] []))))`,
	},
	{`SELECT * { ?a :p ?b } HAVING (?b) VALUES ?c {}`, `Project([a b c], Join(Filter(?b, {?a :p ?b}), Values([c] [])))`},
	{`ASK { ?a :p ?b } GROUP BY ?a HAVING (COUNT(*))`, `Project([a], Filter(?.count1, Group([a], .count1=COUNT(), {?a :p ?b})))`},
	{`DESCRIBE :a`, `Project([], {})`},
}

func TestSolutionModifiers(t *testing.T) {
	for _, c := range queryCases {
		assert.Equal(t, c[1], show(parse(t, c[0]).Body), c[0])
	}
}

func parseExpr(t *testing.T, text string) sparql.Expr {
	t.Helper()
	return parse(t, "ASK { FILTER ("+text+") }").Body.(*sparql.Project).In.(*sparql.Filter).Condition
}

func TestExpressionsPrintAsTheyParse(t *testing.T) {
	for text, want := range map[string]string{
		`?a||?b&&!?c`:                        `?a || ?b && !?c`,
		`((?a || ?b) && (?c))`:               `(?a || ?b) && ?c`,
		`(?a - ?b) - (?c - ?d)`:              `?a - ?b - (?c - ?d)`,
		`?a -1*2 +.5`:                        `?a - 1 * 2 + .5`,
		`?a - -1 * -(2) * -(-?b)`:            `?a - -1 * -(2) * -(-?b)`,
		`(?a < 1) = (?b>=2)`:                 `(?a < 1) = (?b >= 2)`,
		`?a + 1 not in (1, 2) || ?b`:         `?a + 1 NOT IN (1, 2) || ?b`,
		`(?a IN ()) IN (true)`:               `(?a IN ()) IN (true)`,
		`isUri(uri("a")) && :f(?a, :b)`:      `ISIRI(IRI("a")) && :f(?a, :b)`,
		`NOT EXISTS {} && !(!?a)`:            `NOT EXISTS { … } && !(!?a)`,
		`"1"^^xsd:double + "1"^^xsd:integer`: `"1"^^xsd:double + 1`,
	} {
		assert.Equal(t, want, showExpr(parseExpr(t, text)), text)
	}
	assert.Equal(t, "<"+ex+"a>", sparql.FormatExpr(parseExpr(t, ":a"), nil))
}

func TestWalkExprShowsPrecedenceAndSkipsPatterns(t *testing.T) {
	var visited []string
	sparql.WalkExpr(parseExpr(t, `?a -2 * ?b - 3 > 0 || NOT EXISTS { FILTER(?c) }`), func(e sparql.Expr) {
		if call, ok := e.(*sparql.Call); ok {
			visited = append(visited, call.Name)
		} else {
			visited = append(visited, showExpr(e))
		}
	})
	assert.Equal(t, "|| > - - ?a * 2 ?b 3 0 ! EXISTS { … }", strings.Join(visited, " "))
}

func TestInScope(t *testing.T) {
	q := parse(t, `SELECT * { GRAPH ?g { ?a :p [] } MINUS { ?m :p 1 } FILTER EXISTS { ?e :p 1 }
		{ SELECT ?s { ?s :p ?inner } } OPTIONAL { ?a :p+ ?o } BIND(?f AS ?x) }`)
	assert.Equal(t, []string{"g", "a", ".b1", "s", "o", "x"}, sparql.InScope(q.Body.(*sparql.Project).In))
	assert.Equal(t, []string{"g", "a", "s", "o", "x"}, q.Vars)
}

func TestAggregateOptions(t *testing.T) {
	q := parse(t, `ASK {} HAVING (GROUP_CONCAT(?a)) (GROUP_CONCAT(DISTINCT ?a; SEPARATOR="")) (percentile(?a, 0.95))`)
	op := q.Body
	for len(sparql.Inputs(sparql.Inputs(op)[0])) > 0 {
		op = sparql.Inputs(op)[0]
	}
	got := op.(*sparql.Group).Aggregates
	require.Len(t, got, 3)
	assert.Equal(t, []any{" ", false}, []any{got[0].Separator, got[0].Distinct})
	assert.Equal(t, []any{"", true}, []any{got[1].Separator, got[1].Distinct})
	assert.Equal(t, rdf.Literal("0.95", term.XSD+"decimal"), got[2].Fraction)
}

func TestConstructAndDescribe(t *testing.T) {
	q := parse(t, `CONSTRUCT { _:x :p [ :q ?a ] . _:x :r 1 } WHERE { _:x :p ?a }`)
	assert.Equal(t, `{_:b1 :p _:b2 . _:b2 :q ?a . _:b1 :r 1}`, showTriples(q.Template))
	assert.Equal(t, `Project([a], {?.b3 :p ?a})`, show(q.Body))

	q = parse(t, `CONSTRUCT FROM :d FROM NAMED :n WHERE { [] :p ?a }`)
	assert.Equal(t, `{_:b1 :p ?a}`, showTriples(q.Template))
	assert.Equal(t, `Project([a], {?.b1 :p ?a})`, show(q.Body))
	assert.Equal(t, []sparql.GraphName{{Pos: diag.Pos{Line: 2, Column: 16}, IRI: ex + "d"}}, q.From)
	assert.Equal(t, []sparql.GraphName{{Pos: diag.Pos{Line: 2, Column: 30}, IRI: ex + "n"}}, q.FromNamed)

	assert.Equal(t, []bgp.Node{bgp.Var("a")}, parse(t, `DESCRIBE * { ?a :p [] }`).Describe)
	assert.Equal(t, []bgp.Node{bgp.Var("a"), bgp.Const(rdf.IRI(ex + "b"))}, parse(t, `DESCRIBE ?a :b`).Describe)
}

func TestPositionsCountCharactersAcrossCRLF(t *testing.T) {
	project := parse(t, "SELECT ?é (1 AS ?b) {\r\n\t?é :p ?c # é\r\n  FILTER (?c) }").Body.(*sparql.Project)
	assert.Equal(t, []diag.Pos{{Line: 2, Column: 8}, {Line: 2, Column: 17}}, project.VarPos)
	filter := project.In.(*sparql.Extend).In.(*sparql.Filter)
	assert.Equal(t, diag.Pos{Line: 4, Column: 3}, filter.Pos)
	pattern := filter.In.(*sparql.BGP)
	assert.Equal(t, diag.Pos{Line: 3, Column: 2}, pattern.Pos)
	assert.Equal(t, diag.Pos{Line: 3, Column: 5}, pattern.Triples[0].Pos)
}
