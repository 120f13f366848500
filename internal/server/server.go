// Package server puts a service on HTTP. docs/server.md describes the routes.
package server

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rdfstream/rsp/internal/diag"
	"github.com/rdfstream/rsp/internal/service"
)

// Options are the operator's.
type Options struct {
	Log     *slog.Logger
	Version string
	// Token, unless it is empty, is what every request must bear.
	Token string
	// Hosts are the names by which the server may be called, beside localhost.
	Hosts []string
	// Loopback is set if it listens there alone, so that no other address can be its own.
	Loopback bool
	// MaxBody limits one request, and MaxPending all those under way together, in bytes.
	MaxBody, MaxPending int64
	// QueryTime limits a query at /sparql.
	QueryTime time.Duration
}

// Limits on what goes on at once.
const (
	maxSubscribers = 10_000
	maxQuestions   = 4
)

// A Server answers requests with a service.
type Server struct {
	Options
	service *service.Service
	mux     *http.ServeMux
	metrics *metrics
	// stopping ends when subscribers are to be let go.
	stopping context.Context

	pending, subscribers, questions allowance
}

// New returns a server that stops when ctx ends.
func New(ctx context.Context, of *service.Service, o Options) *Server {
	s := &Server{Options: o, service: of, mux: http.NewServeMux(), stopping: ctx}
	s.metrics = newMetrics(of, &s.pending)
	s.pending.limit, s.subscribers.limit, s.questions.limit = max(o.MaxPending, o.MaxBody+requestCost), maxSubscribers, maxQuestions
	byPath := map[string]map[string]route{}
	for _, r := range routes() {
		if byPath[r.path] == nil {
			byPath[r.path] = map[string]route{}
		}
		byPath[r.path][r.method] = r
	}
	for pattern, methods := range byPath {
		if pattern == "/" {
			pattern = "/{$}"
		}
		s.handle(pattern, func(w http.ResponseWriter, r *http.Request) error { return s.dispatch(methods, w, r) })
	}
	s.handle("/", func(_ http.ResponseWriter, r *http.Request) error {
		asked, _, _ := strings.Cut(r.RequestURI, "?")
		return fail(http.StatusNotFound, "there is nothing at "+diag.Quote(asked), "see /openapi.json for the routes; in a name that is an IRI, write / as %2F and # as %23")
	})
	return s
}

// route keeps the mux from redirecting a path with an empty or a dot segment, which a client may take for success.
func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	if escaped := r.URL.EscapedPath(); path.Clean(escaped) != escaped {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/"+escaped, "/"+url.PathEscape(escaped)
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) handle(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
	s.mux.HandleFunc(pattern, func(out http.ResponseWriter, r *http.Request) {
		w, began := &response{ResponseWriter: out}, time.Now()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		err := s.admit(w, r)
		if err == nil {
			err = serve(w, r)
		}
		begun := w.status != 0
		if err != nil && !begun {
			s.report(w, r, err)
		}
		s.metrics.observe(pattern, r.Method, w.status, time.Since(began))
		s.Log.Debug("request", "method", r.Method, "route", pattern, "name", r.PathValue("name"), "status", w.status, "took", time.Since(began))
		if err != nil && begun {
			panic(http.ErrAbortHandler) // so that the client cannot take what it got for the whole
		}
	})
}

func (s *Server) dispatch(methods map[string]route, w http.ResponseWriter, r *http.Request) error {
	route, ok := methods[r.Method]
	if r.Method == http.MethodHead {
		route, ok = methods[http.MethodGet]
	}
	if !ok {
		allowed := strings.Replace(strings.Join(slices.Sorted(maps.Keys(methods)), ", "), "GET", "GET, HEAD", 1)
		w.Header().Set("Allow", allowed)
		return fail(http.StatusMethodNotAllowed, "this route does not take "+diag.Quote(r.Method), "use one of: "+allowed)
	}
	if err := route.checkParameters(r); err != nil {
		return err
	}
	return route.serve(s, w, r)
}

// A response remembers its status.
type response struct {
	http.ResponseWriter
	status int
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	if r.status == 0 {
		r.status = http.StatusOK
	}
	return r.ResponseWriter.Write(p)
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }
