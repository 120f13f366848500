package server

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/journal"
	"github.com/rdfstream/rsp/internal/service"
)

// A problem is an error with its status.
type problem struct {
	status  int
	reasons []*diag.Error
}

func (p *problem) Error() string { return p.reasons[0].Error() }

func fail(status int, cause, remedy string) *problem {
	return &problem{status, []*diag.Error{{Cause: cause, Remedy: remedy}}}
}

// badParameter blames a parameter for an error of its parser.
func badParameter(name string, err error) error {
	return fail(http.StatusBadRequest, "the parameter "+name+" is wrong: "+err.Error(), "")
}

var errUnavailable = fail(http.StatusServiceUnavailable, "the server is stopping, or cannot reach its storage", "try again shortly")

var statusOf = map[service.Ground]int{
	service.Malformed:   http.StatusBadRequest,
	service.OutOfPlace:  http.StatusUnprocessableEntity,
	service.NotFound:    http.StatusNotFound,
	service.Conflict:    http.StatusConflict,
	service.Expired:     http.StatusGone,
	service.TooLarge:    http.StatusRequestEntityTooLarge,
	service.TooCostly:   http.StatusUnprocessableEntity,
	service.Busy:        http.StatusTooManyRequests,
	service.Unavailable: http.StatusServiceUnavailable,
}

func (s *Server) problemOf(r *http.Request, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*service.Refusal](err); ok {
		return &problem{statusOf[refusal.Ground], refusal.Reasons}
	}
	if reason, ok := errors.AsType[*diag.Error](err); ok { // from a writer, about something that its syntax cannot hold
		return &problem{http.StatusNotAcceptable, []*diag.Error{reason}}
	}
	switch {
	case errors.Is(err, journal.ErrFull):
		return fail(http.StatusInsufficientStorage, "the server's disk is full, and nothing was stored", "make room, delete a stream or set a retention, and send it again")
	case errors.Is(err, journal.ErrNoPeers):
		return fail(http.StatusServiceUnavailable, err.Error(), "bring back the NATS servers that are down, and send it again")
	case errors.Is(err, journal.ErrUncertain):
		return fail(http.StatusServiceUnavailable, err.Error(), "send it again with the same Idempotency-Key")
	case errors.Is(err, context.Canceled), errors.Is(err, journal.ErrTrimmed), errors.Is(err, journal.ErrGone):
		return errUnavailable
	default:
		s.Log.Error("request failed", "method", r.Method, "route", r.Pattern, "name", r.PathValue("name"), "error", err)
		return fail(http.StatusInternalServerError, "the server has failed", "see its log")
	}
}

// maxReasons is how many an answer lists.
const maxReasons = 20

func (s *Server) report(w http.ResponseWriter, r *http.Request, err error) {
	p := s.problemOf(r, err)
	if p.status == http.StatusTooManyRequests || p.status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	body := struct {
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		reason
		Refused int      `json:"refused,omitzero"`
		Errors  []reason `json:"errors,omitempty"`
	}{Type: "about:blank", Title: http.StatusText(p.status), Status: p.status, reason: reasonOf(p.reasons[0])}
	if len(p.reasons) > 1 {
		body.Refused, body.Errors = len(p.reasons), reasonsOf(p.reasons[:min(len(p.reasons), maxReasons)])
	}
	w.Header().Set("Content-Type", problemType)
	_ = send(w, p.status, body) // the client has gone
}

// A reason is a [diag.Error] as JSON. Its detail is the whole message.
type reason struct {
	Detail string `json:"detail"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy,omitempty"`
	place
}

type place struct {
	Line   int `json:"line,omitzero"`
	Column int `json:"column,omitzero"`
}

// inServer gives, for each remedy of the command line, the one that a user of the server has.
var inServer = strings.NewReplacer(
	"keep it as static data with --untimed static", "put it in /graphs as static data",
	"--untimed skip", `the stream's "untimed": "skip"`,
	"pass --time-unit s", `set the stream's "time_unit": "s"`,
	"pass --time-unit ms", `set the stream's "time_unit": "ms"`,
	"--timestamp", `the stream's setting "timestamp"`,
	"--time-unit", `the stream's setting "time_unit"`,
	"--timezone", `the stream's setting "timezone"`,
	"--element document", `the stream's "element": "document"`,
	"--base", `the stream's setting "base"`,
	"--input-format csv.gz", "Content-Encoding: gzip",
	"--input-format csv", "Content-Type: text/csv",
	"--input-format jsonld", "Content-Type: application/ld+json",
	"--input-format jsonl", "Content-Type: application/x-ndjson",
	"--input-format nquads", "Content-Type: application/n-quads",
	"--input-format trig", "Content-Type: application/trig",
	"--input-format", "Content-Type",
	"a plain --data FILE", "the static data",
	"load that file with --data IRI=FILE", "put that in /graphs?graph=IRI",
	"with --data", "at /graphs",
	"--context", "the server's --context",
	", or allow --fetch-contexts", "",
)

func reasonOf(e *diag.Error) reason {
	own := *e
	own.Remedy = inServer.Replace(own.Remedy)
	return reason{own.Error(), own.Cause, own.Remedy, place(own.Pos)}
}

func reasonsOf(all []*diag.Error) []reason { return convert(all, reasonOf) }

func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}

var jsonOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// send answers with JSON.
func send(w http.ResponseWriter, status int, body any) error {
	return sendWith(w, status, body, jsontext.WithIndent("  "))
}

func sendWith(w http.ResponseWriter, status int, body any, layout json.Options) error {
	text, err := json.Marshal(body, jsonOptions, layout)
	if err != nil {
		return err
	}
	if w.Header().Get("Content-Type") != problemType {
		w.Header().Set("Content-Type", jsonType)
	}
	w.WriteHeader(status)
	_, err = w.Write(append(text, '\n'))
	return err
}
