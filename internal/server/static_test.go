package server_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rdfstream/rsp/internal/servertest"
)

func (r *rig) ask(parameters, query string) string {
	r.T.Helper()
	return strings.Join(strings.Fields(r.Do("GET /sparql?format=csv&"+parameters+"&query="+url.QueryEscape(prologue+query), "")), " ")
}

func TestGraphStoreProtocol(t *testing.T) {
	r := start(t)
	const named = "/graphs?graph=http%3A%2F%2Fexample.org%2Fg"
	r.refused(404, "no graph", "GET "+named, "")
	r.refused(404, "no graph", "DELETE "+named, "")
	r.Expect(201, "PUT "+named, prologue+":a :p 1, 2, 2 .", "Content-Type: text/turtle")
	r.Expect(204, "POST "+named, prologue+":a :p 2, 3 .")
	r.Expect(204, "POST /graphs?default", `{"@id": "http://example.org/d", "http://example.org/p": 0}`, "Content-Type: application/ld+json")
	r.refused(400, "body:2:", "PUT "+named, prologue+":a :p 9 . oops")
	r.refused(400, "has a named graph", "PUT "+named, prologue+":h { :a :p 9 }")
	r.refused(400, "not an absolute IRI", "PUT /graphs?graph=g", "")
	r.crash()
	assert.Equal(t, "o 1 2 3", r.ask("", "SELECT ?o { GRAPH :g { ?s ?p ?o } } ORDER BY ?o"))
	r.Expect(204, "PUT "+named, prologue+":a :p 3, 4 .")
	r.Expect(204, "POST "+named, prologue+":a :p 1 .")
	r.Expect(204, "POST /graphs", prologue+":empty {} :e :p 5 .")
	assert.Len(t, servertest.Lines(r.Do("GET "+named, "", "Accept: application/n-triples")), 3)
	all := r.Do("GET /graphs?format=nquads", "")
	assert.Len(t, servertest.Lines(all), 5)
	for _, kind := range []string{"application/ld+json", "application/trig"} {
		r.Do("PUT /graphs", r.Do("GET /graphs", "", "Accept: "+kind), "Content-Type: "+kind)
		assert.Equal(t, all, r.Do("GET /graphs?format=nquads", ""))
	}
	r.Expect(200, "HEAD /graphs?graph=http://example.org/empty", "")
	r.Expect(204, "DELETE "+named, "")
	r.Expect(204, "DELETE /graphs?default", "")
	r.Expect(201, "POST "+named, prologue+":a :p 1 .")
	r.restart()
	assert.Len(t, servertest.Lines(r.Do("GET /graphs?format=nquads", "")), 1)
}

func TestTheBodiesOfTheGraphStoreProtocol(t *testing.T) {
	r := start(t)
	const named, formType = "/graphs?graph=http://example.org/g", "Content-Type: multipart/form-data; boundary=b"
	file := func(name, kind, text string) string {
		return fmt.Sprintf("--b\r\nContent-Disposition: form-data; name=f; filename=%q\r\nContent-Type: %s\r\n\r\n%s\r\n", name, kind, text)
	}
	const end = "--b--\r\n"
	first := file("a", "text/turtle", prologue+"_:n :p 1 .")
	r.Expect(204, "POST "+named, "")
	r.refused(415, "static data", "PUT "+named, "a,b", "Content-Type: text/csv")
	r.refused(415, "static data", "POST "+named, first+file("b.ttl.gz", "application/octet-stream", "")+end, formType)
	r.refused(400, "b.nt:1:", "POST "+named, first+file("b.nt", "application/octet-stream", prologue)+end, formType)
	for _, body := range []string{first, first + "--b\r\n" + "Content-Type: text/turtle\r\n\r\n", end, "text"} {
		r.refused(400, "the form cannot be read", "POST "+named, body, formType)
	}
	r.refused(404, "no graph", "GET "+named, "")

	r.Expect(201, "POST "+named, first+file("b.nt", "application/octet-stream", "_:n <http://example.org/p> \"2\" .")+end, formType)
	r.Expect(204, "POST "+named, `{"@id": "_:n", "http://example.org/p": 3}`)
	assert.Equal(t, "n 3", r.ask("", "SELECT (COUNT(DISTINCT ?s) AS ?n) { GRAPH :g { ?s :p ?o } }"))
	answer, err := r.Try("PATCH "+named, "")
	assert.NoError(t, err)
	assert.Equal(t, "DELETE, GET, HEAD, POST, PUT", answer.Header.Get("Allow"))
}

func TestStaticDataTakesEffectAtItsPlaceInTheLog(t *testing.T) {
	r := start(t)
	query := prologue + "SELECT ISTREAM ?room FROM NAMED WINDOW :w ON <s> [RANGE 10s STEP 10s] { WINDOW :w { ?o :by ?s } ?s :in ?room } GROUP BY ?room"
	r.Do("PUT /graphs?default", prologue+":sensor :in :hall .")
	r.Do("PUT /queries/live", query)
	r.Do("POST /streams/s", elements(1, 11))
	r.Do("PUT /graphs?default", prologue+":sensor :in :attic .")
	r.restart()
	r.Do("POST /streams/s", elements(21))
	r.Do("POST /graphs?default", prologue+":sensor :in :cellar .")
	r.crash()
	r.Do("POST /streams/s", elements(31))
	r.Do("PUT /queries/replayed", query)
	r.Do("PUT /queries/current?static=current", query)
	r.expect("live", "#1 @10 hall", "#2 @20 attic", "#3 @30 cellar")
	r.expect("replayed", "#1 @10 hall", "#2 @20 attic", "#3 @30 cellar")
	r.expect("current", "#1 @10 attic cellar")
}

