package server

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rdfstream/rsp/internal/diag"
)

// A route is one operation. The table of them serves requests, and is /openapi.json too.
type route struct {
	method, path, summary string
	serve                 func(*Server, http.ResponseWriter, *http.Request) error
	// parameters describes those of the URL's query. Any other is an error, unless the route is lenient.
	parameters map[string]string
	header     string // one that it understands
	// takes and gives are media types.
	takes, gives []string
	lenient      bool
}

const consoleFiles = "/console/{file...}"

func routes() []route {
	plain, lines := []string{jsonType}, []string{linesType}
	newest := map[string]string{"limit": "how many of the newest to give"}
	look := with(newest, "at", "LINE:COLUMN in the query's text")
	graph := map[string]string{"graph": "the IRI of a named graph", "default": "the default graph; with neither, all the static data"}
	question := map[string]string{
		"query": "the SPARQL text", "at": "a query whose current windows it may see", "format": "a syntax, in place of Accept",
		"default-graph-uri": "stands for FROM", "named-graph-uri": "stands for FROM NAMED",
	}
	answers := slices.Concat(typesOf(tableOffers), typesOf(graphOffers))
	return []route{
		{method: "GET", path: "/", summary: "Give the console", serve: (*Server).console, gives: []string{"text/html"}, lenient: true},
		{method: "GET", path: consoleFiles, summary: "Give a file of the console", serve: (*Server).console, gives: []string{"*/*"}, lenient: true},
		{method: "GET", path: "/healthz", summary: "Say whether posts can be stored", serve: (*Server).health, gives: plain},
		{method: "GET", path: "/metrics", summary: "Give Prometheus metrics", serve: (*Server).serveMetrics, gives: []string{"text/plain"}, lenient: true},
		{method: "GET", path: "/openapi.json", summary: "Describe the routes", serve: (*Server).openAPI, gives: plain},

		{method: "GET", path: "/connectors", summary: "Say how the operator's sources and sinks are doing", serve: (*Server).listConnectors, gives: plain},

		{method: "GET", path: "/streams", summary: "List the streams", serve: (*Server).listStreams, gives: plain},
		{
			method: "POST", path: "/streams/{name}", summary: "Append elements or records, all or none, once for each Idempotency-Key",
			header: "Idempotency-Key", serve: (*Server).post, takes: slices.Concat(typesOf(elementOffers), typesOf(recordOffers)), gives: plain,
		},
		{method: "PUT", path: "/streams/{name}", summary: "Replace a stream's settings", serve: (*Server).configure, takes: plain, gives: plain},
		{
			method: "GET", path: "/streams/{name}", summary: "Give the stream", serve: (*Server).export, gives: slices.Concat(typesOf(elementOffers), typesOf(recordOffers)),
			parameters: map[string]string{"format": question["format"], "time": "a key under which to give each record its time"},
		},
		{method: "DELETE", path: "/streams/{name}", summary: "Remove a stream", serve: (*Server).deleteStream},
		{method: "GET", path: "/streams/{name}/status", summary: "Describe a stream", serve: (*Server).showStream, gives: plain},
		{method: "GET", path: "/streams/{name}/rejects", summary: "Give what was left out, and why", serve: (*Server).rejects, parameters: newest, gives: lines},
		{
			method: "GET", path: "/streams/{name}/latest", summary: "Give the elements or records that came last", serve: (*Server).latest, gives: lines,
			parameters: with(newest, "content", "false for their times alone"),
		},
		{method: "GET", path: "/streams/{name}/digests", summary: "Sum up elements in buckets, for rsp diff", serve: (*Server).digests, parameters: digestParameters, gives: plain},
		{
			method: "POST", path: "/streams/{name}/heartbeat", summary: "Promise that nothing before a time will come", serve: (*Server).heartbeat, gives: plain,
			parameters: map[string]string{"time": "a date-time, or an integer in the stream's unit"},
		},

		{method: "GET", path: "/queries", summary: "List the queries", serve: (*Server).listQueries, gives: plain},
		{
			method: "PUT", path: "/queries/{name}", summary: "Register or replace a program", serve: (*Server).register, takes: []string{sparqlType}, gives: plain,
			parameters: map[string]string{"from": "oldest (the default) or now", "static": "logged (the default) or current", "budget": "the most state it may have, as in 64M"},
		},
		{method: "GET", path: "/queries/{name}", summary: "Describe a query, and what it waits for", serve: (*Server).showQuery, gives: plain},
		{method: "DELETE", path: "/queries/{name}", summary: "Remove a query and its results", serve: (*Server).deleteQuery},
		{
			method: "GET", path: "/queries/{name}/results", summary: "Give the results, as lines, as server-sent events or over a WebSocket",
			header: "Last-Event-ID", serve: (*Server).results, gives: typesOf(resultOffers),
			parameters: map[string]string{"after": "the ID to go on from, as is Last-Event-ID, or now", "follow": "false to end at the newest", "format": "jsonl or sse, in place of Accept"},
		},
		{
			method: "GET", path: "/queries/{name}/rows", summary: "Give a sample of what passes along an arrow", serve: (*Server).rows, gives: lines,
			parameters: with(with(look, "output", "which of the box's outputs, from 0"), "follow", "false for the last that have passed, by running the query again"),
		},
		{method: "GET", path: "/queries/{name}/window", summary: "Give the elements in a window", serve: (*Server).window, parameters: look, gives: lines},
		{method: "POST", path: "/parse", summary: "Give a program's tokens, mistakes and network", serve: (*Server).parse, takes: []string{sparqlType}, gives: plain},

		{method: "GET", path: "/graphs", summary: "Give static data", serve: (*Server).getGraph, parameters: with(graph, "format", question["format"]), gives: typesOf(graphOffers)},
		{method: "PUT", path: "/graphs", summary: "Replace static data", serve: (*Server).editGraph, parameters: graph, takes: typesOf(graphOffers)},
		{method: "POST", path: "/graphs", summary: "Add to static data", serve: (*Server).editGraph, parameters: graph, takes: typesOf(graphOffers)},
		{method: "DELETE", path: "/graphs", summary: "Remove static data", serve: (*Server).editGraph, parameters: graph},

		// Clients of the SPARQL protocol send parameters of their own.
		{method: "GET", path: "/sparql", summary: "Answer a query once", serve: (*Server).sparql, parameters: question, gives: answers, lenient: true},
		{method: "POST", path: "/sparql", summary: "Answer a query once", serve: (*Server).sparql, parameters: question, takes: []string{sparqlType, formType}, gives: answers, lenient: true},
	}
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	m = maps.Clone(m)
	m[key] = value
	return m
}

func (route route) checkParameters(r *http.Request) error {
	given, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return fail(http.StatusBadRequest, "the parameters of the URL cannot be read: "+err.Error(), "percent-encode each value")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		_, known := route.parameters[name]
		switch {
		case route.lenient:
		case !known && len(route.parameters) == 0:
			return fail(http.StatusBadRequest, "there is no parameter "+diag.Quote(name), "this route takes none")
		case !known:
			return fail(http.StatusBadRequest, "there is no parameter "+diag.Quote(name), "use one of: "+strings.Join(slices.Sorted(maps.Keys(route.parameters)), ", "))
		case len(given[name]) > 1:
			return fail(http.StatusBadRequest, "the parameter "+diag.Quote(name)+" is given twice", "give it once")
		}
	}
	return nil
}
