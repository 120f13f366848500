package server

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/munnerz/goautoneg"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/syntax/read"
)

const (
	jsonType    = "application/json"
	linesType   = "application/x-ndjson"
	problemType = "application/problem+json"
	sparqlType  = "application/sparql-query"
	formType    = "application/x-www-form-urlencoded"
)

// An offer is a syntax in which the server can answer. The first of a list is the default.
type offer struct{ name, mediaType string }

var (
	elementOffers = []offer{{"trig", "application/trig"}, {"nquads", "application/n-quads"}, {"jsonld", "application/ld+json"}, {"ndjsonld", linesType}, {"jsonld", jsonType}}
	recordOffers  = []offer{{"jsonl", linesType}, {"csv", "text/csv"}}
	graphOffers   = []offer{{"turtle", "text/turtle"}, {"ntriples", "application/n-triples"}, elementOffers[2], elementOffers[0], elementOffers[1], elementOffers[4]}
	datasetOffers = []offer{elementOffers[0], elementOffers[1], elementOffers[2], elementOffers[4]}
	resultOffers  = []offer{{"jsonl", linesType}, {"sse", "text/event-stream"}, {"json", jsonType}}
	tableOffers   = []offer{
		{"json", "application/sparql-results+json"}, {"xml", "application/sparql-results+xml"}, {"csv", "text/csv"}, {"tsv", "text/tab-separated-values"},
		{"json", jsonType}, {"xml", "application/xml"},
	}
)

func typesOf(offers []offer) []string {
	return convert(offers, func(o offer) string { return o.mediaType })
}

// preferred returns the index of the type that an Accept header rates highest, or -1 if it allows none. A type has
// the quality of the most specific clause that covers it. [goautoneg.Negotiate] would put any named type before a wildcard.
func preferred(types []string, accept string) int {
	clauses := goautoneg.ParseAccept(strings.ToLower(accept))
	best, bestClause := -1, 0
	for i, mediaType := range types {
		kind, _, _ := strings.Cut(mediaType, "/")
		for _, name := range []string{mediaType, kind + "/*", "*/*"} {
			at := slices.IndexFunc(clauses, func(c goautoneg.Accept) bool { return c.Type+"/"+c.SubType == name })
			if at < 0 {
				continue
			}
			if q := clauses[at].Q; q > 0 && (best < 0 || q > clauses[bestClause].Q || q == clauses[bestClause].Q && at < bestClause) {
				best, bestClause = i, at
			}
			break
		}
	}
	return best
}

// negotiate returns the syntax that a request asks for, by ?format= or by Accept, and makes it the answer's.
func negotiate(w http.ResponseWriter, r *http.Request, offers []offer) (string, error) {
	at, types := 0, typesOf(offers)
	if name := strings.ToLower(r.URL.Query().Get("format")); name != "" {
		alias, known := read.Named(name)
		if at = slices.IndexFunc(offers, func(o offer) bool { return o.name == name }); at < 0 && known {
			at = slices.IndexFunc(offers, func(o offer) bool { return o.name == alias.String() })
		}
	} else if accept := strings.Join(r.Header.Values("Accept"), ","); accept != "" {
		at = preferred(types, accept)
	}
	if at < 0 {
		names := slices.Compact(slices.Sorted(slices.Values(convert(offers, func(o offer) string { return o.name }))))
		return "", fail(http.StatusNotAcceptable, "this cannot be given in the syntax asked for", "accept one of "+strings.Join(types, ", ")+", or use ?format= with one of "+strings.Join(names, ", "))
	}
	if strings.HasPrefix(types[at], "text/") {
		types[at] += "; charset=utf-8"
	}
	w.Header().Set("Content-Type", types[at])
	return offers[at].name, nil
}

func mediaType(header http.Header) string {
	name, _, _ := mime.ParseMediaType(header.Get("Content-Type")) // a bad one counts as none
	return name
}

// syntaxOf returns the name of a body's, or "" if its type is one that clients send when they are not told any.
func syntaxOf(header http.Header) (string, error) {
	given := mediaType(header)
	if name := read.NameOfType(given); name != "" {
		return name, nil
	}
	if slices.Contains([]string{"", formType, "text/plain", "application/octet-stream"}, given) {
		return "", nil
	}
	if given == tableOffers[0].mediaType {
		return "", fail(http.StatusUnsupportedMediaType, "SPARQL results are no stream", "have the rows sent as CSV, which is read as records")
	}
	return "", fail(http.StatusUnsupportedMediaType, "the server does not read "+diag.Quote(given),
		"send application/trig, text/turtle, application/n-quads, application/n-triples, application/ld+json, application/x-ndjson, application/json or text/csv")
}