func TestManyChangesOfStaticDataAreFoldedAndTrimmed(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Upkeep, r.service.Retention.Size = 10*time.Millisecond, 2<<10 })
	query := prologue + "SELECT ?n FROM NAMED WINDOW :w ON <s> [NOW] { WINDOW :w { ?o :by ?s } ?s :n ?n }"
	r.Do("PUT /queries/q", query)
	var want []string
	for n := 1; n <= 450; n++ { // enough for two snapshots
		r.Do("PUT /graphs?default", fmt.Sprint(prologue, ":sensor :n ", n, " ."))
		r.Do("POST /streams/s", elements(n))
		if n%150 == 0 {
			r.crash()
		}
		want = append(want, fmt.Sprintf("@%d %d", n, n+1))
	}
	r.eventually(func() bool { return r.retained("s") < 20 })
	r.Do("PUT /queries/late", query)
	r.restart()
	for _, name := range []string{"q", "late"} {
		got := brief(t, r.Results(name))
		assert.NotEmpty(t, got)
		for i, result := range got {
			assert.Equal(t, want[len(want)-1-len(got)+i], strings.SplitN(result, " ", 2)[1], name)
		}
	}
}

func TestSPARQLProtocol(t *testing.T) {
	r := start(t)
	r.Do("PUT /graphs", prologue+`:a :p "<é>"@en . :g { :b :p 2 } :h { :c :p 3 }`)
	query := "SELECT ?o { ?s ?p ?o }"
	want := `{"head":{"vars":["o"]},"results":{"bindings":[{"o":{"type":"literal","value":"<é>","xml:lang":"en"}}]}}` + "\n"
	assert.Equal(t, want, r.Do("GET /sparql?output=json&query="+url.QueryEscape(query), ""))
	assert.Equal(t, want, r.Do("POST /sparql", query, "Content-Type: application/sparql-query"))
	assert.Equal(t, want, r.Do("POST /sparql", "query="+url.QueryEscape(query), "Content-Type: application/x-www-form-urlencoded"))
	assert.Contains(t, r.Do("GET /sparql?query="+url.QueryEscape(query), "", "Accept: application/sparql-results+xml"),
		`<results><result><binding name="o"><literal xml:lang="en">&lt;é&gt;</literal></binding></result></results>`)
	assert.Contains(t, r.Do("GET /sparql?format=xml&query=ASK{}", ""), "<head></head><boolean>true</boolean></sparql>")
	assert.Equal(t, "o 2 3", r.ask("default-graph-uri=http://example.org/g&default-graph-uri=http://example.org/h", query+" ORDER BY ?o"))
	assert.Equal(t, "o 3", r.ask("named-graph-uri=http://example.org/h", "SELECT ?o FROM NAMED :g { GRAPH ?g { ?s ?p ?o } }"))
	assert.Contains(t, r.Do("POST /sparql", prologue+"CONSTRUCT WHERE { ?s ?p ?o }", "Content-Type: application/sparql-query"), `:a :p "<é>"@en`)
	assert.Equal(t, "o <é>", r.ask("default-graph-uri=&named-graph-uri=", query))
	r.refused(400, "not an absolute IRI", "GET /sparql?query=ASK{}&default-graph-uri=g", "")
	r.refused(400, "query:1:", "GET /sparql?query=SELECT", "")
	r.refused(400, "has 2 queries", "GET /sparql?query=ASK{}&query=ASK{}", "")
	r.refused(400, "more than one answer", "GET /sparql?query="+url.QueryEscape(sum("[NOW]")), "")
	r.refused(415, "change static data at /graphs", "POST /sparql", "DROP ALL", "Content-Type: application/sparql-update")
}

func TestAQuestionSeesAQuerysWindowsWhole(t *testing.T) {
	r := start(t)
	r.Do("PUT /graphs?default", prologue+":sensor :in :hall .")
	r.Do("PUT /streams/s", `{"lateness": "3s"}`)
	r.Do("PUT /queries/q", sum("[RANGE 10s STEP 5s]"))
	r.Do("POST /streams/s", elements(1, 7, 4))
	r.Do("POST /streams/s", elements(14, 12, 19))
	r.restart()
	assert.Equal(t, "v 7 12 14", r.ask("at=q", "SELECT ?v { WINDOW :w { ?o :v ?v ; :by ?s } ?s :in :hall } ORDER BY ?v"))
	assert.Equal(t, "n 3", r.ask("at=q", "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?o :by ?s } ?g prov:generatedAtTime ?t }"))
	r.refused(404, "no query", "GET /sparql?at=other&query=ASK{}", "")
}

func TestAQuestionIsLimited(t *testing.T) {
	r := start(t, func(r *rig) { r.service.Budget = 8 << 20 })
	text := prologue
	for i := range 2000 {
		text += fmt.Sprintf(":s%d :p %[1]d .\n", i)
	}
	r.Do("PUT /graphs?default", text)
	const cross = " { ?a ?p ?x . ?b ?q ?y . ?c ?r ?z }"
	r.refused(422, "limit of 8 MiB of memory", "GET /sparql?query="+url.QueryEscape("SELECT *"+cross), "")
	r.server.QueryTime, r.service.Budget = 50*time.Millisecond, 1<<40
	r.restart()
	r.refused(422, "limit of 50ms", "GET /sparql?query="+url.QueryEscape("ASK { ?a ?p ?x . ?b ?q ?y . ?c ?r ?z FILTER (?x + ?y + ?z < 0) }"), "")
}
