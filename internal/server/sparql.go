package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/iri"
	"github.com/rdfstream/rsp/internal/network"
	"github.com/rdfstream/rsp/internal/service"
	"github.com/rdfstream/rsp/internal/syntax"
	"github.com/rdfstream/rsp/internal/syntax/results"
)

// sparql is the query operation of the SPARQL 1.1 Protocol.
func (s *Server) sparql(w http.ResponseWriter, r *http.Request) error {
	values := r.URL.Query()
	if r.Method != http.MethodPost {
		return s.answer(w, r, values)
	}
	return s.withBody(w, r, questionLimit, func(body []byte) error {
		switch given := mediaType(r.Header); given {
		case sparqlType:
			values.Add("query", text(body))
		case formType:
			form, err := url.ParseQuery(string(body))
			if err != nil {
				return fail(http.StatusBadRequest, "the form cannot be read: "+err.Error(), "percent-encode the query, or send it as it is with Content-Type: "+sparqlType)
			}
			for name, more := range form {
				values[name] = append(values[name], more...)
			}
		default:
			return fail(http.StatusUnsupportedMediaType, "the server does not read a query from "+diag.Quote(given), "send "+sparqlType+" or "+formType+"; change static data at /graphs")
		}
		return s.answer(w, r, values)
	})
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, values url.Values) error {
	switch {
	case values.Has("update"):
		return fail(http.StatusBadRequest, "the server has no SPARQL Update", "change static data at /graphs")
	case len(values["query"]) != 1:
		return fail(http.StatusBadRequest, fmt.Sprintf("the request has %d queries", len(values["query"])), "send one, as ?query= or as a body with Content-Type: "+sparqlType)
	case len(values.Get("query")) > service.MaxText:
		return fail(http.StatusRequestEntityTooLarge, fmt.Sprintf("the query passes the limit of %d KiB", service.MaxText>>10), "put its data in /graphs")
	}
	return s.ask(r, func(ctx context.Context) error { return s.answerIn(ctx, w, r, values) })
}

// ask does work that may be costly, within the limits on how much of that goes on and for how long.
func (s *Server) ask(r *http.Request, work func(context.Context) error) error {
	if !s.questions.take(1) {
		return fail(http.StatusTooManyRequests, fmt.Sprintf("%d queries are being answered, which is the limit", maxQuestions), "send it again shortly")
	}
	defer s.questions.give(1)
	ctx, cancel := context.WithTimeoutCause(r.Context(), s.QueryTime,
		fail(http.StatusUnprocessableEntity, "the query has passed the limit of "+s.QueryTime.String()+" on its time", "make it more selective, or have the operator raise --query-time"))
	defer cancel()
	defer context.AfterFunc(s.stopping, cancel)()
	return work(ctx)
}

func (s *Server) answerIn(ctx context.Context, w http.ResponseWriter, r *http.Request, values url.Values) error {
	question := service.Question{Text: values.Get("query"), At: values.Get("at")}
	question.Default, question.Named = filledIn(values["default-graph-uri"]), filledIn(values["named-graph-uri"])
	for _, name := range slices.Concat(question.Default, question.Named) {
		if !iri.IsAbsolute(name) {
			return fail(http.StatusBadRequest, diag.Quote(name)+" is not an absolute IRI", "give default-graph-uri and named-graph-uri percent-encoded IRIs")
		}
	}
	return s.service.Answer(ctx, question, func(result *network.Result, prefixes map[string]string) error {
		offers := tableOffers
		if result.Table == nil {
			offers = graphOffers
		}
		name, err := negotiate(w, r, offers)
		switch {
		case err != nil:
			return err
		case result.Table == nil:
			return writeGraphs(patientWriter{w}, name, []syntax.Element{*result.Element}, prefixes)
		default:
			return tableWriters[name](patientWriter{w}).WriteTable(result.Table)
		}
	})
}

// filledIn drops the fields that a form has left blank.
func filledIn(values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

var tableWriters = map[string]func(io.Writer) results.Writer{"json": results.NewJSON, "xml": results.NewXML, "csv": results.NewCSV, "tsv": results.NewTSV}
